//! The nom rules of an SVMlight line.
//!
//! ```text
//! line = [blanks] [label { blanks item }] [blanks] [comment]
//! index = integer | a float with an exact integer value
//! item = index ":" value | "qid:" id | "sid:" id | "cost:" weight
//! ```
//!
//! ```
//! use featline::format::svmlight::grammar::{Item, item};
//!
//! assert_eq!(item::<f32>(b"7:0.5 9:1"), Ok((&b" 9:1"[..], Item::Pair(7, 0.5))));
//! assert_eq!(item::<f32>(b"qid:3"), Ok((&b""[..], Item::Qid(3))));
//! ```

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_till1};
use nom::combinator::{rest, verify};
use nom::sequence::{preceded, terminated};

use crate::error::ErrorKind;
use crate::grammar::{
    Fault, Parsed, blanks, byte, get_consumed_prefix, no_match, number, token_end,
};
use crate::number::{Float, is_valid_weight, parse_integral_float};
use crate::text;

/// One of the tokens after the label.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Item<V> {
    /// A feature's index and value.
    Pair(u64, V),
    /// The query that the row belongs to.
    Qid(u64),
    /// The row's slack group.
    Sid(u64),
    /// The row's weight.
    Cost(f64),
}

/// The text of the label, for a [`LabelType`](crate::label::LabelType) to read.
#[inline(always)]
pub fn label(input: &[u8]) -> Parsed<'_, &[u8]> {
    let (word, rest) = input.split_at(text::find_word_end(input, b'#'));
    Ok((rest, word))
}

/// `index:value`. Blanks may follow the colon, as they do in some published data.
#[inline(always)]
pub fn pair<V: Float>(input: &[u8]) -> Parsed<'_, (u64, V)> {
    let (input, index) = number(input)?;
    let (input, ()) = byte(b':')(input)?;
    let (input, ()) = blanks(input)?;
    let (input, value) = number(input)?;
    let (input, ()) = token_end(b'#')(input)?;
    Ok((input, (index, value)))
}

/// An integer, which R and NumPy may spell as a float: `1e+05` or `1.0`.
pub fn index(input: &[u8]) -> Parsed<'_, u64> {
    let (rest, _) = number::<f64>(input)?;
    let text = get_consumed_prefix(input, rest);
    match crate::number::parse(text).ok().or_else(|| parse_integral_float(text)) {
        Some(index) => Ok((rest, index)),
        None => no_match(input),
    }
}

/// A feature's name and the colon after it, as in alphaFM's `age:0.3`. A number is not a name.
pub fn name_and_colon(input: &[u8]) -> Parsed<'_, &[u8]> {
    let name = take_till1(|byte| matches!(byte, 0..=b' ' | b':' | b'#' | b'|'));
    let is_name = |name: &[u8]| {
        !matches!(name, b"qid" | b"sid" | b"cost")
            && (name[0].is_ascii_alphabetic() || crate::number::parse::<f64>(name).is_err())
    };
    terminated(verify(name, is_name), byte(b':')).parse(input)
}

/// An index alone, which some dialects write for the value 1.
#[inline]
pub fn bare_index(input: &[u8]) -> Parsed<'_, u64> {
    terminated(number, token_end(b'#')).parse(input)
}

/// `qid:` and any word, which it gives.
pub fn named_query(input: &[u8]) -> Parsed<'_, &[u8]> {
    let is_name = |word: &[u8]| !word.is_empty() && !word.iter().any(u8::is_ascii_control);
    preceded(tag("qid:"), verify(label, is_name)).parse(input)
}

/// A pair or a named field. If it is neither, the fault says what it seems to be.
#[inline(always)]
pub fn item<V: Float>(input: &[u8]) -> Parsed<'_, Item<V>> {
    if let Ok((rest, qid)) = qid(input) {
        return Ok((rest, Item::Qid(qid)));
    }
    match pair(input) {
        Ok((rest, (index, value))) => Ok((rest, Item::Pair(index, value))),
        Err(_) => field(input),
    }
}

#[inline(always)]
pub(super) fn qid(input: &[u8]) -> Parsed<'_, u64> {
    let [b'q', b'i', b'd', b':', input @ ..] = input else { return no_match(input) };
    let (input, qid) = number(blanks(input)?.0)?;
    Ok((token_end(b'#')(input)?.0, qid))
}

/// The rare items, which are parsed out of line.
#[inline(never)]
fn field<V: Float>(input: &[u8]) -> Parsed<'_, Item<V>> {
    let weight = verify(number, is_valid_weight);
    let field = alt((
        (index, byte(b':'), blanks, number).map(|(index, (), (), value)| Item::Pair(index, value)),
        preceded((tag("qid:"), blanks), index).map(Item::Qid),
        preceded((tag("sid:"), blanks), index).map(Item::Sid),
        preceded((tag("cost:"), blanks), weight).map(Item::Cost),
    ));
    terminated(field, token_end(b'#')).parse(input).map_err(|_| explain(input).into())
}

/// `#` and the rest of the line, which it gives trimmed.
pub fn comment(input: &[u8]) -> Parsed<'_, &[u8]> {
    preceded(byte(b'#'), rest).map(text::trim).parse(input)
}

/// The token at the start of `input`, and the text after its last colon. A `#` directly after a
/// colon belongs to the value, as in `1:#N/A`.
pub(in crate::format) fn split_value(input: &[u8]) -> (&[u8], &[u8]) {
    let token = &input[..text::find_word_end(input, b'#')];
    let key_length = token.iter().rposition(|&byte| byte == b':').map_or(0, |colon| colon + 1);
    let token = if key_length == token.len() { text::get_first_word(input) } else { token };
    (token, &token[key_length..])
}

#[cold]
pub(in crate::format) fn explain(input: &[u8]) -> Fault<'_> {
    let (at, _) = split_value(input);
    let mut parts = text::tokenize_keeping_empty(at, b':');
    let kind = match (parts.next().unwrap_or(at), parts.next()) {
        (_, None) => ErrorKind::BadPair,
        (b"qid" | b"sid", _) => ErrorKind::BadId,
        (b"cost", _) => ErrorKind::BadWeight,
        (key, _) if !matches!(index(key), Ok(([], _))) => ErrorKind::BadIndex,
        (_, Some(value)) if matches!(number::<f64>(value), Ok(([b',', ..], _))) => {
            ErrorKind::DecimalComma
        }
        _ if parts.count() == 1 => ErrorKind::LooksLikeLibffm,
        _ => ErrorKind::BadValue,
    };
    Fault { kind, at }
}

/// What precedes the value of a token.
#[inline]
pub(in crate::format) fn index_text(pair: &[u8]) -> &[u8] {
    &pair[..pair.iter().rposition(|&byte| byte == b':').unwrap_or(pair.len())]
}
