//! Multilabel classification: a comma-separated list of classes, such as `3,7,9`.

use super::words::{self, word};
use super::{Column, ColumnKind, Draft, Label, LabelType, cache, real};
use crate::grammar::{Fault, Parsed, get_consumed_prefix};
use crate::text;

/// A list of classes, stored in input order in the list column `classes`.
#[derive(Clone, Copy, Debug)]
pub enum Multilabel {
    /// VW's syntax: classes are `u32` integers. Empty items are skipped with a warning.
    Integers,
    /// SVMlight's syntax: classes are any numbers except NaN. An empty item is an error.
    Reals,
}

const CLASSES_COLUMN: usize = 0;

fn parse_real_class(item: &[u8]) -> Result<f64, Fault<'_>> {
    real::number(item)
        .and_then(|class| if class.is_nan() { Err(words::misshapen(item)) } else { Ok(class) })
}

impl LabelType for Multilabel {
    fn name(&self) -> &str {
        "multilabel"
    }

    fn columns(&self) -> &[Column] {
        const fn build_columns(kind: ColumnKind) -> [Column; 2] {
            [Column::new("classes", ColumnKind::List), Column::new("classes.item", kind)]
        }
        match self {
            Multilabel::Integers => const { &build_columns(ColumnKind::Integer) },
            Multilabel::Reals => const { &build_columns(ColumnKind::Float) },
        }
    }

    fn parse<'t>(&self, input: &'t [u8], label: &mut Draft<'_, 't>) -> Parsed<'t, ()> {
        let (mut rest, mut last_word) = word(input)?;
        // A space may follow a comma, as in `4, 9`.
        while last_word.ends_with(b",") && !rest.is_empty() {
            (rest, last_word) = word(rest)?;
        }
        let (input, list) = (rest, get_consumed_prefix(input, rest).trim_ascii_end());
        for item in list.split(|&byte| byte == b',').map(text::skip_blanks) {
            match (self, item) {
                (Multilabel::Integers, []) => label.doubt(list),
                (Multilabel::Reals, []) => return Err(words::misshapen(list).into()),
                (Multilabel::Integers, _) => label.push(CLASSES_COLUMN, &[words::integer(item)?]),
                (Multilabel::Reals, _) => label.push(CLASSES_COLUMN, &[parse_real_class(item)?]),
            }
        }
        Ok((input, ()))
    }

    fn write(&self, label: Label, out: &mut Vec<u8>) {
        words::write_items(out, label.list::<1>(CLASSES_COLUMN), b',');
    }

    fn write_cache(&self, label: Label, out: &mut cache::Writer) -> Option<()> {
        out.list(label, CLASSES_COLUMN, &[cache::Field::Integer(0)])
    }

    fn read_cache(&self, reader: &mut cache::Reader, label: &mut Draft) -> Option<()> {
        reader.list::<1>(label, CLASSES_COLUMN, &[cache::Field::Integer(0)])
    }
}
