//! Appending rows to a block.

use super::request::ParseRequest;
use crate::block::{Block, Diagnostic, Location, NamespaceStart};
use crate::config::{FeatureLayout, OptionalColumns, ReadConfig};
use crate::error::ErrorKind;
use crate::grammar::Fault;
use crate::kernel::TokenRun;
use crate::label::Draft;
use crate::number::{self, Float};
use crate::options::{LabelKind, OnError};
use crate::text::{self, Span};

/// Every format appends through this. A reader sets `line`, pushes the row's label and entries, and
/// then calls `end_row` or `reject_row`.
pub(crate) struct BlockBuilder<'t, 'a, V> {
    pub config: &'t ReadConfig,
    pub block: &'a mut Block<V>,
    /// The text that the block's spans refer to.
    pub text: &'t [u8],
    pub optional_columns: OptionalColumns,
    /// The current line or record.
    pub line: Span,
}

impl<'t, 'a, V: Float> BlockBuilder<'t, 'a, V> {
    pub fn new(request: ParseRequest<'t>, block: &'a mut Block<V>) -> Self {
        let ParseRequest { config, text, optional_columns, .. } = request;
        BlockBuilder { config, block, text, optional_columns, line: Span::default() }
    }

    #[inline(always)]
    pub fn get_span(&self, slice: &[u8]) -> Span {
        Span::of(slice, self.text)
    }

    #[inline(always)]
    pub fn push_entry(&mut self, index: u64, value: V, get_name: impl FnOnce() -> &'t [u8]) {
        self.block.entries.indices.push(index);
        self.block.entries.values.push(value);
        if self.optional_columns.names {
            self.block.entries.names.push(self.get_span(get_name()));
        }
    }

