//! Deciding how an input is read: the shard's ranges, the chunk size and the threads.

use std::num::NonZero;
use std::sync::Arc;
use std::thread;

use super::chunk::{AssignedSource, RecordBoundary, SplitConfig};
use super::shard::{ShardContext, compute_shard_ranges};
use super::sidecar::assign_first_qids;
use super::source::InputPart;
use crate::config::ReadConfig;
use crate::error::Result;
use crate::memory;

/// Far more than one consumer can keep up with.
const MAX_THREADS: u64 = 256;
/// Offsets within a block have 31 bits, and a chunk can end in a line of up to 2^30 bytes.
const MAX_CHUNK_BYTES: usize = 1 << 29;

pub(super) struct Schedule<'a> {
    pub sources: Vec<AssignedSource<'a>>,
    pub split: SplitConfig,
    /// Includes the calling thread.
    pub worker_count: usize,
    pub prefetch_thread_count: usize,
    /// The bytes to read, before any decompression. `None` if a source is a stream.
    pub total_bytes: Option<u64>,
    /// Whether the shard also parses rows of other shards.
    pub has_context: bool,
}

impl<'a> Schedule<'a> {
    /// `counts_from_start` is whether the result for a row depends on all earlier rows.
    /// `chunk_scale` multiplies the option `block_bytes`.
    pub fn new(
        config: &Arc<ReadConfig>,
        mut parts: Vec<InputPart<'a>>,
        reference_index: usize,
        counts_from_start: bool,
        chunk_scale: usize,
    ) -> Result<Self> {
        let ranges = compute_shard_ranges(&parts, config, counts_from_start)?;
        let read_count = ranges.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        assign_first_qids(&mut parts[..read_count], &config.limits)?;
        let has_several_sources = parts.len() > 1;
        let assign = |(index, (part, range)): (_, (_, Option<_>))| {
            Some(AssignedSource { index, part, range: range? })
        };
        let sources: Vec<_> =
            parts.into_iter().zip(ranges).enumerate().filter_map(assign).collect();
        let count_bytes =
            |source: &AssignedSource| Some(source.range.count_stored_bytes(source.part.size?));
        let total_bytes: Option<u64> = sources.iter().map(count_bytes).sum();

        // Interleaved shards must agree on their chunks, whatever each of them is read for.
        let is_interleaved = |source: &AssignedSource| {
            source.range.is_interleaved() && !source.part.source.is_random_access_text()
        };
        let chunk_scale = if sources.iter().any(is_interleaved) { 1 } else { chunk_scale };
        let growth = config.columns.expansion.as_ref().map_or(1, |expansion| expansion.growth());
        let chunk_bytes =
            ((config.runtime.block_bytes * chunk_scale).min(MAX_CHUNK_BYTES) / growth).max(1);

        let is_one_text =
            matches!(&sources[..], [only] if only.part.source.is_random_access_text());
        // Any other source may be compressed, and so hold several times its size.
        let text_bytes =
            total_bytes.map(|bytes| bytes.saturating_mul(if is_one_text { 1 } else { 4 }));
        let is_borrowed = sources.iter().any(|source| source.part.source.is_borrowed());
        let has_stream = total_bytes.is_none();
        // If the input mixes borrowed slices with a stream, use one thread: no prefetch thread can
        // be spawned, and a worker that is blocked in `read` cannot be cancelled.
        let worker_count = match is_borrowed && has_stream {
            true => 1,
            false => choose_worker_count(
                config.runtime.threads,
                text_bytes.map(|bytes| bytes / chunk_bytes as u64),
            ),
        };
        let prefetches = !is_borrowed && !is_one_text && (worker_count > 1 || has_stream);
        Ok(Schedule {
            split: SplitConfig {
                config: config.clone(),
                boundary: RecordBoundary::from_config(config),
                chunk_bytes,
                reference_index,
                has_several_sources,
            },
            worker_count,
            prefetch_thread_count: if prefetches { worker_count.min(sources.len()) } else { 0 },
            total_bytes,
            has_context: sources.iter().any(|source| source.range.context != ShardContext::None),
            sources,
        })
    }

    pub fn is_borrowed(&self) -> bool {
        self.sources.iter().any(|source| source.part.source.is_borrowed())
    }

    /// Panics if a source [is borrowed](Self::is_borrowed).
    pub fn into_owned(self) -> Schedule<'static> {
        let into_owned = |AssignedSource { index, part, range }| AssignedSource {
            index,
            part: part.into_owned().expect("no source is borrowed"),
            range,
        };
        let Schedule {
            sources,
            split,
            worker_count,
            prefetch_thread_count,
            total_bytes,
            has_context,
        } = self;
        let sources = sources.into_iter().map(into_owned).collect();
        Schedule { sources, split, worker_count, prefetch_thread_count, total_bytes, has_context }
    }
}

/// `requested` is the option `threads`. `chunk_count` is an estimate, if the input's size is known.
fn choose_worker_count(requested: usize, chunk_count: Option<u64>) -> usize {
    // glibc maps a 64 MiB arena for each thread, and twice that while it aligns one. A worker may
    // also have a prefetch thread.
    const ADDRESS_SPACE_PER_WORKER: usize = 256 << 20;
    // Starting a thread takes about as long as parsing a chunk.
    let max_useful = chunk_count.map_or(MAX_THREADS, |count| MAX_THREADS.min(count / 2)) as usize;
    let max_count = match requested {
        _ if max_useful <= 1 => 1,
        0 => thread::available_parallelism().map_or(1, NonZero::get).min(max_useful),
        _ => requested.min(max_useful),
    };
    let fits_memory =
        |count: &usize| memory::can_allocate((count - 1).saturating_mul(ADDRESS_SPACE_PER_WORKER));
    (2..=max_count).rev().find(fits_memory).unwrap_or(1)
}
