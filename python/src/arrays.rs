//! Borrows NumPy arrays as the library's [`Arrays`].

use featline::{Arrays, Floats, Integers};
use numpy::{Element, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::texts::Texts;

#[derive(FromPyObject)]
enum IntegerArray<'py> {
    U32(PyReadonlyArray1<'py, u32>),
    U64(PyReadonlyArray1<'py, u64>),
}

#[derive(FromPyObject)]
enum FloatArray<'py> {
    F32(PyReadonlyArray1<'py, f32>),
    F64(PyReadonlyArray1<'py, f64>),
}

/// The fields of [`Arrays`], extracted from a dict.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct NumpyArrays<'py> {
    offsets: IntegerArray<'py>,
    indices: IntegerArray<'py>,
    values: FloatArray<'py>,
    width: u64,
    fields: Option<PyReadonlyArray1<'py, u32>>,
    labels: Option<PyReadonlyArray1<'py, f64>>,
    label_offsets: Option<IntegerArray<'py>>,
    weights: Option<PyReadonlyArray1<'py, f64>>,
    qids: Option<PyReadonlyArray1<'py, u64>>,
    qid_mask: Option<PyReadonlyArray1<'py, bool>>,
    tags: Option<Py<Texts>>,
    comments: Option<Py<Texts>>,
    names: Option<Py<Texts>>,
    namespaces: Option<Py<Texts>>,
}

impl NumpyArrays<'_> {
    pub fn as_arrays(&self) -> PyResult<Arrays<'_>> {
        Ok(Arrays {
            offsets: self.offsets.as_integers()?,
            indices: self.indices.as_integers()?,
            values: match &self.values {
                FloatArray::F32(values) => Floats::F32(values.as_slice()?),
                FloatArray::F64(values) => Floats::F64(values.as_slice()?),
            },
            width: Some(self.width),
            fields: as_slice(&self.fields)?,
            labels: as_slice(&self.labels)?,
            label_offsets: self
                .label_offsets
                .as_ref()
                .map(IntegerArray::as_integers)
                .transpose()?,
            weights: as_slice(&self.weights)?,
            qids: as_slice(&self.qids)?,
            tags: as_texts(&self.tags),
            comments: as_texts(&self.comments),
            names: as_texts(&self.names),
            namespaces: as_texts(&self.namespaces),
        })
    }

    /// True for each row that has no qid.
    pub fn qid_mask(&self) -> PyResult<Option<&[bool]>> {
        as_slice(&self.qid_mask)
    }
}

impl IntegerArray<'_> {
    fn as_integers(&self) -> PyResult<Integers<'_>> {
        Ok(match self {
            IntegerArray::U32(array) => Integers::U32(array.as_slice()?),
            IntegerArray::U64(array) => Integers::U64(array.as_slice()?),
        })
    }
}

fn as_slice<'a, T: Element>(array: &'a Option<PyReadonlyArray1<T>>) -> PyResult<Option<&'a [T]>> {
    Ok(array.as_ref().map(PyReadonlyArray1::as_slice).transpose()?)
}

fn as_texts(column: &Option<Py<Texts>>) -> Option<&featline::Texts> {
    column.as_ref().map(|texts| &texts.get().0)
}
