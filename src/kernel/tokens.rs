//! Stage 2: parses every token of a window into arrays of keys and values.
//!
//! Parsing is speculative: it runs before the grammar has seen any line of the window, and does not
//! know the format. All values are parsed first, then all keys, one token per lane. Nothing here
//! fails. A token that cannot be parsed gets a zero bit in the validity masks and unspecified array
//! elements, and the grammar parses it later.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::backend::{Kernel, dispatch};
use super::batch::{BATCH_SIZE, Batch, ensure_length, iter_set_bits, load_vector};
use super::digits::{parse_u32_batch, parse_u64_batch};
use super::floats::{DecimalBatch, parse_float_batch};
use super::gather::GatherSource;
use super::hashing::hash_batch;
use super::lanes::Lanes;
use super::scan::{Delimiters, ScanMode};
use crate::hash::{HashMode, Hasher};
use crate::number::Float;
use crate::text::Span;

/// How the key of a token is parsed.
#[derive(Clone, Copy)]
pub(crate) enum KeySyntax {
    /// `index:value`. If `is_value_optional` is true, the value is optional and defaults to 1.
    Integers { is_value_optional: bool },
    /// `field:index:value`, with an integer field and index.
    Triples,
    /// `name[:value]`, where the value defaults to 1 and the key is the hash of the name.
    Names {
        /// The byte that starts a namespace. The namespace's name follows it directly, and the hash
        /// of that name is the seed for the tokens in the namespace.
        marker: u8,
        hasher: Hasher,
        /// ANDed with each hash to produce the key.
        mask: u32,
        /// Whether to accept `name:string`. Its key is the hash of the string, seeded with the hash
        /// of the name, and its value is 1.
        hashes_string_values: bool,
    },
}

/// The parsed tokens of one window. Arrays are indexed by token, and each `Vec<u64>` holds one mask
/// per batch. The allocations are reused between windows.
#[derive(Default)]
pub(crate) struct TokenBuffers {
    pub(super) delimiters: Delimiters,
    /// Integer keys, or masked hashes.
    pub(super) keys: Vec<Batch>,
    /// Replaces `keys` if an integer key in the window may exceed 32 bits. Otherwise empty.
    pub(super) u64_keys: Vec<Batch<u64>>,
    /// The fields of triples.
    pub(super) fields: Vec<Batch>,
    /// Storage for `f64` values, or for `f32` values packed into its first half.
    values: Vec<Batch<f64>>,
    /// Scratch space for the float parser.
    decimals: DecimalBatch,
    /// Tokens whose key and value are both valid.
    pub(super) valid_masks: Vec<u64>,
    /// Tokens whose value is a valid number or the default. For names, this is `valid_masks`
    /// without string values. For integer keys, it is `valid_masks` before the keys are checked.
    pub(super) numeric_masks: Vec<u64>,
    /// For names: tokens with a valid number and an empty name, such as `:0.5`.
    pub(super) anonymous_masks: Vec<u64>,
    /// For names: the seed that each token was hashed with.
    pub(super) seeds: Vec<u32>,
    /// For names: the hash of each namespace, indexed by namespace.
    pub(super) namespace_hashes: Vec<Batch>,
}

impl TokenBuffers {
    /// `V` must have the `value_size` that was passed to [`parse_window`](Self::parse_window).
    #[inline(always)]
    pub(super) fn values<V: Float>(&self) -> &[V] {
        bytemuck::cast_slice(self.values.as_flattened())
    }

