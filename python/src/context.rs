//! Runs library operations without the GIL, and lets Python cancel them.

use std::sync::Arc;

use pyo3::prelude::*;

use crate::error::OrRaise;
use crate::options::ParsedOptions;
use crate::progress::ProgressMonitor;

/// The options of one operation, whose progress hook polls `monitor`.
pub struct Context {
    pub options: ParsedOptions,
    pub monitor: Arc<ProgressMonitor>,
}

impl Context {
    pub fn new(options: &ParsedOptions, progress: Option<Py<PyAny>>) -> Context {
        let monitor = Arc::new(ProgressMonitor::new(progress));
        let (mut options, hook_monitor) = (options.clone(), monitor.clone());
        options.read = options.read.progress(move |progress| hook_monitor.poll(progress));
        Context { options, monitor }
    }

    /// Runs `operation` without the GIL. An exception that cancelled it replaces its result.
    pub fn run<T: Send>(
        &self,
        py: Python,
        operation: impl FnOnce(&ParsedOptions) -> featline::Result<T> + Send,
    ) -> PyResult<T> {
        // A replaced result is dropped without the GIL, because its threads may need the GIL.
        let result = py.detach(|| {
            let result = operation(&self.options);
            self.monitor.take_exception().map_or(Ok(result), Err)
        });
        result?.or_raise(py)
    }
}
