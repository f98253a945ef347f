//! Formats numbers as text.

use super::traits::Float;

/// Appends `number` to `out` in decimal.
#[inline]
pub fn write_integer(out: &mut Vec<u8>, number: u64) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

/// Appends to `out` the shortest decimal that parses back to exactly `number`. An integral value
/// has no `.0` suffix, and every NaN is written as `nan`.
///
/// ```
/// let mut out = Vec::new();
/// featline::number::write_float(&mut out, 0.3f32);
/// featline::number::write_float(&mut out, -2.0f64);
/// assert_eq!(out, b"0.3-2");
/// ```
#[inline]
pub fn write_float<F: Float>(out: &mut Vec<u8>, number: F) {
    let as_f64: f64 = number.into();
    let as_u16 = as_f64 as u16;
    if f64::from(as_u16).to_bits() == as_f64.to_bits() {
        return write_integer(out, as_u16.into());
    }
    let mut buffer = zmij::Buffer::new();
    let text = if as_f64.is_nan() { "nan" } else { buffer.format(number) };
    out.extend_from_slice(text.strip_suffix(".0").unwrap_or(text).as_bytes());
}
