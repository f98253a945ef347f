//! Contextual bandit labels: `action[:cost[:probability]] …`, or `shared`.

use super::ColumnKind::{Flag, Float, Integer, List};
use super::cache::{self, Field};
use super::event::LineType;
use super::words::{self, misshapen, word};
use super::{Column, Draft, EventFault, EventLabels, Label, LabelType, Outcome};
use crate::error::ErrorKind;
use crate::grammar::Parsed;
use crate::number;

/// The contextual bandit label types. A label is a list of actions, each with its observed cost and
/// the probability with which the logging policy chose it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bandit {
    /// VW's `--cb`: each example is one line.
    Single,
    /// VW's `--cb_adf`: each example is an event with one line per action.
    Adf,
    /// VW's `--cb --eval`: the label starts with the action of the policy being evaluated.
    Eval,
}

const SHARED_COLUMN: usize = 0;
const COSTS_COLUMN: usize = 1;
const GRAPH_COLUMN: usize = 5;
const ACTION_COLUMN: usize = 9;
const COLUMNS: &[Column] = &[
    Column::new("shared", Flag).or(0.0),
    Column::new("costs", List),
    Column::new("costs.action", Integer),
    Column::new("costs.cost", Float),
    Column::new("costs.prob", Float),
    Column::new("graph", List).rare(),
    Column::new("graph.row", Integer),
    Column::new("graph.column", Integer),
    Column::new("graph.value", Float),
    Column::new("action", Integer),
];
const CACHE_FIELDS: &[Field] =
    &[Field::Float(1), Field::Integer(0), Field::Float(2), Field::Unused];
/// The cache encoding of a shared line: the hash of `shared`, a null cost and a probability of -1.
const SHARED_ENTRY: [f64; 3] = [357_971_040.0, f64::NAN, -1.0];

/// Parses `action[:cost[:probability]]` into `[action, cost, probability]`. A missing cost is NaN,
/// and a missing probability is 0.
pub fn entry<'t>(input: &'t [u8], label: &mut Draft<'_, 't>) -> Parsed<'t, [f64; 3]> {
    let (input, entry) = word(input)?;
    let (action, [cost, probability]) = label.pieces(entry)?;
    if action == b"shared" || action == b"graph" {
        return Err(misshapen(entry).into());
    }
    let action = label.id(action)?;
    let cost = cost.map_or(Ok(f64::NAN), |cost| label.float(cost))?;
    let probability = probability.map_or(Ok(0.0), |probability| label.probability(probability))?;
    Ok((input, [action, cost, probability]))
}

/// Parses the optional suffix of `shared`: the keyword `graph`, then `row,column,value` triples.
fn parse_graph<'t>(input: &'t [u8], label: &mut Draft<'_, 't>) -> Parsed<'t, ()> {
    let (mut input, b"graph") = word(input)? else { return Ok((input, ())) };
    while let (rest, triple @ [_, ..]) = word(input)? {
        let mut fields = label.list(triple);
        let [Some(row), Some(column), Some(value), None] = std::array::from_fn(|_| fields.next())
        else {
            return Err(misshapen(triple).into());
        };
        let item = [words::integer(row)?, words::integer(column)?, label.float(value)?];
        label.push(GRAPH_COLUMN, &item);
        input = rest;
    }
    Ok((input, ()))
}

impl LabelType for Bandit {
    fn name(&self) -> &str {
        match self {
            Bandit::Single => "cb",
            Bandit::Adf => "cb_adf",
            Bandit::Eval => "cb_eval",
        }
    }

    fn columns(&self) -> &[Column] {
        if *self == Bandit::Eval { COLUMNS } else { &COLUMNS[..ACTION_COLUMN] }
    }

