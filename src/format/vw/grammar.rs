//! The nom rules of a Vowpal Wabbit line.
//!
//! ```text
//! line      = head { namespace { blanks feature } }
//! head      = [key TAB] { word } [tag]
//! namespace = "|" [name [":" scale]]
//! feature   = name | [name] ":" (number | string)
//! ```
//!
//! ```
//! use featline::format::vw::grammar::{Value, feature, head};
//!
//! let (rest, head) = head(b"1 2 'first |user age:31").unwrap();
//! assert_eq!((head.words, head.tag), (&b"1 2"[..], Some(&b"first"[..])));
//! assert_eq!(rest, b"|user age:31");
//! assert_eq!(feature::<f32>(b"age:31").unwrap().1, (&b"age"[..], Value::Number(31.0)));
//! ```

use nom::Parser;
use nom::bytes::complete::{take_till, take_while};
use nom::character::complete::{digit0, one_of};
use nom::combinator::{eof, opt, peek};
use nom::sequence::{delimited, preceded};

use crate::error::ErrorKind;
use crate::grammar::{Fault, Parsed, byte, get_consumed_prefix, number, token_end};
use crate::number::Float;
use crate::text;

/// All that precedes the first `|`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Head<'t> {
    /// What precedes a tab, such as a Hadoop key. VW drops it.
    pub key: Option<&'t [u8]>,
    /// The words of the label, for a [`LabelType`](crate::label::LabelType) to read.
    pub words: &'t [u8],
    /// The last word, if it touches the `|` or starts with `'`, which is removed.
    pub tag: Option<&'t [u8]>,
}

/// What follows a feature's name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'t, V> {
    /// Nothing, which means 1.
    None,
    /// A number.
    Number(V),
    /// A word, which is hashed together with the name.
    String(&'t [u8]),
}

/// The label section.
#[inline(always)]
pub fn head(input: &[u8]) -> Parsed<'_, Head<'_>> {
    let input = text::skip_blanks(input);
    if input.starts_with(b"|") {
        return Ok((input, Head { key: None, words: &input[..0], tag: None }));
    }
    let (mut key, mut start, mut last_word) = (None, 0, 0);
    let mut end = input.len();
    // Heads are short, so one plain pass beats three searches.
    for (at, &byte) in input.iter().enumerate() {
        match byte {
            b'|' => {
                end = at;
                break;
            }
            b' ' => last_word = at + 1,
            b'\t' if key.is_none() => {
                (key, start, last_word) = (Some(&input[..at]), at + 1, at + 1)
            }
            b'\t' => return Err(Fault { kind: ErrorKind::TabInLabel, at: &input[..=at] }.into()),
            _ => {}
        }
    }

    let section = trim_spaces(&input[start..end]);
    let word_start = section.iter().rposition(|&byte| byte == b' ').map_or(0, |space| space + 1);
    let (words, tag) = match section.split_at(word_start) {
        (words, [b'\'', tag @ ..]) => (words, Some(tag)),
        (words, tag) if last_word < end => (words, Some(tag)),
        _ => (section, None),
    };
    Ok((&input[end..], Head { key, words: trim_spaces(words), tag }))
}

#[inline]
fn trim_spaces(mut text: &[u8]) -> &[u8] {
    while let [b' ', rest @ ..] | [rest @ .., b' '] = text {
        text = rest;
    }
    text
}

/// The name of a namespace or a feature, which may be empty.
#[inline]
pub fn name(input: &[u8]) -> Parsed<'_, &[u8]> {
    take_till(|byte| matches!(byte, b' ' | b'\t' | b':' | b'|'))(input)
}

/// `|`, a name and perhaps a scale. The default namespace has the empty name and no scale.
pub fn namespace<V: Float>(input: &[u8]) -> Parsed<'_, (&[u8], Option<V>)> {
    let (rest, name) = preceded(byte(b'|'), name).parse(input)?;
    let Ok((after_colon, ())) = byte(b':')(rest) else { return Ok((rest, (name, None))) };
    match delimited(spaces, number, token_end(b'|')).parse(after_colon) {
        Ok((rest, scale)) if !name.is_empty() => Ok((rest, (name, Some(scale)))),
        _ => Err(Fault::in_word(ErrorKind::BadScale, input).into()),
    }
}

/// A name and its value. The name of an anonymous feature is empty.
#[inline]
pub fn feature<V: Float>(input: &[u8]) -> Parsed<'_, (&[u8], Value<'_, V>)> {
    let (rest, name) = name(input)?;
    let Ok((after_colon, ())) = byte(b':')(rest) else { return Ok((rest, (name, Value::None))) };
    let ambiguous = |value: &[u8]| {
        let kind = match number::<V>(value) {
            Ok(([b',', b'0'..=b'9', ..], _)) => ErrorKind::DecimalComma,
            _ => ErrorKind::AmbiguousValue,
        };
        // A repair goes on after the fault, and must not pass over the next namespace.
        let length = text::find_or_end(text::get_first_word(value), b'|');
        Err(Fault { kind, at: get_consumed_prefix(input, &value[length..]) }.into())
    };

    let (value, ()) = spaces(after_colon)?;
    if let Ok((rest, number)) = number(value) {
        let Ok((rest, ())) = token_end(b'|')(rest) else { return ambiguous(value) };
        return Ok((rest, (name, Value::Number(number))));
    }
    let string = text::skip_blanks(value);
    if string.is_empty() {
        return Ok((after_colon, (name, Value::None)));
    }
    if after_colon[0] != b'\t' && is_number_to_vw(value) {
        return ambiguous(value);
    }
    let (string, rest) = string.split_at(text::get_first_word(string).len());
    Ok((rest, (name, Value::String(string))))
}

#[inline]
fn spaces(input: &[u8]) -> Parsed<'_, ()> {
    take_while(|byte| byte == b' ').map(drop).parse(input)
}

/// Whether VW makes a number of a word that does not start with one. Every part of its own pattern
/// may be empty, so `-`, `.` and `e5` are zeros, and C's `strtof` skips more kinds of white space.
fn is_number_to_vw(input: &[u8]) -> bool {
    let minus = || opt(byte(b'-'));
    let exponent = (one_of("eE"), minus(), digit0);
    let end = peek(one_of(" \t")).map(drop).or(eof.map(drop));
    let pattern: Parsed<_> = (minus(), opt(byte(b'.')), opt(exponent), end).parse(input);
    pattern.is_ok() || matches!(input, [b'\x0b' | b'\x0c', ..])
}
