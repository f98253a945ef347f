//! The part of a [`ReadConfig`](super::ReadConfig) that maps features to matrix columns.

use std::sync::Arc;

use super::column_set::ColumnSet;
use super::expansion::Expansion;
use super::metadata::FileMetadata;
use super::operation::Operation;
use super::spec::{FeatureLayout, Storage};
use super::syntax::SyntaxConfig;
use crate::error::Result;
use crate::hash::{Hasher, NameHash, VW_BITS};
use crate::options::{Duplicates, FieldColumns, OnError, Options};
use crate::vocabulary::Vocabulary;

pub(crate) struct ColumnConfig {
    pub index_base: u32,
    pub hasher: Hasher,
    /// Replaces `hasher`.
    pub custom_hash: Option<Arc<dyn NameHash>>,
    /// Whether the parser already produces hashes as indices.
    pub is_hashed: bool,
    /// The bit count of the final indices, if those are hashes.
    pub bits: Option<u32>,
    /// The bit count of the hashes in a binary file.
    stored_bits: Option<u32>,
    /// The width of the matrix, if it is known before reading.
    pub width: Option<u64>,
    pub vocabulary: Option<Arc<Vocabulary>>,
    pub builds_vocabulary: bool,
    /// Whether the features of a format with indices may have names instead.
    pub accepts_names: bool,
    pub expansion: Option<Box<Expansion>>,
    /// `None` if all columns are kept.
    pub selection: Option<ColumnSet>,
    pub field_columns: FieldColumns,
    pub duplicates: Duplicates,
    /// Whether equal indices of different fields stay separate entries of one column.
    pub keeps_fields_apart: bool,
    pub require_sorted: bool,
    /// Whether a conversion must build matrix rows, because an option asks for their order, their
    /// columns or merged duplicates.
    pub requests_matrix: bool,
}

impl ColumnConfig {
    pub(super) fn resolve(
        options: &Options,
        syntax: &SyntaxConfig,
        operation: Operation,
    ) -> Result<ColumnConfig> {
        let (dialect, metadata) = (syntax.dialect, syntax.metadata.as_ref());
        let stored_bits = metadata.and_then(|metadata| metadata.options.bits);
        let is_hashed = metadata.map_or(dialect.has_namespaces(), |_| stored_bits.is_some());
        let bits = match (options.has_vocabulary(), is_hashed) {
            (true, _) => None,
            (_, true) => {
                options.bits.or(options.n_features.and_then(u64::checked_ilog2)).or(Some(VW_BITS))
            }
            (_, false) => options.bits,
        };
        let width = match (&options.vocabulary, bits) {
            (Some(vocabulary), _) => Some(vocabulary.len() as u64),
            (_, Some(bits)) => Some(1 << bits.clamp(1, 32)),
            _ if options.build_vocabulary => None,
            _ => options.n_features.or(syntax.header.map(|header| header.feature_count)),
        };
        let assigns_columns = bits.is_some() || options.has_vocabulary();

        let default_layout =
            if dialect.has_slots() { FieldColumns::Separate } else { FieldColumns::Shared };
        let field_columns = metadata
            .filter(|_| !(dialect.has_slots() && assigns_columns))
            .and_then(FileMetadata::get_field_columns)
            .or(options.field_columns)
            .unwrap_or(default_layout);

        let rejects_duplicates = dialect.rejects_duplicates && bits.is_none();
        let conversion =
            if let Operation::Convert(defaults) = operation { Some(defaults) } else { None };
        let explicit_duplicates = options.duplicates.or(conversion.and_then(|conversion| {
            if syntax.format.storage == Storage::Arrays && dialect.rejects_duplicates {
                // In a CSR matrix, duplicates represent their sum.
                return Some(Duplicates::Sum);
            }
            // A copy keeps its duplicates, unless `on_error` shows that it is meant to clean them.
            let is_copy = conversion.target == dialect.id && options.on_error == OnError::Fail;
            (is_copy && rejects_duplicates).then_some(Duplicates::Keep)
        }));
        let default_duplicates =
            if rejects_duplicates { Duplicates::Error } else { Duplicates::Sum };

        Ok(ColumnConfig {
            index_base: options.index_base.unwrap_or(0),
            hasher: Hasher { mode: options.hash, seed: options.hash_seed },
            custom_hash: options.hooks.hash.clone(),
            is_hashed,
            bits,
            stored_bits,
            width,
            vocabulary: options.vocabulary.clone(),
            builds_vocabulary: options.build_vocabulary,
            accepts_names: syntax.format.accepts_names && assigns_columns,
            expansion: Expansion::parse(options)?,
            selection: ColumnSet::parse(&options.columns, width)?,
            field_columns,
            duplicates: explicit_duplicates.unwrap_or(default_duplicates),
            keeps_fields_apart: dialect.features == FeatureLayout::Fields
                && field_columns == FieldColumns::Shared
                && options.duplicates.is_none()
                && !conversion.is_some_and(|conversion| conversion.drops_fields),
            require_sorted: options.require_sorted,
            requests_matrix: dialect.has_written_indices()
                && (explicit_duplicates.is_some_and(|rule| rule != Duplicates::Keep)
                    || options.require_sorted
                    || options.field_columns == Some(FieldColumns::Separate)),
        })
    }

    pub fn has_vocabulary(&self) -> bool {
        self.builds_vocabulary || self.vocabulary.is_some()
    }

    /// Whether hashing or a vocabulary determines the columns, rather than the indices as written.
    pub fn assigns_columns(&self) -> bool {
        self.bits.is_some() || self.has_vocabulary()
    }

    pub fn sorts_features(&self) -> bool {
        self.expansion.as_ref().is_some_and(|expansion| expansion.sort_features)
    }

    pub fn has_constant(&self) -> bool {
        self.expansion.as_ref().is_some_and(|expansion| expansion.constant)
    }

    /// The bits of a hash that form an index.
    #[inline]
    pub fn get_hash_mask(&self) -> u32 {
        compute_mask(self.bits)
    }

    /// The bits of a hash that a binary file has kept.
    pub fn get_stored_mask(&self) -> u32 {
        compute_mask(self.stored_bits)
    }

    #[inline]
    pub fn hash_name(&self, name: &[u8], seed: u32) -> u32 {
        match &self.custom_hash {
            Some(custom) => custom.hash(name, seed),
            None => self.hasher.mode.hash(name, seed),
        }
    }

    #[inline]
    pub fn hash_namespace(&self, name: &[u8]) -> u32 {
        match &self.custom_hash {
            Some(custom) => custom.hash(name, self.hasher.seed),
            None => self.hasher.namespace(name),
        }
    }
}

#[inline]
fn compute_mask(bit_count: Option<u32>) -> u32 {
    u32::MAX >> (32 - bit_count.unwrap_or(32).clamp(1, 32))
}
