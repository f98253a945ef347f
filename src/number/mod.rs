//! Parses and formats numbers in byte strings. Floats are correctly rounded, and integer overflow
//! is an error.
//!
//! The float syntax is that of Rust's `str::parse`: an optional sign, followed by digits with an
//! optional decimal point and exponent, or by `nan`, `inf` or `infinity` (case-insensitive).
//! Whitespace and hexadecimal are not accepted, and the locale has no effect. As with C's `strtof`,
//! a float that is too large for its type becomes infinity.
//!
//! ```
//! use featline::number::{self, NumberError};
//!
//! assert_eq!(number::parse_f32(b"0.25"), Ok(0.25));
//! assert_eq!(number::parse_prefix::<f64>(b"-1.5e3 rest"), Ok((-1500.0, 6)));
//! assert_eq!(number::parse::<u32>(b"4294967296"), Err(NumberError::Overflow));
//! assert_eq!(number::parse_lenient::<f32>(b"n/a"), (0.0, Some(NumberError::NotANumber)));
//! assert!(number::is_nan_pattern(f32::NAN) && number::is_inf_pattern(f32::INFINITY));
//! ```
//!
//! To parse many floats with SIMD, use
//! [`Kernel::parse_floats`](crate::kernel::Kernel::parse_floats).

mod decimal;
mod error;
mod float;
mod integer;
pub(crate) mod powers;
mod rounding;
mod swar;
mod traits;
mod write;

pub use error::NumberError;
pub(crate) use integer::parse_integral_float;
pub(crate) use traits::is_finite;
pub use traits::{Float, Number, is_inf_pattern, is_nan_pattern};
pub use write::{write_float, write_integer};

/// Parses all of `text` as one number. Any other byte, including whitespace, is an error.
#[inline(always)]
pub fn parse<T: Number>(text: &[u8]) -> Result<T, NumberError> {
    T::parse_complete(text)
}

/// Returns the same value as [`parse`] if `text` is a finite number in a common notation. `None`
/// means that the caller must fall back to [`parse`].
#[inline(always)]
pub(crate) fn parse_fast_path(text: &[u8]) -> Option<f64> {
    match decimal::parse_signed_digit(text) {
        None => decimal::parse_float(text).filter(|&number| is_finite(number)),
        digit => digit,
    }
}

/// Parses the longest prefix of `text` that is a number. Returns the number and the length of the
/// prefix in bytes.
#[inline(always)]
pub fn parse_prefix<T: Number>(text: &[u8]) -> Result<(T, usize), NumberError> {
    T::parse_prefix(text)
}

/// Like [`parse`], but returns `(number, None)` on success and `(0, Some(error))` on failure.
#[inline]
#[must_use = "the second element distinguishes a parse error from a parsed 0"]
pub fn parse_lenient<T: Number>(text: &[u8]) -> (T, Option<NumberError>) {
    parse(text).map_or_else(|error| (T::default(), Some(error)), |number| (number, None))
}

/// Shorthand for [`parse::<f32>`](parse).
#[inline(always)]
pub fn parse_f32(text: &[u8]) -> Result<f32, NumberError> {
    parse(text)
}

/// Shorthand for [`parse::<f64>`](parse).
#[inline(always)]
pub fn parse_f64(text: &[u8]) -> Result<f64, NumberError> {
    parse(text)
}

/// Returns whether `number` is a valid row weight: finite and non-negative.
#[inline]
pub(crate) fn is_valid_weight(number: &f64) -> bool {
    (0.0..f64::INFINITY).contains(number)
}

/// Returns whether converting `value` to `f32` loses more than ordinary rounding does: a nonzero
/// value underflows to 0, or a significant digit of an integer changes.
#[inline]
pub(crate) fn loses_precision_in_f32(value: f64) -> bool {
    let narrowed = value as f32;
    let changes_digit = || {
        // Compare only the digits of the shortest representation. `3.43597384e10` is not exactly an
        // `f32`, but it is how one prints, so nothing is lost.
        let shortest = format!("{:e}", value.abs());
        let precision = shortest.bytes().take_while(|&byte| byte != b'e').skip(2).count();
        format!("{:.precision$e}", narrowed.abs()) != shortest
    };
    let is_large_integer = || (16_777_216.0..1e15).contains(&value.abs()) && value.fract() == 0.0;
    f64::from(narrowed) != value && (narrowed == 0.0 || is_large_integer() && changes_digit())
}
