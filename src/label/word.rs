//! String labels, such as `cat`.

use super::{Column, ColumnKind, Draft, Label, LabelType, words};
use crate::grammar::Parsed;

/// A label that is one arbitrary word. It is stored in the text column `word`.
#[derive(Clone, Copy, Debug)]
pub struct Word;

impl LabelType for Word {
    fn name(&self) -> &str {
        "word"
    }

    fn columns(&self) -> &[Column] {
        const { &[Column::new("word", ColumnKind::Text)] }
    }

    fn parse<'t>(&self, input: &'t [u8], label: &mut Draft<'_, 't>) -> Parsed<'t, ()> {
        let (input, word) = words::word(input)?;
        label.set_text(0, word);
        Ok((input, ()))
    }

    fn write(&self, label: Label, out: &mut Vec<u8>) {
        out.extend_from_slice(label.text(0));
    }
}
