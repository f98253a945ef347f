//! Arrow IPC and Parquet files, which share one Arrow schema. docs/converting.md describes it.

mod batch_source;
mod coalesce;
mod file;
mod file_writer;
mod ipc;
mod labels;
mod layout;
#[cfg(feature = "parquet")]
mod parquet;
mod read;
mod schema;
mod texts;
mod types;
mod write;

pub(crate) use coalesce::Coalescer;
pub(crate) use file::TableFile;
pub(crate) use file_writer::write_table_file;
pub(crate) use layout::Layout;
pub(crate) use read::BatchSlice;
