//! Generators of numbers and names that are biased towards edge cases, and a byte mutator.

use arbitrary::{Result, Unstructured};

pub fn generate_bytes(u: &mut Unstructured, alphabet: &[u8], max_length: usize) -> Result<Vec<u8>> {
    (0..u.int_in_range(0..=max_length)?).map(|_| u.choose(alphabet).copied()).collect()
}

pub fn generate_digits(u: &mut Unstructured, max_digits: usize) -> Result<String> {
    let digit_count = u.int_in_range(1..=max_digits)?;
    (0..digit_count).map(|_| Ok(char::from(u.int_in_range(b'0'..=b'9')?))).collect()
}

/// Returns a feature index, which is occasionally close to `u32::MAX` or `u64::MAX`.
pub fn generate_index(u: &mut Unstructured, max_digits: usize) -> Result<String> {
    let limit: u128 = if max_digits < 20 { 1 << 32 } else { 1 << 64 };
    match max_digits >= 10 && u.ratio(1, 20)? {
        true => Ok((limit - 2 + u.int_in_range(0..=3)?).to_string()),
        false => generate_digits(u, max_digits),
    }
}

/// The notation of the numbers in a file. The kernel selects a code path for a whole vector of
/// adjacent tokens, so each case uses a single style.
#[derive(Clone, Copy)]
pub struct NumberStyle {
    max_digits: usize,
    /// The kinds are 0: integer, 1: decimal, 2: signed decimal, 3 and 4: with an exponent, 5: near
    /// a rounding tie, 6: arbitrary `f64` bits, 7: special value.
    max_kind: u8,
}

impl NumberStyle {
    pub fn new(u: &mut Unstructured) -> Result<NumberStyle> {
        let max_digits = *u.choose(&[1, 3, 4, 6, 9, 12, 16, 19, 24, 60])?;
        Ok(NumberStyle { max_digits, max_kind: u.int_in_range(0..=7)? })
    }

    /// Returns a number that `str::parse` accepts.
    pub fn generate_number(self, u: &mut Unstructured) -> Result<String> {
        let kind = u.int_in_range(0..=self.max_kind)?;
        let mut text = match kind {
            5 => generate_near_tie(u, self.max_digits)?,
            6 => format!("{:e}", f64::from_bits(u.arbitrary::<u64>()? >> u.int_in_range(1..=14)?)),
            7 => (*u.choose(&["nan", "NaN", "inf", "Infinity", "0", "0.0", "1e400"])?).into(),
            _ => generate_digits(u, self.max_digits)?,
        };
        if (1..5).contains(&kind) {
            text.insert(u.int_in_range(0..=text.len())?, '.');
        }
        if (3..5).contains(&kind) {
            text += u.choose(&["e", "E", "e-", "e+", "E-0"])?;
            text += &generate_digits(u, usize::from(kind) - 1)?;
        }
        Ok(if kind > 1 { u.choose(&["", "-", "+"])?.to_string() + &text } else { text })
    }
}

/// Returns a number at or very near the midpoint of two adjacent `f32` or `f64` values.
fn generate_near_tie(u: &mut Unstructured, digit_count: usize) -> Result<String> {
    if u.arbitrary()? {
        let limit = *u.choose(&[f32::MAX, f32::MAX, f32::MIN_POSITIVE])?;
        let lower = f32::from_bits(u.int_in_range(0..=limit.to_bits() - 1)?);
        let tie = f64::from(lower).midpoint(lower.next_up().into());
        return Ok(format!("{tie:.*e}", digit_count - 1));
    }
    // An odd 54-bit integer is a tie for `f64`, and remains one when scaled by a power of two.
    let tie = u128::from(u.arbitrary::<u64>()? >> 10 | 1 << 53 | 1);
    let exponent = u.int_in_range(0..=20)?;
    let offset = u.int_in_range(0..=2)?;
    let mantissa = (tie << u.int_in_range(0..=9)?) * 5u128.pow(exponent);
    Ok(format!("{}e-{exponent}", mantissa + offset - 1))
}

/// Returns a VW feature name: alphabetic, numeric, number-like or non-ASCII.
pub fn generate_vw_name(u: &mut Unstructured, max_length: usize) -> Result<Vec<u8>> {
    let alphabets: [&[u8]; 4] = [b"abcxyz_", b"0123456789", b"01a=.-", "é#'\u{7f}9".as_bytes()];
    let alphabet = *u.choose(&alphabets)?;
    let mut name = generate_bytes(u, alphabet, max_length - 1)?;
    name.push(*u.choose(alphabet)?);
    Ok(name)
}

/// Replaces, deletes or inserts up to `max_mutations` bytes of `text`.
pub fn mutate_bytes(u: &mut Unstructured, text: &mut Vec<u8>, max_mutations: usize) -> Result<()> {
    for _ in 0..u.int_in_range(0..=max_mutations)? {
        let start = u.int_in_range(0..=text.len())?;
        let end = text.len().min(start + u.int_in_range(0..=1)?);
        let byte = match u.ratio(1, 8)? {
            true => u.arbitrary()?,
            false => *u.choose(b" \t\r\n:|#',.+-eE0x\0\x0b")?,
        };
        text.splice(start..end, Some(byte).filter(|_| start % 5 > 0));
    }
    Ok(())
}
