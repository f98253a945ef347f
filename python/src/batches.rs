//! Reads an input in batches of rows.

use std::sync::Arc;

use featline::number::Float;
use featline::{Batches, Tally};
use numpy::Element;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyDict;

use crate::dataset::{AnyDataset, erase_value_type};
use crate::dict::Dict;
use crate::fork_safe::ForkSafeReader;
use crate::metadata::{convert_detected, convert_tally};
use crate::request::Request;
use crate::value_type::{ValueType, with_value_type};
use crate::vocabulary::Vocabulary;

/// [`Batches`] of either value type.
trait AnyBatches: Send {
    fn next_batch(&mut self) -> featline::Result<Option<Box<dyn AnyDataset>>>;
    fn tally(&self) -> &Tally;
    fn vocabulary(&mut self) -> Option<Arc<featline::Vocabulary>>;
}

impl<V: Float + Element> AnyBatches for Batches<'static, V> {
    fn next_batch(&mut self) -> featline::Result<Option<Box<dyn AnyDataset>>> {
        Ok(self.next().transpose()?.map(erase_value_type))
    }

    fn tally(&self) -> &Tally {
        Batches::tally(self)
    }

    fn vocabulary(&mut self) -> Option<Arc<featline::Vocabulary>> {
        Batches::vocabulary(self)
    }
}

#[pyclass(frozen, module = "featline._featline")]
pub struct BatchReader {
    reader: ForkSafeReader<Box<dyn AnyBatches>>,
    /// Cached because it lists every file: converting it for each batch would take quadratic time.
    detected: PyOnceLock<Py<PyDict>>,
}

#[pymethods]
impl BatchReader {
    #[new]
    fn new(request: Bound<Request>, batch_size: usize) -> PyResult<Self> {
        let reader = ForkSafeReader::<Box<dyn AnyBatches>>::open(request, |options, input| {
            with_value_type!(options.value_type.unwrap_or(ValueType::LOAD_DEFAULT), V => {
                Ok(Box::new(options.read.batches::<V>(input, batch_size)?))
            })
        })?;
        Ok(BatchReader { reader, detected: PyOnceLock::new() })
    }

    fn read_batch<'py>(&self, py: Python<'py>) -> PyResult<Option<Dict<'py>>> {
        let Some(batch) = self.reader.run(py, |reader| reader.next_batch())? else {
            return Ok(None);
        };
        let convert = || convert_detected(py, batch.detected()).map(Bound::unbind);
        let detected = self.detected.get_or_try_init(py, convert)?;
        batch.into_dict(detected.bind(py)).map(Some)
    }

    fn get_tally<'py>(&self, py: Python<'py>) -> PyResult<Dict<'py>> {
        convert_tally(py, &self.reader.run(py, |reader| Ok(reader.tally().clone()))?)
    }

    fn get_vocabulary(&self, py: Python) -> PyResult<Option<Vocabulary>> {
        self.reader.run(py, |reader| Ok(reader.vocabulary().map(Vocabulary)))
    }
}
