//! Hashes single feature names.

use featline::hash::{HashMode, Hasher, VW_BITS};
use featline::{Choice, Format, Input};
use pyo3::prelude::*;

use crate::error::OrRaise;
use crate::options::ParsedOptions;
use crate::texts::encode_text;

/// Return the 32-bit x86 MurmurHash3 of `data`. A string is hashed as UTF-8.
#[pyfunction]
#[pyo3(signature = (data, seed = 0))]
pub fn murmur3(data: &Bound<PyAny>, seed: u32) -> PyResult<u32> {
    Ok(featline::hash::murmur3(&encode_text(data)?, seed))
}

/// Returns the defaults of `bits`, `hash` and `hash_seed` for VW.
#[pyfunction]
pub fn get_hash_defaults() -> (u32, &'static str, u32) {
    let Hasher { mode, seed } = Hasher::default();
    (VW_BITS, mode.name(), seed)
}

#[pyclass(frozen, module = "featline._featline")]
pub struct FeatureHasher {
    hasher: Hasher,
    width: u64,
}

#[pymethods]
impl FeatureHasher {
    /// `mode` and `seed` must be the `hash` and `hash_seed` of `options`, which has no getters.
    #[new]
    fn new(py: Python, options: &ParsedOptions, mode: &str, seed: u32) -> PyResult<Self> {
        // Detection validates the options, and computes the width from `bits`.
        let vw_options = options.read.clone().format(Format::Vw);
        let detected = vw_options.detect(Input::bytes(b"")).or_raise(py)?;
        Ok(FeatureHasher {
            hasher: Hasher { mode: HashMode::from_name(mode).unwrap_or_default(), seed },
            width: detected.width.expect("hashing fixes the width"),
        })
    }

    fn compute_column(&self, namespace: &Bound<PyAny>, name: &Bound<PyAny>) -> PyResult<u64> {
        let hash = self.hasher.feature(&encode_text(namespace)?, &encode_text(name)?);
        Ok(u64::from(hash) % self.width)
    }
}
