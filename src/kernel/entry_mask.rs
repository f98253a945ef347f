//! Removes the same entries from several parallel columns.
//!
//! The predicate is evaluated once, into a bitmask. Each column is then compacted in place with a
//! vector compress (left-pack), and offsets into the columns are corrected by population count.

use bytemuck::Pod;
use fearless_simd::{prelude::*, u8x64};

use super::backend::{Kernel, dispatch};
use super::batch::{BATCH_SIZE, iter_set_bits};

/// The set of entries to drop.
#[derive(Default)]
pub(crate) struct EntryMask {
    /// Scratch space: one byte per entry, 1 to drop it. The compiler can vectorize a loop that
    /// writes bytes.
    flags: Vec<u8>,
    /// One mask per 64 entries, with a set bit for each dropped entry.
    dropped_masks: Vec<u64>,
}

impl EntryMask {
    /// Resets the mask to `entry_count` entries, and drops those for which `should_drop` yields
    /// true. If it ends early, the remaining entries are kept. Simple iterators are
    /// auto-vectorized.
    #[inline]
    pub fn drop_where(
        &mut self,
        kernel: Kernel,
        entry_count: usize,
        should_drop: impl Iterator<Item = bool>,
    ) {
        let EntryMask { flags, dropped_masks } = self;
        flags.clear();
        dropped_masks.clear();
        kernel.vectorize(
            #[inline(always)]
            || flags.extend(should_drop.map(u8::from)),
        );
        // Always pad, so that the end offset `entry_count` also has a bit.
        flags.resize((entry_count / BATCH_SIZE + 1) * BATCH_SIZE, 0);
        let batches = flags.as_chunks::<BATCH_SIZE>().0;
        dispatch!(kernel, |simd| for batch in batches {
            dropped_masks.push(u8x64::load_array_ref(simd, batch).simd_eq(1).to_bitmask());
        }, else dropped_masks.extend(batches.iter().map(|batch| {
            batch.iter().rfold(0, |mask, &flag| mask << 1 | u64::from(flag))
        })));
    }

    /// Removes the entry at `index` from the set of dropped entries.
    #[inline]
    pub fn keep_entry(&mut self, index: usize) {
        self.dropped_masks[index / BATCH_SIZE] &= !(1 << (index % BATCH_SIZE));
    }

    #[inline]
    pub fn is_kept(&self, index: usize) -> bool {
        self.dropped_masks[index / BATCH_SIZE] >> (index % BATCH_SIZE) & 1 == 0
    }

    pub fn has_dropped_entries(&self) -> bool {
        self.dropped_masks.iter().any(|&mask| mask != 0)
    }

    /// Calls `visit` with the index of each dropped entry, in ascending order.
    #[inline]
    pub fn for_each_dropped(&self, mut visit: impl FnMut(usize)) {
        for (batch, &mask) in self.dropped_masks.iter().enumerate() {
            iter_set_bits(mask).for_each(|bit| visit(batch * BATCH_SIZE + bit));
        }
    }

    /// Removes the dropped entries from `column`. The size of `T` must be 4 or 8 bytes.
    pub fn apply<T: Pod>(&self, kernel: Kernel, column: &mut Vec<T>) {
        let (mut read_index, mut write_index) = dispatch!(kernel, |simd| match size_of::<T>() {
            4 => self.compress_batches::<_, u32>(simd, bytemuck::cast_slice_mut(column)),
            _ => self.compress_batches::<_, u64>(simd, bytemuck::cast_slice_mut(column)),
        }, else (0, 0));
        while read_index < column.len() {
            column[write_index] = column[read_index];
            write_index += usize::from(self.is_kept(read_index));
            read_index += 1;
        }
        column.truncate(write_index);
    }

    /// Compacts the full batches of `column`. Returns the numbers of elements read and written.
    #[inline(always)]
    fn compress_batches<S: Simd, E: SimdIntElement>(
        &self,
        simd: S,
        column: &mut [E],
    ) -> (usize, usize) {
        let (batch_count, lane_count) = (column.len() / BATCH_SIZE, E::Native::<S>::LEN);
        let mut write_index = 0;
        for (batch, dropped_mask) in self.dropped_masks[..batch_count].iter().enumerate() {
            for index in (0..BATCH_SIZE).step_by(lane_count) {
                let keep_mask = !dropped_mask >> index & ((1 << lane_count) - 1);
                let items = E::Native::<S>::from_slice(
                    simd,
                    &column[batch * BATCH_SIZE + index..][..lane_count],
                );
                let items = items.compress(SimdMask::from_bitmask(simd, keep_mask));
                items.store_slice(&mut column[write_index..][..lane_count]);
                write_index += keep_mask.count_ones() as usize;
            }
        }
        (batch_count * BATCH_SIZE, write_index)
    }

    /// Subtracts from each of `offsets` the number of dropped entries before it, so that it is
    /// correct after [`apply`](Self::apply). `offsets` must be ascending.
    #[inline]
    pub fn remap_offsets<'a>(&self, kernel: Kernel, offsets: impl Iterator<Item = &'a mut u32>) {
        kernel.vectorize(
            #[inline(always)]
            || {
                let (mut batch, mut dropped_count) = (0, 0);
                for offset in offsets {
                    let index = *offset as usize;
                    while batch < index / BATCH_SIZE {
                        dropped_count += self.dropped_masks[batch].count_ones();
                        batch += 1;
                    }
                    let prefix_mask = self.dropped_masks[batch] & ((1 << (index % BATCH_SIZE)) - 1);
                    *offset -= dropped_count + prefix_mask.count_ones();
                }
            },
        );
    }
}
