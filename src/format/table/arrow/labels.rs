//! Labels of any type as Arrow columns, and back.
//!
//! The column `label` holds a plain label's number, a lone list or text, or else a struct. A plain
//! label's other numbers are columns of their own, and a weight is in the table's `weight`.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, UInt32Type};
use arrow_array::{
    Array as _, ArrayRef, BooleanArray, Float64Array, ListArray, RecordBatch, StringArray,
    StructArray, UInt32Array, new_null_array,
};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::{DataType, Field, Fields};

use super::texts::TextColumn;
use super::types::{list_of, text_at, text_type};
use crate::block::{Array, ColumnKind, Labels};

/// What a column of the table holds: one of the label's, or with `None` a struct of them all.
fn layout(labels: &Labels) -> Vec<(&'static str, Option<usize>)> {
    let parts: Vec<_> = parts(labels, None).collect();
    match parts[..] {
        [(first, _), ref others @ ..] if others.is_empty() || labels.values().is_some() => {
            [("label", Some(first))]
                .into_iter()
                .chain(others.iter().map(|&(at, name)| (name, Some(at))))
                .collect()
        }
        _ => vec![("label", None)],
    }
}

fn parts(labels: &Labels, parent: Option<usize>) -> impl Iterator<Item = (usize, &'static str)> {
    labels.parts(parent).filter(move |&(_, name)| parent.is_some() || name != "weight")
}

pub(super) fn fields(labels: &Labels, is_binary: bool) -> Vec<Field> {
    layout(labels)
        .into_iter()
        .map(|(name, column)| Field::new(name, data_type(labels, column, is_binary), true))
        .collect()
}

fn struct_fields(labels: &Labels, parent: Option<usize>, is_binary: bool) -> Fields {
    parts(labels, parent)
        .map(|(at, name)| Field::new(name, data_type(labels, Some(at), is_binary), true))
        .collect()
}

fn data_type(labels: &Labels, column: Option<usize>, is_binary: bool) -> DataType {
    let record = || DataType::Struct(struct_fields(labels, column, is_binary));
    match column.map(|at| (at, labels.nodes[at].column.kind)) {
        None if labels.nodes.is_empty() => DataType::Float64,
        Some((_, ColumnKind::Float)) => DataType::Float64,
        Some((_, ColumnKind::Integer)) => DataType::UInt32,
        Some((_, ColumnKind::Flag)) => DataType::Boolean,
        Some((_, ColumnKind::OneOf(_))) => DataType::Utf8,
        Some((_, ColumnKind::Text)) => text_type(is_binary),
        Some((at, ColumnKind::List)) if labels.is_plain_list(at) => {
            list_of(data_type(labels, Some(at + 1), is_binary))
        }
        Some((_, ColumnKind::List)) => list_of(record()),
        None | Some((_, ColumnKind::Record)) => record(),
    }
}

/// The error is a row whose text is not UTF-8.
pub(super) fn arrays(labels: &Labels, is_binary: bool) -> Result<Vec<ArrayRef>, usize> {
    layout(labels).into_iter().map(|(_, column)| array(labels, column, is_binary)).collect()
}

