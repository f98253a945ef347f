//! The purpose of a read, on which some defaults and the set of valid options depend.

use crate::options::Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    Detect,
    /// A load, or batches.
    Load,
    /// It predicts a load, and so accepts the same options.
    Check,
    Rows,
    /// Statistics, or hashed names.
    Summary,
    Diff,
    /// A conversion, or record batches.
    Convert(DuplicateDefaults),
    /// A `LineParser`.
    Line,
}

/// How the target of a conversion changes the default handling of duplicate indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct DuplicateDefaults {
    /// If this is the input's own dialect, the output reproduces duplicates that a load rejects.
    pub target: Format,
    /// The output has no fields, so equal indices of different fields become duplicates.
    pub drops_fields: bool,
}
