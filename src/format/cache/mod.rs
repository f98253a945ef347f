//! Vowpal Wabbit's binary cache. docs/formats/vw-cache.md describes its layout.

mod detect;
mod read;
mod record;
mod write;

use super::FormatDefinition;
use crate::config::{FeatureLayout, FormatSpec, Storage};
use crate::options::Format;

pub(crate) struct VwCache;

impl FormatDefinition for VwCache {
    const SPEC: &'static FormatSpec = &FormatSpec {
        storage: Storage::Records,
        features: FeatureLayout::Namespaces,
        extensions: &["cache"],
        write_options: &["escape", "cache_version"],
        has_vw_labels: true,
        has_events: true,
        rounds_to_f32: true,
        ..FormatSpec::new(Format::VwCache)
    };
}
