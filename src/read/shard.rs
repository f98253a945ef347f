//! Which part of each source belongs to a shard.
//!
//! A shard is a byte range of the concatenated sources. Random-access text is split where the range
//! ends. Any other source cannot be split by offset, so each of its chunks is assigned a nominal
//! offset, and belongs to the shard whose range contains that.

use std::ops::Range;

use super::source::InputPart;
use crate::config::ReadConfig;
use crate::error::{Error, Result};

/// A shard's part of one source.
#[derive(Clone)]
pub(super) struct ShardRange {
    pub bytes: Range<u64>,
    source_size: u64,
    placement: ChunkPlacement,
    pub context: ShardContext,
}

/// What a shard must parse in addition to its own rows. It counts those rows, and discards them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ShardContext {
    None,
    /// The rest of each source that it has rows of: to index sidecar files, or to verify a header.
    Source,
    /// Also every earlier source: to number rows, queries or fields from the start of the input.
    Input,
}

/// The nominal offset of the chunks of a source that cannot be split by offset.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ChunkPlacement {
    /// The source's first byte, as `byte_range` specifies.
    Start,
    /// Its middle byte, which distributes files of similar size evenly over the shards.
    Middle,
    /// A different offset for each chunk, so that every shard gets some of them.
    Interleaved,
}

impl ShardRange {
    const WHOLE_SOURCE: ShardRange = ShardRange {
        bytes: 0..u64::MAX,
        source_size: 0,
        placement: ChunkPlacement::Start,
        context: ShardContext::None,
    };

    pub fn is_interleaved(&self) -> bool {
        self.placement == ChunkPlacement::Interleaved
    }

    /// For a source that cannot be split by offset, whether a chunk belongs to this shard.
    pub fn contains_chunk(&self, chunk_index: u64) -> bool {
        // Multiples of the golden ratio are spread evenly over any range.
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        self.bytes.contains(&match self.placement {
            ChunkPlacement::Start => 0,
            ChunkPlacement::Middle => self.source_size / 2,
            ChunkPlacement::Interleaved => {
                let fraction = u128::from(chunk_index.wrapping_mul(GOLDEN_RATIO));
                ((fraction * u128::from(self.source_size)) >> 64) as u64
            }
        })
    }

    /// How many bytes of a source of `size` bytes are read, before any decompression.
    pub fn count_stored_bytes(&self, size: u64) -> u64 {
        match self.context {
            ShardContext::None => self.bytes.end.min(size) - self.bytes.start.min(size),
            _ => size,
        }
    }
}

/// The range of each part, or `None` for a part that the shard does not read.
/// `counts_from_start` is whether the result for a row depends on all earlier rows.
pub(super) fn compute_shard_ranges(
    parts: &[InputPart],
    config: &ReadConfig,
    counts_from_start: bool,
) -> Result<Vec<Option<ShardRange>>> {
    let divide = |size: u64, (index, count): (u64, u64)| {
        let get_start =
            |index: u64| (u128::from(size) * u128::from(index) / u128::from(count)) as u64;
        get_start(index)..get_start(index + 1)
    };
    let total_size = parts.iter().filter_map(|part| part.size).sum();
    let (shard_bytes, placement) = match (config.rows.shard, &config.rows.byte_range) {
        (Some(shard @ (_, shard_count)), _) if (parts.len() as u64) < shard_count => {
            (divide(total_size, shard), ChunkPlacement::Interleaved)
        }
        (Some(shard), _) => (divide(total_size, shard), ChunkPlacement::Middle),
        (None, Some(range)) => (range.clone(), ChunkPlacement::Start),
        (None, None) => return Ok(vec![Some(ShardRange::WHOLE_SOURCE); parts.len()]),
    };
    let (mut source_start, mut ranges) = (0, Vec::new());
    for part in parts {
        let (bytes, source_size, placement) = match (part.size, config.rows.shard) {
            (Some(size), _) => {
                let to_source_offset = |offset: u64| offset.saturating_sub(source_start).min(size);
                let bytes = to_source_offset(shard_bytes.start)..to_source_offset(shard_bytes.end);
                source_start += size;
                (bytes, size, placement)
            }
            (None, Some(shard)) => (divide(u64::MAX, shard), u64::MAX, ChunkPlacement::Interleaved),
            (None, None) => {
                let error = Error::bad_option("`byte_range` needs files, not a stream");
                return Err(error.with_path(part.name.as_deref()));
            }
        };
        // The shard that has the end of a file verifies the row count in its header.
        let verifies_header = config.syntax.header.is_some() && bytes.end == source_size;
        let context = match part.sidecars.is_some() || verifies_header {
            _ if counts_from_start => ShardContext::Input,
            true => ShardContext::Source,
            false => ShardContext::None,
        };
        ranges.push(ShardRange { bytes, source_size, placement, context });
    }
    let end = ranges.iter().rposition(|range| !range.bytes.is_empty()).map_or(0, |last| last + 1);
    let keep_if_read = |(index, range): (usize, ShardRange)| {
        (index < end && (counts_from_start || !range.bytes.is_empty())).then_some(range)
    };
    Ok(ranges.into_iter().enumerate().map(keep_if_read).collect())
}
