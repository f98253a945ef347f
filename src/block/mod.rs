//! The one middle: every format appends to a [`Block`], and every consumer reads blocks.

mod columns;
mod diagnostic;
mod entries;
mod group_boundary;
mod indices;
mod labels;
mod owned;
mod row;
mod sparse_column;
mod texts;
pub mod tree;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

pub use columns::{Column, ColumnKind};
pub(crate) use diagnostic::{Diagnostic, DiagnosticText, Location};
pub(crate) use entries::{Entries, NamespaceStart};
pub(crate) use group_boundary::GroupBoundary;
pub use indices::Indices;
pub(crate) use indices::{Index, match_indices};
pub use labels::{Array, Label, Labels};
pub use owned::OwnedRow;
pub use row::{Feature, Namespace, Row};
pub(crate) use sparse_column::SparseColumn;
pub use texts::Texts;

use crate::error::ErrorKind;
use crate::kernel::{EntryMask, Kernel};
use crate::number::Float;
use crate::text::Span;

/// The rows of some lines, as columns of numbers and of spans of their text. Its buffers are reused.
#[derive(Clone, Default)]
pub(crate) struct Block<V> {
    pub has_namespaces: bool,
    pub has_signed_qids: bool,
    pub position: BlockPosition,
    /// What the text holds, whether or not it became rows.
    pub counts: LineCounts,
    pub diagnostics: Vec<Diagnostic>,
    /// By the line number and the kind of their notes.
    pub diagnostic_texts: Vec<((u32, ErrorKind), DiagnosticText)>,
    /// The number of rows that a header in the text announces.
    pub declared_row_count: Option<u64>,
    /// How many entries were left out because the vocabulary lacks their names.
    pub unknown_names: u64,
    /// How many rows were left out by holdout, or belong to another shard.
    pub excluded_row_count: u32,

    // An item a row.
    pub lines: Vec<LineInfo>,
    /// Where each row's entries start, and then where the last row's end.
    pub offsets: Vec<u32>,
    pub labels: Labels,
    pub weights: SparseColumn<f64>,
    pub qids: SparseColumn<u64>,
    pub sids: SparseColumn<u64>,
    pub tags: SparseColumn<Span>,
    pub comments: SparseColumn<Span>,

    pub entries: Entries<V>,
    /// Names that are not in the text, such as those of n-grams. Their spans start at [`GENERATED_OFFSET`].
    pub generated_names: Vec<u8>,
}

/// No text is this long.
const GENERATED_OFFSET: u32 = 1 << 31;

/// What precedes a block.
#[derive(Clone, Default)]
pub(crate) struct BlockPosition {
    pub path: Option<Arc<Path>>,
    /// The file's position among all of the input.
    pub source: usize,
    /// In the file's text.
    pub offset: u64,
    /// In the file. It is unknown in a shard that starts within one.
    pub lines: Option<u64>,
    /// In all that is read.
    pub examples: u64,
    pub events: u64,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct LineCounts {
    pub lines: u32,
    /// Lines that hold an example, good or bad.
    pub examples: u32,
    /// Runs of examples between other lines.
    pub events: u32,
    /// Whether the first line holds an example, and whether the last does.
    pub starts_in_event: bool,
    pub ends_in_event: bool,
}

/// Where a row came from. Everything counts from 0, within the block.
#[derive(Clone, Copy, Default)]
pub(crate) struct LineInfo {
    pub number: u32,
    pub example: u32,
    pub event: u32,
    /// The position among the block's namespaces after the row's last.
    pub namespaces_end: u32,
    pub span: Span,
}

impl LineInfo {
    /// How many earlier lines hold no example.
    pub fn count_preceding_blanks(&self) -> u32 {
        self.number - self.example
    }
}

impl LineCounts {
    /// The place of the next line, should it hold an example.
    #[inline(always)]
    pub fn next_line(&self, span: Span) -> LineInfo {
        let event = self.events - u32::from(self.ends_in_event);
        LineInfo { number: self.lines, example: self.examples, event, namespaces_end: 0, span }
    }

    #[inline(always)]
    pub fn count_line(&mut self, has_example: bool) {
        self.starts_in_event |= has_example & (self.lines == 0);
        self.lines += 1;
        self.examples += u32::from(has_example);
        self.events += u32::from(has_example & !self.ends_in_event);
        self.ends_in_event = has_example;
    }
}

impl<V: Float> Block<V> {
    pub fn new(labels: Labels, has_namespaces: bool) -> Self {
        Block { offsets: vec![0], labels, has_namespaces, ..Block::default() }
    }

