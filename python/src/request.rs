//! The sources and options of one pass over an input.

use featline::Input;
use pyo3::prelude::*;

use crate::context::Context;
use crate::options::ParsedOptions;
use crate::source::Source;

#[pyclass(frozen, module = "featline._featline")]
pub struct Request {
    pub context: Context,
    sources: Vec<Source>,
}

#[pymethods]
impl Request {
    #[new]
    fn new(
        sources: Vec<Bound<PyAny>>,
        options: &ParsedOptions,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Self> {
        let sources = sources.iter().map(Source::new).collect::<PyResult<_>>()?;
        Ok(Request { context: Context::new(options, progress), sources })
    }
}

impl Request {
    /// The input for a read that finishes within one call.
    pub fn to_borrowed_input(&self) -> Input<'_> {
        // If the input mixes borrowed bytes with a stream, the thread that reads the stream must be
        // joined, so Ctrl-C would wait for a blocked `read`.
        if self.sources.iter().any(Source::is_stream) {
            return self.to_owned_input();
        }
        let monitor = &self.context.monitor;
        Input::all(self.sources.iter().map(|source| source.to_borrowed_input(monitor)))
    }

    /// The input for a reader that outlives the call.
    pub fn to_owned_input(&self) -> Input<'static> {
        Input::all(self.sources.iter().map(|source| source.to_owned_input(&self.context.monitor)))
    }
}
