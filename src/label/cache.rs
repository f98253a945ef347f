//! Encodes and decodes labels in VW's binary cache format.
//!
//! Numbers are little-endian `f32` or `u32`. The cache represents null as the maximum value of the
//! type, whereas label columns represent it as NaN.

use super::{Draft, Label};
use crate::number;

/// Encodes a label. Each method returns `None` if the cache format cannot represent its argument.
pub struct Writer<'a>(pub(crate) &'a mut Vec<u8>);

/// Decodes a label. Each method returns `None` if the input is truncated.
pub struct Reader<'a>(pub(crate) &'a [u8]);

/// The encoding of one four-byte field of a list item.
#[derive(Clone, Copy, Debug)]
pub enum Field {
    /// An `f32` that holds the number at this zero-based index of the item.
    Float(usize),
    /// A `u32` that holds the number at this zero-based index of the item.
    Integer(usize),
    /// Four bytes that are written as zeros and ignored when read.
    Unused,
}

impl Writer<'_> {
    /// Writes one byte.
    pub fn byte(&mut self, byte: u8) -> Option<()> {
        self.0.push(byte);
        Some(())
    }

    /// Writes `number` as an `f32`, and NaN as null. Returns `None` if a finite value overflows.
    pub fn float(&mut self, number: f64) -> Option<()> {
        let narrowed = if number.is_nan() { f32::MAX } else { number as f32 };
        self.0.extend(narrowed.to_le_bytes());
        (narrowed.is_finite() || number.is_infinite()).then_some(())
    }

    /// Writes `number` as a `u32`, and NaN as null. Returns `None` if the conversion is not exact.
    pub fn integer(&mut self, number: f64) -> Option<()> {
        let narrowed = if number.is_nan() { u32::MAX } else { number as u32 };
        self.0.extend(narrowed.to_le_bytes());
        (f64::from(narrowed) == number || number.is_nan()).then_some(())
    }

    /// Writes the length of the list column at index `list`, then the `fields` of each item.
    pub fn list(&mut self, label: Label, list: usize, fields: &[Field]) -> Option<()> {
        let length = label.items(list + 1).len();
        self.integer(length as f64)?;
        (0..length)
            .try_for_each(|item| self.item(fields, |index| label.items(list + 1 + index)[item]))
    }

    /// Writes the `fields` of one item. `get_number(i)` returns the item's number at index `i`.
    pub fn item(&mut self, fields: &[Field], get_number: impl Fn(usize) -> f64) -> Option<()> {
        fields.iter().try_for_each(|field| match *field {
            Field::Float(index) => self.float(get_number(index)),
            Field::Integer(index) => self.integer(get_number(index)),
            Field::Unused => self.integer(0.0),
        })
    }
}

impl<'a> Reader<'a> {
    /// Reads `N` bytes.
    #[inline]
    pub fn bytes<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (bytes, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*bytes)
    }

    /// Reads a `u64` length, then that many bytes.
    #[inline]
    pub(crate) fn read_length_prefixed(&mut self) -> Option<&'a [u8]> {
        let length = u64::from_le_bytes(self.bytes()?);
        self.0.split_off(..usize::try_from(length).ok()?)
    }

    /// Reads an `f32`, and null as NaN. The value is widened via its shortest decimal
    /// representation, so `0.1f32` becomes `0.1f64`, as if it had been parsed from text.
    #[inline]
    pub fn float(&mut self) -> Option<f64> {
        match f32::from_le_bytes(self.bytes()?) {
            f32::MAX => Some(f64::NAN),
            integer if f32::from(integer as i16) == integer => Some(integer.into()),
            value => number::parse(zmij::Buffer::new().format(value).as_bytes()).ok(),
        }
    }

    /// Reads a `u32`. `u32::MAX` is returned unchanged, not converted to NaN.
    #[inline]
    pub fn integer(&mut self) -> Option<f64> {
        Some(u32::from_le_bytes(self.bytes()?).into())
    }

    /// Reads a list length, then the `fields` of each item, and calls `visit` with each item's `N`
    /// numbers. A number that no field refers to is NaN.
    pub fn items<const N: usize>(
        &mut self,
        fields: &[Field],
        mut visit: impl FnMut([f64; N]),
    ) -> Option<()> {
        for _ in 0..u32::from_le_bytes(self.bytes()?) {
            let mut item = [f64::NAN; N];
            for field in fields {
                match *field {
                    Field::Float(index) => item[index] = self.float()?,
                    Field::Integer(index) => item[index] = self.integer()?,
                    Field::Unused => _ = self.bytes::<4>()?,
                }
            }
            visit(item);
        }
        Some(())
    }

    /// Like [`items`](Self::items), but appends the items to the list column at index `list` of
    /// `label`.
    pub fn list<const N: usize>(
        &mut self,
        label: &mut Draft,
        list: usize,
        fields: &[Field],
    ) -> Option<()> {
        self.items(fields, |item: [f64; N]| label.push(list, &item))
    }
}
