//! A tree as one line of JSON.

use super::{Branch, Key, Leaf, Visitor};
use crate::block::Row;
use crate::number::{self, Float};

struct Json<'o> {
    out: &'o mut Vec<u8>,
    needs_comma: bool,
}

/// Appends `row` and a line end. JSON has no NaN or infinity, so these become strings; text that
/// is not UTF-8 becomes a list of its bytes.
pub(crate) fn write_json<V: Float>(out: &mut Vec<u8>, row: Row<V>) {
    row.walk(&mut Json { out, needs_comma: false });
    out.push(b'\n');
}

impl<V: Float> Row<'_, V> {
    /// The row as a line of JSON, with its line end.
    pub fn to_json(self) -> String {
        let mut out = Vec::new();
        write_json(&mut out, self);
        String::from_utf8(out).expect("only UTF-8 is written as text")
    }
}

impl Json<'_> {
    #[inline]
    fn start(&mut self, key: Key) {
        if self.needs_comma {
            self.out.push(b',');
        }
        if let Some(key) = key {
            self.string(key);
            self.out.push(b':');
        }
    }

    #[inline]
    fn string(&mut self, text: &str) {
        let is_special = |byte: u8| matches!(byte, ..b' ' | b'"' | b'\\' | 0x7f..);
        self.out.push(b'"');
        if text.bytes().any(is_special) {
            for character in text.chars() {
                match character {
                    '"' | '\\' => self.out.extend([b'\\', character as u8]),
                    _ if character.is_control() => {
                        self.out.extend(format!("\\u{:04x}", u32::from(character)).bytes());
                    }
                    _ => self.out.extend(character.encode_utf8(&mut [0; 4]).bytes()),
                }
            }
        } else {
            self.out.extend_from_slice(text.as_bytes());
        }
        self.out.push(b'"');
    }

    #[inline]
    fn float<F: Float>(&mut self, number: F) {
        let mut buffer = zmij::Buffer::new();
        match number::is_finite(number) {
            true => self.out.extend_from_slice(buffer.format_finite(number).as_bytes()),
            false => self.string(buffer.format(number)),
        }
    }
}

impl Visitor<'_> for Json<'_> {
    #[inline(always)]
    fn leaf(&mut self, key: Key, leaf: Leaf) {
        self.start(key);
        match leaf {
            Leaf::Null => self.out.extend_from_slice(b"null"),
            Leaf::Flag(true) => self.out.extend_from_slice(b"true"),
            Leaf::Flag(false) => self.out.extend_from_slice(b"false"),
            Leaf::Integer(integer) => {
                self.out.extend((integer < 0).then_some(b'-'));
                number::write_integer(self.out, integer.unsigned_abs() as u64)
            }
            Leaf::Single(number) => self.float(number),
            Leaf::Double(number) => self.float(number),
            Leaf::Text(bytes) => match str::from_utf8(bytes) {
                Ok(text) => self.string(text),
                Err(_) => self.out.extend(format!("{bytes:?}").bytes()),
            },
        }
        self.needs_comma = true;
    }

    #[inline]
    fn open(&mut self, key: Key, branch: Branch) {
        self.start(key);
        self.out.push(if branch == Branch::List { b'[' } else { b'{' });
        self.needs_comma = false;
    }

    #[inline]
    fn close(&mut self, branch: Branch) {
        self.out.push(if branch == Branch::List { b']' } else { b'}' });
        self.needs_comma = true;
    }
}
