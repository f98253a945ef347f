//! Converting: the workers encode each block as bytes or columns, and the calling thread writes them.

mod convert;
mod dimensions;
mod f32_loss;
mod namespace_fields;
mod npz;
mod parts;
mod pass;
mod rows;
#[cfg(feature = "arrow")]
mod tables;
mod target;

pub use convert::Converted;
pub(crate) use convert::convert;
#[cfg(feature = "arrow")]
pub use tables::RecordBatches;
