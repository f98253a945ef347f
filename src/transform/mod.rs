//! What happens to a block between its parser and its consumer. `pipeline` orders the stages.

mod columns;
mod expand;
mod fields;
mod invalid_rows;
mod memory_estimate;
mod names;
mod pipeline;
mod selectors;
mod sort;

pub(crate) use memory_estimate::estimate_block_bytes;
pub(crate) use names::collect_full_names;
pub(crate) use pipeline::{ChunkInput, Pipeline, SharedStages};
pub(crate) use selectors::SelectorMatches;
