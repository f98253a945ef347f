//! A row as users see it: a view of a block and of the text that it was read from.

use std::ops::Range;
use std::path::Path;

use bstr::BStr;

use super::{Block, Diagnostic, Label};
use crate::number::Float;
use crate::text::Span;

/// One parsed line. Its texts are slices of the input. It prints as a tree.
///
/// ```
/// let mut parser = featline::LineParser::<f32>::new(featline::Format::Vw)?;
/// let row = parser.parse(b"1 'first |user age:31")?.expect("the line is not blank");
/// assert_eq!((row.label().value(), row.tag().unwrap()), (1.0, "first".into()));
/// assert!(row.features().map(|feature| (feature.name, feature.value)).eq([("age".into(), 31.0)]));
/// # Ok::<(), featline::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Row<'a, V = f32> {
    pub(crate) block: &'a Block<V>,
    pub(crate) text: &'a [u8],
    pub(crate) row: usize,
}

/// One feature of a [`Row`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Feature<'a, V = f32> {
    /// Its index as written, or the column of its name.
    pub index: u64,
    /// Its value, with any scale applied.
    pub value: V,
    /// libffm's field, or the position of its slot in the schema.
    pub field: Option<u32>,
    /// What precedes its value. It is empty for VW's anonymous features and in a cache.
    pub name: &'a BStr,
    /// What follows the colon in VW's `name:string`.
    pub string: Option<&'a BStr>,
}

/// One `|` of a VW [`Row`], and the features up to the next.
#[derive(Clone)]
pub struct Namespace<'a, V = f32> {
    row: Row<'a, V>,
    name: Span,
    entries: Range<usize>,
}

impl<'a, V: Float> Row<'a, V> {
    /// Its file, or the name that was given to its input.
    pub fn path(self) -> Option<&'a Path> {
        self.block.position.path.as_deref()
    }

    /// The number of its line, from 1. It is unknown in a shard that starts within the file.
    pub fn line(self) -> Option<u64> {
        Some(self.block.position.lines? + u64::from(self.block.lines[self.row].number) + 1)
    }

    /// Where its line starts in the file's text, in bytes after any decompression.
    pub fn offset(self) -> u64 {
        self.block.position.offset + u64::from(self.block.lines[self.row].span.start)
    }

    /// Its position among all examples that are read, from 0. Rows that are left out count.
    pub fn position(self) -> u64 {
        self.block.position.examples + u64::from(self.block.lines[self.row].example)
    }

    /// For VW, the number of its run of lines, from 0. Blank lines and a file's end part the runs.
    pub fn event(self) -> Option<u64> {
        let group = self.block.position.events + u64::from(self.block.lines[self.row].event);
        self.block.has_namespaces.then_some(group)
    }

    /// Its line as written, without the line end.
    pub fn text(self) -> &'a BStr {
        self.resolve(self.block.lines[self.row].span)
    }

    /// Whether `on_error` has repaired a part of it.
    pub fn is_repaired(self) -> bool {
        self.diagnostics().any(|diagnostic| diagnostic.is_repaired)
    }

    /// A finished block's notes are in the order of their lines.
    pub(super) fn diagnostics(self) -> impl Iterator<Item = &'a Diagnostic> {
        let (diagnostics, line) = (&self.block.diagnostics, self.block.lines[self.row].number);
        let first = diagnostics.partition_point(|diagnostic| diagnostic.line.number < line);
        diagnostics[first..].iter().take_while(move |diagnostic| diagnostic.line.number == line)
    }

    /// Its label.
    #[inline]
    pub fn label(self) -> Label<'a> {
        self.block.labels.get(self.row)
    }

    /// Its weight, which is 1 unless the line gives another.
    pub fn weight(self) -> f64 {
        self.block.weights.get(self.row).unwrap_or(1.0)
    }

    /// SVMlight's `qid:`.
    pub fn qid(self) -> Option<u64> {
        self.block.qids.get(self.row)
    }

    /// SVMlight's `sid:`.
    pub fn sid(self) -> Option<u64> {
        self.block.sids.get(self.row)
    }

    /// VW's tag, without its `'`.
    pub fn tag(self) -> Option<&'a BStr> {
        self.block.tags.get(self.row).map(|tag| self.resolve(tag))
    }

    /// What follows SVMlight's `#`, trimmed.
    pub fn comment(self) -> Option<&'a BStr> {
        self.block.comments.get(self.row).map(|comment| self.resolve(comment))
    }

    /// The values of its features.
    #[inline]
    pub fn values(self) -> &'a [V] {
        &self.block.entries.values[self.entries()]
    }

    /// Its features in the order written, with zeros and repeats.
    #[inline]
    pub fn features(self) -> impl ExactSizeIterator<Item = Feature<'a, V>> {
        self.entries().map(move |entry| self.feature(entry))
    }

    /// Its namespaces in the order written. Only VW has any.
    #[inline]
    pub fn namespaces(self) -> impl ExactSizeIterator<Item = Namespace<'a, V>> {
        let namespaces = self.block.iter_namespaces(self.row);
        namespaces.map(move |(name, entries)| Namespace { row: self, name, entries })
    }

    #[inline]
    pub(crate) fn entries(self) -> Range<usize> {
        self.block.get_entry_range(self.row..self.row + 1)
    }

    #[inline]
    pub(crate) fn resolve(self, span: Span) -> &'a BStr {
        self.block.resolve(span, self.text).into()
    }

    #[inline]
    pub(crate) fn feature(self, entry: usize) -> Feature<'a, V> {
        let entries = &self.block.entries;
        Feature {
            index: entries.indices.at(entry),
            value: entries.values[entry],
            field: entries.fields.get(entry).copied(),
            name: self.resolve(entries.names.get(entry).copied().unwrap_or_default()),
            string: entries.strings.get(entry).map(|string| self.resolve(string)),
        }
    }
}

impl<'a, V: Float> Namespace<'a, V> {
    /// Its name. The default namespace's is empty, as is that of n-grams and interactions.
    #[inline]
    pub fn name(&self) -> &'a BStr {
        self.row.resolve(self.name)
    }

    /// Its features in the order written.
    #[inline]
    pub fn features(&self) -> impl ExactSizeIterator<Item = Feature<'a, V>> + use<'a, V> {
        let row = self.row;
        self.entries.clone().map(move |entry| row.feature(entry))
    }

    /// Whether featline made its features, which are n-grams, interactions or the constant.
    #[inline]
    pub fn is_made(&self) -> bool {
        super::get_generated_range(self.name).is_some()
    }
}
