//! Parsers and writers that VW's label types share.
//!
//! A label is a sequence of *words* separated by spaces or tabs. A word can consist of fields
//! separated by colons, as in `1:0.5:0.25`, or be a comma-separated list.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Draft, real};
use crate::error::{Error, ErrorKind, Result};
use crate::grammar::{Fault, Parsed};
use crate::hash::HashMode;
use crate::{number, text};

/// The colon-separated fields of a word: one required field, then up to `N` optional ones.
pub type Pieces<'t, const N: usize> = (&'t [u8], [Option<&'t [u8]>; N]);

/// Parses the next word, and consumes the spaces and tabs after it. At the end of the input, the
/// word is empty.
#[inline]
pub fn word(input: &[u8]) -> Parsed<'_, &[u8]> {
    let word = text::get_first_word(input);
    Ok((text::skip_blanks(&input[word.len()..]), word))
}

/// Creates the error for a label with the wrong number or order of fields, located at `text`.
#[cold]
pub fn misshapen(text: &[u8]) -> Fault<'_> {
    Fault { kind: ErrorKind::BadLabelShape, at: text }
}

impl<'t> Draft<'_, 't> {
    /// Splits `word` at colons into 1 to `N + 1` fields; any other count is an error. As in VW,
    /// empty fields are skipped. They cause a warning.
    #[inline]
    pub fn pieces<const N: usize>(&mut self, word: &'t [u8]) -> Result<Pieces<'t, N>, Fault<'t>> {
        let (mut field_count, mut non_empty_count) = (0, 0);
        let all_fields = word.split(|&byte| byte == b':').inspect(|_| field_count += 1);
        let mut fields =
            all_fields.filter(|field| !field.is_empty()).inspect(|_| non_empty_count += 1);
        let first = fields.next().ok_or_else(|| misshapen(word))?;
        let optional_fields = std::array::from_fn(|_| fields.next());
        if fields.next().is_some() {
            return Err(misshapen(word));
        }
        if field_count > non_empty_count {
            self.doubt(word);
        }
        Ok((first, optional_fields))
    }

    /// Splits `word` at commas. As in VW, empty items are skipped. They cause a warning.
    #[inline]
    pub fn list(&mut self, word: &'t [u8]) -> impl Iterator<Item = &'t [u8]> + use<'t> {
        let items = word.split(|&byte| byte == b',');
        if !word.is_empty() && items.clone().any(<[u8]>::is_empty) {
            self.doubt(word);
        }
        items.filter(|item| !item.is_empty())
    }

    /// Parses `word` as a float other than NaN. [`repair`](Self::repair) replaces NaN or
    /// non-numeric text with 0.
    #[inline]
    pub fn float(&mut self, word: &'t [u8]) -> Result<f64, Fault<'t>> {
        match real::number(word) {
            Ok(value) if !value.is_nan() => Ok(value),
            Ok(_) => self.repair(Fault { kind: ErrorKind::BadLabel, at: word }, 0.0),
            Err(error) => self.repair_number(error),
        }
    }

    /// Repairs a non-numeric word to 0, unless it contains a separator or a control byte. Those
    /// indicate a different problem: a feature, another label type, CSV or binary data.
    pub(super) fn repair_number(&mut self, error: Fault<'t>) -> Result<f64, Fault<'t>> {
        let is_repairable =
            !error.at.iter().any(|byte| matches!(byte, b':' | b',' | b';' | ..b' '));
        match error.kind {
            ErrorKind::BadLabel if is_repairable => self.repair(error, 0.0),
            _ => Err(error),
        }
    }

    /// Parses `word` as a weight, which must be finite and non-negative. [`repair`](Self::repair)
    /// replaces non-numeric text with 0.
    #[inline]
    pub fn weight(&mut self, word: &'t [u8]) -> Result<f64, Fault<'t>> {
        let error = Fault { kind: ErrorKind::BadWeight, at: word };
        match number::parse(word) {
            Ok(weight) if number::is_valid_weight(&weight) => Ok(weight),
            Ok(_) => Err(error),
            Err(_) => self.repair(error, 0.0),
        }
    }

    /// Parses `word` as a probability in `0.0..=1.0`. [`repair`](Self::repair) clamps a value that
    /// is out of range.
    #[inline]
    pub fn probability(&mut self, word: &'t [u8]) -> Result<f64, Fault<'t>> {
        match self.float(word)? {
            probability @ 0.0..=1.0 => Ok(probability),
            out_of_range => self.repair(
                Fault { kind: ErrorKind::BadProbability, at: word },
                out_of_range.clamp(0.0, 1.0),
            ),
        }
    }

    /// Parses `word` as an action or class ID. Digits are parsed as an integer. Any other word is
    /// hashed, as in VW, and causes a warning.
    #[inline]
    pub fn id(&mut self, word: &'t [u8]) -> Result<f64, Fault<'t>> {
        if word.iter().all(u8::is_ascii_digit) {
            return integer(word);
        }
        self.doubt(word);
        Ok(HashMode::Strings.hash(word, 0).into())
    }
}

/// Parses `word` as a `u32`, and returns it as the `f64` that label columns store.
#[inline]
pub fn integer(word: &[u8]) -> Result<f64, Fault<'_>> {
    number::parse::<u32>(word)
        .map(f64::from)
        .map_err(|_| Fault { kind: ErrorKind::BadClass, at: word })
}

/// Returns whether the total probability `total` is 1, within VW's tolerance.
pub(super) fn is_normalized(total: f64) -> bool {
    (total - 1.0).abs() <= 1e-4
}

/// Appends `numbers` to `out`, separated by `separator`. It stops at the first NaN, which means
/// null.
pub fn write_joined(out: &mut Vec<u8>, numbers: impl IntoIterator<Item = f64>, separator: u8) {
    for (index, number) in numbers.into_iter().take_while(|number| !number.is_nan()).enumerate() {
        out.extend((index > 0).then_some(separator));
        number::write_float(out, number);
    }
}

/// Appends `items` to `out`, separated by `separator`. The numbers of an item are separated by
/// colons.
pub fn write_items<const N: usize>(
    out: &mut Vec<u8>,
    items: impl Iterator<Item = [f64; N]>,
    separator: u8,
) {
    for (index, item) in items.enumerate() {
        out.extend((index > 0).then_some(separator));
        write_joined(out, item, b':');
    }
}

/// Maps class names to class IDs, like VW's `--named_labels`. The first name is class 1.
#[derive(Clone, Debug)]
pub struct ClassNames {
    names: Arc<[String]>,
    class_ids: Arc<HashMap<Box<[u8]>, u32>>,
}

impl ClassNames {
    /// Assigns IDs to `names` in order. It is an error if a name is repeated, is empty, or contains
    /// a space, a tab, a newline or `|`.
    pub fn new(names: &[String]) -> Result<ClassNames> {
        let mut class_ids = HashMap::new();
        for (name, class_id) in names.iter().zip(1..) {
            let is_valid_name = !name.is_empty() && !name.contains([' ', '\t', '\r', '\n', '|']);
            if class_ids.insert(name.as_bytes().into(), class_id).is_some() || !is_valid_name {
                let error = Error::bad_option(
                    "`named_labels` must be unique, non-empty names without whitespace or `|`",
                );
                return Err(error.with_text(name.as_bytes()));
            }
        }
        Ok(ClassNames { names: names.into(), class_ids: class_ids.into() })
    }

    pub(super) fn get_class_id<'t>(&self, name: &'t [u8]) -> Result<f64, Fault<'t>> {
        let class_id =
            self.class_ids.get(name).ok_or(Fault { kind: ErrorKind::UnknownClass, at: name });
        Ok((*class_id?).into())
    }

    /// Appends the name of `class` to `out`, or its ID if it has no name.
    pub(super) fn write_class(names: Option<&ClassNames>, class: f64, out: &mut Vec<u8>) {
        match names.and_then(|names| names.names.get((class as usize).checked_sub(1)?)) {
            Some(name) => out.extend_from_slice(name.as_bytes()),
            None => number::write_float(out, class),
        }
    }
}
