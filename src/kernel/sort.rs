//! Sorts the column indices in each row of a CSR matrix with a bitonic sorting network.
//!
//! Each index is packed with its position in the row into one `u32` key, index in the high bits.
//! Sorting the keys is therefore stable, and also yields the permutation for the other columns. A
//! row whose positions do not fit in the unused bits is sorted by scalar code with `u64` keys.
//!
//! A row is split into tiles of `N` vectors, which fit in registers. Tiles are sorted, then merged.
//! Element `i` of a tile is in lane `i / N` of vector `i % N`. Most stages of the network compare
//! either nearby elements or different tiles. In this layout both are comparisons between whole
//! vectors, which need no shuffle.

use fearless_simd::prelude::*;

use super::backend::{Kernel, dispatch};
use super::batch::{ensure_length, load_vector};
use super::lanes::Lanes;

/// The number of vectors in a tile. A short row uses one smaller tile.
const TILE_VECTORS: usize = 8;
/// Longer rows use radix sort, whose cost per entry does not grow with the row as the network's
/// does. 14 position bits are what remains of a key with VW's default 18-bit indices.
const MAX_NETWORK_LENGTH: u32 = 1 << 14;
/// Radix sort uses 9-bit digits, so 18-bit indices take two passes.
const RADIX: usize = 512;
/// Rows are read and written in whole tiles, which can overrun a row by up to this many elements.
const PADDING: usize = TILE_VECTORS * 16;

/// Reusable buffers for [`sort`](Self::sort).
#[derive(Default)]
pub(crate) struct RowSortBuffers {
    /// The output, which is swapped with the caller's vector.
    sorted_indices: Vec<u32>,
    /// For each sorted entry, its position before sorting.
    permutation: Vec<u32>,
    /// The packed keys of a row that has several tiles.
    tiles: Vec<u32>,
    /// The keys of the scalar sort: `index << 32 | position`.
    scalar_keys: Vec<u64>,
    /// The output of one radix sort pass.
    radix_buffer: Vec<u64>,
}

impl RowSortBuffers {
    /// Stably sorts each row `indices[offsets[i]..offsets[i + 1]]`. Returns the permutation: for
    /// each entry, its position in `indices` before sorting.
    pub fn sort(&mut self, kernel: Kernel, offsets: &[u32], indices: &mut Vec<u32>) -> &[u32] {
        let entry_count = indices.len();
        indices.resize(entry_count + PADDING, 0);
        ensure_length(&mut self.sorted_indices, entry_count + PADDING, 0);
        ensure_length(&mut self.permutation, entry_count + PADDING, 0);
        let rows = offsets.iter().zip(&offsets[1..]).map(|(&start, &end)| (start, end - start));
        dispatch!(kernel, |simd| {
            let position_bits = indices.iter().fold(1, |bits, index| bits | index).leading_zeros();
            for (start, length) in rows {
                self.sort_row(simd, UnsortedRow { indices, start, length, position_bits });
            }
        }, else rows.for_each(|(start, length)| self.sort_row_scalar(indices, start, length)));
        std::mem::swap(indices, &mut self.sorted_indices);
        indices.truncate(entry_count);
        &self.permutation[..entry_count]
    }

    #[inline(always)]
    fn sort_row<S: Lanes>(&mut self, simd: S, row: UnsortedRow) {
        match (row.length as usize).div_ceil(S::COUNT) {
            _ if row.length > MAX_NETWORK_LENGTH.min(1 << row.position_bits) => {
                self.sort_row_scalar(row.indices, row.start, row.length);
            }
            0..=1 => self.sort_short_row::<S, 1>(simd, row),
            2 => self.sort_short_row::<S, 2>(simd, row),
            3..=4 => self.sort_short_row::<S, 4>(simd, row),
            5..=TILE_VECTORS => self.sort_short_row::<S, TILE_VECTORS>(simd, row),
            vector_count => self.sort_long_row(simd, row, vector_count.div_ceil(TILE_VECTORS)),
        }
    }

    /// Sorts a row that fits in one tile of `N` vectors.
    #[inline(always)]
    fn sort_short_row<S: Lanes, const N: usize>(&mut self, simd: S, row: UnsortedRow) {
        let keys = row.sort_tile::<S, N>(simd, 0);
        row.unpack_tile::<S, N>(keys, 0, &mut self.sorted_indices, &mut self.permutation);
    }

