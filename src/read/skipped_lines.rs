//! The lines of a file that precede a shard. They are counted only when an error needs its line
//! number, because that means reading them.

use std::sync::OnceLock;

use super::chunk::Chunk;
use crate::io::RandomAccessText;

#[derive(Default)]
pub(super) struct SkippedLines<'a> {
    /// The source's text, and the offset at which the shard starts.
    skipped_text: Option<(RandomAccessText<'a>, u64)>,
    count: OnceLock<u64>,
}

impl<'a> SkippedLines<'a> {
    /// The lines before the first chunk that is read from a source.
    pub fn before(chunk: &Chunk<'a>) -> Self {
        let text = chunk.source_text.clone().filter(|_| chunk.info.starts_mid_source);
        SkippedLines {
            skipped_text: text.map(|text| (text, chunk.info.offset)),
            count: OnceLock::new(),
        }
    }

    /// If the file can no longer be read, this is 0, so lines count from the start of the shard.
    pub fn count(&self) -> u64 {
        let Some((text, end)) = &self.skipped_text else { return 0 };
        *self.count.get_or_init(|| text.count_lines(*end).unwrap_or(0))
    }
}
