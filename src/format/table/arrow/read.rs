//! From record batches to a block.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, Float64Type, UInt32Type, UInt64Type};
use arrow_array::{Array, ListArray, RecordBatch};

use super::labels::LabelColumns;
use super::types::{id_at, text_at};
use crate::error::ErrorKind;
use crate::format::table::copier::RowCopier;
use crate::format::table::{Floats, Integers};
use crate::number::Float;
use crate::text::{self, Span};

/// Some rows of a table whose schema has been checked.
pub(crate) struct BatchSlice {
    pub(super) batches: Vec<RecordBatch>,
    /// Whether a blank line follows the last row.
    pub(super) ends_event: bool,
}

fn items_of(list: &ListArray, row: usize) -> Option<Range<usize>> {
    list.is_valid(row).then(|| list.offsets()[row] as usize..list.offsets()[row + 1] as usize)
}

impl BatchSlice {
    /// Its rows, and the blank line that stands after each event.
    pub fn count_lines(&self) -> usize {
        let events = self.batches.iter().flat_map(|batch| {
            let events = &batch["event"];
            (0..batch.num_rows()).map(move |row| id_at(events, row))
        });
        let blanks = events.clone().zip(events.clone().skip(1)).filter(|(one, next)| one != next);
        blanks.count() + events.count() + usize::from(self.ends_event)
    }

    pub fn count_rows_and_entries(&self) -> (usize, usize) {
        self.batches.iter().fold((0, 0), |(rows, entries), batch| {
            let offsets = batch["indices"].as_list::<i32>().offsets();
            (rows + batch.num_rows(), entries + (offsets[batch.num_rows()] - offsets[0]) as usize)
        })
    }

    pub(in crate::format::table) fn copy_rows<V: Float>(self, copier: &mut RowCopier<V>) {
        let mut last_event = None;
        for batch in &self.batches {
            let (labels, entries) =
                (LabelColumns::new(batch, &copier.builder.block.labels), EntryColumns::new(batch));
            let [weights, qids, sids, tags, comments, events] =
                ["weight", "qid", "sid", "tag", "comment", "event"].map(|name| &batch[name]);
            for row in 0..batch.num_rows() {
                let event = id_at(events, row);
                if last_event.replace(event).is_some_and(|last| last != event) {
                    copier.builder.skip_line();
                }
                labels.read(row, &mut copier.builder.block.labels);
                let weight = if weights.is_valid(row) {
                    weights.as_primitive::<Float64Type>().value(row)
                } else {
                    1.0
                };
                copier.set_row_columns(
                    weight,
                    [qids, sids].map(|ids| id_at(ids, row)),
                    [tags, comments].map(|texts| text_at(texts, row)),
                );
                if entries.read(row, copier).is_none() {
                    copier.error = Some(ErrorKind::BadTable);
                }
                copier.end_row();
            }
        }
        if self.ends_event {
            copier.builder.skip_line();
        }
    }
}

/// The lists of one batch, which have an item for each entry.
struct EntryColumns<'b> {
    lists: [&'b ListArray; 5],
    indices: Integers<'b>,
    values: Floats<'b>,
    fields: &'b [u32],
}

impl<'b> EntryColumns<'b> {
    fn new(batch: &'b RecordBatch) -> Self {
        let lists = ["indices", "values", "fields", "namespaces", "names"]
            .map(|name| batch[name].as_list::<i32>());
        let [indices, values, fields, ..] = lists.map(ListArray::values);
        EntryColumns {
            lists,
            indices: match indices.as_primitive_opt::<UInt32Type>() {
                Some(narrow) => Integers::U32(narrow.values()),
                None => Integers::U64(indices.as_primitive::<UInt64Type>().values()),
            },
            values: match values.as_primitive_opt::<Float32Type>() {
                Some(narrow) => Floats::F32(narrow.values()),
                None => Floats::F64(values.as_primitive::<Float64Type>().values()),
            },
            fields: fields.as_primitive::<UInt32Type>().values(),
        }
    }

    /// `None` if the row's lists do not belong together.
    fn read<V: Float>(&self, row: usize, copier: &mut RowCopier<V>) -> Option<()> {
        let (config, ranges) = (copier.builder.config, self.lists.map(|list| items_of(list, row)));
        let length = ranges[0].as_ref()?.len();
        let is_whole = ranges.iter().flatten().all(|range| range.len() == length);
        let has_nulls = self.lists[..3].iter().zip(&ranges).any(|(list, range)| {
            let nulls = list.values().nulls().zip(range.clone());
            nulls.is_some_and(|(nulls, mut range)| range.any(|at| nulls.is_null(at)))
        });
        let [Some(indices), Some(values), fields, namespaces, names] =
            ranges.map(|range| Some(range?.start))
        else {
            return None;
        };
        if !is_whole || has_nulls || fields.is_some() != config.syntax.has_fields() {
            return None;
        }
        for at in 0..length {
            let namespace = namespaces
                .map_or(Some(&[][..]), |start| text_at(self.lists[3].values(), start + at));
            copier.enter_namespace(namespace);
            if !copier.push_entry(self.indices.at(indices + at), self.values.at(values + at)) {
                continue;
            }
            if let Some(field) = fields.map(|start| self.fields[start + at]) {
                config
                    .syntax
                    .schema
                    .as_ref()
                    .is_none_or(|schema| (field as usize) < schema.slots.len())
                    .then_some(())?;
                copier.builder.block.entries.fields.push(field);
            }
            if copier.builder.optional_columns.names {
                let name = names
                    .and_then(|start| text_at(self.lists[4].values(), start + at))
                    .unwrap_or_default();
                let span = copier.copy_string(name);
                let colon = span.start
                    + if namespace.is_some() { text::find_or_end(name, b':') } else { name.len() }
                        as u32;
                let entries = &mut copier.builder.block.entries;
                entries.names.push(Span { end: colon.min(span.end), ..span });
                if colon < span.end {
                    entries.strings.replace(entries.len() - 1, Span { start: colon + 1, ..span });
                }
            }
        }
        Some(())
    }
}
