//! The error type of the number parsers.

use std::fmt;

/// The reason why text could not be parsed as a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NumberError {
    /// The text does not start with a number.
    NotANumber,
    /// The text starts with a number, but other bytes follow it.
    TrailingText,
    /// The integer is out of range for the requested type.
    Overflow,
}

impl fmt::Display for NumberError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            NumberError::NotANumber => "not a number",
            NumberError::TrailingText => "text follows the number",
            NumberError::Overflow => "the integer does not fit its type",
        })
    }
}

impl std::error::Error for NumberError {}

/// Returns `number` if its parsed `length` covers all of `text`.
#[inline]
pub(super) fn reject_trailing_text<T>(
    text: &[u8],
    (number, length): (T, usize),
) -> Result<T, NumberError> {
    if length == text.len() { Ok(number) } else { Err(NumberError::TrailingText) }
}
