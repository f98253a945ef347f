//! Splitting random-access text. Only the bytes around each boundary are read here; a worker reads
//! the chunk itself.

use std::ops::Range;

use super::boundary::SplitConfig;
use super::data::Chunk;
use crate::error::Result;
use crate::io::{RandomAccessText, read_error};
use crate::text;

pub(super) struct TextSplitter<'s, 'a> {
    pub split: &'s SplitConfig,
    pub text: &'s RandomAccessText<'a>,
    pub size: u64,
    pub probe_buffer: &'s mut Vec<u8>,
}

impl<'a> TextSplitter<'_, 'a> {
    /// Sets the extent of `chunk`. It starts at `start`, or without that at the first boundary in
    /// `range`.
    pub fn split_next(
        &mut self,
        range: Range<u64>,
        start: Option<u64>,
        chunk: &mut Chunk<'a>,
    ) -> Result<()> {
        let (split, limit) = (self.split, self.split.get_search_limit() as u64);
        (chunk.source_text, chunk.info.offset) =
            (Some(self.text.clone()), start.unwrap_or(range.start));
        if start.is_none() {
            chunk.info.starts_mid_source = range.start > 0;
            // A shard that cannot find its start must not appear to be empty.
            let Some(start) = self.find_boundary(range.start)? else {
                return Err(split.create_length_error(self.read_probe(range.start, limit)?));
            };
            chunk.info.offset = start;
        }

        let (start, range_end) = (chunk.info.offset, range.end.min(self.size));
        let target_end = range_end.min(start + split.chunk_bytes as u64);
        let Some(end) = self.find_boundary(target_end)? else {
            let text = self.read_probe(start, target_end.saturating_sub(start) + limit)?;
            chunk.length = split.find_incomplete_unit(text);
            return Err(split.create_length_error(&text[chunk.length..]));
        };
        chunk.info.stored_bytes = end.saturating_sub(start);
        chunk.length = chunk.info.stored_bytes as usize;
        chunk.info.is_last = target_end == range_end || end == self.size;
        Ok(())
    }

    fn read_probe(&mut self, offset: u64, max_length: u64) -> Result<&[u8]> {
        let length = max_length.min(self.size - offset) as usize;
        self.text.read(offset, length, self.probe_buffer).map_err(read_error)
    }

    /// The boundary at or after `offset`, or `None` if the unit there is too long.
    fn find_boundary(&mut self, offset: u64) -> Result<Option<u64>> {
        let (split, size) = (self.split, self.size);
        if offset == 0 || offset >= size {
            return Ok(Some(offset.min(size)));
        }
        // The preceding byte determines whether a line starts at `offset`.
        let (mut probe_start, mut probe_length) = (offset - 1, 2048);
        let search_end = probe_start + split.get_search_limit() as u64;
        loop {
            let probe = self.read_probe(probe_start, probe_length.min(search_end - probe_start))?;
            let probe_end = probe_start + probe.len() as u64;
            match split.find_next_boundary(probe, 1) {
                Some(boundary) => return Ok(Some(probe_start + boundary as u64)),
                None if probe_end == size => return Ok(Some(size)),
                None if probe_end == search_end => return Ok(None),
                // No boundary depends on the inside of a long line, so that is not read again.
                None if text::get_line_length(probe) == probe.len() => {
                    (probe_start, probe_length) = (probe_end - 1, 32 << 10)
                }
                None => probe_length *= 4,
            }
        }
    }
}
