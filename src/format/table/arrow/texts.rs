//! Arrow's columns of texts, and the two that have a text for each feature.

use std::sync::Arc;

use arrow_array::{ArrayRef, BinaryArray, StringArray};
use arrow_buffer::{Buffer, NullBufferBuilder, OffsetBuffer};

use super::layout::Layout;
use crate::block::{Block, get_generated_range};
use crate::format::WriteError;
use crate::number::Float;
use crate::text::Span;

/// Texts that may be null, in one buffer.
pub(super) struct TextColumn {
    bytes: Vec<u8>,
    offsets: Vec<i32>,
    present: NullBufferBuilder,
}

impl Default for TextColumn {
    fn default() -> Self {
        TextColumn { bytes: Vec::new(), offsets: vec![0], present: NullBufferBuilder::new(0) }
    }
}

impl TextColumn {
    #[inline(always)]
    pub fn push(&mut self, text: Option<&[u8]>) {
        self.bytes.extend_from_slice(text.unwrap_or_default());
        self.offsets.push(self.bytes.len() as i32);
        self.present.append(text.is_some());
    }

    fn extend(&mut self, spans: &[Span], text: &[u8]) {
        let length = |span: &Span| (span.end - span.start) as usize;
        let mut end = self.bytes.len();
        let last_end = end + spans.iter().map(length).sum::<usize>();
        self.bytes.resize(last_end + Span::COPY_PADDING, 0);
        let bytes = &mut self.bytes[..];
        self.offsets.extend(spans.iter().map(move |span| {
            end = span.copy_padded(text, bytes, end);
            end as i32
        }));
        self.bytes.truncate(last_end);
        self.present.append_n_non_nulls(spans.len());
    }

    /// The `spans` of `text`, but for the `odd` positions, which `push_odd` deals with.
    fn of_spans(
        spans: &[Span],
        text: &[u8],
        odd: impl Iterator<Item = usize>,
        push_odd: impl Fn(&mut Self, usize),
    ) -> Self {
        let (mut column, mut start) = (TextColumn::default(), 0);
        for at in odd {
            if start < at {
                column.extend(&spans[start..at], text);
            }
            push_odd(&mut column, at);
            start = at + 1;
        }
        column.extend(&spans[start..], text);
        column
    }

    /// The error is the position of a text that is not UTF-8.
    pub fn finish(mut self, is_binary: bool) -> Result<ArrayRef, usize> {
        let bytes = BinaryArray::new(
            OffsetBuffer::new(self.offsets.into()),
            Buffer::from_vec(self.bytes),
            self.present.finish(),
        );
        if is_binary {
            return Ok(Arc::new(bytes));
        }
        match StringArray::try_from_binary(bytes.clone()) {
            Ok(texts) => Ok(Arc::new(texts)),
            Err(_) => Err(bytes
                .iter()
                .position(|text| str::from_utf8(text.unwrap_or_default()).is_err())
                .unwrap_or(0)),
        }
    }
}

impl Layout {
    /// Each entry's namespace and name, where the table has them.
    pub(super) fn entry_texts<V: Float>(
        &self,
        block: &Block<V>,
        text: &[u8],
    ) -> Result<[Option<ArrayRef>; 2], (usize, WriteError)> {
        if !self.has_namespaces {
            return Ok([None, None]);
        }
        let (mut spans, mut generated_names, mut bytes) =
            (Vec::with_capacity(block.entries.len()), Vec::new(), 0);
        for row in 0..block.row_count() {
            for (namespace, entries) in block.iter_namespaces(row) {
                spans.resize(entries.end, namespace);
                bytes += entries.len() * (namespace.end - namespace.start) as usize;
                generated_names.extend(get_generated_range(namespace).map(|_| entries));
            }
            if bytes > i32::MAX as usize {
                return Err((row, WriteError::cannot_hold("2 GiB of names in a batch")));
            }
        }
        let generated_names = generated_names.into_iter().flatten();
        let namespaces =
            TextColumn::of_spans(&spans, text, generated_names, |column, _| column.push(None));

        let finish = |column: TextColumn| {
            column
                .finish(self.is_binary)
                .map_err(|entry| (block.find_row(entry), WriteError::NOT_UTF8))
        };
        let names = self.has_names.then(|| finish(names(block, text)));
        Ok([Some(finish(namespaces)?), names.transpose()?])
    }
}

/// A string value stands after its name and a colon.
fn names<V: Float>(block: &Block<V>, text: &[u8]) -> TextColumn {
    let (names, strings) = (&block.entries.names, &block.entries.strings);
    let is_odd = |&entry: &usize| {
        get_generated_range(names[entry]).is_some() || strings.get(entry).is_some()
    };
    TextColumn::of_spans(names, text, (0..names.len()).filter(is_odd), |column, entry| {
        let name = block.resolve(names[entry], text);
        match strings.get(entry) {
            Some(string) => {
                column.bytes.extend(name.iter().chain(b":"));
                column.push(Some(string.get(text)));
            }
            None => column.push(Some(name)),
        }
    })
}
