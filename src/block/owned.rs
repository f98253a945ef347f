//! A row that outlives its input.

use std::sync::Arc;

use super::{Block, Row, generate_name, get_generated_range};
use crate::number::Float;
use crate::text::{Span, Text};

/// A [`Row`] that owns its data. A clone shares it, and so is cheap.
///
/// ```
/// use featline::{Format, LineParser, OwnedRow};
///
/// let mut parser = LineParser::new(Format::Vw)?;
/// let line = String::from("1 'first |a x");
/// let kept: OwnedRow = parser.parse(line.as_bytes())?.unwrap().into_owned();
/// drop(line);
/// let tag = kept.share(kept.row().tag().unwrap());
/// assert!(tag == b"first" && tag.is_inline());
/// # Ok::<(), featline::Error>(())
/// ```
#[derive(Clone)]
pub struct OwnedRow<V = f32> {
    block: Arc<Block<V>>,
    text: Text,
}

impl<V: Float> OwnedRow<V> {
    /// Its contents.
    pub fn row(&self) -> Row<'_, V> {
        self.block.row(&self.text, 0)
    }

    /// A tag, comment or name of [`row`](Self::row) to keep on its own. A short one is stored
    /// inline, and a long one shares the row's text.
    pub fn share(&self, part: &[u8]) -> Text {
        self.text.try_slice_ref(part).unwrap_or_else(|| part.into())
    }
}

impl<V: Float> Row<'_, V> {
    /// A copy that borrows nothing.
    pub fn into_owned(self) -> OwnedRow<V> {
        let mut block = Block::new(self.block.labels.clone_empty(), self.block.has_namespaces);
        block.has_signed_qids = self.block.has_signed_qids;
        block.extend(self.block, self.row..self.row + 1);
        block.diagnostics.extend(self.diagnostics());
        block.position =
            super::BlockPosition { offset: self.offset(), ..self.block.position.clone() };

        let Block { lines, tags, comments, entries, generated_names, .. } = &mut block;
        let start = lines[0].span.start;
        let namespaces = entries.namespaces.iter_mut().map(|namespace| &mut namespace.name);
        let texts = tags.values_mut().chain(comments.values_mut()).chain([&mut lines[0].span]);
        let names = entries.names.iter_mut().chain(entries.strings.values_mut()).chain(namespaces);
        for span in texts.chain(names) {
            *span = match get_generated_range(*span) {
                Some(range) => generate_name(generated_names, |generated_names| {
                    generated_names.extend(&self.block.generated_names[range])
                }),
                // An empty span may lie anywhere.
                None => Span {
                    start: span.start.saturating_sub(start),
                    end: span.end.saturating_sub(start),
                },
            };
        }
        OwnedRow { block: Arc::new(block), text: Text::from(&**self.text()) }
    }
}
