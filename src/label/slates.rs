//! Slate labels: `slates shared [cost]`, `slates action slot`,
//! `slates slot [action:probability,…]`.

use super::ColumnKind::{Flag, Float, Integer, List, OneOf};
use super::conditional::{
    PROBS_CACHE_FIELDS, check_probability_sum, encode_line_type, parse_line_type,
    read_cached_line_type, write_line_type,
};
use super::event::LineType;
use super::words::{self, misshapen, word};
use super::{Column, Draft, EventFault, EventLabels, Label, LabelType, Outcome, cache};
use crate::error::ErrorKind;
use crate::grammar::Parsed;
use crate::number;

/// The label type of VW's `--slates`. Each action belongs to one slot, and the shared line has the
/// cost of the whole slate.
#[derive(Clone, Copy, Debug)]
pub struct Slates;

const TYPE_COLUMN: usize = 0;
const LABELED_COLUMN: usize = 1;
const COST_COLUMN: usize = 2;
const SLOT_COLUMN: usize = 3;
const PROBS_COLUMN: usize = 4;

/// Parses a comma-separated list of `action:probability` into `label`. It lists either the chosen
/// action alone, or all actions with probabilities that sum to 1.
pub fn probabilities<'t>(input: &'t [u8], label: &mut Draft<'_, 't>) -> Parsed<'t, ()> {
    let (input, list) = word(input)?;
    for entry in label.list(list) {
        let (action, [Some(probability)]) = label.pieces(entry)? else {
            return Err(misshapen(entry).into());
        };
        let item = [words::integer(action)?, label.probability(probability)?];
        label.push(PROBS_COLUMN, &item);
    }
    Ok((input, check_probability_sum(label.label().items(PROBS_COLUMN + 2), list)?))
}

fn get_line_type(label: Label) -> Option<LineType> {
    LineType::from_index(label.number(TYPE_COLUMN))
}

impl LabelType for Slates {
    fn name(&self) -> &str {
        "slates"
    }

    fn columns(&self) -> &[Column] {
        const {
            &[
                Column::new("type", OneOf(LineType::NAMES)),
                Column::new("labeled", Flag).or(0.0),
                Column::new("cost", Float).or(0.0),
                Column::new("slot_id", Integer).or(0.0),
                Column::new("probs", List),
                Column::new("probs.action", Integer),
                Column::new("probs.prob", Float),
            ]
        }
    }

    fn parse<'t>(&self, words: &'t [u8], label: &mut Draft<'_, 't>) -> Parsed<'t, ()> {
        let (input, line_type) = parse_line_type(b"slates", words, label)?;
        let (input, argument) = word(input)?;
        match (line_type, argument) {
            (LineType::Action, []) => return Err(misshapen(words).into()),
            (LineType::Action, slot) => label.set(SLOT_COLUMN, words::integer(slot)?),
            (_, []) => {}
            (LineType::Shared, cost) => {
                let cost = label.float(cost)?;
                label.set(COST_COLUMN, cost);
            }
            (LineType::Slot, list) => probabilities(list, label)?.1,
        }
        label.set(LABELED_COLUMN, (line_type != LineType::Action && !argument.is_empty()).into());
        Ok((input, ()))
    }

    fn write(&self, label: Label, out: &mut Vec<u8>) {
        write_line_type("slates", label, out);
        if get_line_type(label) == Some(LineType::Action) || self.is_labelled(label) {
            out.push(b' ');
            match get_line_type(label) {
                Some(LineType::Shared) => number::write_float(out, label.number(COST_COLUMN)),
                Some(LineType::Action) => number::write_float(out, label.number(SLOT_COLUMN)),
                _ => words::write_items(out, label.list::<2>(PROBS_COLUMN), b','),
            }
        }
    }

    fn is_labelled(&self, label: Label) -> bool {
        label.number(LABELED_COLUMN) == 1.0
    }

    fn write_cache(&self, label: Label, out: &mut cache::Writer) -> Option<()> {
        out.byte(encode_line_type(label))?;
        out.float(1.0)?;
        out.byte(self.is_labelled(label).into())?;
        out.float(label.number(COST_COLUMN))?;
        out.integer(label.number(SLOT_COLUMN))?;
        out.list(label, PROBS_COLUMN, PROBS_CACHE_FIELDS)
    }

    fn read_cache(&self, reader: &mut cache::Reader, label: &mut Draft) -> Option<()> {
        read_cached_line_type(reader, label)?;
        reader.float()?;
        label.set(LABELED_COLUMN, (reader.bytes()? != [0]).into());
        label.set(COST_COLUMN, reader.float()?);
        label.set(SLOT_COLUMN, reader.integer()?);
        reader.list::<2>(label, PROBS_COLUMN, PROBS_CACHE_FIELDS)
    }

    fn is_shared(&self, label: Label) -> bool {
        get_line_type(label) == Some(LineType::Shared)
    }

    fn has_events(&self) -> bool {
        true
    }

    fn event(&self, labels: EventLabels) -> Result<Outcome, EventFault> {
        let actions = labels.validate_line_order(get_line_type)?;
        let slot_count = (labels.len() - actions.end) as f64;
        let shared_label = labels.clone().next().filter(|_| actions.start == 1);
        let cost = shared_label
            .filter(|&label| self.is_labelled(label))
            .map(|label| label.number(COST_COLUMN));
        for (line, label) in labels.enumerate() {
            if actions.contains(&line) && label.number(SLOT_COLUMN) >= slot_count {
                return Err(EventFault { line, kind: ErrorKind::NoSuchAction });
            } else if line >= actions.end && cost.is_some() && !self.is_labelled(label) {
                return Err(EventFault { line, kind: ErrorKind::MissingCost });
            }
        }
        Ok(Outcome { cost, ..Outcome::among(actions.len()) })
    }
}
