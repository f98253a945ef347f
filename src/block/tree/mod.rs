//! Rows and labels as trees. One walk serves printing, JSON and comparing, for any label type.

mod json;
mod print;

pub(crate) use json::write_json;

use super::{ColumnKind, Feature, Label, Row};
use crate::number::Float;

/// A value that has no parts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Leaf<'a> {
    /// Nothing.
    Null,
    /// True or false.
    Flag(bool),
    /// A whole number.
    Integer(i128),
    /// A value of a row that was read as `f32`.
    Single(f32),
    /// Any other number.
    Double(f64),
    /// Bytes, which need not be UTF-8.
    Text(&'a [u8]),
}

/// A value that has parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Branch {
    /// Parts without keys.
    List,
    /// Parts with keys.
    Record,
}

/// The name of a record's part. The root and a list's items have none.
pub type Key = Option<&'static str>;

/// What is told about the parts of a tree, in order.
pub trait Visitor<'a> {
    /// A part that has no parts.
    fn leaf(&mut self, key: Key, leaf: Leaf<'a>);
    /// The start of a part that has parts.
    fn open(&mut self, key: Key, branch: Branch);
    /// The end of the part that was opened last.
    fn close(&mut self, branch: Branch);

    /// A part whose own parts are what `fill` tells.
    #[inline]
    fn branch(&mut self, key: Key, branch: Branch, fill: impl FnOnce(&mut Self)) {
        self.open(key, branch);
        fill(self);
        self.close(branch);
    }
}

impl Leaf<'_> {
    pub(crate) fn whole(number: impl Into<i128>) -> Self {
        Leaf::Integer(number.into())
    }

    pub(crate) fn value<V: Float>(value: V) -> Self {
        let wide: f64 = value.into();
        if size_of::<V>() == 4 { Leaf::Single(wide as f32) } else { Leaf::Double(wide) }
    }
}

impl<'a, V: Float> Row<'a, V> {
    /// Tells `visitor` the row's parts, as `featline inspect --json` prints them.
    pub fn walk(self, visitor: &mut impl Visitor<'a>) {
        let integer = |number: Option<u64>| number.map_or(Leaf::Null, Leaf::whole);
        let tag = self.tag().map(|tag| Leaf::Text(tag));
        visitor.branch(None, Branch::Record, |visitor| {
            visitor.leaf(Some("line"), integer(self.line()));
            self.walk_label(Some("label"), visitor);
            if self.block.has_namespaces {
                visitor.leaf(Some("tag"), tag.unwrap_or(Leaf::Text(b"")));
                visitor.leaf(Some("event"), integer(self.event()));
                return self.walk_namespaces(visitor);
            }
            visitor.leaf(Some("weight"), Leaf::Double(self.weight()));
            visitor.leaf(Some("qid"), self.qid_leaf().unwrap_or(Leaf::Null));
            for (key, leaf) in [("sid", self.sid().map(Leaf::whole)), ("tag", tag)] {
                leaf.into_iter().for_each(|leaf| visitor.leaf(Some(key), leaf));
            }
            visitor
                .leaf(Some("comment"), self.comment().map_or(Leaf::Null, |text| Leaf::Text(text)));
            walk_features(self.features(), false, visitor);
        });
    }

    pub(crate) fn qid_leaf(self) -> Option<Leaf<'a>> {
        let signed = |qid: u64| Leaf::whole(qid.cast_signed());
        self.qid().map(if self.block.has_signed_qids { signed } else { Leaf::whole })
    }

    /// Outside VW a label that is one number, list or word stands for itself, unless it has an
    /// initial score.
    fn walk_label(self, key: Key, visitor: &mut impl Visitor<'a>) {
        let label = self.label();
        let is_single = label.labels.values().is_some() || label.labels.parts(None).count() == 1;
        match is_single && !self.block.has_namespaces && label.position("initial").is_none() {
            true => label.walk_column(key, 0, visitor),
            false => label.walk(key, visitor),
        }
    }

    fn walk_namespaces(self, visitor: &mut impl Visitor<'a>) {
        visitor.branch(Some("namespaces"), Branch::List, |visitor| {
            for namespace in self.namespaces() {
                visitor.branch(None, Branch::Record, |visitor| {
                    visitor.leaf(Some("name"), Leaf::Text(namespace.name()));
                    walk_features(namespace.features(), true, visitor);
                });
            }
        });
    }
}

