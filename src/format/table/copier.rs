//! Copying a table's rows to a block.

use crate::block::{Location, generate_name, get_generated_range};
use crate::error::ErrorKind;
use crate::format::BlockBuilder;
use crate::number::{Float, is_finite, is_valid_weight};
use crate::text::Span;

/// The limit on the strings of one block, which keeps spans below those of generated names.
const MAX_TEXT_BYTES: usize = 1 << 30;

/// A block stores strings as spans of one text. A table has no such text, so this assembles it.
pub(super) struct RowCopier<'c, V> {
    pub builder: BlockBuilder<'c, 'c, V>,
    text: &'c mut Vec<u8>,
    /// What makes the current row invalid.
    pub error: Option<ErrorKind>,
}

impl<'c, V: Float> RowCopier<'c, V> {
    pub fn new(builder: BlockBuilder<'c, 'c, V>, text: &'c mut Vec<u8>) -> Self {
        text.clear();
        RowCopier { builder, text, error: None }
    }

    #[inline]
    pub fn copy_string(&mut self, string: &[u8]) -> Span {
        let start = self.text.len() as u32;
        if self.text.len() + string.len() < MAX_TEXT_BYTES {
            self.text.extend_from_slice(string);
        } else {
            self.error = Some(ErrorKind::LineTooLong);
        }
        Span { start, end: self.text.len() as u32 }
    }

    /// Sets the row's columns other than its label and features. The label must have been pushed.
    pub fn set_row_columns(
        &mut self,
        weight: f64,
        [qid, sid]: [Option<u64>; 2],
        strings: [Option<&[u8]>; 2],
    ) {
        let [tag, comment] = strings.map(|string| string.map(|string| self.copy_string(string)));
        self.builder.set_weight(weight);
        let block = &mut *self.builder.block;
        let row = block.row_count();
        if weight != 1.0 {
            if let Some(column) = block.labels.get(row).position("weight") {
                block.labels.set(column, weight);
            }
            self.error = self.error.or((!is_valid_weight(&weight)).then_some(ErrorKind::BadWeight));
        }
        qid.map(|qid| block.qids.replace(row, qid));
        sid.map(|sid| block.sids.replace(row, sid));
        tag.map(|tag| block.tags.replace(row, tag));
        comment.map(|comment| block.comments.replace(row, comment));
    }

    /// Opens a namespace, unless the row's last one has this name. `None` is the namespace of
    /// generated features.
    #[inline]
    pub fn enter_namespace(&mut self, name: Option<&[u8]>) {
        let block = &*self.builder.block;
        let current =
            block.entries.namespaces[block.get_namespaces_start(block.row_count())..].last();
        let get_name = |span| get_generated_range(span).is_none().then(|| span.get(self.text));
        if self.builder.optional_columns.namespaces
            && block.has_namespaces
            && current.is_none_or(|current| get_name(current.name) != name)
        {
            let span = match name {
                Some(name) => self.copy_string(name),
                None => generate_name(&mut self.builder.block.generated_names, |_| {}),
            };
            self.builder.block.entries.open_namespace(span);
        }
    }

    /// Appends an entry, and returns whether it was kept. The caller then adds its field and name.
    #[inline]
    pub fn push_entry(&mut self, index: u64, stored_value: f64) -> bool {
        let (values, columns) = (&self.builder.config.values, &self.builder.config.columns);
        let exact =
            if values.missing.matches_value(stored_value) { f64::NAN } else { stored_value };
        let mut value = V::from_f64(exact);
        if !is_finite(value) {
            match values.validate_non_finite(value, exact.is_finite()) {
                Ok(Some(replacement)) => value = replacement,
                Ok(None) => return false,
                Err(kind) => self.error = Some(kind),
            }
        }
        let mask = if columns.is_hashed { columns.get_hash_mask().into() } else { u64::MAX };
        self.builder.block.entries.indices.push(index & mask);
        self.builder.block.entries.values.push(value);
        true
    }

    pub fn end_row(&mut self) {
        self.builder.line = Span { start: self.builder.line.end, end: self.text.len() as u32 };
        match self.error.take() {
            None => self.builder.end_row(),
            Some(kind) => self.builder.reject_row(kind, Location::Line),
        }
    }
}
