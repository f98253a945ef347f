//! Conditional contextual bandit labels: `ccb shared`, `ccb action`,
//! `ccb slot [outcome] [include]`.

use super::ColumnKind::{Float, Integer, List, OneOf, Record};
use super::cache::{self, Field};
use super::event::LineType;
use super::words::{self, misshapen, word};
use super::{Column, Draft, EventFault, EventLabels, Label, LabelType, Outcome};
use crate::error::ErrorKind;
use crate::grammar::{Fault, Parsed};

/// The label type of VW's `--ccb_explore_adf`. An event lists the actions, followed by one line per
/// slot with the slot's outcome and the actions that it may choose from.
#[derive(Clone, Copy, Debug)]
pub struct Conditional;

const TYPE_COLUMN: usize = 0;
const OUTCOME_COLUMN: usize = 1;
const COST_COLUMN: usize = 2;
const PROBS_COLUMN: usize = 3;
const INCLUDE_COLUMN: usize = 6;
pub(super) const PROBS_CACHE_FIELDS: &[Field] = &[Field::Integer(0), Field::Float(1)];

/// Parses `keyword` followed by a line type, and stores the line type in column 0.
pub(super) fn parse_line_type<'t>(
    keyword: &[u8],
    words: &'t [u8],
    label: &mut Draft<'_, 't>,
) -> Parsed<'t, LineType> {
    let (input, actual_keyword) = word(words)?;
    let (input, name) = word(input)?;
    let index = LineType::NAMES.iter().position(|candidate| candidate.as_bytes() == name);
    let line_type = index
        .and_then(|index| LineType::from_index(index as f64))
        .filter(|_| actual_keyword == keyword);
    let line_type = line_type.ok_or_else(|| misshapen(words))?;
    label.set(TYPE_COLUMN, line_type.to_index());
    Ok((input, line_type))
}

pub(super) fn write_line_type(keyword: &str, label: Label, out: &mut Vec<u8>) {
    out.extend(
        [keyword, " ", LineType::NAMES[label.number(TYPE_COLUMN) as usize]].concat().bytes(),
    );
}

/// The cache numbers line types from 1, and uses 0 for a line without one (NaN casts to 0).
pub(super) fn encode_line_type(label: Label) -> u8 {
    (label.number(TYPE_COLUMN) + 1.0) as u8
}

pub(super) fn read_cached_line_type(reader: &mut cache::Reader, label: &mut Draft) -> Option<()> {
    if let [byte @ 1..=u8::MAX] = reader.bytes()? {
        label.set(TYPE_COLUMN, LineType::from_index(f64::from(byte - 1))?.to_index());
    }
    Some(())
}

/// Checks that `probabilities` sum to 1, unless there is only one. An error is located at `word`.
pub(super) fn check_probability_sum<'t>(
    probabilities: &[f64],
    word: &'t [u8],
) -> Result<(), Fault<'t>> {
    match probabilities.len() == 1 || words::is_normalized(probabilities.iter().sum()) {
        true => Ok(()),
        false => Err(Fault { kind: ErrorKind::BadProbability, at: word }),
    }
}

/// Parses a slot's outcome into `label`: `action:cost:probability` for the chosen action, then
/// `,action:probability` for each other action.
pub fn outcome<'t>(input: &'t [u8], label: &mut Draft<'_, 't>) -> Parsed<'t, ()> {
    let (input, outcome) = word(input)?;
    for (index, entry) in label.list(outcome).enumerate() {
        let (action, probability) = match label.pieces(entry)? {
            (action, [Some(cost), Some(probability)]) if index == 0 => {
                let cost = label.float(cost)?;
                label.set(COST_COLUMN, cost);
                (action, probability)
            }
            (action, [Some(probability), None]) if index > 0 => (action, probability),
            _ => return Err(misshapen(entry).into()),
        };
        let item = [words::integer(action)?, label.probability(probability)?];
        label.push(PROBS_COLUMN, &item);
    }
    label.set(OUTCOME_COLUMN, 1.0);
    Ok((input, check_probability_sum(label.label().items(PROBS_COLUMN + 2), outcome)?))
}