fn walk_features<'a, V: Float>(
    features: impl Iterator<Item = Feature<'a, V>>,
    with_names: bool,
    visitor: &mut impl Visitor<'a>,
) {
    visitor.branch(Some("features"), Branch::List, |visitor| {
        for feature in features {
            visitor.branch(None, Branch::Record, |visitor| {
                if with_names {
                    visitor.leaf(Some("name"), Leaf::Text(feature.name));
                }
                if let Some(string) = feature.string {
                    visitor.leaf(Some("string"), Leaf::Text(string));
                }
                if let Some(field) = feature.field {
                    visitor.leaf(Some("field"), Leaf::whole(field));
                }
                visitor.leaf(Some("index"), Leaf::whole(feature.index));
                visitor.leaf(Some("value"), Leaf::value(feature.value));
            });
        }
    });
}

impl<'a> Label<'a> {
    /// Tells `visitor` the label's parts, as its columns describe them.
    pub fn walk(self, key: Key, visitor: &mut impl Visitor<'a>) {
        match self.labels.nodes.is_empty() {
            true => visitor.leaf(key, Leaf::Null),
            false => self.walk_record(key, None, visitor),
        }
    }

    fn walk_record(self, key: Key, record: Option<usize>, visitor: &mut impl Visitor<'a>) {
        visitor.branch(key, Branch::Record, |visitor| {
            for (column, name) in self.labels.parts(record) {
                self.walk_column(Some(name), column, visitor);
            }
        });
    }

    fn walk_column(self, key: Key, at: usize, visitor: &mut impl Visitor<'a>) {
        let column = &self.labels.nodes[at].column;
        match column.kind {
            ColumnKind::Text => visitor.leaf(key, Leaf::Text(self.text(at))),
            ColumnKind::List if column.is_rare && self.items(at + 1).is_empty() => {}
            ColumnKind::List => visitor.branch(key, Branch::List, |visitor| {
                (0..self.items(at + 1).len()).for_each(|item| self.walk_item(at, item, visitor));
            }),
            ColumnKind::Record if self.number(at) == 1.0 => {
                self.walk_record(key, Some(at), visitor)
            }
            kind => visitor.leaf(key, number_leaf(kind, self.number(at))),
        }
    }

    fn walk_item(self, list: usize, item: usize, visitor: &mut impl Visitor<'a>) {
        let leaf = |at: usize| number_leaf(self.labels.nodes[at].column.kind, self.items(at)[item]);
        if self.labels.is_plain_list(list) {
            return visitor.leaf(None, leaf(list + 1));
        }
        visitor.branch(None, Branch::Record, |visitor| {
            self.labels.parts(Some(list)).for_each(|(at, name)| visitor.leaf(Some(name), leaf(at)));
        });
    }
}

impl super::Labels {
    /// The position and short name of each column directly under `parent`.
    pub(crate) fn parts(
        &self,
        parent: Option<usize>,
    ) -> impl Iterator<Item = (usize, &'static str)> {
        let nodes = self.nodes.iter().enumerate().filter(move |(_, node)| node.parent == parent);
        nodes.map(|(at, node)| (at, node.column.short_name()))
    }

    /// Whether the items of `list` are numbers, and not records.
    pub(crate) fn is_plain_list(&self, list: usize) -> bool {
        self.nodes[list + 1].column.short_name() == "item"
    }
}

fn number_leaf(kind: ColumnKind, number: f64) -> Leaf<'static> {
    match kind {
        _ if number.is_nan() => Leaf::Null,
        ColumnKind::Float => Leaf::Double(number),
        ColumnKind::Integer => Leaf::whole(number as u64),
        ColumnKind::Flag => Leaf::Flag(number != 0.0),
        ColumnKind::OneOf(names) => {
            names.get(number as usize).map_or(Leaf::Null, |name| Leaf::Text(name.as_bytes()))
        }
        ColumnKind::Text | ColumnKind::List | ColumnKind::Record => Leaf::Null,
    }
}
