//! Calls into Python from the library's threads, until the interpreter shuts down.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::{Duration, Instant};
use std::{io, thread};

use pyo3::exceptions::{PyRuntimeError, PyStopIteration};
use pyo3::prelude::*;

static ACTIVE_CALL_COUNT: AtomicUsize = AtomicUsize::new(0);
static IS_SHUTTING_DOWN: AtomicBool = AtomicBool::new(false);

/// A call that takes longer is blocked on a stream, and must not delay the exit.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_millis(500);

pub const SHUTDOWN_MESSAGE: &str = "the Python interpreter is shutting down";

/// Runs `callback` with the GIL, on any thread. An exception is wrapped in an I/O error, which the
/// library propagates.
pub fn call_python<T>(callback: impl FnOnce(Python) -> PyResult<T>) -> io::Result<T> {
    ACTIVE_CALL_COUNT.fetch_add(1, SeqCst);
    let callback = |py: Python| callback(py).map_err(|error| wrap_stop_iteration(py, error));
    let result = if IS_SHUTTING_DOWN.load(SeqCst) { None } else { Python::try_attach(callback) };
    ACTIVE_CALL_COUNT.fetch_sub(1, SeqCst);
    result.ok_or_else(|| io::Error::other(SHUTDOWN_MESSAGE))?.map_err(io::Error::other)
}

/// Replaces a callback's `StopIteration`, which would end the caller's loop as if the input had
/// ended, by a `RuntimeError`. Generators do the same.
pub fn wrap_stop_iteration(py: Python, error: PyErr) -> PyErr {
    if !error.is_instance_of::<PyStopIteration>(py) {
        return error;
    }
    let wrapper = PyRuntimeError::new_err("`read`, `write` or `progress` raised StopIteration");
    wrapper.set_cause(py, Some(error));
    wrapper
}

/// An unfinished reader keeps prefetching, and would crash the interpreter by calling into it
/// during finalization.
pub fn register_exit_handler(module: &Bound<PyModule>) -> PyResult<()> {
    let handler = wrap_pyfunction!(disable_callbacks, module)?;
    module.py().import("atexit")?.call_method1("register", (handler,)).map(drop)
}

/// Rejects new calls, and waits for the active ones.
#[pyfunction]
fn disable_callbacks(py: Python) {
    IS_SHUTTING_DOWN.store(true, SeqCst);
    let start = Instant::now();
    while ACTIVE_CALL_COUNT.load(SeqCst) > 0 && start.elapsed() < SHUTDOWN_TIMEOUT {
        py.detach(|| thread::sleep(Duration::from_millis(1)));
    }
}
