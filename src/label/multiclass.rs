//! Multiclass labels: `class [weight]`.

use super::words::{self, ClassNames, word};
use super::{Column, ColumnKind, Draft, Label, LabelType, cache};
use crate::grammar::Parsed;
use crate::number;

/// A class and a sample weight, stored in the columns `class` and `weight`. The class is written as
/// an integer, or as a name if [`ClassNames`] are given.
#[derive(Clone, Debug, Default)]
pub struct Multiclass(pub Option<ClassNames>);

const CLASS_COLUMN: usize = 0;
const WEIGHT_COLUMN: usize = 1;

/// Converts `u32::MAX` to null (NaN). VW uses that value for a missing class, and parses `-1` as
/// it.
fn decode_class(class: f64) -> f64 {
    if class == f64::from(u32::MAX) { f64::NAN } else { class }
}

impl LabelType for Multiclass {
    fn name(&self) -> &str {
        "multiclass"
    }

    fn columns(&self) -> &[Column] {
        const {
            &[
                Column::new("class", ColumnKind::Integer),
                Column::new("weight", ColumnKind::Float).or(1.0),
            ]
        }
    }

    fn parse<'t>(&self, input: &'t [u8], label: &mut Draft<'_, 't>) -> Parsed<'t, ()> {
        let (input, class) = word(input)?;
        match &self.0 {
            Some(names) => label.set(CLASS_COLUMN, names.get_class_id(class)?),
            None if class == b"-1" => label.doubt(class),
            None => label.set(CLASS_COLUMN, decode_class(words::integer(class)?)),
        }
        let (input, weight) = word(input)?;
        if !weight.is_empty() {
            let weight = label.weight(weight)?;
            label.set(WEIGHT_COLUMN, weight);
        }
        Ok((input, ()))
    }

    fn write(&self, label: Label, out: &mut Vec<u8>) {
        let class = if self.is_labelled(label) { label.number(CLASS_COLUMN) } else { -1.0 };
        ClassNames::write_class(self.0.as_ref(), class, out);
        if self.weight(label) != 1.0 {
            out.push(b' ');
            number::write_float(out, self.weight(label));
        }
    }

    fn weight(&self, label: Label) -> f64 {
        label.number(WEIGHT_COLUMN)
    }

    fn is_labelled(&self, label: Label) -> bool {
        !label.number(CLASS_COLUMN).is_nan()
    }

    fn write_cache(&self, label: Label, out: &mut cache::Writer) -> Option<()> {
        out.integer(label.number(CLASS_COLUMN))?;
        out.float(label.number(WEIGHT_COLUMN))
    }

    fn read_cache(&self, reader: &mut cache::Reader, label: &mut Draft) -> Option<()> {
        label.set(CLASS_COLUMN, decode_class(reader.integer()?));
        label.set(WEIGHT_COLUMN, reader.float()?);
        Some(())
    }
}
