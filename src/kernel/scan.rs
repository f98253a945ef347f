//! Stage 1: finds the boundaries of tokens, keys, namespaces and lines.
//!
//! As in simdjson's structural indexing, vector comparisons turn each 64-byte block into bitmasks
//! with one bit per byte, the first byte in the lowest bit. Bitwise arithmetic derives one mask per
//! kind of boundary, and [`OffsetList`] expands each mask to byte offsets.
//!
//! Runs of bytes are skipped by carry propagation: adding a bit at the start of a run of ones
//! clears the run and sets the bit after it. This finds the first colon of every token, and the end
//! of every namespace name, without a branch.
//!
//! ```text
//! text              1 |ab x:2 y     `|` is the namespace marker
//! token_starts            ^   ^     `1` is the label section, not a token
//! key_ends                 ^   ^    a key without a colon ends with its token
//! token_ends                 ^ ^
//! namespace_starts     ^
//! namespace_ends         ^
//! ```

use std::ops::Range;

use fearless_simd::{prelude::*, u8x64};

use super::lanes::Lanes;
use super::offsets::{MAX_BLOCKS, OffsetList};

/// The boundaries in one window. Offsets are relative to the whole text, and ends are exclusive.
///
/// Tokens are separated by whitespace, control bytes and namespace names. A line's label section
/// contains no tokens. With namespaces, it extends to the first marker. Without them, it is the
/// first word, and also the second if that starts with a letter, as `qid:7` does.
#[derive(Default)]
pub(super) struct Delimiters {
    /// Per token: its first byte.
    pub token_starts: OffsetList,
    /// Per token: the colon before its value, or its end if it has no value.
    pub key_ends: OffsetList,
    /// Per token, for triples only: its first colon, or its end if it has none.
    pub field_ends: OffsetList,
    /// Per token: its end.
    pub token_ends: OffsetList,
    /// Candidate line terminators: all control bytes except tab. Nearly all are CR or LF, which
    /// the cursor verifies.
    pub terminators: OffsetList,
    /// Per terminator: the number of tokens before it.
    pub tokens_before_terminator: Vec<u32>,
    /// Per terminator: the number of namespaces before it.
    pub namespaces_before_terminator: Vec<u32>,
    /// Per namespace: the start of its name, directly after the marker.
    pub namespace_starts: OffsetList,
    /// Per namespace: the end of its name.
    pub namespace_ends: OffsetList,
    /// Per namespace: the number of tokens before it.
    pub tokens_before_namespace: Vec<u32>,
}

/// The token syntax to scan for.
#[derive(Clone, Copy)]
pub(super) enum ScanMode {
    /// `key:value`.
    Pairs,
    /// `field:key:value`.
    Triples,
    /// `key:value`, in namespaces that each start with this marker byte.
    Namespaces(u8),
}

/// The carry from one block into the next, 0 or 1, for each shift and addition in
/// [`Delimiters::scan_block`]. Each field is 1 if the previous block ended as described.
#[derive(Default)]
struct Carries {
    /// With a terminator. Also 1 if the window starts a line.
    terminator: u64,
    /// In the label section or, without namespaces, in its first word.
    label: u64,
    /// With the separator after the line's first word.
    label_separator: u64,
    /// In the second word of the label section.
    second_word: u64,
    /// With a namespace marker.
    marker: u64,
    /// In a namespace name.
    namespace: u64,
    /// In a token.
    token: u64,
    /// In a token, before its first colon.
    key: u64,
    /// With the first colon of a triple.
    field_colon: u64,
    /// Between the two colons of a triple.
    triple_key: u64,
}

/// Returns the mask of the bytes that directly follow a byte of `mask`.
#[inline(always)]
fn shift_with_carry(mask: u64, carry: &mut u64) -> u64 {
    mask << 1 | std::mem::replace(carry, mask >> 63)
}

/// Returns `runs` with each run of ones that begins at a bit of `starts` cleared, and the bit after
/// that run set. A start outside `runs` is an empty run, so its own bit is set.
#[inline(always)]
fn skip_runs(runs: u64, starts: u64, carry: &mut u64) -> u64 {
    let (sum, has_overflowed) = runs.overflowing_add(starts | *carry);
    *carry = has_overflowed.into();
    sum
}

impl Delimiters {
    /// Removes all tokens and terminators. The other lists keep stale contents until the next scan.
    pub(super) fn clear(&mut self) {
        self.token_starts.clear();
        self.terminators.clear();
    }

