//! Comparing one row with another.

use bstr::BStr;

use super::pairs::pairs;
use super::rules::Rules;
use super::{features, labels};
use crate::block::Row;
use crate::block::tree::Leaf;
use crate::number::Float;

/// A path within a row, and what each side has there.
pub(super) type Found = (String, [Option<String>; 2]);

/// Sees every pair of rows in order.
pub(super) struct Comparison<'r> {
    rules: &'r Rules,
    /// The event of each side's last row.
    events: [Option<u64>; 2],
    /// The source and the qid of each side's last row.
    queries: [Option<(usize, u64)>; 2],
    found: Vec<Found>,
}

impl<'r> Comparison<'r> {
    pub fn new(rules: &'r Rules) -> Self {
        Comparison { rules, events: [None; 2], queries: [None; 2], found: Vec::new() }
    }

    /// Where the next two rows differ.
    pub fn of<V: Float>(&mut self, rows: [Option<Row<V>>; 2]) -> std::vec::Drain<'_, Found> {
        match rows {
            [Some(left), Some(right)] => self.rows([left, right]),
            _ => self.found.push((String::new(), rows.map(|row| row.map(|_| "a row".into())))),
        }
        self.found.drain(..)
    }

    fn rows<V: Float>(&mut self, rows: [Row<V>; 2]) {
        if self.rules.either(|config| config.syntax.has_events) {
            let events = rows.map(Row::event);
            let before = std::mem::replace(&mut self.events, events);
            let starts = [0, 1].map(|side| Some(Leaf::Flag(events[side] != before[side])));
            self.leaves(|| ".starts_event".into(), starts);
        }
        // Equal qids are two queries if a file ends between them. Unequal qids are reported below.
        let queries = rows.map(|row| Some((row.block.position.source, row.qid()?)));
        let previous = std::mem::replace(&mut self.queries, queries);
        let are_equal = |pair: [Option<(usize, u64)>; 2]| {
            pair[0].zip(pair[1]).is_some_and(|(left, right)| left.1 == right.1)
        };
        if are_equal(queries) && are_equal(previous) {
            let starts = [0, 1].map(|side| Some(Leaf::Flag(queries[side] != previous[side])));
            self.leaves(|| ".starts_query".into(), starts);
        }
        let [left, right] = rows.map(labels::leaves);
        for pair in pairs([&left, &right], |(path, _)| path) {
            let path = || pair[0].or(pair[1]).map(|(path, _)| path.to_string()).unwrap_or_default();
            self.leaves(path, pair.map(|part| part.map(|&(_, leaf)| leaf)));
        }
        self.leaves(|| ".weight".into(), rows.map(|row| Some(Leaf::Double(row.weight()))));
        self.leaves(|| ".qid".into(), rows.map(|row| row.qid_leaf()));
        self.leaves(|| ".sid".into(), rows.map(|row| row.sid().map(Leaf::whole)));
        self.leaves(|| ".tag".into(), rows.map(|row| text(row.tag())));
        self.leaves(|| ".comment".into(), rows.map(|row| text(row.comment())));
        features::compare(self.rules, rows, &mut self.found);
    }

    fn leaves(&mut self, path: impl FnOnce() -> String, leaves: [Option<Leaf>; 2]) {
        // A cache holds labels and weights as `f32`.
        let is_narrow = self.rules.either(|config| config.syntax.format.rounds_to_f32);
        let leaves = leaves.map(|leaf| match leaf {
            Some(Leaf::Double(number)) if is_narrow => Some(Leaf::Single(number as f32)),
            _ => leaf,
        });
        let number = |leaf| match leaf? {
            Leaf::Single(number) => Some(number.into()),
            Leaf::Double(number) => Some(number),
            Leaf::Integer(number) => Some(number as f64),
            _ => None,
        };
        let are_ids = matches!(leaves, [Some(Leaf::Integer(_)), Some(Leaf::Integer(_))]);
        let agree = match leaves.map(number) {
            [Some(left), Some(right)] if !are_ids => self.rules.agree([left, right]),
            _ => leaves[0] == leaves[1],
        };
        if !agree {
            self.found.push((path(), leaves.map(|leaf| Some(leaf?.to_string()))));
        }
    }
}

/// An empty tag or comment is as good as none.
fn text(text: Option<&BStr>) -> Option<Leaf<'_>> {
    text.filter(|text| !text.is_empty()).map(|text| Leaf::Text(text))
}
