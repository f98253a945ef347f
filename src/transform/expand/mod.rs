//! VW's feature options, in VW's order: sort, select, n-grams, the constant, interactions.
//!
//! They work on groups: all of a row's features, zeros aside, whose namespaces start with one
//! letter. Indices are cut to at most 32 bits in the end, so wrapping there changes none.

mod gather;
mod interactions;
mod ngrams;
mod terms;

use crate::config::{Expansion, ReadConfig};
use std::ops::Range;

use crate::block::{Block, Diagnostic, Entries, Location, generate_name};
use crate::error::ErrorKind;
use crate::format::ParseRequest;
use crate::memory::Reservation;
use crate::number::{Float, is_finite};
use crate::options::Overflow;
use crate::text::Span;

/// The letter and the hash of VW's constant feature.
pub(super) const CONSTANT: (u8, u32) = (128, 11_650_396);
/// Offsets into a block's entries and made names are 31 bits wide.
const BLOCK_LIMIT: usize = 1 << 30;

#[derive(Clone, Default)]
struct Group<V> {
    indices: Vec<u32>,
    values: Vec<V>,
    /// Full names among those that are made, if names are wanted.
    names: Vec<Span>,
}

impl<V: Float> Group<V> {
    fn clear(&mut self) {
        self.indices.clear();
        self.values.clear();
        self.names.clear();
    }

    fn extend(&mut self, other: &Group<V>) {
        self.indices.extend_from_slice(&other.indices);
        self.values.extend_from_slice(&other.values);
        self.names.extend_from_slice(&other.names);
    }
}

#[derive(Default)]
pub(super) struct Expander<V> {
    /// By letter.
    groups: Vec<Group<V>>,
    /// The letters of the row, in order of their first features.
    present: Vec<u8>,
    /// The groups of the current event's shared line, by letter, and the letters that it has.
    shared: (Vec<Group<V>>, Vec<u8>),
    sorted: Vec<gather::Sorted>,
    /// The terms of recent rows, by their sorted letters.
    terms: foldhash::HashMap<Vec<u8>, Vec<Vec<u8>>>,
    /// How many of those there are in all.
    term_count: usize,
    /// Where the entries and the namespaces of each row end.
    ends: Vec<(u32, u32)>,
    letters: Vec<u8>,
    entries: Entries<V>,
    generated_names: Vec<u8>,
    /// The features of the groups, by position, that a gram or an interaction is being made of.
    parts: Vec<Span>,
    gaps: Vec<usize>,
    /// How many entries there may be at the end of the row.
    limit: usize,
    /// Covers the later stages' memory for up to `reserved_entries` entries.
    pub(super) reservation: Reservation,
    reserved_entries: usize,
    is_out_of_memory: bool,
    mask: u32,
    with_names: bool,
}

impl<V: Float> Expander<V> {
    pub fn expand(
        &mut self,
        request: ParseRequest,
        expansion: &Expansion,
        with_names: bool,
        block: &mut Block<V>,
    ) {
        let config = request.config;
        (self.mask, self.with_names) = (config.columns.get_hash_mask(), with_names);
        self.groups.resize(256, Group::default());
        self.entries.truncate(0, 0);
        self.generated_names.clone_from(&block.generated_names);
        (self.reserved_entries, self.is_out_of_memory) = (0, false);

        for row in 0..block.row_count() {
            let (first, namespaces) = (self.entries.len(), self.entries.namespaces.len());
            let starts_group = row == 0 || block.lines[row].event != block.lines[row - 1].event;
            if starts_group {
                self.shared.1.clear();
            }
            // All rows of an event are in memory at once, so they share one limit.
            if starts_group || !config.syntax.has_events {
                self.limit =
                    (first + config.limits.max_row_features.min(BLOCK_LIMIT)).min(BLOCK_LIMIT);
            }
            self.gather(request, expansion, block, row);
            let written = self.entries.len();
            let is_shared = config.syntax.has_events
                && config.syntax.label_type.is_shared(block.labels.get(row));
            let generated_names = self.make(config, expansion, is_shared);
            let fault = match generated_names {
                None if self.is_out_of_memory => Some(ErrorKind::OutOfMemory),
                None => Some(ErrorKind::TooManyFeatures),
                Some(()) => self.settle_overflow(config, first..written),
            };
            if let Some(kind) = fault {
                block.diagnostics.push(Diagnostic::new(kind, block.lines[row], Location::Line));
                self.entries.truncate(first, namespaces);
            }
            self.ends.push((self.entries.len() as u32, self.entries.namespaces.len() as u32));
            if generated_names.is_none() {
                self.ends.resize(block.row_count(), self.ends[row]);
                break;
            }
        }
        for (row, (entries, namespaces)) in self.ends.drain(..).enumerate() {
            (block.offsets[row + 1], block.lines[row].namespaces_end) = (entries, namespaces);
        }
        if !with_names {
            self.entries.names.clear();
        }
        std::mem::swap(&mut block.entries, &mut self.entries);
        std::mem::swap(&mut block.generated_names, &mut self.generated_names);
    }

