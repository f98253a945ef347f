//! What a binary file records about its rows and about the options that produced them.

use super::spec::{FormatSpec, Storage};
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::options::{FieldColumns, Options};

#[derive(Clone, Debug)]
pub(crate) struct FileMetadata {
    pub format: &'static FormatSpec,
    /// The text format whose conventions the rows follow.
    pub dialect: &'static FormatSpec,
    /// The options that describe its labels and indices.
    pub options: Options,
    pub has_names: bool,
    pub has_f32_values: bool,
    /// Whether its labels have initial scores, although those of the dialect do not.
    pub has_initial_scores: bool,
    /// The options that produced its indices and are not applied again, by their [`PROVENANCE`] names.
    pub provenance: Vec<(&'static str, String)>,
    /// The version of the program that wrote it, if the layout depends on that.
    pub writer_version: Option<String>,
}

/// What a table records of how its indices were made: option names, and a vocabulary's hash.
pub(crate) const PROVENANCE: [&str; 15] = [
    "index_base",
    "columns",
    "build_vocabulary",
    "vocabulary",
    "vocabulary_hash",
    "constant",
    "namespaces",
    "ignore",
    "keep",
    "sort_features",
    "ngram",
    "skips",
    "interactions",
    "permutations",
    "leave_duplicate_interactions",
];

impl FileMetadata {
    /// Metadata for `f64` values without names or provenance.
    pub fn new(
        format: &'static FormatSpec,
        dialect: &'static FormatSpec,
        options: Options,
    ) -> FileMetadata {
        FileMetadata {
            format,
            dialect,
            options,
            has_names: false,
            has_f32_values: false,
            has_initial_scores: false,
            provenance: Vec::new(),
            writer_version: None,
        }
    }

    pub fn get_provenance(&self, name: &str) -> Option<&str> {
        self.provenance.iter().find(|entry| entry.0 == name).map(|entry| &*entry.1)
    }

    /// Everything that the files of one data set must agree on, always in the same order. An empty
    /// value means "not set".
    pub fn list_properties(&self) -> Vec<(&'static str, String)> {
        let layout = [
            ("format", self.format.id.to_string()),
            ("featline.format", self.dialect.id.to_string()),
            ("names", self.has_names.to_string()),
            ("dtype", if self.has_f32_values { "f32" } else { "f64" }.into()),
            ("initial", self.has_initial_scores.to_string()),
        ];
        let provenance = PROVENANCE.map(|name| match (name, self.get_provenance(name)) {
            ("index_base", None) => (name, "0".into()),
            (_, value) => (name, value.unwrap_or_default().replace('\n', ",")),
        });
        let options = self.options.describe().into_iter();
        let options = options.map(|option| (option.name, option.values.join(",")));
        layout.into_iter().chain(provenance).chain(options).collect()
    }

    /// The layout that its indices or its width already have, which no option can change.
    pub fn get_field_columns(&self) -> Option<FieldColumns> {
        // A table of slots with a width but no layout predates the separate one.
        let has_slot_width = self.dialect.has_slots() && self.options.n_features.is_some();
        self.options.field_columns.or(has_slot_width.then_some(FieldColumns::Shared))
    }

    /// `given`, completed by what is stored. Hashes can lose bits, but cannot be made anew.
    pub fn merge_options(&self, given: &Options) -> Result<Options> {
        let (stored, mut options) = (&self.options, given.clone());
        let requested_bits = given.bits.or(given.n_features.and_then(u64::checked_ilog2));
        let defaults = Options::new();
        let hashing = |options: &Options| (options.hash, options.hash_seed);
        if given.format.is_some_and(|format| format != self.format.id && format != self.dialect.id)
        {
            let note = format!("it is in the format `{}`", self.format.id);
            return Err(Error::new(ErrorKind::MixedFormats).with_note(note));
        }
        ensure!(
            stored.bits.is_none() || requested_bits <= stored.bits,
            "the stored indices have fewer bits than are asked for"
        );
        ensure!(
            !self.format.is_columnar()
                || [hashing(stored), hashing(&defaults)].contains(&hashing(given)),
            "the stored indices were made with another `hash` or `hash_seed`"
        );
        ensure!(
            stored.label.is_none() || given.label.is_none() || given.label == stored.label,
            "the table holds another `label` type"
        );
        if self.format.is_columnar() {
            (options.hash, options.hash_seed) = hashing(stored);
            (options.named_labels, options.schema) =
                (stored.named_labels.clone(), stored.schema.clone());
        }
        options.label = given.label.or(stored.label);
        options.multiline |= stored.multiline;
        options.signed_qids =
            stored.signed_qids || self.format.storage == Storage::Arrays && given.signed_qids;
        if !given.has_vocabulary() && requested_bits.is_none() {
            (options.bits, options.n_features) = (stored.bits, stored.n_features);
        }
        Ok(options)
    }
}
