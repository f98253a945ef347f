//! Properties that featline guarantees for any input. Each check builds its test case from
//! arbitrary bytes, so the fuzz targets and the seeded tests run the same code.
//!
//! The order in which a check consumes those bytes defines its cases. Reordering two reads of `u`
//! changes the meaning of every seed and of every stored fuzzer input.

mod backends;
mod chunking;
mod generate;
#[cfg_attr(not(unix), path = "unguarded_buffer.rs")]
mod guarded_buffer;
mod hash;
mod invalid_input;
mod numbers;
mod outcome;
mod round_trip;
mod storage;
mod structure;
mod text;
mod writers;

use arbitrary::{Result, Unstructured};
use featline::Format::{HashSlots, Libffm, Multislot, Slots, Svmlight, Vw};
pub use round_trip::assert_float_round_trip;

type Property = fn(&mut Unstructured) -> Result<()>;

/// Every property, keyed by the name of its fuzz target.
pub const PROPERTIES: &[(&str, Property)] = &[
    ("numbers", numbers::check_against_std),
    ("text", text::check_against_naive),
    ("hash", hash::check_against_murmur3_crate),
    ("svmlight", |u| backends::check_against_grammar(u, &[Svmlight])),
    ("vw", |u| backends::check_against_grammar(u, &[Vw])),
    ("libffm", |u| backends::check_against_grammar(u, &[Libffm])),
    ("slots", |u| backends::check_against_grammar(u, &[Multislot, Slots, HashSlots])),
    ("structure", structure::check_against_model),
    ("round_trip", round_trip::check_round_trip),
    ("writers", writers::check_written_arrays),
    ("chunking", chunking::check_determinism),
    ("bytes", invalid_input::check_rows_or_error),
    ("diagnostics", invalid_input::check_diagnostics_match_load),
    ("schema", invalid_input::check_schema_round_trip),
    ("vocabulary", invalid_input::check_vocabulary_round_trip),
    ("archives", invalid_input::check_truncation_is_rejected),
];

/// Panics if the property `name` fails on the case that is generated from `bytes`.
pub fn check_property(name: &str, bytes: &[u8]) {
    let entry = PROPERTIES.iter().find(|(property_name, _)| *property_name == name);
    let (_, property) = entry.unwrap_or_else(|| panic!("unknown property `{name}`"));
    // An error only means that `bytes` is too short to generate a case.
    let _ = property(&mut Unstructured::new(bytes));
}