fn array(labels: &Labels, column: Option<usize>, is_binary: bool) -> Result<ArrayRef, usize> {
    let record = |present: Option<NullBuffer>| {
        let children = parts(labels, column)
            .map(|(at, _)| array(labels, Some(at), is_binary))
            .collect::<Result<_, _>>()?;
        Ok::<ArrayRef, usize>(Arc::new(StructArray::new(
            struct_fields(labels, column, is_binary),
            children,
            present,
        )))
    };
    let Some(at) = column else {
        return match labels.nodes.is_empty() {
            true => Ok(new_null_array(&DataType::Float64, labels.rows())),
            false => {
                record(Some((0..labels.rows()).map(|row| !labels.get(row).is_default()).collect()))
            }
        };
    };
    let numbers = labels.arrays[at]
        .numbers()
        .unwrap_or_default()
        .iter()
        .map(|&number| Some(number).filter(|number| !number.is_nan()));
    Ok(match (&labels.arrays[at], labels.nodes[at].column.kind) {
        (Array::Texts(texts), _) => {
            let mut column = TextColumn::default();
            texts
                .iter()
                .for_each(|text| column.push(Some(&**text).filter(|text| !text.is_empty())));
            column.finish(is_binary)?
        }
        (Array::Offsets(offsets), _) => {
            let items = if labels.is_plain_list(at) {
                array(labels, Some(at + 1), is_binary)
            } else {
                record(None)
            }?;
            let offsets = OffsetBuffer::new(offsets.iter().map(|&offset| offset as i32).collect());
            Arc::new(ListArray::new(
                Field::new_list_field(items.data_type().clone(), true).into(),
                offsets,
                items,
                None,
            ))
        }
        (_, ColumnKind::Record) => {
            record(Some(numbers.map(|number| number == Some(1.0)).collect()))?
        }
        (_, ColumnKind::Integer) => {
            Arc::new(numbers.map(|number| Some(number? as u32)).collect::<UInt32Array>())
        }
        (_, ColumnKind::Flag) => {
            Arc::new(numbers.map(|number| Some(number? != 0.0)).collect::<BooleanArray>())
        }
        (_, ColumnKind::OneOf(names)) => Arc::new(
            numbers.map(|number| names.get(number? as usize).copied()).collect::<StringArray>(),
        ),
        _ => Arc::new(numbers.collect::<Float64Array>()),
    })
}

/// The label columns of one batch, whose schema has been checked.
pub(super) struct LabelColumns<'b>(Vec<(&'b ArrayRef, Option<usize>)>);

impl<'b> LabelColumns<'b> {
    pub fn new(batch: &'b RecordBatch, labels: &Labels) -> Self {
        LabelColumns(
            layout(labels).into_iter().map(|(name, column)| (&batch[name], column)).collect(),
        )
    }

    /// Appends the label of `row`.
    pub fn read(&self, row: usize, labels: &mut Labels) {
        labels.push_default();
        self.0.iter().for_each(|&(array, column)| read(array, row, column, labels));
    }
}

fn read(array: &ArrayRef, row: usize, column: Option<usize>, labels: &mut Labels) {
    if array.is_null(row) || labels.nodes.is_empty() {
        return;
    }
    match column.map(|at| (at, labels.nodes[at].column.kind)) {
        None | Some((_, ColumnKind::Record)) => {
            column.into_iter().for_each(|at| labels.set(at, 1.0));
            let children: Vec<_> = parts(labels, column).collect();
            for ((at, _), child) in children.into_iter().zip(array.as_struct().columns()) {
                read(child, row, Some(at), labels);
            }
        }
        Some((at, ColumnKind::Text)) => {
            labels.set_text(at, text_at(array, row).unwrap_or_default())
        }
        Some((at, ColumnKind::List)) => {
            let list = array.as_list::<i32>();
            let columns = list
                .values()
                .as_struct_opt()
                .map_or(std::slice::from_ref(list.values()), StructArray::columns);
            let mut item = Vec::with_capacity(columns.len());
            for position in list.offsets()[row] as usize..list.offsets()[row + 1] as usize {
                item.clear();
                item.extend(
                    columns
                        .iter()
                        .zip(&labels.nodes[at + 1..])
                        .map(|(array, node)| number(array, position, node.column.kind)),
                );
                labels.push_item(at, &item);
            }
        }
        Some((at, kind)) => labels.set(at, number(array, row, kind)),
    }
}

fn number(array: &ArrayRef, at: usize, kind: ColumnKind) -> f64 {
    match kind {
        _ if array.is_null(at) => f64::NAN,
        ColumnKind::Integer => array.as_primitive::<UInt32Type>().value(at).into(),
        ColumnKind::Flag => array.as_boolean().value(at).into(),
        ColumnKind::OneOf(names) => names
            .iter()
            .position(|name| Some(name.as_bytes()) == text_at(array, at))
            .map_or(f64::NAN, |at| at as f64),
        _ => array.as_primitive::<Float64Type>().value(at),
    }
}
