//! Implements the numeric traits for `f32` and `f64`. Parsing tries the fast path in [`decimal`],
//! then falls back to lexical-core.

use super::decimal;
use super::error::{NumberError, reject_trailing_text};
use super::traits::{Float, FloatInternals, Number, Parse};

#[cold]
#[inline(never)]
fn parse_prefix_slow_path<F: Float>(text: &[u8]) -> Result<(F, usize), NumberError> {
    match F::parse_with_lexical(text) {
        Ok((value, length @ 1..)) => Ok((value, length)),
        // lexical-core rejects `1e+`, although its prefix `1` is a number.
        Err(lexical_core::Error::EmptyExponent(_)) => {
            let exponent_start =
                memchr::memchr2(b'e', b'E', text).ok_or(NumberError::NotANumber)?;
            parse_prefix_slow_path(&text[..exponent_start])
        }
        _ => Err(NumberError::NotANumber),
    }
}

macro_rules! impl_float {
    ($($float:ty: $bits:ty),+) => {$(
        impl Number for $float {}

        impl Float for $float {
            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;
            const MAX: Self = Self::MAX;

            #[inline(always)]
            fn from_f64(value: f64) -> Self {
                value as Self
            }
        }

        impl FloatInternals for $float {
            const INFINITY_BITS: u64 = Self::INFINITY.to_bits() as u64;

            #[inline(always)]
            fn magnitude_bits(self) -> u64 {
                (self.to_bits() & <$bits>::MAX >> 1).into()
            }

            #[inline(always)]
            fn negated_if(self, is_negative: bool) -> Self {
                Self::from_bits(self.to_bits() ^ <$bits>::from(is_negative) << (<$bits>::BITS - 1))
            }

            fn parse_with_lexical(text: &[u8]) -> lexical_core::Result<(Self, usize)> {
                lexical_core::parse_partial(text)
            }
        }

        impl Parse for $float {
            #[inline(always)]
            fn parse_complete(text: &[u8]) -> Result<Self, NumberError> {
                match decimal::parse_float(text) {
                    Some(value) => Ok(value),
                    None => reject_trailing_text(text, parse_prefix_slow_path(text)?),
                }
            }

            #[inline(always)]
            fn parse_prefix(text: &[u8]) -> Result<(Self, usize), NumberError> {
                if let Some(length) = decimal::find_token_end(text)
                    && let Some(value) = decimal::parse_float(&text[..length])
                {
                    return Ok((value, length));
                }
                parse_prefix_slow_path(text)
            }
        }
    )+};
}
impl_float!(f32: u32, f64: u64);
