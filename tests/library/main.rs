//! Integration tests of the library's public API, one module per topic.
//!
//! Most cases are rows of a table: settings, an input and the expected result. [`table`] defines
//! that notation. Run one module with `cargo test --test library svmlight::`.

mod allocator;
mod ambiguity;
mod architecture;
mod batches;
mod bit_patterns;
mod columns;
mod compression;
mod custom_label;
mod detection;
mod dialects;
mod error_policy;
mod errors;
mod events;
mod fast_path;
mod files;
mod hints;
mod holdout;
mod implicit_merging;
mod line_events;
mod memory;
mod record_batches;
mod rows;
mod shards;
mod slots;
mod stats;
mod streams;
mod svmlight;
mod table;
mod unused_options;
mod vw_labels;
mod vw_lines;
