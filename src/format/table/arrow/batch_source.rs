//! What the readers of Arrow IPC and Parquet have in common.

use std::io;
use std::panic::{self, AssertUnwindSafe};

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;

use crate::error::{Error, ErrorKind, Result};

/// An open file of either format.
pub(super) struct BatchSource {
    pub schema: SchemaRef,
    pub is_empty: bool,
    pub read_batch: Box<ReadBatch>,
}

/// Returns the next batch, and the fraction of the file that has been read with it.
type ReadBatch = dyn FnMut() -> Result<Option<(RecordBatch, f64)>> + Send;

/// Converts the errors of the Arrow and Parquet crates, which can also panic on a corrupt file.
pub(super) fn catch_errors<T, E: ToString>(read: impl FnOnce() -> Result<T, E>) -> Result<T> {
    let result =
        panic::catch_unwind(AssertUnwindSafe(read)).map_err(|_| bad_table("it is corrupt"))?;
    result.map_err(|error| match error.to_string() {
        // The Parquet reader keeps only the text of a cause.
        message if message.ends_with(&io::ErrorKind::OutOfMemory.to_string()) => {
            Error::new(ErrorKind::OutOfMemory)
        }
        message => Error::io(ErrorKind::Read, io::Error::other(message)),
    })
}

pub(super) fn bad_table(why: impl Into<String>) -> Error {
    Error::new(ErrorKind::BadTable).with_note(why)
}
