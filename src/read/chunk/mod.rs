//! Splitting sources into chunks. A chunk holds whole lines, events or records, and becomes one block.

mod boundary;
mod data;
mod iterator;
mod queue;
mod split_stream;
mod split_text;
mod splitter;

pub(super) use boundary::{RecordBoundary, SplitConfig};
pub(super) use data::{Chunk, ChunkInfo};
pub(super) use iterator::AssignedSource;
pub(super) use queue::ChunkQueue;
