//! Columnar inputs and outputs: arrays in memory, Arrow and Parquet.

mod arrays;
#[cfg(feature = "arrow")]
pub(crate) mod arrow;
mod copier;
mod definitions;
mod reader;

pub use arrays::{Arrays, Floats, Integers};
pub(crate) use definitions::{Arrow, Parquet};
pub(crate) use reader::{TableReader, TableSlice};
