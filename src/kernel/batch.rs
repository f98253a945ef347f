//! Batches of 64 tokens, and helpers for their arrays and bitmasks.
//!
//! Per-token data is stored as a structure of arrays, padded to a multiple of [`BATCH_SIZE`]. A
//! batch is a multiple of every backend's lane count, so SIMD loops need no scalar remainder, and
//! one `u64` holds a flag for each of its tokens: bit `i` belongs to element `i`.

use std::iter;

use fearless_simd::prelude::*;

use super::lanes::Lanes;

/// The number of tokens in a batch: one per bit of a `u64` mask.
pub(super) const BATCH_SIZE: usize = 64;
/// One value per token of a batch.
pub(super) type Batch<T = u32> = [T; BATCH_SIZE];

/// Loads the vector that starts at `items[index]`.
#[inline(always)]
pub(super) fn load_vector<S: Lanes>(simd: S, items: &[u32], index: usize) -> S::u32s {
    S::u32s::from_slice(simd, &items[index..index + S::COUNT])
}

/// Stores `vector` starting at `batch[index]`.
#[inline(always)]
pub(super) fn store_vector<S: Lanes>(vector: S::u32s, batch: &mut Batch, index: usize) {
    vector.store_slice(&mut batch[index..index + S::COUNT]);
}

/// Iterates over the indices of the set bits of `mask`, in ascending order.
#[inline(always)]
pub(super) fn iter_set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    iter::from_fn(move || {
        let lowest_bit = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest_bit
    })
}

/// Like [`iter_set_bits`], for a `mask` in which only the first lane of a vector can be set.
#[inline(always)]
pub(super) fn iter_vector_starts<S: Lanes>(mask: u64) -> impl Iterator<Item = usize> {
    // The AND does not change the index, but lets the compiler remove the caller's bounds checks.
    iter_set_bits(mask).map(|index| index & (BATCH_SIZE - S::COUNT))
}

/// Extends `buffer` with `fill_value` to at least `min_length` elements. Buffers are reused and
/// never shrink, so existing elements keep their stale values.
#[inline]
pub(super) fn ensure_length<T: Clone>(buffer: &mut Vec<T>, min_length: usize, fill_value: T) {
    if buffer.len() < min_length {
        buffer.resize(min_length, fill_value);
    }
}
