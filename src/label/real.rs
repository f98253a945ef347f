//! Scalar labels: SVMlight's single number, which may be NaN, and XGBoost's `label:weight`.

use super::{Column, ColumnKind::Float, Draft, Label, LabelType};
use crate::error::ErrorKind;
use crate::grammar::{self, Fault, Parsed};
use crate::text;

/// A regression target or class. It is stored in the column `value`.
#[derive(Clone, Copy, Debug)]
pub struct Real;

/// [`Real`], with a column for the initial scores of a LightGBM `.init` file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RealWithInitial;

/// `value` or `value:weight`, stored in the columns `value` and `weight`. The default weight is 1.
#[derive(Clone, Copy, Debug)]
pub struct Weighted;

/// Parses `word` as a float. The error kind distinguishes overflow, a feature (`3:1`), a list of
/// labels (`3,7`) and other text.
#[inline]
pub fn number(word: &[u8]) -> Result<f64, Fault<'_>> {
    let kind = match crate::number::parse(word) {
        Ok(value) if !grammar::is_overflow(value, word) => return Ok(value),
        Ok(_) => ErrorKind::TooLarge,
        Err(_) => match grammar::number::<f64>(word) {
            Ok(([b':', ..], _)) => ErrorKind::MissingLabel,
            Ok(([b',', ..], _)) => ErrorKind::Multilabel,
            _ => ErrorKind::BadLabel,
        },
    };
    Err(Fault { kind, at: word })
}

impl LabelType for Real {
    fn name(&self) -> &str {
        "simple"
    }

    fn columns(&self) -> &[Column] {
        const { &[Column::new("value", Float)] }
    }

    fn parse<'t>(&self, word: &'t [u8], label: &mut Draft<'_, 't>) -> Parsed<'t, ()> {
        let value = number(word).or_else(|error| label.repair_number(error))?;
        label.set(0, value);
        Ok((&[], ()))
    }

    fn write(&self, label: Label, out: &mut Vec<u8>) {
        crate::number::write_float(out, label.number(0));
    }
}

impl LabelType for RealWithInitial {
    fn name(&self) -> &str {
        Real.name()
    }

    fn columns(&self) -> &[Column] {
        const { &[Column::new("value", Float), Column::new("initial", Float).or(0.0)] }
    }

    fn parse<'t>(&self, word: &'t [u8], label: &mut Draft<'_, 't>) -> Parsed<'t, ()> {
        Real.parse(word, label)
    }

    fn write(&self, label: Label, out: &mut Vec<u8>) {
        Real.write(label, out);
    }

    fn is_labelled(&self, label: Label) -> bool {
        !label.number(0).is_nan()
    }
}

impl LabelType for Weighted {
    fn name(&self) -> &str {
        "weighted"
    }

    fn columns(&self) -> &[Column] {
        const { &[Column::new("value", Float), Column::new("weight", Float).or(1.0)] }
    }

    fn parse<'t>(&self, word: &'t [u8], label: &mut Draft<'_, 't>) -> Parsed<'t, ()> {
        let (value, weight) = word.split_at(text::find_or_end(word, b':'));
        if let [_, weight @ ..] = weight {
            let weight = label.weight(weight)?;
            label.set(1, weight);
        }
        Real.parse(value, label)
    }

    fn write(&self, label: Label, out: &mut Vec<u8>) {
        Real.write(label, out);
        out.push(b':');
        crate::number::write_float(out, self.weight(label));
    }

    fn weight(&self, label: Label) -> f64 {
        label.number(1)
    }

    fn is_labelled(&self, label: Label) -> bool {
        !label.number(0).is_nan()
    }
}