    fn parse<'t>(&self, words: &'t [u8], label: &mut Draft<'_, 't>) -> Parsed<'t, ()> {
        let mut input = words;
        if *self == Bandit::Eval {
            let (rest @ [_, ..], action) = word(input)? else {
                return Err(misshapen(words).into());
            };
            let action = label.id(action)?;
            label.set(ACTION_COLUMN, action);
            input = rest;
        }
        if let (rest, b"shared") = word(input)? {
            label.set(SHARED_COLUMN, 1.0);
            return parse_graph(rest, label);
        }
        let mut has_cost = false;
        while !input.is_empty() {
            let (rest, item) = entry(input, label)?;
            label.push(COSTS_COLUMN, &item);
            has_cost |= !item[1].is_nan();
            input = rest;
        }
        if has_cost && !self.is_labelled(label.label()) {
            label.doubt(words);
        }
        Ok((input, ()))
    }

    fn write(&self, label: Label, out: &mut Vec<u8>) {
        if *self == Bandit::Eval {
            number::write_float(out, label.number(ACTION_COLUMN));
            out.push(b' ');
        }
        if self.is_shared(label) {
            out.extend_from_slice(b"shared");
        }
        for (index, triple) in label.list::<3>(GRAPH_COLUMN).enumerate() {
            out.extend_from_slice(if index == 0 { b" graph " } else { b" " });
            words::write_joined(out, triple, b',');
        }
        words::write_items(out, label.list::<3>(COSTS_COLUMN), b' ');
    }

    fn is_labelled(&self, label: Label) -> bool {
        label.list(COSTS_COLUMN).any(|[_, cost, probability]| !cost.is_nan() && probability > 0.0)
    }

    fn write_cache(&self, label: Label, out: &mut cache::Writer) -> Option<()> {
        if *self == Bandit::Eval {
            // VW has no null for this field, and writes 0 for a missing action.
            out.integer(label.number(ACTION_COLUMN).max(0.0))?;
        }
        if self.is_shared(label) {
            out.integer(1.0)?;
            out.item(CACHE_FIELDS, |index| SHARED_ENTRY[index])?;
        } else {
            out.list(label, COSTS_COLUMN, CACHE_FIELDS)?;
        }
        // The cache format cannot store a graph.
        out.float(1.0).filter(|()| label.items(GRAPH_COLUMN + 1).is_empty())
    }

    fn read_cache(&self, reader: &mut cache::Reader, label: &mut Draft) -> Option<()> {
        let action = if *self == Bandit::Eval { Some(reader.integer()?) } else { None };
        reader.items(CACHE_FIELDS, |item| match item {
            [_, _, -1.0] => label.set(SHARED_COLUMN, 1.0),
            _ => label.push(COSTS_COLUMN, &item),
        })?;
        if let Some(action) = action.filter(|_| !label.label().is_default()) {
            label.set(ACTION_COLUMN, action);
        }
        reader.float().map(drop)
    }

    fn is_shared(&self, label: Label) -> bool {
        label.number(SHARED_COLUMN) == 1.0
    }

    fn has_events(&self) -> bool {
        *self == Bandit::Adf
    }

    /// The chosen action is the line that has a cost. The action ID on that line is ignored.
    fn event(&self, labels: EventLabels) -> Result<Outcome, EventFault> {
        let get_line_type = |label: Label| {
            Some(if self.is_shared(label) { LineType::Shared } else { LineType::Action })
        };
        let actions = labels.validate_line_order(get_line_type)?;
        let mut outcome = Outcome::among(actions.len());
        for (line, label) in labels.enumerate() {
            for [_, cost, probability] in label.list(COSTS_COLUMN) {
                if cost.is_nan() || outcome.cost.is_some() {
                    let kind = if cost.is_nan() {
                        ErrorKind::MissingCost
                    } else {
                        ErrorKind::SeveralCosts
                    };
                    return Err(EventFault { line, kind });
                }
                // A shared line with a cost can only come from a corrupt cache or table.
                let error = EventFault { line, kind: ErrorKind::BadLabelShape };
                outcome.chosen = Some(line.checked_sub(actions.start).ok_or(error)?);
                outcome.cost = Some(cost);
                outcome.probability = Some(probability).filter(|&probability| probability > 0.0);
            }
        }
        Ok(outcome)
    }
}