    /// Replaces the lists with the boundaries in `text[window]`.
    #[inline(always)]
    pub(super) fn scan<S: Lanes>(
        &mut self,
        simd: S,
        text: &[u8],
        window: Range<usize>,
        mode: ScanMode,
    ) {
        let base = window.start as u32;
        let starts_line = matches!(text[..window.start], [] | [.., b'\n' | b'\r']);
        let mut carries = Carries { terminator: starts_line.into(), ..Carries::default() };
        let (blocks, remainder) = text[window].as_chunks::<64>();
        // The padding ends the last token, so this block is scanned even if `remainder` is empty.
        let mut padded_block = [b' '; 64];
        padded_block[..remainder.len()].copy_from_slice(remainder);
        let block_count = blocks.len() + 1;
        assert!(block_count <= MAX_BLOCKS);
        for index in 0..block_count {
            let block = u8x64::load_array_ref(simd, blocks.get(index).unwrap_or(&padded_block));
            self.scan_block(block, index, mode, &mut carries);
        }

        // If no token has a value, `key_ends` equals `token_ends`, and copying is cheaper.
        let has_values = self.key_ends.masks[..block_count] != self.token_ends.masks[..block_count];
        let lists = [&mut self.token_starts, &mut self.token_ends, &mut self.terminators];
        for list in lists.into_iter().chain(has_values.then_some(&mut self.key_ends)) {
            list.expand_masks(simd, block_count, base);
        }
        if !has_values {
            self.key_ends.copy_offsets_from(&self.token_ends);
        }
        self.token_starts.count_before(&self.terminators, base, &mut self.tokens_before_terminator);
        match mode {
            ScanMode::Pairs => {}
            ScanMode::Triples => self.field_ends.expand_masks(simd, block_count, base),
            ScanMode::Namespaces(_) => {
                for list in [&mut self.namespace_starts, &mut self.namespace_ends] {
                    list.expand_masks(simd, block_count, base);
                }
                self.token_starts.count_before(
                    &self.namespace_starts,
                    base,
                    &mut self.tokens_before_namespace,
                );
                // If a line ends with a marker, the empty name starts at the terminator itself.
                self.namespace_starts.count_at_or_before(
                    &self.terminators,
                    base,
                    &mut self.namespaces_before_terminator,
                );
            }
        }
    }

    /// Computes `masks[block_index]` of each list. Every local variable is a mask over `block`.
    #[inline(always)]
    fn scan_block<S: Lanes>(
        &mut self,
        block: u8x64<S>,
        block_index: usize,
        mode: ScanMode,
        carries: &mut Carries,
    ) {
        let colons = block.simd_eq(b':').to_bitmask();
        let mut in_token = !block.simd_le(b' ').to_bitmask();
        let terminators = (block.simd_lt(b' ') & !block.simd_eq(b'\t')).to_bitmask();

        // Remove markers, namespace names and label sections from `in_token`.
        let line_starts = shift_with_carry(terminators, &mut carries.terminator);
        if let ScanMode::Namespaces(marker) = mode {
            let markers = block.simd_eq(marker).to_bitmask();
            let name_bytes = in_token & !markers & !colons;
            let namespace_starts = shift_with_carry(markers, &mut carries.marker);
            let skipped = skip_runs(name_bytes, namespace_starts, &mut carries.namespace);
            self.namespace_starts.masks[block_index] = namespace_starts;
            self.namespace_ends.masks[block_index] = skipped & !name_bytes;
            in_token &= !markers & !(name_bytes & !skipped);
            let label_bytes = !markers & !terminators;
            in_token &= skip_runs(label_bytes, line_starts & label_bytes, &mut carries.label);
        } else if line_starts | carries.label | carries.label_separator | carries.second_word != 0 {
            // The condition skips the interior blocks of a long line, which have no label section.
            let skipped = skip_runs(in_token, line_starts & in_token, &mut carries.label);
            // Letters are greater than `:` in ASCII; digits and signs are not.
            let second_starts = shift_with_carry(skipped & !in_token, &mut carries.label_separator)
                & block.simd_gt(b':').to_bitmask();
            in_token &= skipped;
            in_token &= skip_runs(in_token, second_starts & in_token, &mut carries.second_word);
        }

        let follows_token = shift_with_carry(in_token, &mut carries.token);
        let token_starts = in_token & !follows_token;
        let key_bytes = in_token & !colons;
        let mut key_ends = skip_runs(key_bytes, token_starts, &mut carries.key) & !key_bytes;
        if let ScanMode::Triples = mode {
            // The first colon ends the field, so skip once more to find the end of the key.
            self.field_ends.masks[block_index] = key_ends;
            let key_starts = shift_with_carry(key_ends & colons, &mut carries.field_colon);
            let triple_key_ends =
                skip_runs(key_bytes, key_starts, &mut carries.triple_key) & !key_bytes;
            key_ends = triple_key_ends | key_ends & !colons;
        }

        self.token_starts.masks[block_index] = token_starts;
        self.key_ends.masks[block_index] = key_ends;
        self.token_ends.masks[block_index] = !in_token & follows_token;
        self.terminators.masks[block_index] = terminators;
    }
}
