//! Parses decimal integers with an optional sign, and detects overflow.

use super::error::{NumberError, reject_trailing_text};
use super::swar;
use super::traits::{Number, Parse};

/// Parses the leading digits of `text`, and returns their value and count. The first eight bytes
/// are processed as one word.
#[inline(always)]
fn parse_digits(text: &[u8]) -> Result<(u64, usize), NumberError> {
    let (mut value, mut length) = (0, 0);
    if let Some(bytes) = text.first_chunk() {
        let word = swar::load_word(bytes);
        length = swar::find_non_digits(word).trailing_zeros() as usize / 8;
        if length == 0 {
            return Err(NumberError::NotANumber);
        }
        value = swar::combine_digits(word << (8 * (8 - length)));
        if length < 8 {
            return Ok((value, length));
        }
    }
    while let Some(digit @ b'0'..=b'9') = text.get(length) {
        let next_value =
            value.checked_mul(10).and_then(|product| product.checked_add((digit & 15).into()));
        value = next_value.ok_or(NumberError::Overflow)?;
        length += 1;
    }
    if length == 0 { Err(NumberError::NotANumber) } else { Ok((value, length)) }
}

macro_rules! impl_integer {
    ($($integer:ty),+) => {$(
        impl Number for $integer {}

        impl Parse for $integer {
            #[inline(always)]
            fn parse_complete(text: &[u8]) -> Result<Self, NumberError> {
                if let 1..=8 = text.len()
                    && let digits = swar::load_partial_word(text)
                    && swar::find_non_digits(digits) == 0
                {
                    return Ok(swar::combine_digits(digits) as Self);
                }
                reject_trailing_text(text, Self::parse_prefix(text)?)
            }

            #[inline(always)]
            fn parse_prefix(text: &[u8]) -> Result<(Self, usize), NumberError> {
                let (value, length) = match text {
                    [b'+', rest @ ..] => {
                        parse_digits(rest).map(|(value, length)| (i128::from(value), length + 1))
                    }
                    [b'-', rest @ ..] if Self::MIN != 0 => {
                        parse_digits(rest).map(|(value, length)| (-i128::from(value), length + 1))
                    }
                    _ => parse_digits(text).map(|(value, length)| (i128::from(value), length)),
                }?;
                Ok((value.try_into().map_err(|_| NumberError::Overflow)?, length))
            }
        }
    )+};
}
impl_integer!(u32, u64, i32, i64);

/// Parses an integer that is in float notation, such as `1.0` or R's `1e+05`. Values of 10^15 or
/// more are rejected, because the programs that write them round to 15 significant digits.
#[cold]
pub(crate) fn parse_integral_float(text: &[u8]) -> Option<u64> {
    let value = f64::parse_complete(text).ok().filter(|_| text[0].is_ascii_digit())?;
    // With more than 15 significant digits, or by underflow, a fraction could round to an integer.
    let significand = text.split(|byte| byte.eq_ignore_ascii_case(&b'e')).next()?;
    let digits = significand.iter().filter(|byte| byte.is_ascii_digit());
    let trailing_zeros = digits.clone().rev().take_while(|&&digit| digit == b'0').count();
    let digit_count = digits.count() - trailing_zeros;
    let is_exact = digit_count <= 15 && (value != 0.0 || digit_count == 0);
    (is_exact && value < 1e15 && value.fract() == 0.0).then_some(value as u64)
}
