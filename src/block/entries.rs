//! The columns of a block that have an item for each feature.

use std::ops::Range;

use super::{Indices, SparseColumn, match_indices};
use crate::kernel::{EntryMask, Kernel};
use crate::number::Float;
use crate::text::Span;

#[derive(Clone, Default)]
pub(crate) struct Entries<V> {
    pub indices: Indices,
    pub values: Vec<V>,
    /// Empty unless the format has fields or slots.
    pub fields: Vec<u32>,
    /// Empty unless the consumer asks for names.
    pub names: Vec<Span>,
    /// The word of VW's `name:word`. In SVMlight, the name of a named feature until it is hashed.
    pub strings: SparseColumn<Span>,
    /// Empty unless the consumer asks for namespaces.
    pub namespaces: Vec<NamespaceStart>,
}

#[derive(Clone, Copy)]
pub(crate) struct NamespaceStart {
    pub name: Span,
    pub first_entry: u32,
}

impl<V: Float> Entries<V> {
    #[inline]
    pub fn len(&self) -> usize {
        self.values.len()
    }

    #[inline]
    pub fn open_namespace(&mut self, name: Span) {
        self.namespaces.push(NamespaceStart { name, first_entry: self.len() as u32 });
    }

    pub fn truncate(&mut self, entries: usize, namespaces: usize) {
        self.indices.truncate(entries);
        self.values.truncate(entries);
        self.fields.truncate(entries);
        self.names.truncate(entries);
        self.strings.truncate(entries);
        self.namespaces.truncate(namespaces);
    }

    /// Appends some entries of `other`, without their namespaces.
    #[inline]
    pub fn extend(&mut self, other: &Entries<V>, range: Range<usize>) {
        self.strings.extend(self.values.len(), &other.strings, range.clone());
        self.indices.extend(&other.indices, range.clone());
        self.values.extend_from_slice(&other.values[range.clone()]);
        self.fields.extend_from_slice(other.fields.get(range.clone()).unwrap_or_default());
        self.names.extend_from_slice(other.names.get(range).unwrap_or_default());
    }

    pub fn drop(&mut self, kernel: Kernel, selection: &EntryMask) {
        match_indices!(&mut self.indices, |indices| selection.apply(kernel, indices));
        selection.apply(kernel, &mut self.values);
        selection.apply(kernel, &mut self.fields);
        selection.apply(kernel, &mut self.names);
        self.strings.retain(|entry| selection.is_kept(entry));
        selection
            .remap_offsets(kernel, self.namespaces.iter_mut().map(|start| &mut start.first_entry));
    }
}
