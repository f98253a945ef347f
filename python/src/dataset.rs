//! Converts a `Dataset` to a dict of NumPy arrays, which take ownership of its buffers.

use bytemuck::cast_vec;
use featline::label::{Array, Labels};
use featline::number::Float;
use featline::{Dataset, Detected, Event, Indices, RowOrigin};
use numpy::{Element, IntoPyArray, PyArray1};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::dict::{Dict, dict};
use crate::error::to_exception;
use crate::metadata::{convert_detected, convert_tally};
use crate::request::Request;
use crate::texts::Texts;
use crate::value_type::{ValueType, with_value_type};
use crate::vocabulary::Vocabulary;

#[pyfunction]
pub fn load<'py>(py: Python<'py>, request: &Request) -> PyResult<Dict<'py>> {
    let dataset = request.context.run(py, |options| {
        with_value_type!(options.value_type.unwrap_or(ValueType::LOAD_DEFAULT), V => {
            options.read.load_as::<V>(request.to_borrowed_input()).map(erase_value_type)
        })
    })?;
    let detected = convert_detected(py, dataset.detected())?;
    dataset.into_dict(&detected)
}

/// A `Dataset` of either value type.
pub trait AnyDataset: Send {
    fn detected(&self) -> &Detected;

    /// `detected` is the converted [`detected`](Self::detected), which the batches of one reader
    /// share.
    fn into_dict<'py>(self: Box<Self>, detected: &Dict<'py>) -> PyResult<Dict<'py>>;
}

/// Also computes the query sizes, so that this happens without the GIL.
pub fn erase_value_type<V: Float + Element>(dataset: Dataset<V>) -> Box<dyn AnyDataset> {
    Box::new(GroupedDataset { query_sizes: dataset.groups(), dataset })
}

struct GroupedDataset<V> {
    dataset: Dataset<V>,
    query_sizes: featline::Result<Option<Vec<usize>>>,
}

impl<V: Float + Element> AnyDataset for GroupedDataset<V> {
    fn detected(&self) -> &Detected {
        &self.dataset.detected
    }

    fn into_dict<'py>(self: Box<Self>, detected: &Dict<'py>) -> PyResult<Dict<'py>> {
        let (py, GroupedDataset { dataset, query_sizes }) = (detected.py(), *self);
        // An error is stored, and raised only when `Dataset.groups` is accessed.
        let groups = match query_sizes {
            Ok(sizes) => sizes.map(|sizes| convert_sizes(py, sizes)).into_bound_py_any(py)?,
            Err(error) => to_exception(py, &error).into_bound_py_any(py)?,
        };
        let width = dataset.matrix.width();
        let (offsets, indices, values) = dataset.matrix.into_parts();
        // A pickled `featline.Dataset` stores these keys, so renaming one breaks saved pickles.
        Ok(dict! { py;
            width: width,
            offsets: convert_indices(py, offsets),
            indices: convert_indices(py, indices),
            values: values.into_pyarray(py),
            is_plain: dataset.labels.values().is_some(), // Whether the labels are scalars.
            labels: convert_labels(py, dataset.labels)?,
            fields: dataset.fields.map(|fields| fields.into_pyarray(py)),
            weight: dataset.weights.map(|weights| weights.into_pyarray(py)),
            qid: dataset.qids.map(|qids| convert_ids(py, qids)),
            sid: dataset.sids.map(|sids| convert_ids(py, sids)),
            groups: groups,
            tags: dataset.tags.map(Texts),
            comments: dataset.comments.map(Texts),
            origins: dataset.origins.map(|origins| convert_origins(py, &origins)).transpose()?,
            events: dataset.events.map(|events| convert_events(py, &events)).transpose()?,
            vocabulary: dataset.vocabulary.map(Vocabulary),
            detected: detected,
            tally: convert_tally(py, &dataset.tally)?,
        })
    }
}

/// SciPy's indices are signed. `create_csr` rejects a width at which one would be negative.
fn convert_indices(py: Python, indices: Indices) -> Bound<PyAny> {
    match indices {
        Indices::U32(indices) => cast_vec::<_, i32>(indices).into_pyarray(py).into_any(),
        Indices::U64(indices) => cast_vec::<_, i64>(indices).into_pyarray(py).into_any(),
    }
}

fn convert_sizes(py: Python, sizes: Vec<usize>) -> Bound<PyArray1<isize>> {
    cast_vec::<_, isize>(sizes).into_pyarray(py)
}

fn convert_labels(py: Python, labels: Labels) -> PyResult<Dict> {
    let columns = PyDict::new(py);
    for (column, array) in labels.into_arrays() {
        let array = match array {
            Array::Numbers(numbers) => numbers.into_pyarray(py).into_any(),
            Array::Offsets(offsets) => convert_sizes(py, offsets).into_any(),
            Array::Texts(texts) => Texts(texts).into_bound_py_any(py)?,
        };
        columns.set_item(column.name, array)?;
    }
    Ok(columns)
}

/// Returns the ids, and a mask of the rows without one if there are any.
fn convert_ids(
    py: Python,
    ids: Vec<Option<u64>>,
) -> (Bound<PyArray1<u64>>, Option<Bound<PyArray1<bool>>>) {
    let mask = ids.contains(&None).then(|| collect_column(py, &ids, Option::is_none));
    let mut filled_ids: Vec<_> = ids.into_iter().map(Option::unwrap_or_default).collect();
    filled_ids.shrink_to_fit();
    (filled_ids.into_pyarray(py), mask)
}

fn collect_column<'py, T, U: Element>(
    py: Python<'py>,
    records: &[T],
    get_field: impl Fn(&T) -> U,
) -> Bound<'py, PyArray1<U>> {
    PyArray1::from_iter(py, records.iter().map(get_field))
}

fn unwrap_or_minus_one(number: Option<u64>) -> i64 {
    number.map_or(-1, u64::cast_signed)
}

fn convert_origins<'py>(py: Python<'py>, origins: &[RowOrigin]) -> PyResult<Dict<'py>> {
    Ok(dict! { py;
        file: collect_column(py, origins, |origin| origin.file as i64),
        line: collect_column(py, origins, |origin| unwrap_or_minus_one(origin.line)),
        offset: collect_column(py, origins, |origin| origin.offset as i64),
    })
}

fn convert_events<'py>(py: Python<'py>, events: &[Event]) -> PyResult<Dict<'py>> {
    let get_chosen = |event: &Event| event.outcome.chosen.map(|index| index as u64);
    let get_probability = |event: &Event| event.outcome.probability.unwrap_or(f64::NAN);
    Ok(dict! { py;
        start: collect_column(py, events, |event| event.rows.start as i64),
        stop: collect_column(py, events, |event| event.rows.end as i64),
        line: collect_column(py, events, |event| unwrap_or_minus_one(event.line)),
        actions: collect_column(py, events, |event| event.outcome.actions as i64),
        chosen: collect_column(py, events, |event| unwrap_or_minus_one(get_chosen(event))),
        cost: collect_column(py, events, |event| event.outcome.cost.unwrap_or(f64::NAN)),
        probability: collect_column(py, events, get_probability),
    })
}