    #[inline]
    pub fn row_count(&self) -> usize {
        self.lines.len()
    }

    #[inline]
    pub fn row<'a>(&'a self, text: &'a [u8], row: usize) -> Row<'a, V> {
        Row { block: self, text, row }
    }

    #[inline]
    pub fn get_entry_range(&self, rows: Range<usize>) -> Range<usize> {
        self.offsets[rows.start] as usize..self.offsets[rows.end] as usize
    }

    /// Whether every row is sorted and has no index twice.
    pub fn has_ascending_rows(&self, kernel: Kernel) -> bool {
        match_indices!(&self.entries.indices, |indices| has_ascending_rows(
            kernel,
            &self.offsets,
            indices
        ))
    }

    /// The row that holds `entry`.
    pub fn find_row(&self, entry: usize) -> usize {
        self.offsets.partition_point(|&start| start as usize <= entry) - 1
    }

    /// Where the namespaces of `row` start. The row may be the one being read.
    #[inline]
    pub fn get_namespaces_start(&self, row: usize) -> usize {
        row.checked_sub(1).map_or(0, |before| self.lines[before].namespaces_end as usize)
    }

    /// The name and the entries of each namespace of `row`.
    #[inline]
    pub fn iter_namespaces(
        &self,
        row: usize,
    ) -> impl ExactSizeIterator<Item = (Span, Range<usize>)> {
        let all = &self.entries.namespaces;
        let starts = &all[self.get_namespaces_start(row)..self.get_namespaces_start(row + 1)];
        let row_end = self.offsets[row + 1];
        starts.iter().enumerate().map(move |(at, start)| {
            let end = starts.get(at + 1).map_or(row_end, |next| next.first_entry);
            (start.name, start.first_entry as usize..end as usize)
        })
    }

    /// The rows of each run of examples.
    pub fn iter_events(&self, rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let groups = self.lines[rows.clone()].chunk_by(|one, next| one.event == next.event);
        groups.scan(rows.start, |start, group| {
            *start += group.len();
            Some(*start - group.len()..*start)
        })
    }

    /// The bytes of a span of `text` or of a made name.
    #[inline]
    pub fn resolve<'a>(&'a self, span: Span, text: &'a [u8]) -> &'a [u8] {
        get_generated_range(span)
            .map_or_else(|| span.get(text), |range| &self.generated_names[range])
    }

    #[inline]
    pub fn end_row(&mut self, line: LineInfo) {
        self.end_row_at(line, self.entries.len(), self.entries.namespaces.len());
    }

    /// Ends a row after this many entries and namespaces, which the caller may have yet to append.
    #[inline(always)]
    pub fn end_row_at(&mut self, line: LineInfo, entries: usize, namespaces: usize) {
        self.lines.push(LineInfo { namespaces_end: namespaces as u32, ..line });
        self.offsets.push(entries as u32);
    }

    pub fn push_diagnostic(&mut self, kind: ErrorKind, row: usize, location: Location) {
        self.diagnostics.push(Diagnostic::new(kind, self.lines[row], location));
    }

    #[cold]
    pub fn push_diagnostic_with_text(
        &mut self,
        diagnostic: Diagnostic,
        diagnostic_text: impl Into<DiagnosticText>,
    ) {
        self.diagnostics.push(diagnostic);
        self.diagnostic_texts
            .push(((diagnostic.line.number, diagnostic.kind), diagnostic_text.into()));
    }

    pub fn find_diagnostic_text(&self, diagnostic: &Diagnostic) -> Option<&DiagnosticText> {
        let mut diagnostic_texts = self.diagnostic_texts.iter();
        diagnostic_texts
            .find(|entry| entry.0 == (diagnostic.line.number, diagnostic.kind))
            .map(|entry| &entry.1)
    }

    pub fn clear(&mut self) {
        self.truncate(0);
        (self.counts, self.declared_row_count) = (LineCounts::default(), None);
        (self.unknown_names, self.excluded_row_count) = (0, 0);
        self.diagnostics.clear();
        self.diagnostic_texts.clear();
        self.generated_names.clear();
    }

    /// Keeps the first `rows`, and forgets any row that is half read.
    pub fn truncate(&mut self, rows: usize) {
        self.entries.truncate(self.offsets[rows] as usize, self.get_namespaces_start(rows));
        self.lines.truncate(rows);
        self.offsets.truncate(rows + 1);
        self.labels.truncate(rows);
        self.weights.truncate(rows);
        self.qids.truncate(rows);
        self.sids.truncate(rows);
        self.tags.truncate(rows);
        self.comments.truncate(rows);
    }

