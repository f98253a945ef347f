//! Opening and splitting one source after another.

use std::collections::VecDeque;
use std::io;
use std::panic::{self, AssertUnwindSafe};

use super::boundary::SplitConfig;
use super::data::{Chunk, ChunkInfo};
use super::splitter::ChunkSplitter;
use crate::error::{Error, ErrorKind, Result};
use crate::io::RandomAccessText;
use crate::parse::{check_label_type, check_metadata};
use crate::read::shard::ShardRange;
use crate::read::source::{Content, InputPart, OpenSource, Source};

/// A source that this shard reads.
pub(in crate::read) struct AssignedSource<'a> {
    /// Its index among all sources of the input.
    pub index: usize,
    pub part: InputPart<'a>,
    pub range: ShardRange,
}

pub(super) struct ChunkIterator<'a> {
    pub split: SplitConfig,
    pub pending_sources: VecDeque<AssignedSource<'a>>,
    splitter: Option<ChunkSplitter<'a>>,
    /// What all chunks of the current source share.
    source_info: ChunkInfo,
}

impl<'a> ChunkIterator<'a> {
    pub fn new(split: SplitConfig, pending_sources: VecDeque<AssignedSource<'a>>) -> Self {
        ChunkIterator { split, pending_sources, splitter: None, source_info: ChunkInfo::default() }
    }

    /// The chunk takes `buffer`.
    pub fn next_chunk(&mut self, buffer: Vec<u8>) -> Option<Chunk<'a>> {
        let (is_first, mut error) = (self.splitter.is_none(), None);
        if is_first {
            let AssignedSource { index, part, range } = self.pending_sources.pop_front()?;
            let InputPart { name: path, size, sidecars, source } = part;
            self.source_info =
                ChunkInfo { source_index: index, path, sidecars, ..ChunkInfo::default() };
            match self.open_source(index, source) {
                Ok(open) => {
                    self.source_info.is_utf16 = open.is_utf16;
                    self.splitter = Some(ChunkSplitter::new(open.content, range, size));
                }
                Err(cause) => error = Some(cause),
            }
        }
        let info = ChunkInfo { is_first, is_last: error.is_some(), ..self.source_info.clone() };
        let mut chunk = Chunk { info, buffer, error, ..Chunk::default() };
        if let Some(splitter) = &mut self.splitter {
            splitter.split_next(&self.split, &mut chunk);
        }
        self.splitter.take_if(|_| chunk.info.is_last);
        Some(chunk)
    }

    /// As [`next_chunk`](Self::next_chunk), but a panic in the caller's reader becomes an error
    /// that ends its source.
    pub fn next_chunk_catching_panic(&mut self, buffer: Vec<u8>) -> Option<Chunk<'a>> {
        panic::catch_unwind(AssertUnwindSafe(|| self.next_chunk(buffer))).unwrap_or_else(|_| {
            self.splitter = None;
            let info = ChunkInfo { is_last: true, ..self.source_info.clone() };
            let error = Some(Error::io(ErrorKind::Read, io::Error::other("its reader panicked")));
            Some(Chunk { info, error, ..Chunk::default() })
        })
    }

    /// Rejects a source that is incompatible with the data set. One without rows is always accepted.
    fn open_source(&self, index: usize, source: Source<'a>) -> Result<Box<OpenSource<'a>>> {
        let config = &self.split.config;
        let mut open = source.open(config.limits.max_window_bytes, true)?;
        if index != self.split.reference_index
            && let Err(error) = check_metadata(&config.syntax, open.metadata.as_ref())
        {
            if !open.is_empty() {
                return Err(error);
            }
            // Its schema need not match the data set's, so it must not be decoded.
            open.content = Content::Text(RandomAccessText::Borrowed(b""), 0);
        } else if self.split.has_several_sources {
            check_label_type(config, |max_bytes| {
                let mut prefix = Vec::new();
                open.peek_prefix(max_bytes, false, &mut prefix).map(|has_ended| (prefix, has_ended))
            })?;
        }
        Ok(open)
    }
}
