//! A tree as indented text. The leaves of a list's item share a line.

use std::fmt;

use super::{Branch, Key, Leaf, Visitor};
use crate::block::{Label, OwnedRow, Row};
use crate::error::Escaped;
use crate::number::Float;

#[derive(Default)]
struct Printer {
    out: String,
    /// How many branches are open.
    depth: usize,
    /// Whether the last line is an item's, and so takes more leaves.
    is_in_item: bool,
}

impl Printer {
    fn new_line(&mut self, key: Key) {
        if !self.out.is_empty() {
            self.out.push('\n');
        }
        self.out += &"  ".repeat(self.depth.saturating_sub(1));
        match key {
            Some(key) => self.out += &format!("{key}:"),
            None => self.out.push('-'),
        }
    }
}

impl Visitor<'_> for Printer {
    fn leaf(&mut self, key: Key, leaf: Leaf) {
        match key {
            Some(key) if self.is_in_item => {
                self.out += &format!("{} {key}:", if self.out.ends_with('-') { "" } else { "," });
            }
            _ if self.depth == 0 => return self.out += &leaf.to_string(),
            _ => self.new_line(key),
        }
        self.out += &format!(" {leaf}");
    }

    fn open(&mut self, key: Key, _: Branch) {
        if self.depth > 0 {
            self.new_line(key);
        }
        self.is_in_item = key.is_none() && self.depth > 0;
        self.depth += 1;
    }

    fn close(&mut self, _: Branch) {
        if self.out.ends_with(':') {
            self.out += " []";
        }
        self.depth -= 1;
        self.is_in_item = false;
    }
}

/// As a tree shows it, with any text quoted and [`Escaped`].
impl fmt::Display for Leaf<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let number = match *self {
            Leaf::Null => return f.write_str("null"),
            Leaf::Flag(flag) => return write!(f, "{flag}"),
            Leaf::Integer(number) => return write!(f, "{number}"),
            Leaf::Text(text) => return write!(f, "\"{}\"", Escaped(text)),
            // Unlike `Display`, `Debug` gives very large and small numbers an exponent.
            Leaf::Single(number) => format!("{number:?}"),
            Leaf::Double(number) => format!("{number:?}"),
        };
        f.write_str(number.strip_suffix(".0").unwrap_or(&number))
    }
}

macro_rules! print_as_tree {
    ($([$($generics:tt)*] $type:ty: |$item:ident, $printer:ident| $walk:expr;)+) => {$(
        impl<$($generics)*> fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let ($item, $printer) = (self, &mut Printer::default());
                $walk;
                f.write_str(&$printer.out)
            }
        }

        impl<$($generics)*> fmt::Debug for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }
    )+};
}

print_as_tree! {
    [V: Float] Row<'_, V>: |row, printer| row.walk(printer);
    [V: Float] OwnedRow<V>: |owned, printer| owned.row().walk(printer);
    [] Label<'_>: |label, printer| label.walk(None, printer);
}