    /// Sorts each tile of a row, then merges them bottom-up.
    #[inline(always)]
    fn sort_long_row<S: Lanes>(&mut self, simd: S, row: UnsortedRow, tile_count: usize) {
        let tile_length = TILE_VECTORS * S::COUNT;
        // One extra vector allows aligning the tiles, so that no load spans two cache lines.
        ensure_length(&mut self.tiles, tile_count * tile_length + S::COUNT, 0);
        let aligned_start = self.tiles.as_ptr().align_offset(4 * S::COUNT).min(S::COUNT);
        let tiles = &mut self.tiles[aligned_start..][..tile_count * tile_length];
        for (tile_index, tile) in tiles.chunks_exact_mut(tile_length).enumerate() {
            store_tile::<S, TILE_VECTORS>(
                row.sort_tile::<S, TILE_VECTORS>(simd, tile_index * tile_length),
                tile,
            );
        }
        let mut run_length = tile_length;
        while run_length < tiles.len() {
            for pair in tiles.chunks_mut(2 * run_length).filter(|pair| pair.len() > run_length) {
                merge_runs(simd, pair, run_length);
            }
            run_length *= 2;
        }
        for (tile_index, tile) in tiles.chunks_exact(tile_length).enumerate() {
            let keys = load_tile(simd, tile);
            row.unpack_tile::<S, TILE_VECTORS>(
                keys,
                tile_index * tile_length,
                &mut self.sorted_indices,
                &mut self.permutation,
            );
        }
    }

    fn sort_row_scalar(&mut self, indices: &[u32], start: u32, length: u32) {
        let row = start as usize..(start + length) as usize;
        self.scalar_keys.clear();
        self.scalar_keys.extend(
            row.clone().map(|position| u64::from(indices[position]) << 32 | position as u64),
        );
        if row.len() < RADIX / 4 {
            self.scalar_keys.sort_unstable();
        } else {
            self.radix_sort_keys();
        }
        for (position, &key) in row.zip(&self.scalar_keys) {
            (self.sorted_indices[position], self.permutation[position]) =
                ((key >> 32) as u32, key as u32);
        }
    }

    /// Sorts `scalar_keys` by their high 32 bits, with a stable LSD radix sort.
    fn radix_sort_keys(&mut self) {
        let used_bits = self.scalar_keys.iter().fold(0, |bits, key| bits | key);
        self.radix_buffer.resize(self.scalar_keys.len(), 0);
        for shift in (32..u64::BITS - used_bits.leading_zeros()).step_by(RADIX.ilog2() as usize) {
            // `buckets` is a histogram, which an exclusive prefix sum turns into write offsets.
            let (get_digit, mut buckets) =
                (|key: u64| (key >> shift) as usize % RADIX, [0u32; RADIX]);
            self.scalar_keys.iter().for_each(|&key| buckets[get_digit(key)] += 1);
            buckets.iter_mut().fold(0, |sum, count| sum + std::mem::replace(count, sum));
            for &key in &self.scalar_keys {
                self.radix_buffer[buckets[get_digit(key)] as usize] = key;
                buckets[get_digit(key)] += 1;
            }
            std::mem::swap(&mut self.scalar_keys, &mut self.radix_buffer);
        }
    }
}

/// The row `indices[start..start + length]`.
#[derive(Clone, Copy)]
struct UnsortedRow<'a> {
    /// The indices of all rows, followed by [`PADDING`].
    indices: &'a [u32],
    start: u32,
    length: u32,
    /// The number of high bits that are zero in every index. A key is
    /// `index << position_bits | position`.
    position_bits: u32,
}

impl UnsortedRow<'_> {
    /// Returns the sorted keys of the tile that starts at position `tile_start` of the row.
    /// Positions past the end of the row get the key `u32::MAX`, and so sort last.
    #[inline(always)]
    fn sort_tile<S: Lanes, const N: usize>(self, simd: S, tile_start: usize) -> [S::u32s; N] {
        let unsorted = &self.indices[self.start as usize + tile_start..][..N * S::COUNT];
        let padding = S::u32s::splat(simd, u32::MAX);
        let mut keys = [padding; N];
        for (vector, key) in keys.iter_mut().enumerate() {
            let tile_offsets = S::u32s::from_fn(simd, |lane| (vector * S::COUNT + lane) as u32);
            let position = tile_offsets + tile_start as u32;
            let packed =
                load_vector(simd, unsorted, vector * S::COUNT) << self.position_bits | position;
            *key = position.cast_signed().simd_lt(self.length as i32).select(packed, padding);
        }
        // To merge two ascending runs, first compare each element with its mirror image in the
        // other run. That leaves two bitonic sequences, with the smaller keys in the first.
        macro_rules! unroll_merges {
            ($($run_length:literal)*) => {$(
                if $run_length < N * S::COUNT {
                    compare_exchange::<S, N, { 2 * $run_length - 1 }>(&mut keys);
                    merge_bitonic::<S, N>(&mut keys, $run_length);
                }
            )*};
        }
        unroll_merges!(1 2 4 8 16 32 64);
        keys
    }

    /// Splits the sorted `keys` into indices and source positions, and writes them at position
    /// `tile_start` of the row.
    #[inline(always)]
    fn unpack_tile<S: Lanes, const N: usize>(
        self,
        mut keys: [S::u32s; N],
        tile_start: usize,
        sorted_indices: &mut [u32],
        permutation: &mut [u32],
    ) {
        // Transpose to memory order. Each round moves one bit of an element's position from the
        // vector index to the lane index.
        for _ in 0..N.ilog2() {
            let previous = keys;
            for pair in 0..N / 2 {
                (keys[2 * pair], keys[2 * pair + 1]) =
                    previous[pair].interleave(previous[pair + N / 2]);
            }
        }
        let mut positions = keys;
        for (key, position) in keys.iter_mut().zip(&mut positions) {
            *position = (*key & ((1 << self.position_bits) - 1)) + self.start;
            *key >>= self.position_bits;
        }
        store_tile::<S, N>(keys, &mut sorted_indices[self.start as usize + tile_start..]);
        store_tile::<S, N>(positions, &mut permutation[self.start as usize + tile_start..]);
    }
}

