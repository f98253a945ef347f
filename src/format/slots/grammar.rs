//! The nom rules of Paddle's formats.
//!
//! ```text
//! multislot  = { count value{count} }
//! slots      = { slot ":" value }
//! hash-slots = { value ":" slot }
//! ```
//!
//! ```
//! use featline::format::slots::grammar::{counted, token};
//!
//! assert_eq!(counted(b"2 17 4 1 0"), Ok((&b"1 0"[..], &b"17 4"[..])));
//! assert_eq!(token(b"dense:0.5 7:9"), Ok((&b"7:9"[..], (&b"dense"[..], &b"0.5"[..]))));
//! ```

use std::iter;

use crate::error::ErrorKind;
use crate::grammar::{Fault, Parsed, get_consumed_prefix};
use crate::label::words::word;
use crate::{number, text};

/// A count of 1 or more, and then that many words, which it gives as one text.
#[inline]
pub fn counted(input: &[u8]) -> Parsed<'_, &[u8]> {
    let (values, count) = word(text::skip_blanks(input))?;
    let missing = |at| Fault { kind: ErrorKind::MissingSlot, at };
    let count = match number::parse::<u64>(count) {
        Ok(count @ 1..) => count,
        _ if count.is_empty() => return Err(missing(count).into()),
        _ => return Err(Fault { kind: ErrorKind::BadSlot, at: count }.into()),
    };
    let mut rest = values;
    for _ in 0..count {
        if rest.is_empty() {
            return Err(missing(input).into());
        }
        rest = word(rest)?.0;
    }
    Ok((rest, get_consumed_prefix(values, rest).trim_ascii_end()))
}

/// The values of each slot of a MultiSlot line, up to any fault.
pub fn slots(mut line: &[u8]) -> impl Iterator<Item = &[u8]> {
    iter::from_fn(move || {
        let values;
        (line, values) = counted(line).ok()?;
        Some(values)
    })
}

/// A word with a colon, as what precedes and what follows that.
#[inline]
pub fn token(input: &[u8]) -> Parsed<'_, (&[u8], &[u8])> {
    let (rest, token) = word(input)?;
    match token.iter().position(|&byte| byte == b':') {
        Some(colon) => Ok((rest, (&token[..colon], &token[colon + 1..]))),
        None => Err(Fault { kind: ErrorKind::BadSlot, at: token }.into()),
    }
}
