//! The columns and metadata of a table, and the check of a file's schema against them.

use arrow_schema::{DataType, Field, Schema};

use super::batch_source::bad_table;
use super::labels;
use super::types::{list_of, text_type};
use crate::block::Labels;
use crate::choice::Choice;
use crate::config::{FileMetadata, FormatSpec, PROVENANCE, ReadConfig};
use crate::error::Result;
use crate::format::get_spec;
use crate::options::{Format, Options};

pub(super) const VERSION: &str = "1";
/// The options that a reader needs.
pub(super) const DESCRIBING: [&str; 10] = [
    "label",
    "named_labels",
    "multiline",
    "schema",
    "signed_qids",
    "bits",
    "hash",
    "hash_seed",
    "n_features",
    "field_columns",
];

pub(super) fn fields(
    config: &ReadConfig,
    index: DataType,
    value: DataType,
    is_binary: bool,
) -> Vec<Field> {
    let text = text_type(is_binary);
    let columns = [
        ("weight", DataType::Float64),
        ("qid", if config.syntax.signed_qids { DataType::Int64 } else { DataType::UInt64 }),
        ("sid", DataType::UInt64),
        ("tag", text.clone()),
        ("comment", text.clone()),
        ("event", DataType::UInt64),
        ("indices", list_of(index)),
        ("values", list_of(value)),
        ("fields", list_of(DataType::UInt32)),
        ("namespaces", list_of(text.clone())),
        ("names", list_of(text)),
    ];
    let columns = columns.into_iter().map(|(name, kind)| Field::new(name, kind, true));
    labels::fields(&Labels::new(config.syntax.label_type.columns()), is_binary)
        .into_iter()
        .chain(columns)
        .collect()
}

fn item_type<'s>(schema: &'s Schema, name: &str) -> Option<&'s DataType> {
    let DataType::List(item) = schema.field_with_name(name).ok()?.data_type() else { return None };
    Some(item.data_type())
}

/// What a table's schema says of it.
pub(super) fn read_metadata(schema: &Schema, format: &'static FormatSpec) -> Result<FileMetadata> {
    let get = |name: &str| schema.metadata().get(&format!("featline.{name}")).map(String::as_str);
    match get("version") {
        Some(VERSION) => {}
        Some(other) => {
            return Err(bad_table(format!(
                "it is of version {other}, and this featline reads {VERSION}"
            )));
        }
        None => return Err(bad_table("it has no featline metadata")),
    }
    let dialect =
        get("format").and_then(Format::from_name).map(get_spec).filter(|spec| spec.is_text_input());
    let mut options = Options::new();
    for name in DESCRIBING {
        for value in get(name).into_iter().flat_map(|values| values.split('\n')) {
            options = options.set(name, value).map_err(|error| bad_table(error.message()))?;
        }
    }
    let dialect = dialect.ok_or_else(|| bad_table("it names no format"))?;
    let provenance = PROVENANCE.into_iter().filter_map(|name| Some((name, get(name)?.into())));
    Ok(FileMetadata {
        has_names: get("names") == Some("true"),
        has_f32_values: item_type(schema, "values") == Some(&DataType::Float32),
        has_initial_scores: !dialect.has_vw_labels && schema.field_with_name("initial").is_ok(),
        provenance: provenance.collect(),
        ..FileMetadata::new(format, dialect, options)
    })
}

/// Tools differ in what they call a list's items, but the parts of a struct are known by name.
fn is_same_type(found: &DataType, wanted: &DataType) -> bool {
    match (found, wanted) {
        (DataType::List(found), DataType::List(wanted)) => {
            is_same_type(found.data_type(), wanted.data_type())
        }
        (DataType::Struct(found), DataType::Struct(wanted)) => {
            found.len() == wanted.len()
                && found.iter().zip(wanted).all(|(found, wanted)| {
                    found.name() == wanted.name()
                        && is_same_type(found.data_type(), wanted.data_type())
                })
        }
        _ => found == wanted,
    }
}

/// Checks that a table's columns are those that would be written for `plan`.
pub(super) fn check_schema(schema: &Schema, config: &ReadConfig) -> Result<()> {
    let pick = |name, choices: [DataType; 2]| {
        choices[usize::from(item_type(schema, name) == Some(&choices[1]))].clone()
    };
    let (index, value) = (
        pick("indices", [DataType::UInt32, DataType::UInt64]),
        pick("values", [DataType::Float32, DataType::Float64]),
    );
    for wanted in
        fields(config, index, value, item_type(schema, "names") == Some(&DataType::Binary))
    {
        if !schema
            .field_with_name(wanted.name())
            .is_ok_and(|found| is_same_type(found.data_type(), wanted.data_type()))
        {
            return Err(bad_table(format!(
                "its column `{}` is missing, or is not {}",
                wanted.name(),
                wanted.data_type()
            )));
        }
    }
    Ok(())
}
