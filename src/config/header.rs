//! The dimensions that the first line of a text file can declare.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FileHeader {
    pub row_count: u64,
    pub feature_count: u64,
    /// `None` if the rows have no labels.
    pub label_count: Option<u64>,
}