    /// Appends some rows of a block that has the same text and label type.
    pub fn extend(&mut self, other: &Block<V>, rows: Range<usize>) {
        let before = self.row_count();
        self.labels.extend(&other.labels, rows.clone());
        self.weights.extend(before, &other.weights, rows.clone());
        self.qids.extend(before, &other.qids, rows.clone());
        self.sids.extend(before, &other.sids, rows.clone());
        self.tags.extend(before, &other.tags, rows.clone());
        self.comments.extend(before, &other.comments, rows.clone());

        let entries = other.get_entry_range(rows.clone());
        let namespaces =
            other.get_namespaces_start(rows.start)..other.get_namespaces_start(rows.end);
        let (entries_before, namespaces_before) =
            (self.entries.len(), self.entries.namespaces.len());
        let entry = |old: u32| (old as usize - entries.start + entries_before) as u32;
        let namespace = |old: u32| (old as usize - namespaces.start + namespaces_before) as u32;
        self.offsets.extend(other.offsets[1..][rows.clone()].iter().map(|&end| entry(end)));
        let lines = other.lines[rows].iter();
        self.lines.extend(
            lines.map(|&line| LineInfo { namespaces_end: namespace(line.namespaces_end), ..line }),
        );
        let starts = other.entries.namespaces[namespaces.clone()].iter();
        let starts =
            starts.map(|&start| NamespaceStart { first_entry: entry(start.first_entry), ..start });
        self.entries.namespaces.extend(starts);
        self.entries.extend(&other.entries, entries);
    }

    /// Keeps the rows that `keep` accepts, with the help of a `spare` block of the same type.
    pub fn retain_rows(
        &mut self,
        spare: &mut Block<V>,
        mut keep: impl FnMut(&Self, usize) -> bool,
    ) {
        let Some(first) = (0..self.row_count()).find(|&row| !keep(self, row)) else { return };
        spare.clear();
        let mut start = first + 1;
        for end in first + 1..=self.row_count() {
            if end == self.row_count() || !keep(self, end) {
                spare.extend(self, start..end);
                start = end + 1;
            }
        }
        self.truncate(first);
        self.extend(spare, 0..spare.row_count());
    }

    /// Drops the columns that a matrix does not have.
    pub fn remove_names(&mut self) {
        if !self.entries.namespaces.is_empty() {
            self.lines.iter_mut().for_each(|line| line.namespaces_end = 0);
        }
        self.entries.namespaces.clear();
        self.entries.names.clear();
        self.entries.strings.truncate(0);
    }

    pub fn drop_entries(&mut self, kernel: Kernel, selection: &EntryMask) {
        if selection.has_dropped_entries() {
            self.entries.drop(kernel, selection);
            selection.remap_offsets(kernel, self.offsets.iter_mut());
        }
    }
}

/// Appends a name to a block's `made` text, which the caller keeps below 2 GiB.
pub(crate) fn generate_name(
    generated_names: &mut Vec<u8>,
    write: impl FnOnce(&mut Vec<u8>),
) -> Span {
    let start = GENERATED_OFFSET + generated_names.len() as u32;
    write(generated_names);
    Span { start, end: GENERATED_OFFSET + generated_names.len() as u32 }
}

/// Where in a block's `made` text a span lies, if it does.
#[inline]
pub(crate) fn get_generated_range(span: Span) -> Option<Range<usize>> {
    Some(span.start.checked_sub(GENERATED_OFFSET)? as usize..(span.end - GENERATED_OFFSET) as usize)
}

/// Whether indices rise strictly within every row: that is, fall only where a row starts. Counting
/// over the whole block needs no branch for each row.
fn has_ascending_rows<I: Index>(kernel: Kernel, offsets: &[u32], indices: &[I]) -> bool {
    let Some(next) = indices.get(1..) else { return true };
    let falls: u32 = kernel.vectorize(
        #[inline(always)]
        || indices.iter().zip(next).map(|(before, after)| u32::from(before >= after)).sum(),
    );
    let row_starts =
        offsets.windows(2).filter(|row| 0 < row[0] && row[0] < row[1]).map(|row| row[0] as usize);
    falls == row_starts.map(|start| u32::from(indices[start - 1] >= indices[start])).sum()
}
