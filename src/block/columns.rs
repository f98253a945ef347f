//! How a label type describes its labels.

/// One column of a label type.
///
/// A dot nests a name in the [`List`](ColumnKind::List) or [`Record`](ColumnKind::Record) before
/// it: `costs` is followed by `costs.action` and `costs.cost`. A list of plain numbers has the one
/// column `item`. A list holds numbers only.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Column {
    /// The name, such as `weight`.
    pub name: &'static str,
    /// What it holds.
    pub kind: ColumnKind,
    /// What a row holds if its label does not say. NaN stands for null.
    pub default: f64,
    /// For a list, whether trees and JSON leave it out where it is empty.
    pub is_rare: bool,
}

/// What a [`Column`] holds. Numbers of every kind are kept as `f64`, with NaN for null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColumnKind {
    /// Any number.
    Float,
    /// A whole number from 0 to 2^32 - 1.
    Integer,
    /// 1 for true and 0 for false.
    Flag,
    /// The position of one of these names.
    OneOf(&'static [&'static str]),
    /// Bytes.
    Text,
    /// Any number of items, which the columns under its name describe.
    List,
    /// The columns under its name if its own number is 1, and otherwise null.
    Record,
}

impl Column {
    /// A column that is null or empty unless a label sets it.
    pub const fn new(name: &'static str, kind: ColumnKind) -> Column {
        Column { name, kind, default: f64::NAN, is_rare: false }
    }

    /// This column with another default.
    pub const fn or(self, default: f64) -> Column {
        Column { default, ..self }
    }

    /// This list, left out of trees and JSON where it is empty.
    pub const fn rare(self) -> Column {
        Column { is_rare: true, ..self }
    }

    /// The name after its last dot.
    pub(crate) fn short_name(&self) -> &'static str {
        self.name.rsplit('.').next().unwrap_or(self.name)
    }
}

/// A column and its place among the others.
#[derive(Debug)]
pub(crate) struct Node {
    pub column: Column,
    /// The list whose items it describes.
    pub list: Option<usize>,
    pub parent: Option<usize>,
}

impl Node {
    pub fn of(columns: &[Column], at: usize) -> Node {
        let outer = columns[at].name.rsplit_once('.').map(|(outer, _)| outer);
        let parent = columns[..at].iter().position(|other| Some(other.name) == outer);
        let list = parent.filter(|&parent| columns[parent].kind == ColumnKind::List);
        Node { column: columns[at].clone(), list, parent }
    }
}
