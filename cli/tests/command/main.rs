//! End-to-end tests of the `featline` binary, run through `sh`.
//!
//! There is one module per subcommand, and [`program`] tests their common behaviour. `convert` is
//! tested in `tests/peers`. A test creates a [`directory::TestDirectory`] and runs command lines in
//! it. Run them with `cargo test -p featline-cli`.
#![cfg(unix)]

mod check;
mod diff;
mod directory;
mod inspect;
mod manual;
mod names;
mod program;
mod stats;
mod text_variants;
mod transcript;
