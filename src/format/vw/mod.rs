//! Vowpal Wabbit's text format.

mod ambiguity;
mod detect;
pub mod grammar;
mod lint;
mod read;
mod write;

use super::FormatDefinition;
use crate::config::{FeatureLayout, FormatSpec};
use crate::options::Format;

pub(crate) struct Vw;

impl FormatDefinition for Vw {
    const SPEC: &'static FormatSpec = &FormatSpec {
        features: FeatureLayout::Namespaces,
        write_options: &["precision", "escape"],
        has_vw_labels: true,
        has_events: true,
        rejects_nan: true,
        drops_zeros: true,
        ..FormatSpec::new(Format::Vw)
    };
}
