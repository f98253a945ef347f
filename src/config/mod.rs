//! The settings of one read, with every default resolved against the detected format.
//!
//! [`Options`](crate::Options) holds what the user set. [`ReadConfig`] holds what the stages need,
//! in one part per concern, and is immutable and shared by all threads.

mod column_set;
mod columns;
mod expansion;
mod header;
mod metadata;
mod missing;
mod operation;
mod projection;
mod read_config;
mod resolve;
mod schema;
mod spec;
mod syntax;
mod unused;
mod values;

pub(crate) use expansion::{Expansion, Target, WILDCARD, get_prefix_byte};
pub(crate) use header::FileHeader;
pub(crate) use metadata::FileMetadata;
#[cfg(feature = "arrow")]
pub(crate) use metadata::PROVENANCE;
pub(crate) use operation::{DuplicateDefaults, Operation};
pub(crate) use projection::{OptionalColumns, Projection};
pub(crate) use read_config::{ErrorConfig, Limits, ReadConfig};
pub(crate) use schema::{Schema, SlotKind};
pub(crate) use spec::{CompressionSupport, FeatureLayout, FormatSpec, Storage};
pub(crate) use syntax::SyntaxConfig;
pub(crate) use unused::{UnusedOption, check_operation, list_unused_options};
