//! The part of a [`ReadConfig`](super::ReadConfig) that says what a row looks like.

use std::sync::Arc;

use super::header::FileHeader;
use super::metadata::FileMetadata;
use super::schema::Schema;
use super::spec::{FeatureLayout, FormatSpec};
use crate::block::{Block, Labels, LineInfo};
use crate::label::LabelType;
use crate::number::Float;
use crate::options::LabelKind;

pub(crate) struct SyntaxConfig {
    /// The format of the bytes.
    pub format: &'static FormatSpec,
    /// The text format whose conventions the rows follow. For text it is `format`; for a binary
    /// file it is the format that the rows were converted from.
    pub dialect: &'static FormatSpec,
    /// `None` for text.
    pub metadata: Option<FileMetadata>,
    pub header: Option<FileHeader>,
    pub schema: Option<Schema>,
    pub label_type: Arc<dyn LabelType>,
    /// `None` for a custom label type.
    pub label_kind: Option<LabelKind>,
    /// Whether `label_kind` comes from the sample, so that later data can contradict it.
    pub is_label_detected: bool,
    /// Whether a `shared` line is an error, because the detected label type has no events.
    pub rejects_shared_lines: bool,
    pub named_labels: Vec<String>,
    pub has_events: bool,
    pub bare_indices: bool,
    pub named_queries: bool,
    pub signed_qids: bool,
    /// For `check`, the names of the features that have a numeric value in the sample.
    pub numeric_names: foldhash::HashSet<Box<[u8]>>,
}

impl SyntaxConfig {
    pub fn create_block<V: Float>(&self) -> Block<V> {
        let block =
            Block::new(Labels::new(self.label_type.columns()), self.dialect.has_namespaces());
        Block { has_signed_qids: self.signed_qids, ..block }
    }

    /// The index, within its block, of the example that `line` belongs to.
    pub fn get_example_index(&self, line: &LineInfo) -> u32 {
        if self.has_events { line.event } else { line.example }
    }

    /// Whether each entry has a libffm field or a slot.
    pub fn has_fields(&self) -> bool {
        matches!(self.dialect.features, FeatureLayout::Fields | FeatureLayout::Slots)
    }

    /// Whether the input contains the names of its hashed features.
    pub fn has_names(&self) -> bool {
        self.metadata.as_ref().map_or(self.dialect.has_namespaces(), |metadata| metadata.has_names)
    }

    /// Whether reading the values as `f64` would add no precision.
    pub fn stores_f32_values(&self) -> bool {
        self.metadata.as_ref().is_some_and(|metadata| metadata.has_f32_values)
    }
}
