//! Exports record batches through Arrow's C stream interface.

use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_schema::ffi::FFI_ArrowSchema;
use arrow_schema::{ArrowError, SchemaRef};
use featline::number::Float;
use featline::{RecordBatches, Tally};
use pyo3::exceptions::{PyKeyboardInterrupt, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyIterator};

use crate::callback::SHUTDOWN_MESSAGE;
use crate::dict::Dict;
use crate::fork_safe::ForkSafeReader;
use crate::metadata::convert_tally;
use crate::request::Request;
use crate::value_type::{ValueType, with_value_type};

/// [`RecordBatches`] of either value type.
trait AnyRecordBatches: arrow_array::RecordBatchReader + Send {
    fn next_batch(&mut self) -> featline::Result<Option<arrow_array::RecordBatch>>;
    fn tally(&self) -> &Tally;
}

impl<V: Float> AnyRecordBatches for RecordBatches<'static, V> {
    fn next_batch(&mut self) -> featline::Result<Option<arrow_array::RecordBatch>> {
        RecordBatches::next_batch(self)
    }

    fn tally(&self) -> &Tally {
        RecordBatches::tally(self)
    }
}

#[pyclass(frozen, module = "featline._featline")]
pub struct RecordBatch(arrow_array::RecordBatch);

#[pyclass(frozen, module = "featline._featline")]
pub struct RecordBatchReader(ForkSafeReader<Box<dyn AnyRecordBatches>>);

#[pymethods]
impl RecordBatchReader {
    #[new]
    fn new(request: Bound<Request>) -> PyResult<Self> {
        let reader =
            ForkSafeReader::<Box<dyn AnyRecordBatches>>::open(request, |options, input| {
                with_value_type!(options.value_type.unwrap_or(ValueType::LOAD_DEFAULT), V => {
                    Ok(Box::new(options.read.record_batches::<V>(input, &options.write)?))
                })
            });
        reader.map(RecordBatchReader)
    }

    fn get_schema(&self, py: Python) -> PyResult<Schema> {
        self.0.run(py, |reader| Ok(Schema(reader.schema())))
    }

    fn read_batch(&self, py: Python) -> PyResult<Option<RecordBatch>> {
        self.0.run(py, |reader| Ok(reader.next_batch()?.map(RecordBatch)))
    }

    fn get_tally<'py>(&self, py: Python<'py>) -> PyResult<Dict<'py>> {
        convert_tally(py, &self.0.run(py, |reader| Ok(reader.tally().clone()))?)
    }
}

#[pyclass(frozen, module = "featline._featline")]
pub struct Schema(SchemaRef);

#[pymethods]
impl Schema {
    fn get_column_names(&self) -> Vec<&str> {
        self.0.fields().iter().map(|field| &**field.name()).collect()
    }

    fn export_schema<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyCapsule>> {
        let schema = FFI_ArrowSchema::try_from(&*self.0);
        let schema = schema.map_err(|error| PyValueError::new_err(error.to_string()))?;
        PyCapsule::new_with_value(py, schema, c"arrow_schema")
    }

    /// Exports an iterator of `RecordBatch`es that have this schema.
    fn export_stream<'py>(
        &self,
        batches: Bound<'py, PyIterator>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        let py = batches.py();
        let reader = IteratorReader { schema: self.0.clone(), batches: Some(batches.unbind()) };
        let stream = FFI_ArrowArrayStream::new(Box::new(reader));
        PyCapsule::new_with_value(py, stream, c"arrow_array_stream")
    }
}

/// Adapts a Python iterator to Arrow's reader trait.
struct IteratorReader {
    schema: SchemaRef,
    /// `None` only during `drop`.
    batches: Option<Py<PyIterator>>,
}

impl Iterator for IteratorReader {
    type Item = Result<arrow_array::RecordBatch, ArrowError>;

    fn next(&mut self) -> Option<Self::Item> {
        let batches = self.batches.as_ref()?;
        let result = Python::try_attach(|py| {
            let batch = batches.bind(py).clone().next()?;
            let batch = batch.and_then(|batch| Ok(batch.cast::<RecordBatch>()?.get().0.clone()));
            Some(batch.map_err(|error| export_exception(py, &error)))
        });
        let result = result.unwrap_or_else(|| Some(Err(SHUTDOWN_MESSAGE.into())))?;
        Some(result.map_err(|message| ArrowError::ExternalError(message.into())))
    }
}

/// Returns the message of `error`, since the interface carries only a C string. A
/// `KeyboardInterrupt` is also signalled again. That must be the last step, because any later call
/// into Python might discard it.
fn export_exception(py: Python, error: &PyErr) -> String {
    let message = error.to_string().replace('\0', "\\0");
    if error.is_instance_of::<PyKeyboardInterrupt>(py) {
        _ = py.import("_thread").and_then(|module| module.call_method0("interrupt_main"));
    }
    message
}

impl arrow_array::RecordBatchReader for IteratorReader {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }
}

/// Without the GIL, PyO3 would defer the release of the iterator, and so the end of its threads,
/// until the next call into this module.
impl Drop for IteratorReader {
    fn drop(&mut self) {
        Python::try_attach(|_| drop(self.batches.take()));
    }
}
