//! The state that a text format works with while it parses a line.

use super::builder::BlockBuilder;
use crate::config::ReadConfig;
use crate::error::ErrorKind;
use crate::grammar::{self, Fault};
use crate::kernel::TokenCursor;
use crate::number::{Float, is_finite};
use crate::options::OnError;
use crate::text::Span;

pub(crate) struct ParseContext<'t, 'a, V> {
    pub config: &'t ReadConfig,
    /// Supplies the tokens that the SIMD kernel has already converted.
    pub cursor: TokenCursor<'t, 'a, V>,
    pub builder: BlockBuilder<'t, 'a, V>,
    pub field_counter: &'a mut FieldCounter,
    /// The last line that had a named feature, so that a check of such lines runs once for each.
    pub last_named_line: Option<Span>,
}

/// Counts the values of each field within the current line.
#[derive(Default)]
pub(crate) struct FieldCounter {
    generation: u64,
    /// A count is valid only with the current generation, so that a new line clears nothing.
    counts: Vec<(u64, u32)>,
}

impl FieldCounter {
    pub fn start_line(&mut self) {
        self.generation += 1;
    }

    /// Counts a value of `field`, and returns its position within that field.
    pub fn next_position(&mut self, field: usize) -> u32 {
        self.counts.resize(self.counts.len().max(field + 1), (0, 0));
        let (generation, count) = &mut self.counts[field];
        let is_current = std::mem::replace(generation, self.generation) == self.generation;
        *count = if is_current { *count + 1 } else { 1 };
        *count - 1
    }
}

impl<'t, V: Float> ParseContext<'t, '_, V> {
    /// The value for a feature whose `text` is not a number: NaN if `missing_values` lists it, or
    /// else 0 if it can be repaired. Pass the result to [`validate_value`](Self::validate_value).
    #[cold]
    pub fn recover_value(&mut self, fault: Fault<'t>, text: &[u8]) -> Result<V, Fault<'t>> {
        if self.config.values.missing.matches_word(text) {
            return Ok(V::from_f64(f64::NAN));
        }
        self.repair_value(fault)
    }

    /// Returns 0 in place of an invalid number, if `on_error` is `repair`.
    #[cold]
    fn repair_value(&mut self, fault: Fault<'t>) -> Result<V, Fault<'t>> {
        use ErrorKind::{AmbiguousValue, BadValue, DecimalComma, NotFinite};
        let is_number = matches!(fault.kind, BadValue | DecimalComma | AmbiguousValue | NotFinite);
        if !is_number || self.config.errors.on_error != OnError::Repair {
            return Err(fault);
        }
        self.builder.push_diagnostic(fault, true);
        Ok(V::ZERO)
    }

    /// Returns what to store for the `value` that `token` ends with, or `None` to omit the feature.
    #[inline(always)]
    pub fn validate_value(&mut self, value: V, token: &'t [u8]) -> Result<Option<V>, Fault<'t>> {
        if self.config.values.missing.matches_value(value) {
            return self.validate_non_finite(V::from_f64(f64::NAN), false, token);
        } else if is_finite(value) {
            return Ok(Some(value));
        }
        self.validate_non_finite(value, grammar::is_overflow(value, token), token)
    }

    /// As [`validate_value`](Self::validate_value), for `value` times `scale`.
    #[inline(always)]
    pub fn validate_scaled_value(
        &mut self,
        value: V,
        scale: V,
        token: &'t [u8],
    ) -> Result<Option<V>, Fault<'t>> {
        let Some(value) = self.validate_value(value, token)? else { return Ok(None) };
        let product = value * scale;
        if is_finite(product) {
            return Ok(Some(product));
        }
        self.validate_non_finite(product, is_finite(value) && is_finite(scale), token)
    }

    #[cold]
    fn validate_non_finite(
        &mut self,
        value: V,
        has_overflowed: bool,
        token: &'t [u8],
    ) -> Result<Option<V>, Fault<'t>> {
        let result = self.config.values.validate_non_finite(value, has_overflowed);
        result.or_else(|kind| self.repair_value(Fault { kind, at: token }).map(Some))
    }
}
