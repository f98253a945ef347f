//! A set of byte positions in a window, stored both as bitmasks and as a sorted list of offsets.
//!
//! The scanner writes the masks, and [`OffsetList::expand_masks`] derives the list from them. The
//! list gives the offset of the n-th position (select). The masks give the number of positions
//! before an offset (rank), by population count.

use std::ops::Deref;

use super::batch::{BATCH_SIZE, Batch, ensure_length};
use super::lanes::Lanes;

/// The maximum window length in bytes, small enough for the token buffers to stay in the L1 cache.
pub(super) const WINDOW_SIZE: usize = 8 << 10;
/// The maximum number of 64-byte blocks in a window, including the final padded block.
pub(super) const MAX_BLOCKS: usize = WINDOW_SIZE / 64 + 1;

pub(super) struct OffsetList {
    /// One mask per block. Masks are expanded four at a time, hence three entries of padding.
    pub masks: [u64; MAX_BLOCKS + 3],
    /// `length` offsets, followed by padding so that they can be written and read in full batches.
    buffer: Vec<u32>,
    length: usize,
}

impl Default for OffsetList {
    fn default() -> Self {
        OffsetList { masks: [0; _], buffer: Vec::new(), length: 0 }
    }
}

impl OffsetList {
    pub(super) fn clear(&mut self) {
        self.length = 0;
    }

    /// Replaces the list with the positions of the set bits in the first `block_count` masks.
    /// `base` is the offset of the first block.
    #[inline(always)]
    pub(super) fn expand_masks<S: Lanes>(&mut self, simd: S, block_count: usize, mut base: u32) {
        self.masks[block_count..][..3].fill(0);
        let mut length = 0;
        for masks in self.masks[..block_count + 3].as_chunks::<4>().0 {
            if *masks != [0; 4] {
                length +=
                    simd.expand_four_masks(masks, base, reserve_output(&mut self.buffer, length));
            }
            base += 4 * 64;
        }
        reserve_output(&mut self.buffer, length)[..BATCH_SIZE].fill(0);
        self.length = length;
    }

    /// Copies the offsets of `source` with their padding, but not its masks.
    pub(super) fn copy_offsets_from(&mut self, source: &OffsetList) {
        self.length = source.length;
        ensure_length(&mut self.buffer, self.length + BATCH_SIZE, 0);
        self.buffer[..self.length + BATCH_SIZE]
            .copy_from_slice(&source.buffer[..self.length + BATCH_SIZE]);
    }

    /// Sets `counts[i]` to the number of offsets in this list that are less than `limits[i]`.
    /// `limits` must be ascending, and `base` is the offset of the first block.
    #[inline(always)]
    pub(super) fn count_before(&self, limits: &[u32], base: u32, counts: &mut Vec<u32>) {
        counts.clear();
        let Some(last_limit) = limits.last() else { return };
        let (mut prefix_sums, mut total) = ([0; MAX_BLOCKS], 0);
        for (prefix_sum, mask) in
            prefix_sums[..=last_limit.wrapping_sub(base) as usize / 64].iter_mut().zip(&self.masks)
        {
            (*prefix_sum, total) = (total, total + mask.count_ones());
        }
        counts.resize(limits.len(), 0);
        for (count, limit) in counts.iter_mut().zip(limits) {
            let (block, bit) =
                (limit.wrapping_sub(base) as usize / 64, limit.wrapping_sub(base) % 64);
            *count = prefix_sums[block] + (self.masks[block] & ((1 << bit) - 1)).count_ones();
        }
    }

    /// Like [`count_before`](Self::count_before), but also counts an offset equal to the limit.
    #[inline(always)]
    pub(super) fn count_at_or_before(&self, limits: &[u32], base: u32, counts: &mut Vec<u32>) {
        self.count_before(limits, base.wrapping_sub(1), counts);
    }

    /// Returns the number of offsets. This and [`get_offset`](Self::get_offset) are for per-line
    /// code, where they avoid the bounds check of dereferencing to a slice.
    #[inline(always)]
    pub(super) fn count(&self) -> usize {
        self.length
    }

    #[inline(always)]
    pub(super) fn get_offset(&self, index: usize) -> u32 {
        debug_assert!(index < self.length);
        self.buffer[index]
    }

    /// Returns the offsets in batches. The last batch is padded with zeros.
    #[inline(always)]
    pub(super) fn as_batches(&self) -> &[Batch] {
        &self.buffer.as_chunks().0[..self.length.div_ceil(BATCH_SIZE)]
    }
}

/// Returns space in `buffer`, starting at `start`, for the maximum output of four masks.
#[inline(always)]
fn reserve_output(buffer: &mut Vec<u32>, start: usize) -> &mut [u32; 4 * 64] {
    ensure_length(buffer, start + 4 * 64, 0);
    buffer[start..].first_chunk_mut().expect("`buffer` has 256 elements after `start`")
}

impl Deref for OffsetList {
    type Target = [u32];

    #[inline(always)]
    fn deref(&self) -> &[u32] {
        &self.buffer[..self.length]
    }
}
