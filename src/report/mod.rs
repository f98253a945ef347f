//! Telling people what is in their data, and what is wrong with it.

mod check;
mod diff;
mod histogram;
mod names;
mod namespace_counts;
mod stats;
mod sum;

pub use check::Findings;
pub(crate) use check::check;
pub use diff::Difference;
pub(crate) use diff::diff;
pub use histogram::Bin;
pub use names::HashedNames;
pub(crate) use names::collect_hashed_names;
pub use stats::Stats;
pub(crate) use stats::compute_stats;
