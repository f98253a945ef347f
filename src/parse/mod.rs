//! From bytes to a block, for any format: detection, the line loop with its SIMD fast path, and
//! locating a diagnostic in its line.

mod compatibility;
mod detect;
mod fast_path;
mod lint;
mod locate;
mod parser;
mod reclassify;
mod resolve;

pub(crate) use compatibility::{check_label_type, check_metadata};
pub(crate) use detect::{detect_binary_format, get_max_sample_bytes};
pub(crate) use lint::{find_f32_loss, lint_block};
pub(crate) use locate::locate_diagnostic;
pub(crate) use parser::Parser;
pub(crate) use resolve::{ResolvedOptions, Sample, detect_syntax, validate_options};
