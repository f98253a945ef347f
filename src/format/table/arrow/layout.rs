//! The schema and metadata of a table that is about to be written.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_schema::{DataType, Schema, SchemaRef};

use super::schema::{DESCRIBING, VERSION, fields};
use crate::config::{PROVENANCE, ReadConfig};
use crate::options::{FieldColumns, Format, Options, Part, ValueType, WriteOptions};

/// The choices that one table makes within the schema.
pub(crate) struct Layout {
    pub schema: SchemaRef,
    pub has_events: bool,
    pub has_fields: bool,
    pub has_names: bool,
    pub(super) has_namespaces: bool,
    pub(super) has_wide_indices: bool,
    pub(super) is_binary: bool,
}

impl Layout {
    pub fn new(
        config: &ReadConfig,
        read_options: &Options,
        value_type: ValueType,
        options: &WriteOptions,
    ) -> Layout {
        let (is_vw, has_fields) = (
            config.syntax.dialect.has_namespaces(),
            config.syntax.has_fields() && !options.drops(Part::Fields),
        );
        let has_names = is_vw && config.syntax.has_names() && !options.drops(Part::Names);
        let is_hashed = config.columns.bits.is_some() || config.columns.has_vocabulary();
        let has_wide_indices =
            !is_hashed && config.columns.width.is_none_or(|width| width > 1 << 32);
        // Indices that are no longer ids and positions are not slots any more.
        let has_slots = has_fields && config.get_raw_schema().is_some();
        let dialect = match config.syntax.dialect.id {
            dialect if is_vw || has_slots => dialect,
            _ if has_fields => Format::Libffm,
            _ => Format::Svmlight,
        };

        let mut settled = read_options.clone();
        (settled.label, settled.bits, settled.n_features) =
            (config.syntax.label_kind, config.columns.bits, config.columns.width);
        settled.multiline &= !options.drops(Part::Events);
        settled.schema =
            config.syntax.schema.as_ref().filter(|_| has_slots).map(ToString::to_string);
        // The layout is fixed once the width or the indices depend on it.
        let is_fixed = match has_slots {
            true => config.columns.width.is_some(),
            false => has_fields && config.columns.field_columns == FieldColumns::Separate,
        };
        settled.field_columns = is_fixed.then_some(config.columns.field_columns);
        let changed = settled
            .describe()
            .into_iter()
            .zip(Options::new().describe())
            .filter(|(ours, default)| ours.values != default.values);
        let changed = changed.map(|(option, _)| (option.name, option.values.join("\n")));
        let own = [
            ("version", VERSION.into()),
            ("format", dialect.to_string()),
            ("label_type", config.syntax.label_type.name().into()),
            ("names", has_names.to_string()),
        ];
        let vocabulary = config.columns.vocabulary.as_ref();
        let vocabulary_hash =
            vocabulary.map(|names| ("vocabulary_hash", names.compute_fingerprint()));
        // A table made from a table has the indices of both conversions.
        let inherited = config.syntax.metadata.iter().flat_map(|stored| stored.provenance.clone());
        let inherited =
            inherited.filter(|entry| entry.0 != "index_base" || read_options.index_base.is_none());
        let entries = inherited
            .chain(
                changed.filter(|(name, _)| DESCRIBING.contains(name) || PROVENANCE.contains(name)),
            )
            .chain(vocabulary_hash)
            .chain(own);
        let mut metadata = HashMap::<String, String>::new();
        for (name, value) in entries {
            metadata
                .entry(format!("featline.{name}"))
                .and_modify(|earlier| *earlier += &format!("\n{value}"))
                .or_insert(value);
        }

        let index = if has_wide_indices { DataType::UInt64 } else { DataType::UInt32 };
        let value =
            if value_type == ValueType::F32 { DataType::Float32 } else { DataType::Float64 };
        let fields = fields(config, index, value, options.binary_text);
        Layout {
            schema: Arc::new(Schema::new_with_metadata(fields, metadata)),
            has_events: is_vw && !options.drops(Part::Events),
            has_namespaces: is_vw && (has_names || !config.syntax.has_names()),
            is_binary: options.binary_text,
            has_fields,
            has_names,
            has_wide_indices,
        }
    }
}
