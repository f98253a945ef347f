//! Unlabeled data.

use super::{Column, Draft, Label, LabelType, cache};
use crate::grammar::Parsed;

/// The label type of unlabeled data. It has no columns, and any label text is an error.
#[derive(Clone, Copy, Debug)]
pub struct NoLabel;

impl LabelType for NoLabel {
    fn name(&self) -> &str {
        "none"
    }

    fn columns(&self) -> &[Column] {
        &[]
    }

    fn parse<'t>(&self, words: &'t [u8], _: &mut Draft<'_, 't>) -> Parsed<'t, ()> {
        Ok((words, ()))
    }

    fn write(&self, _: Label, _: &mut Vec<u8>) {}

    fn write_cache(&self, _: Label, _: &mut cache::Writer) -> Option<()> {
        Some(())
    }

    fn read_cache(&self, _: &mut cache::Reader, _: &mut Draft) -> Option<()> {
        Some(())
    }
}
