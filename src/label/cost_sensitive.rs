//! Cost-sensitive multiclass labels: `class[:cost] …`, or `shared`.

use super::cache::{self, Field};
use super::event::LineType;
use super::words::{self, ClassNames, word};
use super::{Column, ColumnKind, Draft, EventFault, EventLabels, Label, LabelType, Outcome};
use crate::grammar::Parsed;
use crate::number;

/// A list of classes, each with an optional cost. It is the label type of VW's `--csoaa`.
#[derive(Clone, Debug, Default)]
pub struct CostSensitive {
    /// Whether each example is an event with one line per class, as for VW's `--csoaa_ldf`.
    pub multiline: bool,
    /// The class names, if labels use names instead of integer IDs.
    pub names: Option<ClassNames>,
}

const SHARED_COLUMN: usize = 0;
const COSTS_COLUMN: usize = 1;
const COST_COLUMN: usize = 3;
const CACHE_FIELDS: &[Field] = &[Field::Float(1), Field::Integer(0), Field::Unused, Field::Unused];
/// The cost that marks a shared line in the cache: `-f32::MAX`.
const SHARED_COST: f64 = -3.402_823_5e38;

impl CostSensitive {
    /// Returns whether `word` is `keyword` or `***keyword***`. With class names, only the second
    /// form is a keyword, because the first could be a class name.
    fn is_keyword(&self, word: &[u8], keyword: &[u8]) -> bool {
        let delimited = word.strip_prefix(b"***").and_then(|word| word.strip_suffix(b"***"));
        delimited == Some(keyword) || self.names.is_none() && word == keyword
    }
}

impl LabelType for CostSensitive {
    fn name(&self) -> &str {
        if self.multiline { "cs_ldf" } else { "cs" }
    }

    fn columns(&self) -> &[Column] {
        const {
            &[
                Column::new("shared", ColumnKind::Flag).or(0.0),
                Column::new("costs", ColumnKind::List),
                Column::new("costs.class", ColumnKind::Integer),
                Column::new("costs.cost", ColumnKind::Float),
            ]
        }
    }

    fn parse<'t>(&self, mut input: &'t [u8], label: &mut Draft<'_, 't>) -> Parsed<'t, ()> {
        let is_single_word = word(input)?.0.is_empty();
        while !input.is_empty() {
            let (rest, entry) = word(input)?;
            let (class, [cost]) = label.pieces(entry)?;
            let cost = cost.map(|cost| label.float(cost)).transpose()?;
            let keyword_matches = [b"shared", &b"label"[..]]
                .map(|keyword| is_single_word && self.is_keyword(class, keyword));
            match (keyword_matches, cost) {
                ([true, _], None) => label.set(SHARED_COLUMN, 1.0),
                ([_, true], Some(cost)) => {
                    label.doubt(entry);
                    label.push(COSTS_COLUMN, &[0.0, cost]);
                }
                ([false, false], _) => {
                    let class = self
                        .names
                        .as_ref()
                        .map_or_else(|| label.id(class), |names| names.get_class_id(class))?;
                    label.push(COSTS_COLUMN, &[class, cost.unwrap_or(f64::NAN)]);
                }
                _ => return Err(words::misshapen(entry).into()),
            }
            input = rest;
        }
        Ok((input, ()))
    }

    fn write(&self, label: Label, out: &mut Vec<u8>) {
        if self.is_shared(label) {
            out.extend_from_slice(if self.names.is_some() { b"***shared***" } else { b"shared" });
        }
        for (index, [class, cost]) in label.list(COSTS_COLUMN).enumerate() {
            out.extend((index > 0).then_some(b' '));
            match self.names {
                Some(_) if class == 0.0 => out.extend_from_slice(b"***label***"),
                _ => ClassNames::write_class(self.names.as_ref(), class, out),
            }
            if !cost.is_nan() {
                out.push(b':');
                number::write_float(out, cost);
            }
        }
    }

    fn is_labelled(&self, label: Label) -> bool {
        label.items(COST_COLUMN).iter().any(|cost| !cost.is_nan())
    }

    fn write_cache(&self, label: Label, out: &mut cache::Writer) -> Option<()> {
        if self.is_shared(label) {
            out.integer(1.0)?;
            return out.item(CACHE_FIELDS, |index| [0.0, SHARED_COST][index]);
        }
        out.list(label, COSTS_COLUMN, CACHE_FIELDS)
    }

    fn read_cache(&self, reader: &mut cache::Reader, label: &mut Draft) -> Option<()> {
        reader.items(CACHE_FIELDS, |item| match item {
            [0.0, SHARED_COST] => label.set(SHARED_COLUMN, 1.0),
            _ => label.push(COSTS_COLUMN, &item),
        })
    }

    fn is_shared(&self, label: Label) -> bool {
        label.number(SHARED_COLUMN) == 1.0
    }

    fn has_events(&self) -> bool {
        self.multiline
    }

    fn event(&self, labels: EventLabels) -> Result<Outcome, EventFault> {
        let get_line_type = |label: Label| {
            Some(if self.is_shared(label) { LineType::Shared } else { LineType::Action })
        };
        Ok(Outcome::among(labels.validate_line_order(get_line_type)?.len()))
    }
}
