//! `featline.Vocabulary`. The doc comments are its Python docstrings.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::error::OrRaise;
use crate::texts::{Strings, decode_texts, encode_text, encode_texts};

/// Maps distinct feature names to columns. A VW feature is named `namespace|name`.
#[pyclass(frozen, eq, module = "featline")]
#[derive(PartialEq)]
pub struct Vocabulary(pub Arc<featline::Vocabulary>);

#[pymethods]
impl Vocabulary {
    #[new]
    fn new(py: Python, names: Vec<Bound<PyAny>>) -> PyResult<Self> {
        let vocabulary = featline::Vocabulary::from_names(&encode_texts(&names)?);
        Ok(Vocabulary(vocabulary.or_raise(py)?.into()))
    }

    /// Read a file that `save` or `featline convert --save-vocabulary` wrote.
    #[staticmethod]
    fn open(py: Python, path: PathBuf) -> PyResult<Self> {
        Ok(Vocabulary(py.detach(|| featline::Vocabulary::open(path)).or_raise(py)?.into()))
    }

    /// Write the names to `path`, replacing the file atomically.
    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).or_raise(py)
    }

    /// Return the name of each column.
    fn tolist<'py>(&self, py: Python<'py>) -> PyResult<Strings<'py>> {
        decode_texts(py, self.0.names())
    }

    /// Return the column of `name`, or None if it is not in the vocabulary.
    fn column(&self, name: &Bound<PyAny>) -> PyResult<Option<u32>> {
        Ok(self.0.column(&encode_text(name)?))
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn __repr__(&self) -> String {
        format!("<featline.Vocabulary: {} names>", self.0.len())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyType>, (Strings<'py>,))> {
        Ok((py.get_type::<Self>(), (self.tolist(py)?,)))
    }
}
