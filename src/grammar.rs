//! The error type and basic [`nom`] parsers that all grammars share. Use them to write a parser for
//! a custom label type.
//!
//! A parser's input is one line, or part of one, without the line terminator. The grammars of the
//! formats are in [`format`](crate::format), and those of the label types in
//! [`label`](crate::label).
//!
//! ```
//! use featline::grammar::{self, nom::{Parser, sequence::separated_pair}};
//!
//! let mut parser = separated_pair(grammar::number::<u32>, grammar::byte(b'='), grammar::number::<f32>);
//! assert_eq!(parser.parse(b"7=0.5 rest"), Ok((&b" rest"[..], (7, 0.5))));
//! ```

pub use nom;
use nom::error::ParseError;
use nom::{Err, IResult};

use crate::error::ErrorKind;
use crate::number::{self, Float, Number};
use crate::text;

/// The result of a parser: the remaining input and the parsed value, or a [`Fault`].
pub type Parsed<'t, T> = IResult<&'t [u8], T, Fault<'t>>;

/// A parse error that borrows from the input and does not allocate. Readers convert it to an
/// [`Error`](crate::Error) with a line and column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault<'t> {
    /// The kind of error.
    pub kind: ErrorKind,
    /// The slice of the input that caused the error.
    pub at: &'t [u8],
}

impl<'t> Fault<'t> {
    /// Creates an error that covers `input` up to its first space or tab.
    #[cold]
    pub fn in_word(kind: ErrorKind, input: &'t [u8]) -> Self {
        Fault { kind, at: text::get_first_word(input) }
    }
}

/// Converts to the unrecoverable `Err::Failure`, so `alt` does not try another branch.
impl<'t> From<Fault<'t>> for Err<Fault<'t>> {
    fn from(error: Fault<'t>) -> Self {
        Err::Failure(error)
    }
}

impl<'t> From<Err<Fault<'t>>> for Fault<'t> {
    fn from(error: Err<Fault<'t>>) -> Self {
        match error {
            Err::Error(error) | Err::Failure(error) => error,
            Err::Incomplete(_) => Fault { kind: ErrorKind::BadLabel, at: &[] },
        }
    }
}

/// A generic nom error becomes [`ErrorKind::BadLabel`]. The format grammars replace each of theirs
/// with a specific kind, so any that remains comes from a label type.
impl<'t> ParseError<&'t [u8]> for Fault<'t> {
    #[inline]
    fn from_error_kind(input: &'t [u8], _: nom::error::ErrorKind) -> Self {
        Fault { kind: ErrorKind::BadLabel, at: input }
    }

    #[inline]
    fn append(_: &'t [u8], _: nom::error::ErrorKind, original: Self) -> Self {
        original
    }
}

/// Returns a recoverable error, after which `alt` tries its next branch.
#[inline(always)]
pub(crate) fn no_match<T>(input: &[u8]) -> Parsed<'_, T> {
    Err(Err::Error(Fault::from_error_kind(input, nom::error::ErrorKind::Verify)))
}

/// Parses a number with [`number::parse_prefix`].
#[inline(always)]
pub fn number<T: Number>(input: &[u8]) -> Parsed<'_, T> {
    match number::parse_prefix(input) {
        Ok((number, length)) => Ok((&input[length..], number)),
        Err(_) => no_match(input),
    }
}

/// Returns a parser that consumes the byte `expected`.
#[inline(always)]
pub fn byte(expected: u8) -> impl Fn(&[u8]) -> Parsed<'_, ()> + Copy {
    move |input| match input {
        [first, rest @ ..] if *first == expected => Ok((rest, ())),
        _ => no_match(input),
    }
}

/// Consumes zero or more spaces and tabs.
#[inline(always)]
pub fn blanks(input: &[u8]) -> Parsed<'_, ()> {
    Ok((text::skip_blanks(input), ()))
}

/// Returns a lookahead parser that succeeds before a space, a tab or `delimiter`, or at the end of
/// the input. It consumes nothing.
#[inline(always)]
pub fn token_end(delimiter: u8) -> impl Fn(&[u8]) -> Parsed<'_, ()> + Copy {
    move |input| match input.first() {
        Some(&next) if !text::is_blank(next) && next != delimiter => no_match(input),
        _ => Ok((input, ())),
    }
}

/// Returns whether `value`, parsed from the end of `token`, is infinite because of overflow rather
/// than because the text is `inf` or `infinity`.
#[inline]
pub(crate) fn is_overflow<V: Float>(value: V, token: &[u8]) -> bool {
    number::is_inf_pattern(value) && !token.last().is_some_and(u8::is_ascii_alphabetic)
}

/// Returns the prefix of `input` that a parser consumed, given the remaining input `rest`.
#[inline]
pub(crate) fn get_consumed_prefix<'t>(input: &'t [u8], rest: &[u8]) -> &'t [u8] {
    &input[..input.len() - rest.len()]
}
