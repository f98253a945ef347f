#![doc = include_str!("../docs/crate.md")]
#![cfg_attr(docsrs, feature(doc_cfg))]
// A reduced build keeps the hooks that only the disabled features call.
#![cfg_attr(not(all(feature = "convert", feature = "gzip")), allow(dead_code, unused_imports))]

mod api;
#[cfg(feature = "arbitrary")]
pub mod arbitrary;
mod block;
mod choice;
mod config;
mod error;
pub mod format;
mod format_list;
pub mod grammar;
pub mod hash;
mod io;
pub mod kernel;
pub mod label;
mod line_parser;
#[cfg(doctest)]
mod manual;
mod matrix;
mod memory;
pub mod number;
pub mod options;
mod parse;
mod read;
mod report;
mod rows;
mod sync;
pub mod text;
mod transform;
mod vocabulary;
#[cfg(feature = "convert")]
mod write;

pub use api::load;
#[cfg(feature = "arrow")]
pub use arrow_array;
pub use block::{Feature, Indices, Namespace, OwnedRow, Row, Texts, tree};
pub use choice::Choice;
pub use error::{Error, ErrorKind, Escaped, Result, Severity};
pub use format::table::{Arrays, Floats, Integers};
#[cfg(feature = "directories")]
pub use io::directory::natural_order;
#[cfg(feature = "convert")]
pub use io::output::Output;
pub use line_parser::LineParser;
pub use matrix::{Batches, Csr, Dataset, Event, RowOrigin};
pub use options::{Format, Options, WriteOptions};
pub use read::{Detected, Input, Tally};
pub use report::{Bin, Difference, Findings, HashedNames, Stats};
pub use rows::Rows;
pub use vocabulary::Vocabulary;
#[cfg(feature = "convert")]
pub use write::Converted;
#[cfg(feature = "arrow")]
pub use write::RecordBatches;
