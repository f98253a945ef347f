//! From an `io::Error` to the library's error.

use std::io;

use super::compression::is_window_error;
use crate::error::{Error, ErrorKind};

pub(crate) fn read_error(cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::OutOfMemory => Error::new(ErrorKind::OutOfMemory),
        _ if is_window_error(&cause) => Error::new(ErrorKind::WindowTooLarge),
        _ => Error::io(ErrorKind::Read, cause),
    }
}

pub(crate) fn write_error(cause: impl Into<io::Error>) -> Error {
    Error::io(ErrorKind::Write, cause.into())
}