    /// Appends the `run` that `input` starts with, and returns the rest of `input`.
    #[inline(always)]
    pub fn consume_run(&mut self, run: &TokenRun<V>, input: &'t [u8]) -> &'t [u8] {
        self.push_run(run);
        &input[run.end_offset() - text::get_subslice_offset(input, self.text)..]
    }

    #[inline(always)]
    pub fn push_run(&mut self, run: &TokenRun<V>) {
        let entries = &mut self.block.entries;
        if self.optional_columns.namespaces {
            let run_start = entries.len() as u32;
            entries.namespaces.extend(
                run.namespaces()
                    .map(|(name, offset)| NamespaceStart { name, first_entry: run_start + offset }),
            );
            if self.optional_columns.names {
                entries.names.extend(run.key_spans());
            }
        }
        if self.config.syntax.format.features == FeatureLayout::Fields {
            entries.fields.extend_from_slice(run.fields());
        }
        match run.u64_keys() {
            None => entries.indices.extend_from_slice(run.keys),
            Some(keys) => entries.indices.extend_u64(keys),
        }
        entries.values.extend_from_slice(run.values);
    }

    pub fn open_namespace(&mut self, name: &[u8]) {
        if self.optional_columns.namespaces {
            self.block.entries.open_namespace(self.get_span(name));
        }
    }

    #[inline]
    pub fn set_tag(&mut self, tag: &[u8]) {
        self.block.tags.replace(self.block.row_count(), self.get_span(tag));
    }

    #[inline]
    pub fn set_comment(&mut self, comment: &[u8]) {
        self.block.comments.replace(self.block.row_count(), self.get_span(comment));
    }

    /// The default weight is not stored, so that data without weights has no such column.
    #[inline]
    pub fn set_weight(&mut self, weight: f64) {
        if weight != 1.0 {
            self.block.weights.replace(self.block.row_count(), weight);
        }
    }

    #[inline(always)]
    pub fn end_row(&mut self) {
        self.block.end_row(self.block.counts.next_line(self.line));
        self.block.counts.count_line(true);
    }

    /// Counts a line that has no row, such as a blank line or a comment.
    #[inline(always)]
    pub fn skip_line(&mut self) {
        self.block.counts.count_line(false);
    }

    /// Replaces the partial row by an error. The line still counts as an example.
    #[cold]
    pub fn reject_row(&mut self, kind: ErrorKind, location: Location) {
        self.discard_row();
        let line = self.block.counts.next_line(self.line);
        self.block.diagnostics.push(Diagnostic::new(kind, line, location));
        self.block.counts.count_line(true);
    }

    /// Removes the partial row and its diagnostics.
    #[cold]
    pub fn discard_row(&mut self) {
        let block = &mut *self.block;
        block.truncate(block.row_count());
        let line_number = block.counts.lines;
        while block.diagnostics.pop_if(|last| last.line.number == line_number).is_some() {}
    }

    /// Parses the row's label from `words`, which are empty if it has none.
    #[inline(always)]
    pub fn parse_label(&mut self, words: &'t [u8]) -> Result<(), Fault<'t>> {
        // Most labels are absent or one number, and in a short row they dominate the cost.
        let (labels, kind) = (&mut self.block.labels, self.config.syntax.label_kind);
        if words.is_empty() && kind.is_some() {
            labels.push_default();
        } else if kind == Some(LabelKind::Simple)
            && let Some(value) = number::parse_fast_path(words)
        {
            labels.push_value(value);
        } else {
            return self.parse_typed_label(words);
        }
        Ok(())
    }

    #[inline(never)]
    fn parse_typed_label(&mut self, words: &'t [u8]) -> Result<(), Fault<'t>> {
        let ReadConfig { syntax, values, errors, .. } = self.config;
        let label_type = &*syntax.label_type;
        let mut draft = Draft::new(&mut self.block.labels);
        draft.is_repair_enabled = errors.on_error == OnError::Repair;
        // A numeric sentinel such as -1 is not applied to labels, where it is usually a class.
        draft.parse_words(
            label_type,
            if values.missing.matches_word(words) { &[] } else { words },
        )?;
        if syntax.rejects_shared_lines && label_type.is_shared(draft.label()) {
            return Err(Fault { kind: ErrorKind::BadLabelShape, at: words });
        }
        let (weight, repaired, warning) =
            (label_type.weight(draft.label()), draft.repaired_error, draft.warning);
        self.set_weight(weight);
        if let Some(fault) = repaired {
            self.push_diagnostic(fault, true);
        }
        if let Some(fault) = warning {
            self.warn(fault.kind, fault.at);
        }
        Ok(())
    }

    /// Whether `words` parse as a label without a warning. The row must not have its label yet.
    pub fn is_valid_label(&mut self, words: &[u8]) -> bool {
        let block = &mut *self.block;
        let mut draft = Draft::new(&mut block.labels);
        let is_valid = draft.parse_words(&*self.config.syntax.label_type, words).is_ok()
            && draft.warning.is_none();
        block.labels.truncate(block.row_count());
        is_valid && !words.is_empty()
    }

    /// The location of `slice`. One from a custom label type can be outside the current line.
    pub fn locate_slice(&self, slice: &[u8]) -> Location {
        let (inner, outer) = (slice.as_ptr_range(), self.line.get(self.text).as_ptr_range());
        let is_within = outer.start <= inner.start && inner.end <= outer.end;
        if is_within { Location::Text(self.get_span(slice)) } else { Location::Line }
    }

    /// Records `fault`, unless the current line already has a diagnostic of that kind.
    #[cold]
    pub fn push_diagnostic(&mut self, fault: Fault, is_repaired: bool) {
        let line = self.block.counts.next_line(self.line);
        let newest_first = self.block.diagnostics.iter().rev();
        let mut on_this_line = newest_first.take_while(|other| other.line.number == line.number);
        if !on_this_line.any(|other| other.kind == fault.kind) {
            let diagnostic = Diagnostic::new(fault.kind, line, self.locate_slice(fault.at));
            self.block.diagnostics.push(Diagnostic { is_repaired, ..diagnostic });
        }
    }

    /// Fails with an ambiguity, unless the option `allow` selects the format's own reading.
    #[cold]
    pub fn reject_unless_allowed(&self, kind: ErrorKind, token: &'t [u8]) -> Result<(), Fault<'t>> {
        if self.config.errors.allows(kind) { Ok(()) } else { Err(Fault { kind, at: token }) }
    }

    /// Records a warning, if warnings were requested.
    #[inline]
    pub fn warn(&mut self, kind: ErrorKind, token: &[u8]) {
        if self.optional_columns.lints {
            self.push_diagnostic(Fault { kind, at: token }, false);
        }
    }
}
