//! What a format can represent, and its conventions.

use crate::options::Format;

/// The static description of a format. Code outside a format's directory reads these fields, and
/// never compares a `Format` with one of its variants.
#[derive(Debug)]
pub(crate) struct FormatSpec {
    pub id: Format,
    pub storage: Storage,
    pub features: FeatureLayout,
    pub is_readable: bool,
    /// The file extensions that select it as an output, in addition to its names.
    pub extensions: &'static [&'static str],
    /// Which of the format-specific reading options it uses.
    pub read_options: &'static [&'static str],
    /// Which of the format-specific writing options it uses.
    pub write_options: &'static [&'static str],
    pub compression: CompressionSupport,
    pub has_qids: bool,
    /// Whether its labels are VW's label types. Otherwise a label is one word.
    pub has_vw_labels: bool,
    /// Whether blank lines can group its rows into events.
    pub has_events: bool,
    /// Whether a feature may have a name in place of its index, given hashing or a vocabulary.
    pub accepts_names: bool,
    /// Whether an inferred schema is too unreliable to load with.
    pub requires_schema: bool,
    /// Whether LightGBM's sidecar files apply by default.
    pub uses_sidecars: bool,
    /// Whether an index that occurs twice in a row is an error by default, rather than summed.
    pub rejects_duplicates: bool,
    /// Whether a NaN value is an error by default.
    pub rejects_nan: bool,
    /// Whether a feature with the value 0 counts as absent by default.
    pub drops_zeros: bool,
    /// Whether it stores values, labels and weights as `f32`.
    pub rounds_to_f32: bool,
}

/// How rows are stored, which determines how an input is split into chunks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    /// One row per line.
    Text,
    /// One row per binary record. Record boundaries can be found only by reading from the start.
    Records,
    /// A columnar file, which is decoded in batches of rows.
    Table,
    /// The caller's arrays in memory.
    Arrays,
    /// A whole CSR matrix, which can be written only after the last row has been read.
    Matrix,
}

/// What identifies a feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FeatureLayout {
    /// An integer index.
    Indices,
    /// An integer field and an integer index.
    Fields,
    /// A slot of a schema, and an id or a position within that slot.
    Slots,
    /// A name within a namespace, which is hashed to an index while it is parsed.
    Namespaces,
}

/// How an output can be compressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CompressionSupport {
    /// As a whole file, such as `.gz`.
    External,
    /// By a codec within the file.
    Internal,
    None,
}

impl FormatSpec {
    /// The defaults that a format overrides with struct update syntax: text with indexed features.
    pub const fn new(id: Format) -> FormatSpec {
        FormatSpec {
            id,
            storage: Storage::Text,
            features: FeatureLayout::Indices,
            is_readable: true,
            extensions: &[],
            read_options: &[],
            write_options: &[],
            compression: CompressionSupport::External,
            has_qids: false,
            has_vw_labels: false,
            has_events: false,
            accepts_names: false,
            requires_schema: false,
            uses_sidecars: false,
            rejects_duplicates: false,
            rejects_nan: false,
            drops_zeros: false,
            rounds_to_f32: false,
        }
    }

    #[inline]
    pub const fn has_namespaces(&self) -> bool {
        matches!(self.features, FeatureLayout::Namespaces)
    }

    #[inline]
    pub const fn has_slots(&self) -> bool {
        matches!(self.features, FeatureLayout::Slots)
    }

    /// Whether a feature's index is written in the input, rather than derived from a name or a slot.
    pub const fn has_written_indices(&self) -> bool {
        matches!(self.features, FeatureLayout::Indices | FeatureLayout::Fields)
    }

    /// Whether rows are parsed from lines of text.
    pub const fn is_text_input(&self) -> bool {
        matches!(self.storage, Storage::Text) && self.is_readable
    }

    pub const fn is_columnar(&self) -> bool {
        matches!(self.storage, Storage::Table | Storage::Arrays)
    }
}
