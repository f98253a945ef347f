//! The features of a row that are kept, in their order and in their groups.

use crate::config::{Expansion, get_prefix_byte};
use std::ops::Range;

use super::{BLOCK_LIMIT, Expander};
use crate::block::{Block, Indices, generate_name};
use crate::format::ParseRequest;
use crate::number::Float;
use crate::text::Span;
use crate::transform::names::write_vw_name;

/// An entry that is being sorted.
pub(super) struct Sorted {
    /// The place of its letter in the row.
    rank: usize,
    index: u64,
    /// VW does not cut the index of a feature without a name to its bits until later, and so
    /// tells it from the others of that index.
    uncut_index: u64,
    namespace: Span,
    entry: usize,
}

impl<V: Float> Expander<V> {
    /// Copies the features of `row` that are kept, and sorts them into their groups.
    pub(super) fn gather(
        &mut self,
        request: ParseRequest,
        expansion: &Expansion,
        block: &Block<V>,
        row: usize,
    ) {
        for letter in self.present.drain(..) {
            self.groups[usize::from(letter)].clear();
        }
        let name = |span| block.resolve(span, request.text);
        let kept = block.iter_namespaces(row).filter(|&(span, _)| expansion.keeps(name(span)));
        if request.config.columns.sorts_features() {
            let mut sorted = std::mem::take(&mut self.sorted);
            sort(request, block, kept, &mut sorted);
            for run in sorted.chunk_by(|one, next| name(one.namespace) == name(next.namespace)) {
                self.entries.open_namespace(run[0].namespace);
                for &Sorted { namespace, entry, .. } in run {
                    self.append(request, expansion, block, namespace, entry..entry + 1);
                }
            }
            self.sorted = sorted;
        } else {
            for (span, entries) in kept {
                self.entries.open_namespace(span);
                self.append(request, expansion, block, span, entries);
            }
        }
    }

    #[inline]
    fn append(
        &mut self,
        request: ParseRequest,
        expansion: &Expansion,
        block: &Block<V>,
        namespace: Span,
        entries: Range<usize>,
    ) {
        self.entries.extend(&block.entries, entries.clone());
        let namespace = block.resolve(namespace, request.text);
        let letter = get_prefix_byte(namespace);
        if expansion.interactions.is_empty() && expansion.ngrams[usize::from(letter)] < 2 {
            return;
        }
        let group = &mut self.groups[usize::from(letter)];
        let was_empty = group.indices.is_empty();
        let values = &block.entries.values;
        let has_zeros =
            values[entries.clone()].iter().fold(false, |any, &value| any | (value == V::ZERO));
        let counted = entries.clone().filter(|&entry| values[entry] != V::ZERO);
        if let (Indices::U32(indices), false) = (&block.entries.indices, has_zeros) {
            group.indices.extend_from_slice(&indices[entries.clone()]);
            group.values.extend_from_slice(&values[entries]);
        } else {
            group
                .indices
                .extend(counted.clone().map(|entry| block.entries.indices.at(entry) as u32));
            group.values.extend(counted.clone().map(|entry| values[entry]));
        }
        if self.with_names {
            for entry in counted {
                if self.generated_names.len() >= BLOCK_LIMIT {
                    break;
                }
                let feature = block.row(request.text, 0).feature(entry);
                group.names.push(generate_name(&mut self.generated_names, |out| {
                    write_vw_name(request.config, namespace, &feature, out)
                }));
            }
        }
        self.present.extend((was_empty && !group.indices.is_empty()).then_some(letter));
    }
}

/// Replaces `sorted` by the entries that VW's `--sort_features` leaves, in its order.
fn sort<V: Float>(
    request: ParseRequest,
    block: &Block<V>,
    namespaces: impl Iterator<Item = (Span, Range<usize>)>,
    sorted: &mut Vec<Sorted>,
) {
    sorted.clear();
    let mut ranks = [None; 256];
    for (namespace, entries) in namespaces {
        let name = block.resolve(namespace, request.text);
        let mut anonymous = u64::from(request.config.columns.hash_namespace(name))..;
        for entry in entries {
            let feature = block.row(request.text, 0).feature(entry);
            let is_anonymous = request.config.syntax.has_names()
                && feature.name.is_empty()
                && feature.string.is_none();
            let uncut_index = if is_anonymous { anonymous.next() } else { None };
            if feature.value != V::ZERO {
                let rank = *ranks[usize::from(get_prefix_byte(name))].get_or_insert(sorted.len());
                let (index, uncut_index) = (feature.index, uncut_index.unwrap_or(feature.index));
                sorted.push(Sorted { rank, index, uncut_index, namespace, entry });
            }
        }
    }
    let value = |item: &Sorted| -> f64 { block.entries.values[item.entry].into() };
    sorted.sort_by(|one, other| {
        let by_index = (one.rank, one.index).cmp(&(other.rank, other.index));
        by_index.then_with(|| value(one).total_cmp(&value(other)))
    });
    sorted.dedup_by_key(|item| (item.rank, item.uncut_index));
}
