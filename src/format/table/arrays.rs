//! A caller's matrix and labels, as an input.

use std::ops::Range;

use super::copier::RowCopier;
use super::definitions::ARRAYS_SPEC;
use crate::block::{GroupBoundary, Indices, Texts};
use crate::config::FileMetadata;
use crate::error::{Error, ErrorKind, Result};
use crate::format::{FormatDefinition, libffm::Libffm, svmlight::Svmlight, vw::Vw};
use crate::number::Float;
use crate::options::{LabelKind, Options};

/// Row offsets or column indices, of either width.
#[derive(Clone, Copy, Debug)]
pub enum Integers<'a> {
    /// 32 bits each.
    U32(&'a [u32]),
    /// 64 bits each.
    U64(&'a [u64]),
}

/// Values of either type.
#[derive(Clone, Copy, Debug)]
pub enum Floats<'a> {
    /// Single precision.
    F32(&'a [f32]),
    /// Double precision.
    F64(&'a [f64]),
}

/// A matrix in compressed rows and what goes with it, to be written by
/// [`convert`](crate::Options::convert).
///
/// ```
/// use featline::{Arrays, Floats, Format, Input, Integers, Options, Output, WriteOptions};
///
/// let matrix = Arrays::new(Integers::U32(&[0, 2, 3]), Integers::U32(&[1, 4, 2]), Floats::F32(&[0.5, 1.0, 3.0]));
/// let arrays = Arrays { labels: Some(&[1.0, -1.0]), ..matrix };
/// let mut text = Vec::new();
/// let writing = WriteOptions::new().to(Format::Svmlight);
/// Options::new().convert(Input::arrays(&arrays), Output::writer(&mut text), &writing)?;
/// assert_eq!(text, b"1 1:0.5 4:1\n-1 2:3\n");
/// # Ok::<(), featline::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Arrays<'a> {
    /// Where each row starts among the entries, and then where the last ends.
    pub offsets: Integers<'a>,
    /// The column of each entry.
    pub indices: Integers<'a>,
    /// The value of each entry.
    pub values: Floats<'a>,
    /// libffm's field of each entry.
    pub fields: Option<&'a [u32]>,
    /// The number of columns.
    pub width: Option<u64>,
    /// Each row's label, or NaN if it has none. With `label_offsets`, the classes of all rows.
    pub labels: Option<&'a [f64]>,
    /// For lists of labels: where each row's start, and then where the last row's end.
    pub label_offsets: Option<Integers<'a>>,
    /// Each row's weight.
    pub weights: Option<&'a [f64]>,
    /// Each row's query.
    pub qids: Option<&'a [u64]>,
    /// Each row's tag. An empty one is none.
    pub tags: Option<&'a Texts>,
    /// Each row's comment. An empty one is none.
    pub comments: Option<&'a Texts>,
    /// Each column's name, for VW's text and for tables.
    pub names: Option<&'a Texts>,
    /// Each column's namespace, if it has a name.
    pub namespaces: Option<&'a Texts>,
}

impl<'a> From<&'a Indices> for Integers<'a> {
    fn from(indices: &'a Indices) -> Self {
        match indices {
            Indices::U32(items) => Integers::U32(items),
            Indices::U64(items) => Integers::U64(items),
        }
    }
}

impl Integers<'_> {
    fn len(self) -> usize {
        match self {
            Integers::U32(items) => items.len(),
            Integers::U64(items) => items.len(),
        }
    }

    #[inline]
    pub(super) fn at(self, position: usize) -> u64 {
        match self {
            Integers::U32(items) => items[position].into(),
            Integers::U64(items) => items[position],
        }
    }

    fn range(self, row: usize) -> Range<usize> {
        self.at(row) as usize..self.at(row + 1) as usize
    }

    /// Whether these are the offsets of `rows` rows among `items` items.
    fn are_offsets(self, rows: usize, items: usize) -> bool {
        self.len() == rows + 1
            && self.at(rows) <= items as u64
            && (0..rows).all(|row| self.at(row) <= self.at(row + 1))
    }
}

impl Floats<'_> {
    fn len(self) -> usize {
        match self {
            Floats::F32(values) => values.len(),
            Floats::F64(values) => values.len(),
        }
    }

    #[inline]
    pub(super) fn at(self, position: usize) -> f64 {
        match self {
            Floats::F32(values) => values[position].into(),
            Floats::F64(values) => values[position],
        }
    }
}

impl<'a> Arrays<'a> {
    /// A matrix, with nothing beside it.
    pub fn new(offsets: Integers<'a>, indices: Integers<'a>, values: Floats<'a>) -> Self {
        Arrays {
            offsets,
            indices,
            values,
            fields: None,
            width: None,
            labels: None,
            label_offsets: None,
            weights: None,
            qids: None,
            tags: None,
            comments: None,
            names: None,
            namespaces: None,
        }
    }

    pub(crate) fn rows(&self) -> usize {
        self.offsets.len().saturating_sub(1)
    }

    /// About the size of its text.
    pub(crate) fn size(&self) -> usize {
        8 * (self.values.len() + self.rows())
    }

