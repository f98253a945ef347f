//! VW's default label: `value [weight [initial]]`.

use super::words::{self, word};
use super::{Column, ColumnKind::Float, Draft, Label, LabelType, cache};
use crate::grammar::Parsed;

/// A target, a sample weight (default 1) and an initial prediction (default 0), stored in the
/// columns `value`, `weight` and `initial`.
#[derive(Clone, Copy, Debug)]
pub struct Simple;

const VALUE_COLUMN: usize = 0;
const WEIGHT_COLUMN: usize = 1;
const INITIAL_COLUMN: usize = 2;

impl LabelType for Simple {
    fn name(&self) -> &str {
        "simple"
    }

    fn columns(&self) -> &[Column] {
        const {
            &[
                Column::new("value", Float),
                Column::new("weight", Float).or(1.0),
                Column::new("initial", Float).or(0.0),
            ]
        }
    }

    fn parse<'t>(&self, mut input: &'t [u8], label: &mut Draft<'_, 't>) -> Parsed<'t, ()> {
        for column in [VALUE_COLUMN, WEIGHT_COLUMN, INITIAL_COLUMN] {
            let (rest, word) = word(input)?;
            let number =
                if column == WEIGHT_COLUMN { label.weight(word) } else { label.float(word) }?;
            label.set(column, number);
            input = rest;
            if input.is_empty() {
                break;
            }
        }
        Ok((input, ()))
    }

    fn write(&self, label: Label, out: &mut Vec<u8>) {
        let numbers =
            [VALUE_COLUMN, WEIGHT_COLUMN, INITIAL_COLUMN].map(|column| label.number(column));
        // Trailing defaults are omitted.
        let word_count = match numbers {
            [_, 1.0, 0.0] => 1,
            [_, _, 0.0] => 2,
            _ => 3,
        };
        words::write_joined(out, numbers.into_iter().take(word_count), b' ');
    }

    fn weight(&self, label: Label) -> f64 {
        label.number(WEIGHT_COLUMN)
    }

    fn is_labelled(&self, label: Label) -> bool {
        !label.number(VALUE_COLUMN).is_nan()
    }

    fn write_cache(&self, label: Label, out: &mut cache::Writer) -> Option<()> {
        [VALUE_COLUMN, WEIGHT_COLUMN, INITIAL_COLUMN]
            .into_iter()
            .try_for_each(|column| out.float(label.number(column)))
    }

    fn read_cache(&self, reader: &mut cache::Reader, label: &mut Draft) -> Option<()> {
        for column in [VALUE_COLUMN, WEIGHT_COLUMN, INITIAL_COLUMN] {
            label.set(column, reader.float()?);
        }
        Some(())
    }
}
