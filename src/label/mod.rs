//! Label types: how the label at the start of a line is parsed, stored and written.
//!
//! A [`LabelType`] declares its [`Column`]s and converts between text and those columns. JSON and
//! Arrow output, printing and comparison are derived from the columns. The built-in types implement
//! the same trait as a custom type does, and the parsers that they share are in [`words`].

pub mod bandit;
pub mod cache;
pub mod conditional;
pub mod continuous;
pub mod cost_sensitive;
mod draft;
mod event;
mod label_type;
pub mod multiclass;
pub mod multilabel;
pub mod none;
pub mod real;
pub mod simple;
pub mod slates;
pub mod word;
pub mod words;

pub use draft::Draft;
pub use event::{EventFault, EventLabels, Outcome};
pub use label_type::LabelType;

pub use crate::block::{Array, Column, ColumnKind, Label, Labels};
