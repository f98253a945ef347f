//! Converts a decimal significand and exponent to the nearest `f32` or `f64`.
//!
//! Each conversion computes an approximation with a known error bound. If the approximation is
//! within that bound of a midpoint between two floats, the rounding direction is unknown, and the
//! conversion returns `None`. A ULP is a unit in the last place.

use super::powers::{self, EXPONENT_BIAS};

/// Correctly rounds `significand` × 10^`exponent`. Returns `None` if the value is too close to a
/// midpoint or `exponent` is out of the supported range.
pub trait FromDecimal: Sized {
    /// `significand` must have at most 16 digits.
    fn from_short_decimal(significand: u64, exponent: i32) -> Option<Self>;
    /// Accepts any `significand`.
    fn from_decimal(significand: u64, exponent: i32) -> Option<Self>;
}

impl FromDecimal for f32 {
    #[inline(always)]
    fn from_short_decimal(significand: u64, exponent: i32) -> Option<f32> {
        // Unlike the unsigned conversion, the signed one is a single instruction on every target.
        scale_to_f32(significand as i64 as f64, exponent)
    }

    #[inline(always)]
    fn from_decimal(significand: u64, exponent: i32) -> Option<f32> {
        scale_to_f32(significand as f64, exponent)
    }
}

/// Multiplies in `f64`, with an error of at most 4 ULPs. Narrowing to `f32` discards the low 29
/// bits, so the error can change the result only if those bits are close to the midpoint, 2^28.
#[inline(always)]
fn scale_to_f32(significand: f64, exponent: i32) -> Option<f32> {
    const MARGIN_ULPS: u64 = 8;
    // The result could be subnormal, in which case narrowing discards more than 29 bits.
    if exponent < f32::MIN_10_EXP {
        return None;
    }
    let product = significand * powers::HIGH_PARTS.get((exponent + EXPONENT_BIAS) as usize)?;
    // This maps the interval `midpoint ± MARGIN_ULPS` to `0..=2 * MARGIN_ULPS`.
    let midpoint_offset = product.to_bits().wrapping_add(MARGIN_ULPS + (1 << 28)) % (1 << 29);
    (midpoint_offset > 2 * MARGIN_ULPS).then_some(product as f32)
}

impl FromDecimal for f64 {
    #[inline(always)]
    fn from_short_decimal(significand: u64, exponent: i32) -> Option<f64> {
        if significand < 1 << 53 && (-22..=0).contains(&exponent) {
            // Clinger's fast path: both operands are exact, so only the division rounds.
            return Some(
                significand as i64 as f64 / powers::HIGH_PARTS[(EXPONENT_BIAS - exponent) as usize],
            );
        }
        Self::from_decimal(significand, exponent)
    }

    /// Multiplies two normalized 64-bit integers, as in the Eisel-Lemire algorithm. The top 64 bits
    /// of the product underestimate the exact value by less than 6 ULPs. Rounding discards the low
    /// 11 bits, so the error can change the result only if those are at or just below the midpoint.
    #[inline(always)]
    fn from_decimal(significand: u64, exponent: i32) -> Option<f64> {
        const MIDPOINT: u64 = 1 << 10;
        const MARGIN_ULPS: u64 = 6;
        let power = *powers::SIGNIFICANDS.get((exponent + EXPONENT_BIAS) as usize)?;
        if significand == 0 {
            return Some(0.0);
        }
        let input_shift = significand.leading_zeros();
        let product = ((u128::from(significand << input_shift) * u128::from(power)) >> 64) as u64;
        // The product of two normalized factors has at most one leading zero.
        let product_shift = (!product >> 63) as u32;
        let normalized = product << product_shift;
        if MIDPOINT.wrapping_sub(normalized) % (2 * MIDPOINT) <= MARGIN_ULPS {
            return None;
        }
        // The bias is 1022 instead of 1023 because the significand's leading 1 is added to the
        // exponent field. A carry from rounding up is added to it in the same way.
        let biased_exponent =
            1022 + 64 + powers::floor_log2_pow10(exponent) - (input_shift + product_shift) as i32;
        Some(f64::from_bits(((biased_exponent as u64) << 52) + (normalized >> 10).div_ceil(2)))
    }
}