#[inline(always)]
fn load_tile<S: Lanes>(simd: S, tile: &[u32]) -> [S::u32s; TILE_VECTORS] {
    let mut keys = [S::u32s::splat(simd, 0); TILE_VECTORS];
    for (vector, key) in keys.iter_mut().enumerate() {
        *key = load_vector(simd, tile, vector * S::COUNT);
    }
    keys
}

#[inline(always)]
fn store_tile<S: Lanes, const N: usize>(keys: [S::u32s; N], output: &mut [u32]) {
    for (key, chunk) in keys.iter().zip(output[..N * S::COUNT].chunks_exact_mut(S::COUNT)) {
        key.store_slice(chunk);
    }
}

/// Merges the sorted runs `tiles[..run_length]` and `tiles[run_length..]`. The second may be
/// shorter: its missing tiles are equivalent to `u32::MAX` padding, which no comparison would move.
#[inline(always)]
fn merge_runs<S: Lanes>(simd: S, tiles: &mut [u32], run_length: usize) {
    // Compare each element with its mirror image in the other run.
    let (lower, upper) = tiles.split_at_mut(run_length);
    for (low, high) in lower.rchunks_exact_mut(S::COUNT).zip(upper.chunks_exact_mut(S::COUNT)) {
        let (left, right) = (load_vector(simd, low, 0), load_vector(simd, high, 0));
        left.min(permute_lanes::<S>(right, S::COUNT - 1)).store_slice(low);
        right.max(permute_lanes::<S>(left, S::COUNT - 1)).store_slice(high);
    }
    // The stages that compare different tiles.
    let (tile_length, mut distance) = (TILE_VECTORS * S::COUNT, run_length / 2);
    while distance >= tile_length {
        for pair in tiles.chunks_mut(2 * distance).filter(|pair| pair.len() > distance) {
            let (lower, upper) = pair.split_at_mut(distance);
            for (low, high) in
                lower.chunks_exact_mut(tile_length).zip(upper.chunks_exact_mut(tile_length))
            {
                let (mut low_keys, mut high_keys) = (load_tile(simd, low), load_tile(simd, high));
                for (left, right) in low_keys.iter_mut().zip(&mut high_keys) {
                    (*left, *right) = (left.min(*right), left.max(*right));
                }
                store_tile::<S, TILE_VECTORS>(low_keys, low);
                store_tile::<S, TILE_VECTORS>(high_keys, high);
            }
        }
        distance /= 2;
    }
    // The stages within a tile.
    for tile in tiles.chunks_exact_mut(tile_length) {
        let mut keys = load_tile(simd, tile);
        merge_bitonic::<S, TILE_VECTORS>(&mut keys, tile_length);
        store_tile::<S, TILE_VECTORS>(keys, tile);
    }
}

/// Sorts each bitonic sequence of `sequence_length` keys in a tile, by compare-exchange stages at
/// distances `sequence_length / 2` down to 1.
#[inline(always)]
fn merge_bitonic<S: Lanes, const N: usize>(keys: &mut [S::u32s; N], sequence_length: usize) {
    macro_rules! unroll_stages {
        ($($distance:literal)*) => {$(
            if $distance < sequence_length {
                compare_exchange::<S, N, $distance>(keys);
            }
        )*};
    }
    unroll_stages!(64 32 16 8 4 2 1);
}

/// Swaps each lane `i` with lane `i ^ lane_xor`.
#[inline(always)]
fn permute_lanes<S: Lanes>(keys: S::u32s, lane_xor: usize) -> S::u32s {
    let shuffle = S::u8s::from_fn(keys.token(), |byte| (byte ^ (4 * lane_xor)) as u8);
    if lane_xor == 0 { keys } else { keys.swizzle_dyn(shuffle) }
}

/// One stage of the network: orders each pair of elements `i` and `i ^ INDEX_XOR` in a tile.
#[inline(always)]
fn compare_exchange<S: Lanes, const N: usize, const INDEX_XOR: usize>(keys: &mut [S::u32s; N]) {
    let simd = keys[0].token();
    let (lane_xor, vector_xor) = (INDEX_XOR / N, INDEX_XOR % N);
    let is_upper = S::u32s::from_fn(simd, |lane| u32::from(lane ^ lane_xor < lane)).simd_eq(1);
    for left in 0..N {
        let right = left ^ vector_xor;
        if right < left {
            continue;
        }
        let right_keys = permute_lanes::<S>(keys[right], lane_xor);
        let (min, max) = (keys[left].min(right_keys), keys[left].max(right_keys));
        keys[right] = permute_lanes::<S>(is_upper.select(min, max), lane_xor);
        keys[left] = is_upper.select(max, min);
    }
}
