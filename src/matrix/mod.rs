//! Collecting blocks into labels and a CSR matrix: all at once, or in batches.

mod batches;
mod csr;
mod dataset;

pub use batches::Batches;
pub use csr::Csr;
pub(crate) use dataset::collect_dataset;
pub use dataset::{Dataset, Event, RowOrigin};
