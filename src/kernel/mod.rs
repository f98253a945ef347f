//! The SIMD kernel: it finds delimiters, parses numbers and hashes feature names, many at a time.
//!
//! The kernel is a fast path. It parses the tokens that it can validate and falls back to the
//! format's grammar for the rest, so the [`Backend`] affects speed but never results. Readers
//! select the fastest backend at run time. Use this module to find out which one that is, or to
//! call the bulk functions [`Kernel::parse_floats`] and [`Kernel::hash_names`] on your own text.
//!
//! ```
//! use featline::kernel::{Backend, Kernel};
//!
//! println!("SIMD backend: {}", Kernel::best().backend());
//! assert!(Kernel::available().any(|kernel| kernel.backend() == Backend::Portable));
//! ```

// Text passes through three stages, one window at a time:
//
// 1. `scan` classifies bytes into bitmasks, and `offsets` expands those to lists of offsets.
// 2. `tokens` parses every token, using `digits`, `floats` and `hashing`.
// 3. `cursor` returns runs of valid tokens to the line parsers.
//
// `sort` and `entry_mask` are independent of these, and process columns after parsing.
//
// Terms used in all files:
//
//   token          `key`, `key:value` or `field:key:value`
//   label section  the part of a line before its first token or namespace
//   window         up to 8 KiB of text, scanned and parsed in one pass
//   block          64 bytes of a window; a bitmask over a block has one bit per byte
//   batch          64 consecutive tokens; a bitmask over a batch has one bit per token
//   lane           a 32-bit element of a vector, which processes one token
//   word           four bytes of text in a lane, little-endian
//   valid          the kernel's result is guaranteed to equal the grammar's. A token that is not
//                  valid may still be well formed: only the grammar reports errors.

// Other architectures have only the portable backend, which leaves the SIMD code unused.
#![cfg_attr(not(any(target_arch = "x86_64", target_arch = "aarch64")), allow(unused))]

mod backend;
mod batch;
mod bulk;
mod cursor;
mod digits;
mod entry_mask;
mod floats;
mod gather;
mod hashing;
mod lanes;
mod offsets;
mod scan;
mod sort;
mod tokens;

pub use backend::{Backend, Kernel};
pub use bulk::BulkError;
pub(crate) use cursor::{FastPathLine, TokenCursor, TokenFilter, TokenRun};
pub(crate) use entry_mask::EntryMask;
pub(crate) use sort::RowSortBuffers;
pub(crate) use tokens::{KeySyntax, TokenBuffers};
