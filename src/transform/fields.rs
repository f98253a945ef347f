//! The matrix columns of slots and libffm fields.

use crate::config::{FeatureLayout, ReadConfig, Schema, SlotKind};
use crate::error::ErrorKind;
use crate::options::FieldColumns;

/// SciPy and NumPy hold columns below this.
const MAX_WIDTH: u64 = i64::MAX as u64;
/// Where the columns of hashed pairs start.
const HASHED_START: u64 = 1 << 62;

/// Maps a field and an index, as written, to a column.
#[derive(Clone, Copy)]
pub(super) enum FieldLayout<'p> {
    /// Float slots side by side, and then ids, which are interleaved if they are separate.
    Slots(&'p Schema, FieldColumns),
    /// 2^32 columns for each libffm field, since the number of fields is not known in advance.
    Libffm,
}

impl FieldLayout<'_> {
    /// `None` if indices are columns already, or if hashing or a vocabulary makes the columns.
    pub fn from_config(config: &ReadConfig) -> Option<FieldLayout<'_>> {
        let is_applied = config
            .syntax
            .metadata
            .as_ref()
            .is_some_and(|stored| stored.options.field_columns.is_some());
        let separates_libffm = config.syntax.dialect.features == FeatureLayout::Fields
            && config.columns.field_columns == FieldColumns::Separate
            && config.columns.bits.is_none()
            && !config.columns.has_vocabulary()
            && !is_applied;
        let slots = config
            .get_raw_schema()
            .map(|schema| FieldLayout::Slots(schema, config.columns.field_columns));
        slots.or(separates_libffm.then_some(FieldLayout::Libffm))
    }

    /// Fails for a position beyond the width of its float slot, or a column beyond 64 bits.
    #[inline(always)]
    pub fn compute_column(self, field: u32, index: u64) -> Result<u64, ErrorKind> {
        let exact = match self {
            FieldLayout::Libffm if index >> 32 == 0 => u128::from(field) << 32 | u128::from(index),
            FieldLayout::Libffm => u128::MAX,
            FieldLayout::Slots(schema, layout) => {
                let slot = &schema.slots[field as usize];
                match slot.kind {
                    SlotKind::Ids if layout == FieldColumns::Separate => {
                        u128::from(index) * u128::from(schema.id_slot_count)
                            + u128::from(slot.first_column + slot.id_rank)
                    }
                    SlotKind::Floats(width) if index >= width.into() => {
                        return Err(ErrorKind::SlotTooWide);
                    }
                    _ => {
                        return index
                            .checked_add(slot.first_column)
                            .ok_or(ErrorKind::IndexBeyondWidth);
                    }
                }
            }
        };
        Ok(if exact < MAX_WIDTH.into() { exact as u64 } else { hash_pair(field, index) })
    }
}

/// A field and a 64-bit id do not fit 64 bits together, so they are hashed to 62.
fn hash_pair(field: u32, index: u64) -> u64 {
    // The finalizer of MurmurHash3's 64-bit form, which is a bijection.
    let mix = |word: u64| {
        let word = (word ^ word >> 33).wrapping_mul(0xff51_afd7_ed55_8ccd);
        let word = (word ^ word >> 33).wrapping_mul(0xc4ce_b9fe_1a85_ec53);
        word ^ word >> 33
    };
    HASHED_START + mix(mix(index) ^ u64::from(field)) % (MAX_WIDTH - HASHED_START)
}
