//! Checks for signals and calls the `progress` callback during a read.

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use featline::options::Progress;
use pyo3::prelude::*;

use crate::callback::wrap_stop_iteration;
use crate::mutex::lock;

/// Acquiring the GIL may block on another thread, so it is not done after every block.
const POLL_INTERVAL: Duration = Duration::from_millis(80);

pub struct ProgressMonitor {
    callback: Option<Py<PyAny>>,
    last_poll_time: Mutex<Instant>,
    /// The exception that cancelled the read.
    exception: Mutex<Option<PyErr>>,
}

impl ProgressMonitor {
    pub fn new(callback: Option<Py<PyAny>>) -> ProgressMonitor {
        ProgressMonitor { callback, last_poll_time: Instant::now().into(), exception: None.into() }
    }

    /// The library's progress hook. It cancels the read if a signal handler or the callback raises.
    pub fn poll(&self, progress: Progress) -> ControlFlow<()> {
        let Progress { bytes, total_bytes, rows, .. } = progress;
        if lock(&self.exception).is_some() {
            return ControlFlow::Break(());
        }
        let is_final_report = self.callback.is_some() && Some(bytes) == total_bytes;
        if lock(&self.last_poll_time).elapsed() < POLL_INTERVAL && !is_final_report {
            return ControlFlow::Continue(());
        }
        let result = Python::try_attach(|py| {
            py.check_signals()?;
            let Some(callback) = &self.callback else { return Ok(()) };
            let result = callback.call1(py, (bytes, total_bytes, rows));
            result.map(drop).map_err(|error| wrap_stop_iteration(py, error))
        });
        *lock(&self.last_poll_time) = Instant::now();
        if let Some(Ok(())) = result {
            return ControlFlow::Continue(());
        }
        *lock(&self.exception) = result.and_then(Result::err);
        ControlFlow::Break(())
    }

    /// Cancels the read with `exception`.
    pub fn cancel(&self, exception: PyErr) {
        // The lock is released before the previous exception is dropped, which may run Python code.
        let _previous = lock(&self.exception).replace(exception);
    }

    /// Takes the exception that cancelled the read, if there is one.
    pub fn take_exception(&self) -> Option<PyErr> {
        lock(&self.exception).take()
    }
}
