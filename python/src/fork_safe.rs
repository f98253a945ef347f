//! Wraps a reader that owns threads, so that neither the GIL nor `fork` can deadlock it.

use std::process;
use std::sync::Mutex;

use featline::Input;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::mutex::lock;
use crate::options::ParsedOptions;
use crate::request::Request;

/// The reader's threads may need the GIL, so it is used and dropped without the GIL. A forked child
/// inherits the reader but not its threads, and must neither use nor drop it.
pub struct ForkSafeReader<T: Send> {
    /// `None` only during `drop`.
    state: Option<(Mutex<T>, Py<Request>)>,
    owner_pid: u32,
}

impl<T: Send> ForkSafeReader<T> {
    pub fn open(
        request: Bound<Request>,
        open_reader: impl FnOnce(&ParsedOptions, Input<'static>) -> featline::Result<T> + Send,
    ) -> PyResult<Self> {
        let (py, inner) = (request.py(), request.get());
        let reader =
            inner.context.run(py, |options| open_reader(options, inner.to_owned_input()))?;
        let state = Some((reader.into(), request.unbind()));
        Ok(ForkSafeReader { state, owner_pid: process::id() })
    }

    /// Runs `operation` on the reader, without the GIL.
    pub fn run<R: Send>(
        &self,
        py: Python,
        operation: impl FnOnce(&mut T) -> featline::Result<R> + Send,
    ) -> PyResult<R> {
        match &self.state {
            Some((reader, request)) if self.owner_pid == process::id() => {
                request.get().context.run(py, |_| operation(&mut lock(reader)))
            }
            _ => Err(PyRuntimeError::new_err(
                "this reader was opened before a fork; open a new one in the child process",
            )),
        }
    }
}

impl<T: Send> Drop for ForkSafeReader<T> {
    fn drop(&mut self) {
        let mut state = self.state.take();
        if self.owner_pid == process::id() {
            Python::try_attach(|py| {
                state.take().map(|(reader, _request)| py.detach(|| drop(reader)))
            });
        }
        // Leaks the reader in a forked child, and after the interpreter has shut down.
        std::mem::forget(state);
    }
}
