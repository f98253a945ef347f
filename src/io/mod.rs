//! Bytes in and out. Nothing here knows a data format.

pub(crate) mod compression;
#[cfg_attr(not(feature = "directories"), path = "directory_disabled.rs")]
pub(crate) mod directory;
mod error;
#[cfg(feature = "convert")]
pub(crate) mod output;
mod peekable;
mod random_access;
mod stream;
mod unchanged_file;
pub(crate) mod utf16;

pub(crate) use error::{read_error, write_error};
pub(crate) use peekable::PeekableReader;
pub(crate) use random_access::{
    FileCursor, LockedReader, RandomAccessText, SharedReader, ensure_length,
};
pub(crate) use stream::{CountingReader, Stream};
pub(crate) use unchanged_file::{FileVersion, UnchangedFile};
