//! Text columns, which are converted to Python strings only on demand.

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyString, PyType};

pub type Strings<'py> = Vec<Bound<'py, PyString>>;

/// Invalid UTF-8 becomes lone surrogates, as in file names, so the conversion is lossless.
pub fn decode_text<'py>(py: Python<'py>, text: &[u8]) -> PyResult<Bound<'py, PyString>> {
    match str::from_utf8(text) {
        Ok(text) => Ok(PyString::new(py, text)),
        Err(_) => {
            let bytes = PyBytes::new(py, text);
            Ok(bytes.call_method1("decode", ("utf-8", "surrogateescape"))?.cast_into()?)
        }
    }
}

/// Returns the bytes of a `str` or a `bytes`. It is the inverse of [`decode_text`].
pub fn encode_text(text: &Bound<PyAny>) -> PyResult<PyBackedBytes> {
    match text.is_instance_of::<PyString>() {
        true => Ok(text.call_method1("encode", ("utf-8", "surrogateescape"))?.extract()?),
        false => Ok(text.extract()?),
    }
}

pub fn decode_texts<'py>(py: Python<'py>, texts: &featline::Texts) -> PyResult<Strings<'py>> {
    texts.iter().map(|text| decode_text(py, text)).collect()
}

pub fn encode_texts(texts: &[Bound<PyAny>]) -> PyResult<featline::Texts> {
    texts.iter().map(encode_text).collect()
}

#[pyclass(frozen, module = "featline._featline")]
pub struct Texts(pub featline::Texts);

#[pymethods]
impl Texts {
    #[new]
    fn new(texts: Vec<Bound<PyAny>>) -> PyResult<Self> {
        encode_texts(&texts).map(Texts)
    }

    fn tolist<'py>(&self, py: Python<'py>) -> PyResult<Strings<'py>> {
        decode_texts(py, &self.0)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyType>, (Strings<'py>,))> {
        Ok((py.get_type::<Self>(), (self.tolist(py)?,)))
    }
}
