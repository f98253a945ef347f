//! From indices as written to the columns of a matrix.

use super::fields::FieldLayout;
use crate::block::{Block, Indices, Location, match_indices};
use crate::config::ReadConfig;
use crate::error::ErrorKind;
use crate::hash::murmur3;
use crate::kernel::EntryMask;
use crate::number::Float;

/// Notes the first entry of each row that `fault` objects to.
fn note_strays<V: Float>(
    block: &mut Block<V>,
    fault: impl Fn(&Block<V>, usize) -> Option<ErrorKind>,
) {
    for row in 0..block.row_count() {
        let mut entries = block.get_entry_range(row..row + 1).enumerate();
        if let Some((position, kind)) =
            entries.find_map(|(position, entry)| Some((position, fault(block, entry)?)))
        {
            block.push_diagnostic(kind, row, Location::Entry(position as u32));
        }
    }
}

/// The width that indices are held to before any hashing or vocabulary.
fn written_width(config: &ReadConfig) -> Option<u64> {
    config
        .columns
        .width
        .filter(|_| config.columns.bits.is_none() && !config.columns.has_vocabulary())
}

pub(super) fn check_and_rebase<V: Float>(config: &ReadConfig, block: &mut Block<V>) {
    let (base, width) = (u64::from(config.columns.index_base), written_width(config));
    if base == 0 && width.is_none() {
        return;
    }
    let fault = |index: u64| match index.checked_sub(base) {
        None => Some(ErrorKind::IndexBelowBase),
        Some(column) => width.filter(|&width| column >= width).map(|_| ErrorKind::IndexBeyondWidth),
    };
    let range = config.runtime.kernel.vectorize(
        #[inline(always)]
        || block.entries.indices.range(),
    );
    if range.is_some_and(|(least, most)| fault(least).or(fault(most)).is_some()) {
        note_strays(block, |block, entry| fault(block.entries.indices.at(entry)));
    }
    if base == 1 {
        match_indices!(&mut block.entries.indices, |indices| {
            indices.iter_mut().for_each(|index| *index = index.saturating_sub(1));
        });
    }
}

/// Replaces the indices within slots or fields by their columns.
pub(super) fn apply_field_layout<V: Float>(config: &ReadConfig, block: &mut Block<V>) {
    let Some(layout) = FieldLayout::from_config(config) else { return };
    let (fields, mut errors) = (&block.entries.fields, Vec::new());
    let max_column = config.columns.width.map_or(Some(u64::MAX), |width| width.checked_sub(1));
    block.entries.indices.update(|entry, index| {
        match layout.compute_column(fields[entry], index) {
            Ok(column) if Some(column) <= max_column => column,
            result => {
                errors.push((entry, result.err().unwrap_or(ErrorKind::IndexBeyondWidth)));
                0
            }
        }
    });
    errors.dedup_by_key(|(entry, _)| block.find_row(*entry));
    for (entry, kind) in errors {
        let row = block.find_row(entry);
        block.push_diagnostic(kind, row, Location::Entry(entry as u32 - block.offsets[row]));
    }
}

/// Warns of the columns that a matrix with signed 64-bit indices cannot have.
pub(super) fn warn_of_large_columns<V: Float>(config: &ReadConfig, block: &mut Block<V>) {
    let is_large = |index: u64| index >= i64::MAX as u64;
    if let Indices::U64(indices) = &block.entries.indices
        && !config.columns.has_vocabulary()
        && indices.iter().copied().any(is_large)
    {
        note_strays(block, |block, entry| {
            is_large(block.entries.indices.at(entry)).then_some(ErrorKind::LargeIndex)
        });
    }
}

/// Notes the rows whose indices fall.
pub(super) fn check_order<V: Float>(config: &ReadConfig, block: &mut Block<V>) {
    if !config.columns.require_sorted || block.has_ascending_rows(config.runtime.kernel) {
        return;
    }
    note_strays(block, |block, entry| {
        let indices = &block.entries.indices;
        let falls = entry > 0 && indices.at(entry) < indices.at(entry - 1);
        let starts_row = || block.offsets.binary_search(&(entry as u32)).is_ok();
        (falls && !starts_row()).then_some(ErrorKind::Unsorted)
    });
}

/// The hashing trick, for formats other than VW. A separate field's number is added to the seed.
pub(super) fn hash_indices<V: Float>(config: &ReadConfig, block: &mut Block<V>, text: &[u8]) {
    if config.columns.bits.is_none() || config.columns.is_hashed {
        return;
    }
    let entries = &mut block.entries;
    let is_separate = |&field: &u32| config.has_own_columns(field);
    entries.indices.update(|entry, index| {
        let seed = config
            .columns
            .hasher
            .seed
            .wrapping_add(entries.fields.get(entry).copied().filter(is_separate).unwrap_or(0));
        let hash = match entries.strings.get(entry) {
            Some(name) => murmur3(name.get(text), seed),
            None => murmur3(&index.to_le_bytes(), seed),
        };
        (hash & config.columns.get_hash_mask()).into()
    });
}

/// Keeps the selected columns. `has_layout` is whether [`apply_field_layout`] has run.
pub(super) fn select_columns<V: Float>(
    config: &ReadConfig,
    has_layout: bool,
    block: &mut Block<V>,
    selection: &mut EntryMask,
) {
    if let Some(columns) = &config.columns.selection {
        let (layout, fields) =
            (FieldLayout::from_config(config).filter(|_| !has_layout), &block.entries.fields);
        let column_of = |entry: usize, index| {
            layout.map_or(index, |layout| {
                layout.compute_column(fields[entry], index).unwrap_or(u64::MAX)
            })
        };
        let indices = block.entries.indices.iter().enumerate();
        let unwanted = indices.map(|(entry, index)| !columns.contains(column_of(entry, index)));
        selection.drop_where(config.runtime.kernel, block.entries.len(), unwanted);
        block.drop_entries(config.runtime.kernel, selection);
    }
}
