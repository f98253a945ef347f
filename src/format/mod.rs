//! The formats. Each text format has a `grammar` module of public nom rules, from which you can
//! compose your own parser. To parse whole lines, use a [`LineParser`](crate::LineParser).

// To add a format, implement the traits of `definition.rs` in a new module, and list it in
// `format_list.rs`.
pub(crate) mod cache;
pub(crate) mod jsonl;
pub mod libffm;
pub(crate) mod npz;
pub mod slots;
pub mod svmlight;
pub(crate) mod table;
pub mod vw;

mod builder;
mod context;
mod definition;
mod dispatch;
pub(crate) mod foreign;
mod label_types;
mod request;
mod row_writer;
pub(crate) mod sample;

pub(crate) use builder::BlockBuilder;
pub(crate) use context::{FieldCounter, ParseContext};
pub(crate) use definition::{FormatDefinition, FormatDetector, FormatReader, FormatWriter};
pub(crate) use dispatch::{get_spec, match_format, with_format};
pub(crate) use label_types::create_label_type;
pub(crate) use request::ParseRequest;
pub(crate) use row_writer::{RowWriter, WriteBuffers, WriteError, WriteResult};
