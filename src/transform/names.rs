//! The full name of each feature, as a vocabulary knows it.

use crate::block::{Block, Feature, Texts, get_generated_range};
use crate::config::ReadConfig;
use crate::number::{Float, write_integer};

/// Appends `namespace|name` or `namespace|name:string`. A feature without a name gets the number
/// that VW would give the same index.
#[inline]
pub(super) fn write_vw_name<V>(
    config: &ReadConfig,
    namespace: &[u8],
    feature: &Feature<V>,
    out: &mut Vec<u8>,
) {
    out.extend_from_slice(namespace);
    out.push(b'|');
    out.extend_from_slice(feature.name);
    if let Some(string) = feature.string {
        out.push(b':');
        out.extend_from_slice(string);
    } else if feature.name.is_empty() {
        let number = (feature.index as u32).wrapping_sub(config.columns.hash_namespace(namespace));
        write_integer(
            out,
            (number & config.columns.get_hash_mask() & config.columns.get_stored_mask()).into(),
        );
    }
}

/// Replaces `names` by those of a block's entries. Outside VW a name is the index or the written
/// name, after `slot|` or `field|` if those have separate columns.
pub(crate) fn collect_full_names<V: Float>(
    config: &ReadConfig,
    block: &Block<V>,
    text: &[u8],
    names: &mut Texts,
) {
    names.resize(0);
    if !(block.has_namespaces && config.columns.is_hashed) {
        for (entry, index) in block.entries.indices.iter().enumerate() {
            names.push_with(|out| {
                if let Some(&field) = block.entries.fields.get(entry)
                    && config.has_own_columns(field)
                {
                    match &config.syntax.schema {
                        Some(schema) => {
                            out.extend_from_slice(schema.slots[field as usize].name.as_bytes())
                        }
                        None => write_integer(out, field.into()),
                    }
                    out.push(b'|');
                }
                match block.entries.strings.get(entry).filter(|_| !block.has_namespaces) {
                    Some(name) => out.extend_from_slice(name.get(text)),
                    None => write_integer(out, index),
                }
            });
        }
        return;
    }
    let entries = &block.entries;
    let namespaces = || (0..block.row_count()).flat_map(|row| block.iter_namespaces(row));
    let is_plain =
        entries.namespaces.iter().all(|namespace| get_generated_range(namespace.name).is_none())
            && !config.columns.sorts_features()
            && entries.strings.find_first_in(0..entries.len()).is_none()
            && entries.names.iter().fold(true, |all, name| all & (name.start < name.end));
    if is_plain {
        let parts = namespaces().map(|(namespace, range)| (namespace, &entries.names[range]));
        return names.fill_joined(text, parts, b'|');
    }
    for (namespace, range) in namespaces() {
        for feature in range.map(|entry| block.row(text, 0).feature(entry)) {
            match get_generated_range(namespace) {
                Some(_) => names.push(feature.name),
                None => {
                    names.push_with(|out| write_vw_name(config, namespace.get(text), &feature, out))
                }
            }
        }
    }
}
