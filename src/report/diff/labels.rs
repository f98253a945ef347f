//! A label of any type as a list of leaves, so that two can be compared part by part.

use std::fmt;

use crate::block::Row;
use crate::block::tree::{Branch, Key, Leaf, Visitor};
use crate::number::Float;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    Key(&'static str),
    Item(usize),
}

/// The way to a part of a label.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Path(Vec<Step>);

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(".label")?;
        self.0.iter().try_for_each(|step| match step {
            Step::Key(key) => write!(f, ".{key}"),
            Step::Item(position) => write!(f, "[{position}]"),
        })
    }
}

/// The leaves that say something, sorted by path. A plain label is its number, whatever its type
/// calls that, and its weight is left to the row.
pub(super) fn leaves<V: Float>(row: Row<'_, V>) -> Vec<(Path, Leaf<'_>)> {
    let mut flat = Flat { weight: row.weight(), ..Flat::default() };
    row.label().walk(None, &mut flat);
    flat.leaves.sort_by(|one, other| one.0.cmp(&other.0));
    flat.leaves
}

#[derive(Default)]
struct Flat<'a> {
    weight: f64,
    path: Path,
    /// How many parts each open branch has had.
    counts: Vec<usize>,
    leaves: Vec<(Path, Leaf<'a>)>,
}

impl<'a> Visitor<'a> for Flat<'a> {
    fn leaf(&mut self, key: Key, leaf: Leaf<'a>) {
        self.open(key, Branch::Record);
        match (&self.path.0[..], leaf) {
            (_, Leaf::Null) | ([Step::Key("initial")], Leaf::Double(0.0)) => {}
            ([Step::Key("weight")], Leaf::Double(weight)) if weight == self.weight => {}
            ([Step::Key("value" | "class")], _) if self.counts[0] == 1 => {
                self.leaves.push((Path::default(), leaf));
            }
            _ => self.leaves.push((self.path.clone(), leaf)),
        }
        self.close(Branch::Record);
    }

    fn open(&mut self, key: Key, _: Branch) {
        if let Some(count) = self.counts.last_mut() {
            self.path.0.push(key.map_or(Step::Item(*count), Step::Key));
            *count += 1;
        }
        self.counts.push(0);
    }

    fn close(&mut self, _: Branch) {
        self.path.0.pop();
        self.counts.pop();
    }
}
