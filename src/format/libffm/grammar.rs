//! The nom rule of a libffm feature. The label and a comment are as in SVMlight.
//!
//! ```
//! use featline::format::libffm::grammar::triple;
//!
//! assert_eq!(triple::<f32>(b"2:7:0.5 3:9:1"), Ok((&b" 3:9:1"[..], (2, 7, 0.5))));
//! ```

use nom::Parser;
use nom::branch::alt;
use nom::combinator::map_opt;
use nom::sequence::terminated;

use crate::error::ErrorKind;
use crate::format::svmlight::grammar::{explain, index, split_value};
use crate::grammar::{Fault, Parsed, byte, number, token_end};
use crate::number::Float;

/// `field:index:`.
#[inline]
pub fn key(input: &[u8]) -> Parsed<'_, (u32, u64)> {
    let colon = byte(b':');
    let field = map_opt(index, |field| u32::try_from(field).ok());
    let integers = (terminated(number, colon), terminated(number, colon));
    alt((integers, (terminated(field, colon), terminated(index, colon)))).parse(input)
}

/// `field:index:value`.
#[inline]
pub fn triple<V: Float>(input: &[u8]) -> Parsed<'_, (u32, u64, V)> {
    match (key, terminated(number, token_end(b'#'))).parse(input) {
        Ok((rest, ((field, index), value))) => Ok((rest, (field, index, value))),
        Err(_) => {
            let (at, _) = split_value(input);
            let after_field = || &at[crate::text::find_or_end(at, b':') + 1..];
            let kind = match key(at).map(|_| explain(after_field()).kind) {
                Ok(kind @ (ErrorKind::BadValue | ErrorKind::DecimalComma)) => kind,
                _ => ErrorKind::BadTriple,
            };
            Err(Fault { kind, at }.into())
        }
    }
}
