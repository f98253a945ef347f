//! One chunk: its position in the input, and its content.

use std::path::Path;
use std::sync::Arc;

use crate::error::Error;
use crate::format::table::TableSlice;
use crate::io::{RandomAccessText, read_error};
use crate::read::sidecar_paths::SidecarPaths;

#[derive(Default)]
pub(in crate::read) struct Chunk<'a> {
    pub info: ChunkInfo,
    /// The whole text of a random-access source, of which a worker loads this chunk's part.
    pub source_text: Option<RandomAccessText<'a>>,
    /// The rows, if the source is a table.
    pub table_rows: Option<TableSlice<'a>>,
    /// Starts with the chunk's text, unless that is in memory already. For a table, it receives the
    /// strings of the rows.
    pub buffer: Vec<u8>,
    /// The length of the text.
    pub length: usize,
    /// The error that ends the source after this chunk's text.
    pub error: Option<Error>,
}

#[derive(Clone, Default)]
pub(in crate::read) struct ChunkInfo {
    pub source_index: usize,
    pub path: Option<Arc<Path>>,
    pub sidecars: Option<Arc<SidecarPaths>>,
    pub is_utf16: bool,
    /// Whether it is the first, or the last, chunk that is read from its source.
    pub is_first: bool,
    pub is_last: bool,
    /// For the last chunk, whether the chunks have covered the whole source.
    pub completes_source: bool,
    /// Whether it belongs to another shard, and is parsed only to be counted.
    pub is_context: bool,
    /// Its offset in the source's text, after any decoding.
    pub offset: u64,
    /// Whether a shard starts here without having read the earlier lines of the source.
    pub starts_mid_source: bool,
    /// The number of lines directly before it that were read, but belong to other shards.
    pub skipped_line_count: u64,
    /// How many of the source's bytes it accounts for in progress reports.
    pub stored_bytes: u64,
}

impl Chunk<'_> {
    /// Reads the text of a random-access source.
    pub fn load_text(&mut self) {
        if let Some(text) = &self.source_text
            && let Err(cause) = text.read(self.info.offset, self.length, &mut self.buffer)
        {
            (self.error, self.length) = (Some(read_error(cause)), 0);
        }
    }

    /// The text, once it has been loaded.
    #[inline]
    pub fn get_text(&self) -> &[u8] {
        let in_memory = self.source_text.as_ref().and_then(RandomAccessText::as_slice);
        &in_memory.map_or(&self.buffer[..], |bytes| &bytes[self.info.offset as usize..])
            [..self.length]
    }
}