    /// Checks that the arrays belong together.
    pub(crate) fn describe(&self) -> Result<FileMetadata> {
        let (rows, entries, labels) =
            (self.rows(), self.values.len(), self.labels.map(<[f64]>::len));
        let columns = self.names.map(Texts::len);
        let (label_name, label_rows) = match self.label_offsets {
            Some(offsets) => ("label lists", Some(offsets.len().saturating_sub(1))),
            None => ("labels", labels),
        };
        let lengths = [
            ("indices", Some(self.indices.len()), "values", entries),
            ("fields", self.fields.map(<[u32]>::len), "values", entries),
            (label_name, label_rows, "rows", rows),
            ("weights", self.weights.map(<[f64]>::len), "rows", rows),
            ("qids", self.qids.map(<[u64]>::len), "rows", rows),
            ("tags", self.tags.map(Texts::len), "rows", rows),
            ("comments", self.comments.map(Texts::len), "rows", rows),
            ("names", self.width.and(columns), "columns", self.width.unwrap_or(0) as usize),
            ("namespaces", self.namespaces.map(Texts::len), "names", columns.unwrap_or(0)),
        ];
        let invalid = |detail: String| {
            let hint = "pass arrays whose lengths match";
            Err(Error::new(ErrorKind::BadTable).with_note(detail).with_hint(hint))
        };
        for (name, actual, reference, expected) in lengths {
            if let Some(actual) = actual.filter(|&actual| actual != expected) {
                return invalid(format!("there are {actual} {name} for {expected} {reference}"));
            }
        }
        if !self.offsets.are_offsets(rows, entries) {
            return invalid(format!("`offsets` must ascend and end within the {entries} values"));
        }
        let class_count = labels.unwrap_or(0);
        if self.label_offsets.is_some_and(|offsets| !offsets.are_offsets(rows, class_count)) {
            return invalid(format!(
                "`label_offsets` must ascend and end within the {class_count} labels"
            ));
        }
        let mut options = Options::new().label(match (self.label_offsets, labels) {
            (Some(_), _) => LabelKind::Multilabel,
            (_, Some(_)) => LabelKind::Simple,
            _ => LabelKind::None,
        });
        options.n_features = self.width.or(columns.map(|columns| columns as u64));
        let dialect = match (self.names, self.fields) {
            (Some(_), _) => Vw::SPEC,
            (_, Some(_)) => Libffm::SPEC,
            _ => Svmlight::SPEC,
        };
        let has_f32_values = matches!(self.values, Floats::F32(_));
        Ok(FileMetadata {
            has_names: columns.is_some(),
            has_f32_values,
            provenance: vec![("index_base", "0".into())],
            ..FileMetadata::new(ARRAYS_SPEC, dialect, options)
        })
    }

    /// The end of the rows from `start` that correspond to about `bytes` of text. A shard must keep
    /// its queries whole.
    pub(super) fn find_slice_end(&self, start: usize, bytes: usize, is_shard: bool) -> usize {
        let get_size = |end: usize| {
            8 * ((self.offsets.at(end) - self.offsets.at(start)) as usize + end - start)
        };
        let row_count = self.rows();
        let min_end = (start + 1..row_count).find(|&end| get_size(end) >= bytes);
        let qids = self.qids.filter(|_| is_shard);
        GroupBoundary(|row| Some(qids?[row])).find_next(min_end.unwrap_or(row_count)..row_count)
    }

    pub(super) fn copy_rows<V: Float>(&self, rows: Range<usize>, copier: &mut RowCopier<V>) {
        for row in rows {
            let labels = &mut copier.builder.block.labels;
            labels.push_default();
            match (self.labels, self.label_offsets) {
                (Some(classes), Some(offsets)) => classes[offsets.range(row)]
                    .iter()
                    .for_each(|&class| labels.push_item(0, &[class])),
                (Some(values), None) => labels.set(0, values[row]),
                _ => {}
            }
            let texts = [self.tags, self.comments]
                .map(|texts| Some(&**texts?.at(row)).filter(|text| !text.is_empty()));
            copier.set_row_columns(
                self.weights.map_or(1.0, |weights| weights[row]),
                [self.qids.map(|qids| qids[row]), None],
                texts,
            );
            for entry in self.offsets.range(row) {
                let index = self.indices.at(entry);
                let text_of = |texts: Option<&'a Texts>| {
                    texts
                        .filter(|texts| index < texts.len() as u64)
                        .map_or(&[][..], |texts| texts.at(index as usize))
                };
                if self.names.is_some() {
                    copier.enter_namespace(Some(text_of(self.namespaces)));
                }
                if copier.push_entry(index, self.values.at(entry)) {
                    copier
                        .builder
                        .block
                        .entries
                        .fields
                        .extend(self.fields.map(|fields| fields[entry]));
                    if copier.builder.optional_columns.names {
                        let name = copier.copy_string(text_of(self.names));
                        copier.builder.block.entries.names.push(name);
                    }
                }
            }
            copier.end_row();
        }
    }
}