    /// Appends the features that are made of those in the groups. `None` if there are too many.
    fn make(&mut self, config: &ReadConfig, expansion: &Expansion, is_shared: bool) -> Option<()> {
        self.room_for(0)?;
        let (namespaces, written) = (self.entries.namespaces.len(), self.entries.len());
        self.entries.open_namespace(generate_name(&mut self.generated_names, |_| {}));
        for at in 0..self.present.len() {
            self.add_grams(expansion, self.present[at].into())?;
        }
        if !expansion.interactions.is_empty() {
            self.share(is_shared);
        }
        if config.columns.has_constant() {
            let name = generate_name(&mut self.generated_names, |out| {
                out.extend(b"constant".iter().filter(|_| self.with_names))
            });
            let group = &mut self.groups[usize::from(CONSTANT.0)];
            self.present.extend(group.indices.is_empty().then_some(CONSTANT.0));
            group.indices.push(CONSTANT.1);
            group.values.push(V::ONE);
            group.names.extend(self.with_names.then_some(name));
            self.entries.indices.push((CONSTANT.1 & self.mask).into());
            self.entries.values.push(V::ONE);
            self.entries.names.extend(self.with_names.then_some(name));
        }
        if !expansion.interactions.is_empty() && !is_shared {
            self.add_interactions(config, expansion)?;
        }
        if self.entries.len() == written {
            self.entries.namespaces.truncate(namespaces);
        }
        Some(())
    }

    /// As in VW, a shared line's features interact in each later line of its event, as if they
    /// stood at the end of that line.
    fn share(&mut self, is_shared: bool) {
        let (shared, letters) = &mut self.shared;
        if is_shared {
            shared.resize(256, Group::default());
            letters.clone_from(&self.present);
        }
        for &letter in &*letters {
            let (own, shared) =
                (&mut self.groups[usize::from(letter)], &mut shared[usize::from(letter)]);
            if is_shared {
                shared.clear();
                shared.extend(own);
            } else {
                self.present.extend(own.indices.is_empty().then_some(letter));
                own.extend(shared);
            }
        }
    }

    /// `None` if `more` entries would exceed `max_row_features` or the memory limit.
    #[inline]
    fn room_for(&mut self, more: usize) -> Option<()> {
        let needed = self.entries.len() + more;
        (needed <= self.limit && self.generated_names.len() < BLOCK_LIMIT).then_some(())?;
        if needed > self.reserved_entries { self.reserve_memory(needed) } else { Some(()) }
    }

    #[cold]
    fn reserve_memory(&mut self, needed: usize) -> Option<()> {
        self.reserved_entries = (needed + needed / 2).max(1 << 14);
        // A generated name repeats the names of its parts.
        let name_bytes =
            if self.with_names { 4 * (self.generated_names.len() / needed).max(16) } else { 0 };
        self.reservation = Reservation::default();
        let reservation = Reservation::new(
            self.reserved_entries
                .saturating_mul(super::memory_estimate::BYTES_PER_ENTRY + name_bytes),
        );
        self.is_out_of_memory = reservation.is_err();
        reservation.map(|reservation| self.reservation = reservation).ok()
    }

    /// The name of a feature that is made of `parts`.
    fn join(
        generated_names: &mut Vec<u8>,
        parts: impl Iterator<Item = Span>,
        joint: &[u8],
    ) -> Option<Span> {
        let name = generate_name(generated_names, |out| {
            for (at, part) in parts.filter_map(crate::block::get_generated_range).enumerate() {
                out.extend_from_slice(if at > 0 { joint } else { b"" });
                out.extend_from_within(part);
            }
        });
        (generated_names.len() < BLOCK_LIMIT).then_some(name)
    }

    /// A product of finite values may not be. `written` are the row's entries that are not made.
    fn settle_overflow(&mut self, config: &ReadConfig, written: Range<usize>) -> Option<ErrorKind> {
        let all_finite =
            |values: &[V]| values.iter().fold(true, |all, &value| all & is_finite(value));
        let (before, generated_names) = self.entries.values.split_at_mut(written.end);
        if all_finite(generated_names) || !all_finite(&before[written.start..]) {
            return None;
        }
        for value in generated_names.iter_mut().filter(|value| !is_finite(**value)) {
            *value = V::MAX.negated_if(*value < V::ZERO);
        }
        (config.values.overflow == Overflow::Error).then_some(ErrorKind::TooLarge)
    }
}
