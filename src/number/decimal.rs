//! The scalar fast path of float parsing, for common decimal notations.
//!
//! It branches on the length of the text, loads it as one to three [`swar`] words, and validates
//! all digits at once, so there is no branch per digit. `None` means that the caller must fall back
//! to the slow path. It does not mean that the text is invalid.

use super::swar::{self, POWERS_OF_TEN, encode_byte, splat_byte};
use super::traits::{Float, FloatInternals};

/// Parses all of `text`, if its notation is supported and the result is provably correctly rounded.
#[inline(always)]
pub(super) fn parse_float<F: Float>(text: &[u8]) -> Option<F> {
    let first_byte = *text.first()?;
    if let Some(integer) = parse_small_integer(text) {
        return Some(F::from_f64(integer.into()));
    }
    let is_negative = first_byte == b'-';
    let unsigned = &text[usize::from(is_negative | (first_byte == b'+'))..];
    let magnitude = parse_significand::<F>(unsigned, 0).or_else(|| parse_scientific(unsigned))?;
    Some(magnitude.negated_if(is_negative))
}

/// Parses one digit with an optional sign. It does not branch on the sign, because labels such as
/// `1` and `-1` alternate unpredictably.
#[inline(always)]
pub(super) fn parse_signed_digit(text: &[u8]) -> Option<f64> {
    let (first, digit) = (*text.first()?, encode_byte(*text.last()?));
    let sign_length = usize::from((first == b'-') | (first == b'+'));
    if (text.len() != sign_length + 1) | (digit > 9) {
        return None;
    }
    Some(f64::from(digit).negated_if(first == b'-'))
}

/// Parses one to three digits, the most common values in sparse data. `text` must not be empty.
#[inline(always)]
fn parse_small_integer(text: &[u8]) -> Option<u16> {
    // The weights of `first` and `middle`, by length. A weight is 0 where the byte is also `last`.
    const WEIGHTS: [[u16; 2]; 4] = [[0, 0], [0, 0], [10, 0], [100, 10]];
    let length = text.len();
    let weights = WEIGHTS.get(length)?;
    let [first, middle, last] =
        [0, length / 2, length - 1].map(|index| u16::from(encode_byte(text[index])));
    let is_all_digits = (first + 6) | (middle + 6) | (last + 6) < 16;
    is_all_digits.then(|| first * weights[0] + middle * weights[1] + last)
}

/// Parses up to 24 bytes of digits, with an optional decimal point in the first eight, and
/// multiplies the value by 10^`exponent`.
#[inline(always)]
fn parse_significand<F: Float>(text: &[u8], exponent: i32) -> Option<F> {
    let length = text.len();
    if length <= 8 {
        if matches!(text, [] | [b'.']) {
            return None;
        }
        let (digits, exponent) = remove_decimal_point(swar::load_partial_word(text), 0, exponent)?;
        return (swar::find_non_digits(digits) == 0)
            .then(|| F::from_short_decimal(swar::combine_digits(digits), exponent))?;
    }

    let (high, exponent) =
        remove_decimal_point(swar::load_word(text.first_chunk()?), length - 8, exponent)?;
    let last_word = swar::load_word(text.last_chunk()?);
    if length <= 16 {
        let low = swar::keep_suffix(last_word, length - 8);
        if swar::find_non_digits(high) | swar::find_non_digits(low) != 0 {
            return None;
        }
        return F::from_short_decimal(
            swar::combine_digits(high) * POWERS_OF_TEN[length - 8] + swar::combine_digits(low),
            exponent,
        );
    }

    let multiplier = *POWERS_OF_TEN.get(length - 16)?;
    let middle = swar::load_word(text[8..].first_chunk()?);
    let low = swar::keep_suffix(last_word, length - 16);
    if swar::find_non_digits(high) | swar::find_non_digits(middle) | swar::find_non_digits(low) != 0
    {
        return None;
    }
    let leading_value =
        swar::combine_digits(high) * POWERS_OF_TEN[8] + swar::combine_digits(middle);
    F::from_decimal(
        leading_value.checked_mul(multiplier)?.checked_add(swar::combine_digits(low))?,
        exponent,
    )
}

/// Removes any decimal point from `word` by shifting the digits before it by one byte, and
/// subtracts the number of fraction digits from `exponent`. `trailing_length` more digits follow
/// the word.
#[inline(always)]
fn remove_decimal_point(word: u64, trailing_length: usize, exponent: i32) -> Option<(u64, i32)> {
    // Bit 0x10 is set in an encoded decimal point, but not in an encoded digit.
    let point_candidates = word & splat_byte(0x10);
    if point_candidates == 0 {
        return Some((word, exponent));
    }
    let point_shift = point_candidates.trailing_zeros() - 4;
    if (word >> point_shift) as u8 != encode_byte(b'.') {
        return None;
    }
    let fraction_mask = u64::MAX << 8 << point_shift;
    let digits = word & fraction_mask | word << 8 & !fraction_mask;
    Some((digits, exponent - (trailing_length as i32 + 7 - point_shift as i32 / 8)))
}

/// Parses an unsigned number in scientific notation whose exponent is in the last eight bytes.
#[inline]
fn parse_scientific<F: Float>(text: &[u8]) -> Option<F> {
    let last_word = match text.last_chunk() {
        Some(bytes) => swar::load_word(bytes),
        None if text.is_empty() => return None,
        None => swar::load_partial_word(text),
    };
    // Bit 0x40 is set in letters, but not in digits, signs or the decimal point.
    let suffix_length = 8 - (last_word & splat_byte(0x40)).trailing_zeros() as usize / 8;
    let (significand, [b'e' | b'E', sign, ..]) =
        text.split_at_checked(text.len() - suffix_length)?
    else {
        return None;
    };
    let is_negative = *sign == b'-';
    let digit_count = suffix_length - 1 - usize::from(is_negative | (*sign == b'+'));
    if digit_count == 0 {
        return None;
    }
    let digits = swar::keep_suffix(last_word, digit_count);
    if swar::find_non_digits(digits) != 0 {
        return None;
    }
    let exponent = swar::combine_digits(digits) as i32;
    parse_significand(
        significand,
        std::hint::select_unpredictable(is_negative, -exponent, exponent),
    )
}

/// Returns the offset of the first delimiter or of the end of `text`, or `None` if the token is too
/// long for [`parse_float`]. A delimiter cannot be part of a number, so if the whole token parses,
/// it is the longest prefix that does.
#[inline(always)]
pub(super) fn find_token_end(text: &[u8]) -> Option<usize> {
    /// Sets the high bit of each delimiter: bytes below `+`, which include whitespace and `#`, and
    /// bytes whose low six bits are at least those of `:`, which include `|`.
    #[inline(always)]
    fn find_delimiters(bytes: u64) -> u64 {
        let below_plus = !((bytes | splat_byte(0x80)) - splat_byte(b'+'));
        let punctuation = ((bytes & splat_byte(0x3f)) + splat_byte(0x40 - b':')) << 1;
        (below_plus | punctuation) & splat_byte(0x80)
    }

    for start in [0, 8, 16, 24] {
        let rest = &text[start..];
        let Some(bytes) = rest.first_chunk() else {
            let delimiter_offset =
                rest.iter().position(|&byte| find_delimiters(byte.into()) as u8 != 0);
            return Some(start + delimiter_offset.unwrap_or(rest.len()));
        };
        let delimiters = find_delimiters(u64::from_le_bytes(*bytes));
        if delimiters != 0 {
            return Some(start + delimiters.trailing_zeros() as usize / 8);
        }
    }
    None
}