    /// Scans and parses `text[window]`, which must not split a token. `initial_seed` applies to
    /// names before the first namespace. The portable kernel produces no tokens.
    ///
    /// `value_size` is 4 for `f32` and 8 for `f64`. It is not a type parameter, so that callers do
    /// not each instantiate this function.
    pub(super) fn parse_window(
        &mut self,
        kernel: Kernel,
        text: &[u8],
        window: Range<usize>,
        (syntax, initial_seed): (KeySyntax, u32),
        value_size: usize,
    ) {
        self.delimiters.clear();
        self.u64_keys.clear();
        let Some(text) = GatherSource::new(text) else { return };
        dispatch!(kernel, |simd| self.find_tokens(simd, text, window, syntax), else return);
        let is_optional = matches!(
            syntax,
            KeySyntax::Names { .. } | KeySyntax::Integers { is_value_optional: true }
        );
        match value_size {
            4 => {
                dispatch!(kernel, |simd| self.parse_values::<_, f32>(simd, text, is_optional), else ())
            }
            _ => {
                dispatch!(kernel, |simd| self.parse_values::<_, f64>(simd, text, is_optional), else ())
            }
        }
        dispatch!(kernel, |simd| match syntax {
            KeySyntax::Integers { .. } | KeySyntax::Triples => {
                self.parse_integer_keys(simd, text, matches!(syntax, KeySyntax::Triples))
            }
            KeySyntax::Names { marker, hasher, mask, hashes_string_values } => {
                self.hash_namespaces(simd, text, hasher);
                self.fill_seeds(simd, initial_seed);
                self.numeric_masks.clear();
                self.anonymous_masks.clear();
                for batch in 0..self.valid_masks.len() {
                    let candidates = self.hash_names(simd, text, hasher.mode, batch);
                    if candidates != 0 && hashes_string_values {
                        self.hash_string_values(simd, text, (batch, candidates), marker, value_size);
                    }
                    self.keys[batch].iter_mut().for_each(|key| *key &= mask);
                }
            }
        }, else ())
    }

    /// Marks every token whose value equals `value` as invalid, so that the grammar parses it.
    #[inline(never)]
    pub(super) fn exclude_value<V: Float>(&mut self, kernel: Kernel, value: V) {
        for batch in 0..self.delimiters.token_starts.count().div_ceil(BATCH_SIZE) {
            let values = &self.values::<V>()[batch * BATCH_SIZE..][..BATCH_SIZE];
            let equal_mask = kernel.vectorize(
                #[inline(always)]
                || {
                    values
                        .iter()
                        .enumerate()
                        .fold(0, |mask, (bit, &item)| mask | u64::from(item == value) << bit)
                },
            );
            for masks in [&mut self.valid_masks, &mut self.numeric_masks, &mut self.anonymous_masks]
            {
                masks.get_mut(batch).into_iter().for_each(|mask| *mask &= !equal_mask);
            }
        }
    }

    #[inline(always)]
    fn find_tokens<S: Lanes>(
        &mut self,
        simd: S,
        text: GatherSource,
        window: Range<usize>,
        syntax: KeySyntax,
    ) {
        // `scan` is inlined into each arm, and so specialized for a constant `ScanMode`.
        let (delimiters, bytes) = (&mut self.delimiters, text.bytes());
        match syntax {
            KeySyntax::Integers { .. } => delimiters.scan(simd, bytes, window, ScanMode::Pairs),
            KeySyntax::Triples => delimiters.scan(simd, bytes, window, ScanMode::Triples),
            KeySyntax::Names { marker, .. } => {
                delimiters.scan(simd, bytes, window, ScanMode::Namespaces(marker));
            }
        }
        let batch_count = self.delimiters.token_starts.as_batches().len();
        ensure_length(&mut self.keys, batch_count, [0; BATCH_SIZE]);
        ensure_length(&mut self.values, batch_count, [0.0; BATCH_SIZE]);
    }

    /// Fills `values` and initializes `valid_masks`. A token without a value is valid only if
    /// `is_optional` is true.
    #[inline(always)]
    fn parse_values<S: Lanes, V: Float>(&mut self, simd: S, text: GatherSource, is_optional: bool) {
        let Delimiters { key_ends, token_ends, .. } = &self.delimiters;
        let values = bytemuck::cast_slice_mut::<_, V>(self.values.as_flattened_mut());
        self.valid_masks.clear();
        for (batch, values) in
            values.as_chunks_mut().0[..token_ends.as_batches().len()].iter_mut().enumerate()
        {
            let spans = [&key_ends.as_batches()[batch], &token_ends.as_batches()[batch]];
            // Skip one byte: the colon.
            self.valid_masks.push(parse_float_batch(
                simd,
                text,
                spans,
                (1, is_optional),
                &mut self.decimals,
                values,
            ));
        }
    }

