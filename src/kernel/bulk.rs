//! The public bulk functions, which parse or hash spans that the caller has already found.
//!
//! Each batch of spans goes through the SIMD code, and any span that is not valid there goes
//! through the scalar function, so the results are identical to a scalar loop.

use std::fmt;

use super::backend::{Kernel, dispatch};
use super::batch::{BATCH_SIZE, Batch, iter_set_bits};
use super::floats::{DecimalBatch, parse_float_batch};
use super::gather::GatherSource;
use super::hashing::hash_batch;
use crate::hash::{self, HashMode};
use crate::number::{self, Float, NumberError};
use crate::text::Span;

/// The error of [`Kernel::parse_floats`]: the first span that is not a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BulkError {
    /// The index of the span in `spans`.
    pub position: usize,
    /// The error that [`number::parse`] returns for the span.
    pub error: NumberError,
}

impl fmt::Display for BulkError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "span {}: {}", self.position, self.error)
    }
}

// `Display` already includes `error`, so it is not also the `source`.
impl std::error::Error for BulkError {}

impl Kernel {
    /// Parses each span of `text` as a float and appends it to `values`. The results are identical
    /// to those of [`number::parse`].
    ///
    /// ```
    /// use featline::{kernel::Kernel, text::{self, Span}};
    ///
    /// let line = b"0.5 -2 1e-3";
    /// let spans: Vec<Span> = text::tokenize(line, b' ').map(|word| Span::of(word, line)).collect();
    /// let mut values: Vec<f32> = Vec::new();
    /// Kernel::best().parse_floats(line, &spans, &mut values)?;
    /// assert_eq!(values, [0.5, -2.0, 0.001]);
    /// # Ok::<(), featline::kernel::BulkError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Stops at the first span that is not a number. The values before it have been appended.
    ///
    /// # Panics
    ///
    /// Panics if a span is out of bounds of `text`.
    pub fn parse_floats<V: Float>(
        self,
        text: &[u8],
        spans: &[Span],
        values: &mut Vec<V>,
    ) -> Result<(), BulkError> {
        values.reserve(spans.len());
        let mut batch = [V::ZERO; BATCH_SIZE];
        for (batch_index, spans) in spans.chunks(BATCH_SIZE).enumerate() {
            let valid_mask = match size_of::<V>() {
                4 => self.parse_f32_spans(text, spans, bytemuck::cast_mut(&mut batch)),
                _ => self.parse_f64_spans(text, spans, bytemuck::cast_mut(&mut batch)),
            };
            for index in iter_set_bits(!valid_mask).take_while(|&index| index < spans.len()) {
                batch[index] = number::parse(spans[index].get(text)).map_err(|error| {
                    values.extend_from_slice(&batch[..index]);
                    BulkError { position: batch_index * BATCH_SIZE + index, error }
                })?;
            }
            values.extend_from_slice(&batch[..spans.len()]);
        }
        Ok(())
    }

    // These two wrappers are not generic, so the SIMD code is compiled once, in this crate, instead
    // of in every caller.
    fn parse_f32_spans(self, text: &[u8], spans: &[Span], values: &mut Batch<f32>) -> u64 {
        self.parse_spans(text, spans, values)
    }

    fn parse_f64_spans(self, text: &[u8], spans: &[Span], values: &mut Batch<f64>) -> u64 {
        self.parse_spans(text, spans, values)
    }

    /// Parses up to one batch of `spans` into `values`, and returns the mask of valid ones.
    fn parse_spans<V: Float>(self, text: &[u8], spans: &[Span], values: &mut Batch<V>) -> u64 {
        let Some(text) = GatherSource::new(text) else { return 0 };
        dispatch!(self, |simd| {
            let [starts, ends] = &unzip_spans(text, spans);
            parse_float_batch(
                simd, text, [starts, ends], (0, false), &mut DecimalBatch::default(), values,
            )
        }, else 0)
    }

    /// Hashes each span of `text` with `seed` and appends the hash to `hashes`. The results are
    /// identical to those of [`HashMode::hash`].
    ///
    /// ```
    /// use featline::{hash::{self, HashMode}, kernel::Kernel, text::Span};
    ///
    /// let spans = [Span { start: 0, end: 4 }, Span { start: 5, end: 6 }];
    /// let mut hashes = Vec::new();
    /// Kernel::best().hash_names(b"word 7", &spans, HashMode::Strings, 0, &mut hashes);
    /// assert_eq!(hashes, [hash::murmur3(b"word", 0), 7]);
    /// ```
    ///
    /// # Panics
    ///
    /// Panics if a span is out of bounds of `text`.
    pub fn hash_names(
        self,
        text: &[u8],
        spans: &[Span],
        mode: HashMode,
        seed: u32,
        hashes: &mut Vec<u32>,
    ) {
        hashes.reserve(spans.len());
        let (mut batch, seeds) = ([0; BATCH_SIZE], [seed; BATCH_SIZE]);
        for spans in spans.chunks(BATCH_SIZE) {
            let valid_mask = GatherSource::new(text).map_or(0, |text| {
                dispatch!(self, |simd| {
                    let [starts, ends] = &unzip_spans(text, spans);
                    hash_batch(simd, text, [starts, ends, &seeds], mode, &mut batch)
                }, else 0)
            });
            for (index, span) in spans.iter().enumerate() {
                let name = span.get(text);
                // `hash_batch` differs from `HashMode::hash` on empty and untrimmed names.
                let is_supported = !name.is_empty() && hash::trim_name(name).len() == name.len();
                if valid_mask >> index & 1 == 0 || !is_supported {
                    batch[index] = mode.hash(name, seed);
                }
            }
            hashes.extend_from_slice(&batch[..spans.len()]);
        }
    }
}

/// Returns the starts and the ends of `spans`. A span that is out of bounds becomes empty, and so
/// falls back to the scalar code.
#[inline(always)]
fn unzip_spans(text: GatherSource, spans: &[Span]) -> [Batch; 2] {
    let [mut starts, mut ends] = [[0; BATCH_SIZE]; 2];
    for ((span, start), end) in spans.iter().zip(&mut starts).zip(&mut ends) {
        let in_bounds = (span.start <= span.end) & (span.end <= text.bytes().len() as u32);
        (*start, *end) = if in_bounds { (span.start, span.end) } else { (0, 0) };
    }
    [starts, ends]
}
