//! From a block to a record batch. Indices, values and fields change owner, and are not copied.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Int64Type, UInt64Type};
use arrow_array::{
    ArrayRef, Float32Array, Float64Array, ListArray, RecordBatch, UInt32Array, UInt64Array,
    new_null_array,
};
use arrow_buffer::OffsetBuffer;
use arrow_schema::{DataType, Field};

use super::labels;
use super::layout::Layout;
use super::texts::TextColumn;
use super::types::{list_of, text_type};
use crate::block::{Block, Indices};
use crate::format::WriteError;
use crate::number::Float;
use crate::options::ValueType;

/// The contents of a buffer, which is left empty but as large.
fn take<T>(buffer: &mut Vec<T>) -> Vec<T> {
    let room = Vec::with_capacity(buffer.len() + buffer.len() / 8);
    std::mem::replace(buffer, room)
}

impl Layout {
    /// Takes the entries out of `block`. The error is the first row that cannot be stored.
    pub fn create_batch<V: Float>(
        &self,
        block: &mut Block<V>,
        text: &[u8],
    ) -> Result<RecordBatch, (usize, WriteError)> {
        let rows = || (0..block.row_count()).map(|row| block.row(text, row));
        let not_utf8 = |row: usize| (row, WriteError::NOT_UTF8);
        let ids = |is_used: bool, id: &dyn Fn(usize) -> Option<u64>| match is_used {
            true => Arc::new((0..block.row_count()).map(id).collect::<UInt64Array>()),
            false => new_null_array(&DataType::UInt64, block.row_count()),
        };
        let mut columns = labels::arrays(&block.labels, self.is_binary).map_err(not_utf8)?;
        columns.push(Arc::new(Float64Array::from_iter_values(rows().map(|row| row.weight()))));
        let [qids, sids] = [&block.qids, &block.sids].map(|column| {
            ids(column.find_first_in(0..block.row_count()).is_some(), &|row| column.get(row))
        });
        columns.push(match self.schema.field(columns.len()).data_type() {
            DataType::Int64 => {
                Arc::new(qids.as_primitive::<UInt64Type>().unary::<_, Int64Type>(u64::cast_signed))
            }
            _ => qids,
        });
        columns.push(sids);
        for spans in [&block.tags, &block.comments] {
            let mut column = TextColumn::default();
            (0..block.row_count())
                .for_each(|row| column.push(spans.get(row).map(|span| span.get(text))));
            columns.push(column.finish(self.is_binary).map_err(not_utf8)?);
        }
        columns.push(ids(self.has_events, &|row| block.row(text, row).event()));
        let texts = self.entry_texts(block, text)?;

        let offsets =
            OffsetBuffer::new(block.offsets.iter().map(|&offset| offset as i32).collect());
        let entries = &mut block.entries;
        let indices: ArrayRef = match (&mut entries.indices, self.has_wide_indices) {
            (Indices::U32(indices), false) => Arc::new(UInt32Array::from(take(indices))),
            (Indices::U64(indices), true) => Arc::new(UInt64Array::from(take(indices))),
            (Indices::U32(indices), true) => {
                Arc::new(UInt64Array::from_iter_values(indices.iter().map(|&index| index.into())))
            }
            (Indices::U64(indices), false) => {
                Arc::new(UInt32Array::from_iter_values(indices.iter().map(|&index| index as u32)))
            }
        };
        let values: ArrayRef = match ValueType::of::<V>() {
            ValueType::F32 => Arc::new(Float32Array::from(bytemuck::cast_vec::<V, f32>(take(
                &mut entries.values,
            )))),
            ValueType::F64 => Arc::new(Float64Array::from(bytemuck::cast_vec::<V, f64>(take(
                &mut entries.values,
            )))),
        };
        let fields = self
            .has_fields
            .then(|| Arc::new(UInt32Array::from(take(&mut entries.fields))) as ArrayRef);
        let kinds = [
            DataType::Null,
            DataType::Null,
            DataType::UInt32,
            text_type(self.is_binary),
            text_type(self.is_binary),
        ];
        for (items, kind) in
            [Some(indices), Some(values), fields].into_iter().chain(texts).zip(kinds)
        {
            columns.push(match items {
                Some(items) => Arc::new(ListArray::new(
                    Field::new_list_field(items.data_type().clone(), true).into(),
                    offsets.clone(),
                    items,
                    None,
                )),
                None => new_null_array(&list_of(kind), block.row_count()),
            });
        }
        Ok(RecordBatch::try_new(self.schema.clone(), columns)
            .expect("the columns are made for the schema"))
    }
}