    /// Fills `keys`, and `fields` if `has_fields` is true. At the first key that may exceed 32
    /// bits, it parses all keys of the window again, into `u64_keys`.
    #[inline(always)]
    fn parse_integer_keys<S: Lanes>(&mut self, simd: S, text: GatherSource, has_fields: bool) {
        let Delimiters { token_starts, field_ends, key_ends, .. } = &self.delimiters;
        if has_fields {
            ensure_length(&mut self.fields, self.valid_masks.len(), [0; BATCH_SIZE]);
            for (batch, valid_mask) in self.valid_masks.iter_mut().enumerate() {
                let spans = [&token_starts.as_batches()[batch], &field_ends.as_batches()[batch]];
                *valid_mask &= parse_u32_batch(simd, text, spans, 0, &mut self.fields[batch]).0;
            }
        }
        let (starts, skip_length) = if has_fields { (field_ends, 1) } else { (token_starts, 0) };
        let get_spans = |batch: usize| [&starts.as_batches()[batch], &key_ends.as_batches()[batch]];
        self.numeric_masks.clone_from(&self.valid_masks);
        for (batch, valid_mask) in self.valid_masks.iter_mut().enumerate() {
            let (u32_mask, overflow_mask) =
                parse_u32_batch(simd, text, get_spans(batch), skip_length, &mut self.keys[batch]);
            if *valid_mask & overflow_mask != 0 {
                self.u64_keys.resize(self.numeric_masks.len(), [0; BATCH_SIZE]);
                break;
            }
            *valid_mask &= u32_mask;
        }
        for (batch, keys) in self.u64_keys.iter_mut().enumerate() {
            self.valid_masks[batch] = self.numeric_masks[batch]
                & parse_u64_batch(simd, text, get_spans(batch), skip_length, keys);
        }
    }

    /// Fills `namespace_hashes`. Every hash is needed as a seed, so invalid lanes are recomputed
    /// with scalar code.
    #[inline(always)]
    fn hash_namespaces<S: Lanes>(&mut self, simd: S, text: GatherSource, hasher: Hasher) {
        let (starts, ends) = (&self.delimiters.namespace_starts, &self.delimiters.namespace_ends);
        ensure_length(&mut self.namespace_hashes, starts.as_batches().len(), [0; BATCH_SIZE]);
        let seeds = [hasher.seed; BATCH_SIZE];
        for ((starts, ends), hashes) in
            starts.as_batches().iter().zip(ends.as_batches()).zip(&mut self.namespace_hashes)
        {
            let valid_mask = hash_batch(simd, text, [starts, ends, &seeds], hasher.mode, hashes);
            for index in iter_set_bits(!valid_mask) {
                let name = Span { start: starts[index], end: ends[index] }.get(text.bytes());
                hashes[index] = hasher.namespace(name);
            }
        }
    }

    /// Sets each token's seed to the hash of the closest preceding namespace, or to `initial_seed`.
    #[inline(always)]
    fn fill_seeds<S: Lanes>(&mut self, simd: S, initial_seed: u32) {
        let token_count = self.delimiters.token_starts.len();
        ensure_length(&mut self.seeds, token_count + 2 * BATCH_SIZE, 0);
        let (mut start, mut seed) = (0, initial_seed);
        let namespaces = (self.delimiters.tokens_before_namespace.iter())
            .zip(self.namespace_hashes.as_flattened());
        for (&end, &next_seed) in namespaces {
            fill_with_overrun(simd, &mut self.seeds, start..end as usize, seed);
            (start, seed) = (end as usize, next_seed);
        }
        fill_with_overrun(simd, &mut self.seeds, start..token_count, seed);
    }

