//! The numeric traits. [`Number`] and [`Float`] are sealed: their supertraits are not exported.

use std::fmt::{Debug, Display};
use std::ops::{Add, Mul};

use super::error::NumberError;
use super::rounding::FromDecimal;

/// A type that this module can parse: `f32`, `f64`, `u32`, `u64`, `i32` or `i64`.
pub trait Number: Parse + Copy + Default {}

pub trait Parse: Sized {
    /// Parses the longest prefix of `text` that is a number, and also returns its length.
    fn parse_prefix(text: &[u8]) -> Result<(Self, usize), NumberError>;
    /// Parses all of `text`.
    fn parse_complete(text: &[u8]) -> Result<Self, NumberError>;
}

/// The type of a dataset's feature values: `f32` or `f64`.
pub trait Float:
    Number
    + FloatInternals
    + Add<Output = Self>
    + Mul<Output = Self>
    + PartialOrd
    + Into<f64>
    + Debug
    + Display
    + Send
    + Sync
    + 'static
{
    /// The value 0.
    const ZERO: Self;
    /// The value 1.
    const ONE: Self;
    /// The largest finite value.
    const MAX: Self;

    /// Rounds `value` to the nearest value of this type.
    fn from_f64(value: f64) -> Self;
}

/// The crate-internal operations of [`Float`].
pub trait FloatInternals: FromDecimal + bytemuck::Pod + zmij::Float {
    const INFINITY_BITS: u64;

    /// Returns the IEEE 754 bits without the sign. These are ordered like the absolute values, with
    /// NaN above infinity.
    fn magnitude_bits(self) -> u64;
    /// Flips the sign bit if `is_negative` is true, without a branch.
    fn negated_if(self, is_negative: bool) -> Self;
    fn parse_with_lexical(text: &[u8]) -> lexical_core::Result<(Self, usize)>;
}

/// Returns whether `value` has the bit pattern of a NaN, quiet or signaling. This is an integer
/// comparison, so it raises no floating-point exception.
#[inline]
pub fn is_nan_pattern<F: Float>(value: F) -> bool {
    value.magnitude_bits() > F::INFINITY_BITS
}

/// Returns whether `value` has the bit pattern of positive or negative infinity.
#[inline]
pub fn is_inf_pattern<F: Float>(value: F) -> bool {
    value.magnitude_bits() == F::INFINITY_BITS
}

#[inline(always)]
pub(crate) fn is_finite<F: Float>(value: F) -> bool {
    value.magnitude_bits() < F::INFINITY_BITS
}