impl LabelType for Conditional {
    fn name(&self) -> &str {
        "ccb"
    }

    fn columns(&self) -> &[Column] {
        const {
            &[
                Column::new("type", OneOf(LineType::NAMES)),
                Column::new("outcome", Record),
                Column::new("outcome.cost", Float),
                Column::new("outcome.probs", List),
                Column::new("outcome.probs.action", Integer),
                Column::new("outcome.probs.prob", Float),
                Column::new("include", List),
                Column::new("include.item", Integer),
            ]
        }
    }

    fn parse<'t>(&self, words: &'t [u8], label: &mut Draft<'_, 't>) -> Parsed<'t, ()> {
        let (mut input, line_type) = parse_line_type(b"ccb", words, label)?;
        // A slot has up to two more words, in either order: an outcome and an include list.
        for _ in 0..if line_type == LineType::Slot { 2 } else { 0 } {
            let (rest, next_word) = word(input)?;
            if !next_word.contains(&b':') {
                for action in label.list(next_word) {
                    label.push(INCLUDE_COLUMN, &[words::integer(action)?]);
                }
            } else if self.is_labelled(label.label()) {
                return Err(misshapen(next_word).into());
            } else {
                outcome(next_word, label)?;
            }
            input = rest;
        }
        Ok((input, ()))
    }

    fn write(&self, label: Label, out: &mut Vec<u8>) {
        write_line_type("ccb", label, out);
        for (index, [action, probability]) in label.list(PROBS_COLUMN).enumerate() {
            out.push(if index == 0 { b' ' } else { b',' });
            let cost = (index == 0).then(|| label.number(COST_COLUMN));
            words::write_joined(out, [action].into_iter().chain(cost).chain([probability]), b':');
        }
        if !label.items(INCLUDE_COLUMN + 1).is_empty() {
            out.push(b' ');
            words::write_items(out, label.list::<1>(INCLUDE_COLUMN), b',');
        }
    }

    fn is_labelled(&self, label: Label) -> bool {
        label.number(OUTCOME_COLUMN) == 1.0
    }

    fn write_cache(&self, label: Label, out: &mut cache::Writer) -> Option<()> {
        out.byte(encode_line_type(label))?;
        out.byte(self.is_labelled(label).into())?;
        if self.is_labelled(label) {
            out.float(label.number(COST_COLUMN))?;
            out.list(label, PROBS_COLUMN, PROBS_CACHE_FIELDS)?;
        }
        out.list(label, INCLUDE_COLUMN, &[Field::Integer(0)])?;
        out.float(1.0)
    }

    fn read_cache(&self, reader: &mut cache::Reader, label: &mut Draft) -> Option<()> {
        read_cached_line_type(reader, label)?;
        if reader.bytes()? != [0] {
            label.set(OUTCOME_COLUMN, 1.0);
            label.set(COST_COLUMN, reader.float()?);
            reader.list::<2>(label, PROBS_COLUMN, PROBS_CACHE_FIELDS)?;
        }
        reader.list::<1>(label, INCLUDE_COLUMN, &[Field::Integer(0)])?;
        reader.float().map(drop)
    }

    fn is_shared(&self, label: Label) -> bool {
        LineType::from_index(label.number(TYPE_COLUMN)) == Some(LineType::Shared)
    }

    fn has_events(&self) -> bool {
        true
    }

    fn event(&self, mut labels: EventLabels) -> Result<Outcome, EventFault> {
        let action_count = labels
            .validate_line_order(|label| LineType::from_index(label.number(TYPE_COLUMN)))?
            .len();
        let has_invalid_action = |label: Label| {
            let mut action_ids =
                label.items(PROBS_COLUMN + 1).iter().chain(label.items(INCLUDE_COLUMN + 1));
            action_ids.any(|&action| action >= action_count as f64)
        };
        match labels.position(has_invalid_action) {
            Some(line) => Err(EventFault { line, kind: ErrorKind::NoSuchAction }),
            None => Ok(Outcome::among(action_count)),
        }
    }
}
