//! Numbering namespaces, for a target whose features have fields.

use std::sync::{PoisonError, RwLock};

use crate::block::{Block, get_generated_range};
use crate::config::ReadConfig;
use crate::format::ParseRequest;
use crate::number::Float;

/// The key of generated features, which no namespace can have as its name.
const GENERATED: &[u8] = b"|";

type FieldMap = foldhash::HashMap<Box<[u8]>, u32>;

/// The libffm field of each VW namespace: its index in the option `namespaces`, or else its rank by
/// first appearance. Generated features have a field of their own.
pub(crate) struct NamespaceFields {
    fields: RwLock<FieldMap>,
    /// Whether the fields depend on the data, and so every block must be [observed](Self::observe).
    pub is_data_dependent: bool,
}

impl NamespaceFields {
    pub fn new(config: &ReadConfig) -> Self {
        let listed =
            config.columns.expansion.as_ref().map_or(&[][..], |expansion| &expansion.namespaces);
        let mut fields = FieldMap::default();
        if !listed.is_empty() {
            listed
                .iter()
                .map(|name| &**name)
                .chain([GENERATED])
                .for_each(|name| add_field(&mut fields, name));
        }
        NamespaceFields { fields: fields.into(), is_data_dependent: listed.is_empty() }
    }

    /// Numbers the new namespaces of a block that has just been parsed. Blocks must come in order.
    pub fn observe<V: Float>(&self, request: ParseRequest, block: &Block<V>) {
        let expansion = &request.config.columns.expansion;
        let generates = expansion.as_ref().is_some_and(|expansion| expansion.generates_features);
        let mut fields = self.fields.write().unwrap_or_else(PoisonError::into_inner);
        for row in 0..block.row_count() {
            for (name, is_repeated) in list_namespaces(block, request.text, row) {
                if !is_repeated && expansion.as_ref().is_none_or(|expansion| expansion.keeps(name))
                {
                    add_field(&mut fields, name);
                }
            }
            if generates && row == 0 {
                add_field(&mut fields, GENERATED);
            }
        }
    }

    /// Sets the field of each entry of a VW block.
    pub fn assign<V: Float>(&self, text: &[u8], block: &mut Block<V>) {
        let known = self.fields.read().unwrap_or_else(PoisonError::into_inner);
        let (mut entry_fields, mut row_fields) =
            (std::mem::take(&mut block.entries.fields), Vec::new());
        entry_fields.clear();
        for row in 0..block.row_count() {
            let entries = block.iter_namespaces(row).map(|(_, entries)| entries);
            row_fields.resize(entries.len(), 0);
            for (((name, is_repeated), entries), field) in
                list_namespaces(block, text, row).zip(entries).zip(&mut row_fields)
            {
                if !is_repeated {
                    *field = known.get(name).copied().unwrap_or(known.len() as u32);
                }
                entry_fields.resize(entries.end, *field);
            }
        }
        block.entries.fields = entry_fields;
    }
}

/// The name of each namespace of `row`, and whether the previous row has it at the same index. Most
/// rows repeat the previous one's names, which saves their lookup.
fn list_namespaces<'a, V: Float>(
    block: &'a Block<V>,
    text: &'a [u8],
    row: usize,
) -> impl Iterator<Item = (&'a [u8], bool)> {
    let list_names = move |row: usize| {
        let starts = &block.entries.namespaces
            [block.get_namespaces_start(row)..block.get_namespaces_start(row + 1)];
        starts.iter().map(move |start| {
            get_generated_range(start.name).map_or_else(|| start.name.get(text), |_| GENERATED)
        })
    };
    let mut previous = row.checked_sub(1).map(list_names);
    list_names(row).map(move |name| {
        // Names are short, so a call to `memcmp` would cost more than this loop.
        let other = previous.as_mut().and_then(Iterator::next);
        (
            name,
            other.is_some_and(|other| {
                other.len() == name.len()
                    && other.iter().zip(name).all(|(left, right)| left == right)
            }),
        )
    })
}

fn add_field(fields: &mut FieldMap, name: &[u8]) {
    if !fields.contains_key(name) {
        fields.insert(name.into(), fields.len() as u32);
    }
}
