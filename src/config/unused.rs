//! Finding the reading options that would have no effect on a format or an operation.

use super::operation::Operation;
use super::projection::Projection;
use super::read_config::ReadConfig;
use super::schema::Schema;
use super::spec::Storage;
use crate::error::{Error, Result};
use crate::hash::HashMode;
use crate::options::{Duplicates, Options, split_items};

/// An option that was given but would be ignored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct UnusedOption {
    pub name: &'static str,
    reason: &'static str,
}

impl From<UnusedOption> for Error {
    fn from(UnusedOption { name, reason }: UnusedOption) -> Error {
        Error::bad_option(format!("`{name}` has no effect {reason}"))
    }
}

/// Filters `(name, is_unused, reason)` rules.
fn filter_unused<const N: usize>(
    rules: [(&'static str, bool, &'static str); N],
) -> impl Iterator<Item = UnusedOption> {
    rules.into_iter().filter(|rule| rule.1).map(|(name, _, reason)| UnusedOption { name, reason })
}

/// The `given` options that the format of `config` ignores.
pub(crate) fn list_unused_options(config: &ReadConfig, given: &Options) -> Vec<UnusedOption> {
    const NOT_SVMLIGHT: &str = "on a format other than SVMlight text";
    const STORED: &str = "on a table that was written with another value";
    const CACHE: &str = "on a cache, whose features are hashed and parsed already";
    let ReadConfig { syntax, columns, .. } = config;
    let ignores = |name| !syntax.format.read_options.contains(&name);
    let (is_table, is_cache) =
        (syntax.format.is_columnar(), syntax.format.storage == Storage::Records);
    // These operations need the hash function to reconstruct names from a cache's indices.
    let rehashes = matches!(config.operation, Operation::Convert(_) | Operation::Diff);
    let hashes_names = syntax.dialect.has_namespaces() && columns.bits.is_some();
    let has_hash_mode = given.hash != HashMode::Strings;
    let has_other_schema = |text: &String| {
        Schema::parse(text).ok().map(|schema| schema.to_string())
            != syntax.metadata.as_ref().and_then(|metadata| metadata.options.schema.clone())
    };
    let has_other_names = !split_items(&given.named_labels).eq(split_items(&syntax.named_labels));
    filter_unused([
        ("bare_indices", given.bare_indices && ignores("bare_indices"), NOT_SVMLIGHT),
        ("named_queries", given.named_queries && ignores("named_queries"), NOT_SVMLIGHT),
        ("signed_qids", given.signed_qids && given.named_queries, "with `named_queries`"),
        ("signed_qids", given.signed_qids && ignores("signed_qids"), NOT_SVMLIGHT),
        ("signed_qids", given.signed_qids && !syntax.signed_qids, STORED),
        ("named_labels", !given.named_labels.is_empty() && has_other_names, STORED),
        ("schema", is_table && given.schema.as_ref().is_some_and(has_other_schema), STORED),
        (
            "renumber_qids",
            given.renumber_qids && !syntax.format.has_qids,
            "on a format without qids",
        ),
        ("hash", has_hash_mode && !hashes_names, "unless VW's names are hashed"),
        ("hash", has_hash_mode && is_cache && !rehashes, CACHE),
        ("hash_seed", given.hash_seed != 0 && columns.bits.is_none(), "unless features are hashed"),
        ("hash_seed", given.hash_seed != 0 && is_cache && !rehashes, CACHE),
        ("missing_values", !given.missing_values.is_empty() && is_cache, CACHE),
        (
            "missing_values",
            config.values.missing.has_words() && is_table,
            "on a table, unless it lists only numbers",
        ),
        (
            "field_columns",
            given.field_columns.is_some() && !syntax.has_fields(),
            "on a format without fields or slots",
        ),
        (
            "field_columns",
            given.field_columns.is_some_and(|layout| layout != columns.field_columns),
            STORED,
        ),
    ])
    .collect()
}

/// Rejects the `options` that the operation of `config` ignores when it reads with `projection`.
pub(crate) fn check_operation(
    config: &ReadConfig,
    options: &Options,
    projection: Projection,
) -> Result<()> {
    const NOT_MATRIX: &str = "here, because rows are delivered as written and not as a matrix";
    const ONE_LINE: &str = "on a line parser";
    const NO_COLUMN: &str = "here, because the result has no such column";
    let (operation, is_matrix) = (config.operation, projection.is_matrix());
    let is_line = operation == Operation::Line;
    let has_origins =
        !matches!(operation, Operation::Summary | Operation::Convert(_) | Operation::Line);
    let computes_columns =
        is_matrix || config.columns.assigns_columns() || config.columns.selection.is_some();
    let merges_duplicates = options.duplicates.is_some_and(|rule| rule != Duplicates::Keep);
    let mut unused = filter_unused([
        ("duplicates", !is_matrix && merges_duplicates, NOT_MATRIX),
        ("require_sorted", !is_matrix && options.require_sorted, NOT_MATRIX),
        ("field_columns", !computes_columns && options.field_columns.is_some(), NOT_MATRIX),
        ("comments", options.comments && operation == Operation::Summary, NO_COLUMN),
        ("origins", options.origins && !has_origins, NO_COLUMN),
        ("exclude", is_line && !options.exclude.is_empty(), ONE_LINE),
        ("shard", is_line && options.shard.is_some(), ONE_LINE),
        ("byte_range", is_line && options.byte_range.is_some(), ONE_LINE),
        ("holdout", is_line && options.holdout.is_some(), ONE_LINE),
        ("side_files", is_line && options.side_files == Some(true), ONE_LINE),
        ("renumber_qids", is_line && options.renumber_qids, ONE_LINE),
        ("max_errors", is_line && options.has_max_errors(), ONE_LINE),
    ]);
    unused.next().map_or(Ok(()), |option| Err(option.into()))
}