    /// Hashes the names of one batch into `keys`, and updates the three masks. Returns the mask of
    /// tokens that have a valid hash but no valid number: the candidates for string values.
    #[inline(always)]
    fn hash_names<S: Lanes>(
        &mut self,
        simd: S,
        text: GatherSource,
        mode: HashMode,
        batch: usize,
    ) -> u64 {
        let starts = &self.delimiters.token_starts.as_batches()[batch];
        let ends = &self.delimiters.key_ends.as_batches()[batch];
        let seeds = &self.seeds.as_chunks().0[batch];
        let mut hashed_mask =
            hash_batch(simd, text, [starts, ends, seeds], mode, &mut self.keys[batch]);
        let mut anonymous_mask = 0;
        for index in (0..BATCH_SIZE).step_by(S::COUNT) {
            anonymous_mask |= load_vector(simd, starts, index)
                .simd_eq(load_vector(simd, ends, index))
                .to_bitmask()
                << index;
        }
        hashed_mask &= !anonymous_mask;
        let numeric_mask = self.valid_masks[batch];
        self.valid_masks[batch] = numeric_mask & hashed_mask;
        self.numeric_masks.push(numeric_mask & hashed_mask);
        self.anonymous_masks.push(numeric_mask & anonymous_mask);
        hashed_mask & !numeric_mask
    }

    /// Parses tokens of `candidate_mask` as `name:string`, and marks them valid. This applies only
    /// where the first bytes of the value show that it cannot be a number.
    #[inline(always)]
    fn hash_string_values<S: Lanes>(
        &mut self,
        simd: S,
        text: GatherSource,
        (batch, candidate_mask): (usize, u64),
        marker: u8,
        value_size: usize,
    ) {
        let colons = &self.delimiters.key_ends.as_batches()[batch];
        let ends = &self.delimiters.token_ends.as_batches()[batch];
        let (mut starts, mut string_mask, mut hashes) = (*ends, 0, [0; BATCH_SIZE]);
        for index in iter_set_bits(candidate_mask) {
            let get_byte = |offset: u32| text.bytes().get(offset as usize).copied().unwrap_or(b' ');
            // The first three bytes of the value, in lowercase.
            let prefix = [1, 2, 3].map(|offset| get_byte(colons[index] + offset) | 0x20);
            // The grammar parses `e5`, `inf` and `nan` as numbers.
            let is_string = (prefix[usize::from(prefix[0] == b'e')] >= b'a')
                & (&prefix != b"inf")
                & (&prefix != b"nan");
            // The scanner ends a token at a marker, but a string value continues past it.
            if is_string & (colons[index] + 1 < ends[index]) & (get_byte(ends[index]) != marker) {
                (starts[index], string_mask) = (colons[index] + 1, string_mask | 1 << index);
            }
        }
        string_mask &=
            hash_batch(simd, text, [&starts, ends, &self.keys[batch]], HashMode::All, &mut hashes);
        self.valid_masks[batch] |= string_mask;
        for index in iter_set_bits(string_mask) {
            self.keys[batch][index] = hashes[index];
            let values = self.values.as_flattened_mut();
            match value_size {
                4 => bytemuck::cast_slice_mut(values)[batch * BATCH_SIZE + index] = 1f32,
                _ => values[batch * BATCH_SIZE + index] = 1.0,
            }
        }
    }
}

/// Fills `buffer[range]` with `value` using full vector stores, which may overwrite up to one
/// vector after `range`.
#[inline(always)]
fn fill_with_overrun<S: Lanes>(simd: S, buffer: &mut [u32], mut range: Range<usize>, value: u32) {
    loop {
        S::u32s::splat(simd, value).store_slice(&mut buffer[range.start..][..S::COUNT]);
        range.start += S::COUNT;
        if range.is_empty() {
            break;
        }
    }
}
