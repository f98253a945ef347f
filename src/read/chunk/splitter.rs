//! Splitting one source into the chunks of a shard.

use std::mem;
use std::ops::Range;
use std::sync::atomic::Ordering;

use super::boundary::{RecordBoundary, SplitConfig};
use super::data::Chunk;
use super::split_stream::split_stream;
use super::split_text::TextSplitter;
use crate::error::Result;
use crate::format::{FormatReader, with_format};
use crate::read::shard::{ShardContext, ShardRange};
use crate::read::source::Content;
use crate::text;

pub(super) struct ChunkSplitter<'a> {
    content: Content<'a>,
    range: ShardRange,
    /// The source's size before any decompression, or 0 if that is unknown.
    stored_size: u64,
    /// The end of the previous chunk in the source's text.
    offset: Option<u64>,
    chunk_index: u64,
    /// For random-access text with context: 0 before the shard's range, 1 in it, and 2 after it.
    segment: usize,
    has_skipped_text: bool,
    /// The sum of the `stored_bytes` of the chunks so far.
    reported_bytes: u64,
    probe_buffer: Vec<u8>,
}

impl<'a> ChunkSplitter<'a> {
    pub fn new(content: Content<'a>, range: ShardRange, stored_size: Option<u64>) -> Self {
        ChunkSplitter {
            content,
            range,
            stored_size: stored_size.unwrap_or(0),
            offset: None,
            chunk_index: 0,
            segment: 0,
            has_skipped_text: false,
            reported_bytes: 0,
            probe_buffer: Vec::new(),
        }
    }

    /// Fills in the next chunk. A chunk with an error is the last.
    pub fn split_next(&mut self, split: &SplitConfig, chunk: &mut Chunk<'a>) {
        let range = &self.range;
        let is_needed = range.is_interleaved()
            || range.contains_chunk(0)
            || range.context == ShardContext::Input;
        let result = match self.content {
            Content::Text(ref text, size) => {
                let mut splitter =
                    TextSplitter { split, text, size, probe_buffer: &mut self.probe_buffer };
                let (Range { start, end }, has_context) =
                    (range.bytes.clone(), range.context != ShardContext::None);
                let bytes =
                    if has_context { 0..[start, end, u64::MAX][self.segment] } else { start..end };
                let result = splitter.split_next(bytes, self.offset, chunk);
                let info = &mut chunk.info;
                let chunk_end = info.offset + chunk.length as u64;
                self.offset = Some(chunk_end);
                self.has_skipped_text |=
                    info.starts_mid_source || !has_context && info.is_last && chunk_end < size;
                if has_context {
                    info.is_context = self.segment != 1;
                    self.segment += usize::from(info.is_last);
                    info.is_last = chunk_end == size;
                }
                result
            }
            _ if is_needed => self.split_sequentially(split, chunk),
            _ => {
                (chunk.info.is_last, self.has_skipped_text) = (true, true);
                Ok(())
            }
        };
        chunk.info.completes_source =
            chunk.info.is_last && result.is_ok() && !self.has_skipped_text;
        chunk.error = result.err();
        chunk.info.is_last |= chunk.error.is_some();
    }

    /// Splits a stream or a table, and skips the chunks of other shards.
    fn split_sequentially(&mut self, split: &SplitConfig, chunk: &mut Chunk<'a>) -> Result<()> {
        loop {
            chunk.info.offset = self.offset.unwrap_or(0);
            let (result, bytes_read) = match &mut self.content {
                Content::Stream(reader, byte_count) => {
                    // Interleaved shards must agree on the chunks, and a record boundary cannot be
                    // found by searching from the end.
                    let is_deterministic =
                        self.range.is_interleaved() || split.boundary == RecordBoundary::Record;
                    let result = split_stream(split, reader, is_deterministic, chunk);
                    (result, byte_count.load(Ordering::Relaxed))
                }
                Content::Table(table) => {
                    let (rows, is_last) = table.next_slice(&split.config, split.chunk_bytes)?;
                    (chunk.table_rows, chunk.info.is_last) = (Some(rows), is_last);
                    (Ok(()), (table.get_fraction_read() * self.stored_size as f64) as u64)
                }
                Content::Text(..) => unreachable!("random-access text is split by offset"),
            };
            self.offset = Some(chunk.info.offset + chunk.length as u64);
            let is_in_shard = self.range.contains_chunk(self.chunk_index);
            self.chunk_index += 1;
            chunk.info.is_context = !is_in_shard && self.range.context != ShardContext::None;
            let is_parsed = is_in_shard || chunk.info.is_context;
            if !is_parsed {
                skip_chunk(split, chunk);
                self.has_skipped_text = true;
            }
            if is_parsed || chunk.info.is_last || result.is_err() {
                chunk.info.stored_bytes = self.advance_progress(bytes_read);
                return result;
            }
        }
    }

    /// Returns this shard's fraction of the bytes between the previous chunk and `bytes_read`.
    fn advance_progress(&mut self, bytes_read: u64) -> u64 {
        let total = match self.stored_size {
            0 => bytes_read,
            size => {
                (bytes_read as f64 / size as f64 * self.range.count_stored_bytes(size) as f64)
                    as u64
            }
        };
        total.saturating_sub(mem::replace(&mut self.reported_bytes, total))
    }
}

/// Empties a chunk of another shard, and counts its lines.
fn skip_chunk(split: &SplitConfig, chunk: &mut Chunk) {
    let text = &chunk.buffer[..mem::take(&mut chunk.length)];
    chunk.info.skipped_line_count += match chunk.table_rows.take() {
        Some(rows) => rows.count_lines(),
        None if split.boundary == RecordBoundary::Record => {
            with_format!(split.config.syntax.format.id, |F| F::count_records(text))
        }
        None => text::lines(text).count(),
    } as u64;
}
