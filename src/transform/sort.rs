//! Putting each row in order of index, and settling repeated indices.

use crate::block::{Block, Indices, Location, match_indices};
use crate::config::ReadConfig;
use crate::error::ErrorKind;
use crate::kernel::{EntryMask, Kernel, RowSortBuffers};
use crate::number::{Float, is_finite};
use crate::options::{Duplicates, Overflow};

#[derive(Default)]
pub(super) struct RowSorter<V> {
    sorted: RowSortBuffers,
    wide_keys: Vec<(u64, u32)>,
    wide_sources: Vec<u32>,
    values: Vec<V>,
    fields: Vec<u32>,
    /// The fields and values of one run of equal indices.
    run_entries: Vec<(u32, V)>,
}

impl<V: Float> RowSorter<V> {
    pub fn sort_and_merge(
        &mut self,
        config: &ReadConfig,
        block: &mut Block<V>,
        repeats: &mut EntryMask,
    ) {
        let kernel = config.runtime.kernel;
        if block.has_ascending_rows(kernel) {
            return;
        }
        self.sort(kernel, block);

        // Of equal neighbours the earlier is dropped, but a row's last entry has no neighbour.
        match_indices!(&block.entries.indices, |indices| {
            let next = indices.iter().skip(1);
            repeats.drop_where(
                kernel,
                indices.len(),
                indices.iter().zip(next).map(|(a, b)| a == b),
            );
        });
        let last_entries = block.offsets.iter().filter_map(|end| end.checked_sub(1));
        last_entries.for_each(|last| repeats.keep_entry(last as usize));
        if config.columns.keeps_fields_apart && repeats.has_dropped_entries() {
            self.keep_distinct_fields(block, repeats);
        }

        let mut faults = Vec::new();
        match config.columns.duplicates {
            Duplicates::Keep => return,
            Duplicates::Last => {}
            Duplicates::Sum => {
                let values = &mut block.entries.values[..];
                repeats.for_each_dropped(|at| {
                    let mut sum = values[at] + values[at + 1];
                    if !is_finite(sum) && is_finite(values[at]) && is_finite(values[at + 1]) {
                        sum = V::MAX.negated_if(sum < V::ZERO);
                        faults.extend(
                            (config.values.overflow == Overflow::Error)
                                .then_some((at, ErrorKind::TooLarge)),
                        );
                    }
                    values[at + 1] = sum;
                });
            }
            Duplicates::Error => {
                repeats.for_each_dropped(|at| faults.push((at, ErrorKind::RepeatedIndex)))
            }
        }
        faults.dedup_by_key(|(entry, _)| block.find_row(*entry));
        for (entry, kind) in faults {
            let index =
                block.entries.indices.at(entry).saturating_add(config.columns.index_base.into());
            block.push_diagnostic(kind, block.find_row(entry), Location::Index(index));
        }
        block.drop_entries(kernel, repeats);
    }

    /// Sorts each run of equal indices by field, so that only entries of one field are merged.
    fn keep_distinct_fields(&mut self, block: &mut Block<V>, repeats: &mut EntryMask) {
        let (entries, mut start) = (&mut block.entries, 0);
        for last in 0..entries.len() {
            if !repeats.is_kept(last) {
                continue;
            }
            let run = std::mem::replace(&mut start, last + 1)..last + 1;
            if run.len() > 1 {
                self.run_entries.clear();
                self.run_entries.extend(
                    run.clone().map(|entry| (entries.fields[entry], entries.values[entry])),
                );
                self.run_entries.sort_by_key(|entry| entry.0);
                for (entry, &sorted) in run.clone().zip(&self.run_entries) {
                    (entries.fields[entry], entries.values[entry]) = sorted;
                }
                let differs = |&entry: &usize| entries.fields[entry] != entries.fields[entry + 1];
                (run.start..last).filter(differs).for_each(|entry| repeats.keep_entry(entry));
            }
        }
    }

    fn sort(&mut self, kernel: Kernel, block: &mut Block<V>) {
        let sources = match &mut block.entries.indices {
            Indices::U32(indices) => self.sorted.sort(kernel, &block.offsets, indices),
            Indices::U64(indices) => {
                self.wide_sources.clear();
                for row in block.offsets.windows(2) {
                    let indices = &mut indices[row[0] as usize..row[1] as usize];
                    self.wide_keys.clear();
                    self.wide_keys.extend(indices.iter().copied().zip(row[0]..));
                    self.wide_keys.sort_unstable();
                    indices.iter_mut().zip(&self.wide_keys).for_each(|(index, key)| *index = key.0);
                    self.wide_sources.extend(self.wide_keys.iter().map(|key| key.1));
                }
                &self.wide_sources
            }
        };
        permute(&mut block.entries.values, sources, &mut self.values);
        permute(&mut block.entries.fields, sources, &mut self.fields);
    }
}

fn permute<T: Copy>(column: &mut Vec<T>, sources: &[u32], spare: &mut Vec<T>) {
    if let items @ [_, ..] = &column[..] {
        spare.clear();
        spare.extend(sources.iter().map(|&source| items[source as usize]));
        std::mem::swap(column, spare);
    }
}

/// Whether any value is so large that a sum of a row's values could be too large for its type.
pub(super) fn may_overflow<V: Float>(config: &ReadConfig, block: &Block<V>) -> bool {
    let limit = (V::MAX * V::from_f64(1e-10)).magnitude_bits();
    let values = block.entries.values.iter();
    config.runtime.kernel.vectorize(
        #[inline(always)]
        || values.fold(false, |any, value| any | (value.magnitude_bits() > limit)),
    )
}
