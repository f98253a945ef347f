//! Converts library errors to Python exceptions.

use std::io;
use std::path::Path;

use featline::{Error, ErrorKind, Severity};
use pyo3::exceptions::PyEOFError;
use pyo3::prelude::*;

/// Converts `error` to a `featline.Finding`.
fn to_finding<'py>(py: Python<'py>, error: &Error) -> PyResult<Bound<'py, PyAny>> {
    let kind = error.kind();
    py.import("featline._errors")?.getattr("Finding")?.call1((
        kind.code(),
        error.message(),
        error.hint(),
        error.path().map(Path::as_os_str),
        error.line(),
        error.column(),
        if kind.severity() == Severity::Warning { "warning" } else { "error" },
        error.text(),
        error.access_path(),
    ))
}

pub fn to_findings<'py>(py: Python<'py>, errors: &[Error]) -> PyResult<Vec<Bound<'py, PyAny>>> {
    errors.iter().map(|error| to_finding(py, error)).collect()
}

/// Returns the exception that `error` wraps, if it was raised by a Python file object.
pub fn get_wrapped_exception(error: &Error) -> Option<&PyErr> {
    error.io_error()?.get_ref()?.downcast_ref()
}

pub fn to_exception(py: Python, error: &Error) -> PyErr {
    if let Some(exception) = get_wrapped_exception(error) {
        return exception.clone_ref(py);
    }
    let io_error = error.io_error();
    let errno = io_error.and_then(io::Error::raw_os_error);
    let result = to_finding(py, error).and_then(|finding| {
        py.import("featline._errors")?.call_method1("create_exception", (finding, errno))
    });
    let exception = result.map_or_else(|conversion_error| conversion_error, PyErr::from_value);
    let eof_error = io_error.filter(|cause| cause.kind() == io::ErrorKind::UnexpectedEof);
    exception.set_cause(py, eof_error.map(|cause| PyEOFError::new_err(cause.to_string())));
    exception
}

pub trait OrRaise<T> {
    fn or_raise(self, py: Python) -> PyResult<T>;
}

impl<T> OrRaise<T> for featline::Result<T> {
    fn or_raise(self, py: Python) -> PyResult<T> {
        self.map_err(|error| to_exception(py, &error))
    }
}

/// Returns the library's message and hint for `code`, or `None` if the code is unknown.
#[pyfunction]
pub fn describe_error_code(code: &str) -> Option<(String, &'static str)> {
    let kind = ErrorKind::ALL.iter().find(|kind| kind.code() == code)?;
    Some((kind.to_string(), kind.hint()))
}
