//! A column of texts in one buffer.

use bstr::BStr;

use crate::error::Result;
use crate::memory::reserve;
use crate::text::Span;

/// A text for each row, as offsets into one buffer. A row without one has the empty text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Texts {
    bytes: Vec<u8>,
    offsets: Vec<usize>,
}

impl Default for Texts {
    fn default() -> Self {
        Texts { bytes: Vec::new(), offsets: vec![0] }
    }
}

impl Texts {
    /// All the texts, one after another.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Where each text starts in [`bytes`](Self::bytes), and then where the last ends.
    pub fn offsets(&self) -> &[usize] {
        &self.offsets
    }

    /// The text of one row. Like indexing, it panics if there is no such row.
    #[inline]
    pub fn at(&self, row: usize) -> &BStr {
        self.bytes[self.offsets[row]..self.offsets[row + 1]].into()
    }

    /// The text of each row.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &BStr> {
        (0..self.len()).map(|row| self.at(row))
    }

    /// How many rows there are.
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Adds a row.
    #[inline]
    pub fn push(&mut self, text: &[u8]) {
        self.push_with(|bytes| bytes.extend_from_slice(text));
    }

    /// Adds a row whose text is what `write` appends.
    #[inline]
    pub(crate) fn push_with(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        write(&mut self.bytes);
        self.offsets.push(self.bytes.len());
    }

    /// Replaces the rows by each of some spans of `text`, after its group's prefix and `joint`.
    /// A group's spans are in the order of the text, and do not overlap.
    pub(crate) fn fill_joined<'s>(
        &mut self,
        text: &[u8],
        groups: impl Iterator<Item = (Span, &'s [Span])>,
        joint: u8,
    ) {
        let (Texts { bytes, offsets }, mut end) = (self, 0);
        offsets.truncate(1);
        groups.for_each(|(prefix, spans)| {
            let Some((first, last)) = spans.first().zip(spans.last()) else { return };
            let prefixes = spans.len() * (prefix.end - prefix.start + 1) as usize;
            let room = end + prefixes + (last.end - first.start) as usize + Span::COPY_PADDING;
            if bytes.len() < room {
                bytes.resize(room + 4096, 0);
            }
            let (out, mut at) = (&mut bytes[..], end);
            offsets.extend(spans.iter().map(move |&span| {
                at = prefix.copy_padded(text, out, at);
                out[at] = joint;
                at = span.copy_padded(text, out, at + 1);
                at
            }));
            end = offsets[offsets.len() - 1];
        });
        bytes.truncate(end);
    }

    /// Drops rows, or adds empty ones.
    pub(crate) fn resize(&mut self, rows: usize) {
        self.offsets.resize(rows + 1, self.bytes.len());
        self.bytes.truncate(self.offsets[rows]);
    }

    pub(crate) fn reserve(&mut self, rows: usize, bytes: usize, share: Option<f64>) -> Result<()> {
        reserve(&mut self.offsets, rows, share)?;
        reserve(&mut self.bytes, bytes, share)
    }
}

impl<T: AsRef<[u8]>> FromIterator<T> for Texts {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut texts = Texts::default();
        items.into_iter().for_each(|text| texts.push(text.as_ref()));
        texts
    }
}
