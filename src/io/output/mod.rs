//! Outputs that appear complete or not at all.

mod atomic_file;
mod cleanup;
mod destination;
mod file_id;
mod sink;

pub use sink::Output;
pub(crate) use sink::Sink;
