//! A hash table from feature names to column indices.
//!
//! Lookups in a large table are dominated by cache misses. A short name is therefore stored inline
//! in its slot, and callers prefetch the slots of later names while they look up earlier ones.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;

use crate::error::Result;
use crate::memory::{prefetch, reserve};

/// The number of keys that are computed at a time.
pub(super) const KEY_BATCH_SIZE: usize = 512;
/// The number of keys by which prefetching runs ahead of the lookups.
pub(super) const PREFETCH_DISTANCE: usize = 32;
/// The `column` of an empty slot.
const EMPTY_SLOT: u32 = u32::MAX;
/// The top byte of a key that holds a hash instead of an inline name.
const LONG_NAME_TAG: u128 = 0xff << 120;
/// At index n, the mask of the low n bytes. A table avoids a 128-bit shift, which takes several
/// instructions.
static PREFIX_MASKS: [u128; 16] = {
    let (mut masks, mut length) = ([0; 16], 0);
    while length < 16 {
        masks[length] = !(u128::MAX << (8 * length));
        length += 1;
    }
    masks
};

#[derive(Clone, Copy, Default)]
pub(super) struct Key {
    /// A name of up to 15 bytes, with its length in the top byte. For a longer name, its hash
    /// combined with [`LONG_NAME_TAG`].
    bits: u128,
    /// The hash of `bits`.
    hash: u64,
}

#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Slot {
    key: u128,
    column: u32,
}

/// Uses open addressing with linear probing. The slot count is a power of two, and the load factor
/// is at most 3/4.
#[derive(Clone)]
pub(super) struct NameTable {
    slots: Vec<Slot>,
    hasher: RandomState,
}

impl Default for NameTable {
    fn default() -> Self {
        NameTable {
            slots: vec![Slot { key: 0, column: EMPTY_SLOT }; 2],
            hasher: RandomState::default(),
        }
    }
}

/// Loads fewer than 16 bytes as a little-endian integer.
#[cold]
#[inline(never)]
fn load_zero_padded(text: &[u8]) -> u128 {
    text.iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte))
}

impl NameTable {
    /// Returns the key of the name `text[..length]`. It is faster if `text` has at least 16 bytes.
    #[inline(always)]
    pub fn compute_key(&self, text: &[u8], length: usize) -> Key {
        let bits = if length < 16 {
            let bytes = text
                .first_chunk()
                .map_or_else(|| load_zero_padded(text), |bytes| u128::from_le_bytes(*bytes));
            bytes & PREFIX_MASKS[length] | (length as u128) << 120
        } else {
            LONG_NAME_TAG | u128::from(self.hasher.hash_one(&text[..length]))
        };
        Key { bits, hash: self.hasher.hash_one(bits) }
    }

    /// Returns the first slot to probe. Using the top bits of `hash` preserves the order of entries
    /// when the table grows, so rehashing accesses memory sequentially.
    #[inline(always)]
    fn get_initial_slot(&self, hash: u64) -> usize {
        (hash >> (64 - self.slots.len().trailing_zeros())) as usize
    }

    /// Prefetches the first two slots of the probe sequence of `key`.
    #[inline(always)]
    pub fn prefetch_slots(&self, key: &Key) {
        let slot = self.slots.as_ptr().wrapping_add(self.get_initial_slot(key.hash));
        prefetch(slot);
        prefetch(slot.wrapping_add(2).wrapping_byte_sub(1));
    }

    /// Returns `Ok(column)` if `key` is present, and otherwise `Err` with the index of the slot to
    /// insert it in. Long names can have equal keys, so `matches_name(column)` must confirm those.
    #[inline(always)]
    pub fn find_column(&self, key: Key, matches_name: impl Fn(u32) -> bool) -> Result<u32, usize> {
        let mut index = self.get_initial_slot(key.hash);
        loop {
            let Slot { key: stored_key, column } = self.slots[index];
            if column == EMPTY_SLOT {
                return Err(index);
            } else if stored_key == key.bits && (stored_key < LONG_NAME_TAG || matches_name(column))
            {
                return Ok(column);
            }
            index = (index + 1) & (self.slots.len() - 1);
        }
    }

    /// `slot_index` must come from the last call of [`find_column`](Self::find_column) for `key`.
    #[inline]
    pub fn insert_key(&mut self, slot_index: usize, key: Key, column: u32) {
        self.slots[slot_index] = Slot { key: key.bits, column };
    }

    /// Grows the table, if necessary, so that it can hold `name_count` names in total.
    pub fn ensure_capacity(&mut self, name_count: usize) -> Result<()> {
        if 4 * name_count <= 3 * self.slots.len() {
            return Ok(());
        }
        let (mut slots, slot_count) =
            (Vec::new(), (4 * name_count).div_ceil(3).next_power_of_two());
        reserve(&mut slots, slot_count, Some(1.0))?;
        slots.resize(slot_count, Slot { key: 0, column: EMPTY_SLOT });
        for slot in std::mem::replace(&mut self.slots, slots)
            .into_iter()
            .filter(|slot| slot.column != EMPTY_SLOT)
        {
            let mut index = self.get_initial_slot(self.hasher.hash_one(slot.key));
            while self.slots[index].column != EMPTY_SLOT {
                index = (index + 1) & (slot_count - 1);
            }
            self.slots[index] = slot;
        }
        Ok(())
    }
}
