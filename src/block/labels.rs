//! Labels of any type, as flat columns.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use bstr::BStr;

use super::Texts;
use super::columns::{Column, ColumnKind, Node};
use crate::error::Result;
use crate::memory::reserve;

/// The labels of some rows: an array for each [`Column`] of their type.
///
/// ```
/// use featline::{Input, Options, options::LabelKind};
///
/// let data = Options::new().label(LabelKind::Multilabel).load(Input::bytes(b"3,7 1:1\n5 2:1\n"))?;
/// assert_eq!(data.labels.offsets("classes"), Some(&[0, 2, 3][..]));
/// assert_eq!(data.labels.numbers("classes.item"), Some(&[3.0, 7.0, 5.0][..]));
/// # Ok::<(), featline::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Labels {
    pub(crate) nodes: Arc<[Node]>,
    pub(crate) arrays: Vec<Array>,
    rows: usize,
}

/// The contents of one [`Column`].
#[derive(Clone, Debug, PartialEq)]
pub enum Array {
    /// A number for each row, or within a list for each item. NaN stands for null.
    Numbers(Vec<f64>),
    /// Where each row's items start, and then where the last row's end.
    Offsets(Vec<usize>),
    /// A text for each row.
    Texts(Texts),
}

impl Labels {
    /// No labels yet, of a type with these columns.
    pub fn new(columns: &[Column]) -> Labels {
        let nodes = (0..columns.len()).map(|at| Node::of(columns, at)).collect();
        let arrays = columns.iter().map(|column| match column.kind {
            ColumnKind::List => Array::Offsets(vec![0]),
            ColumnKind::Text => Array::Texts(Texts::default()),
            _ => Array::Numbers(Vec::new()),
        });
        Labels { nodes, arrays: arrays.collect(), rows: 0 }
    }

    /// How many rows there are.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The columns, in their declared order.
    pub fn columns(&self) -> impl ExactSizeIterator<Item = &Column> {
        self.nodes.iter().map(|node| &node.column)
    }

    /// Each column with its contents, without a copy.
    pub fn into_arrays(self) -> Vec<(Column, Array)> {
        self.nodes.iter().map(|node| node.column.clone()).zip(self.arrays).collect()
    }

    /// The contents of the column called `name`.
    pub fn array(&self, name: &str) -> Option<&Array> {
        Some(&self.arrays[self.columns().position(|column| column.name == name)?])
    }

    /// The numbers of the column called `name`.
    pub fn numbers(&self, name: &str) -> Option<&[f64]> {
        self.array(name)?.numbers()
    }

    /// The offsets of the list called `name`.
    pub fn offsets(&self, name: &str) -> Option<&[usize]> {
        self.array(name)?.offsets()
    }

    /// Each row's target or class, if the type has one: that is, if its first column is `value` or
    /// `class`. It is NaN for a row without a label.
    #[inline]
    pub fn values(&self) -> Option<&[f64]> {
        let is_plain = matches!(self.nodes.first()?.column.name, "value" | "class");
        self.arrays[0].numbers().filter(|_| is_plain)
    }

    /// The label of one row.
    #[inline]
    pub fn get(&self, row: usize) -> Label<'_> {
        Label { labels: self, row }
    }

    /// Adds a row that holds the defaults.
    #[inline(always)]
    pub(crate) fn push_default(&mut self) {
        self.rows += 1;
        for (array, node) in self.arrays.iter_mut().zip(&*self.nodes) {
            match array {
                Array::Numbers(numbers) if node.list.is_none() => numbers.push(node.column.default),
                Array::Numbers(_) => {}
                Array::Offsets(offsets) => offsets.push(offsets[self.rows - 1]),
                Array::Texts(texts) => texts.push(b""),
            }
        }
    }

    /// Adds a row that holds `value` in its first column, and otherwise the defaults.
    #[inline(always)]
    pub(crate) fn push_value(&mut self, value: f64) {
        if let [Array::Numbers(values)] = &mut self.arrays[..] {
            values.push(value);
            self.rows += 1;
        } else {
            self.push_default();
            self.set(0, value);
        }
    }

    /// Sets the last row's number in the column at this position.
    #[inline]
    pub(crate) fn set(&mut self, column: usize, number: f64) {
        self.set_in_row(self.rows - 1, column, number);
    }

    #[inline]
    pub(crate) fn set_in_row(&mut self, row: usize, column: usize, number: f64) {
        if let Array::Numbers(numbers) = &mut self.arrays[column] {
            numbers[row] = number;
        }
    }

    /// Sets the last row's text in the column at this position.
    pub(crate) fn set_text(&mut self, column: usize, text: &[u8]) {
        if let Array::Texts(texts) = &mut self.arrays[column] {
            texts.resize(self.rows - 1);
            texts.push(text);
        }
    }

    /// Adds to the last row's list at this position an item, with a number for each of its columns.
    #[inline]
    pub(crate) fn push_item(&mut self, list: usize, item: &[f64]) {
        if let [Array::Offsets(offsets), columns @ ..] = &mut self.arrays[list..=list + item.len()]
        {
            offsets[self.rows] += 1;
            for (column, &number) in columns.iter_mut().zip(item) {
                if let Array::Numbers(numbers) = column {
                    numbers.push(number);
                }
            }
        }
    }

    /// Where the numbers of `rows` lie in the column at this position.
    #[inline]
    pub(crate) fn extent(&self, column: usize, rows: Range<usize>) -> Range<usize> {
        match self.nodes[column].list.and_then(|list| self.arrays[list].offsets()) {
            Some(offsets) => offsets[rows.start]..offsets[rows.end],
            None => rows,
        }
    }

    pub(crate) fn truncate(&mut self, rows: usize) {
        self.rows = rows;
        for column in 0..self.arrays.len() {
            let end = self.extent(column, 0..rows).end;
            match &mut self.arrays[column] {
                Array::Numbers(numbers) => numbers.truncate(end),
                Array::Offsets(offsets) => offsets.truncate(end + 1),
                Array::Texts(texts) => texts.resize(end),
            }
        }
    }

    /// Makes room for some rows of `other`, as [`reserve`] does.
    pub(crate) fn reserve(
        &mut self,
        other: &Labels,
        rows: Range<usize>,
        share: Option<f64>,
    ) -> Result<()> {
        self.arrays.iter_mut().zip(&other.arrays).enumerate().try_for_each(|(column, arrays)| {
            let more = other.extent(column, rows.clone()).len();
            match arrays {
                (Array::Numbers(ours), _) => reserve(ours, more, share),
                (Array::Offsets(ours), _) => reserve(ours, more, share),
                (Array::Texts(ours), Array::Texts(theirs)) => ours.reserve(
                    more,
                    theirs.offsets()[rows.end] - theirs.offsets()[rows.start],
                    share,
                ),
                _ => Ok(()),
            }
        })
    }

    /// Appends some rows of labels of the same type.
    pub(crate) fn extend(&mut self, other: &Labels, rows: Range<usize>) {
        for (column, arrays) in self.arrays.iter_mut().zip(&other.arrays).enumerate() {
            let extent = other.extent(column, rows.clone());
            match arrays {
                (Array::Numbers(ours), Array::Numbers(more)) => ours.extend(&more[extent]),
                (Array::Offsets(ours), Array::Offsets(more)) => {
                    let (before, first) = (ours[self.rows], more[extent.start]);
                    ours.extend(more[1..][extent].iter().map(|end| end - first + before));
                }
                (Array::Texts(ours), Array::Texts(more)) => {
                    extent.for_each(|row| ours.push(more.at(row)));
                }
                _ => unreachable!("the labels are of one type"),
            }
        }
        self.rows += rows.len();
    }

    /// Gives every row the default of the column called `name`, if there is one.
    pub(crate) fn reset(&mut self, name: &str) {
        for (array, node) in self.arrays.iter_mut().zip(&*self.nodes) {
            if let Array::Numbers(numbers) = array
                && node.column.name == name
            {
                numbers.fill(node.column.default);
            }
        }
    }

    /// No labels yet, of the same type.
    pub(crate) fn clone_empty(&self) -> Labels {
        Labels::new(&self.columns().cloned().collect::<Vec<_>>())
    }
}

impl Array {
    #[inline]
    pub(crate) fn numbers(&self) -> Option<&[f64]> {
        if let Array::Numbers(numbers) = self { Some(numbers) } else { None }
    }

    #[inline]
    pub(crate) fn offsets(&self) -> Option<&[usize]> {
        if let Array::Offsets(offsets) = self { Some(offsets) } else { None }
    }
}

impl fmt::Debug for Labels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.columns().map(|column| column.name).zip(&self.arrays)).finish()
    }
}

/// One row of [`Labels`]. It prints as a tree.
#[derive(Clone, Copy)]
pub struct Label<'a> {
    pub(crate) labels: &'a Labels,
    pub(crate) row: usize,
}

impl<'a> Label<'a> {
    /// The label as one number, such as a target or a class. NaN stands for null.
    #[inline]
    pub fn value(self) -> f64 {
        self.labels.values().map_or(f64::NAN, |values| values[self.row])
    }

    /// The position of the column called `name`.
    pub fn position(self, name: &str) -> Option<usize> {
        self.labels.columns().position(|column| column.name == name)
    }

    /// The number in the column at this position. NaN stands for null.
    #[inline(always)]
    pub fn number(self, column: usize) -> f64 {
        self.labels.arrays[column].numbers().map_or(f64::NAN, |numbers| numbers[self.row])
    }

    /// The numbers of a list's items, in the column at this position.
    #[inline]
    pub fn items(self, column: usize) -> &'a [f64] {
        let extent = self.labels.extent(column, self.row..self.row + 1);
        self.labels.arrays[column].numbers().map_or(&[], |numbers| &numbers[extent])
    }

    /// The items of the list at this position, each with a number for its first `N` columns.
    #[inline]
    pub fn list<const N: usize>(self, list: usize) -> impl ExactSizeIterator<Item = [f64; N]> {
        let arrays = &self.labels.arrays[list..];
        let items = arrays[0].offsets().map_or(0..0, |ends| ends[self.row]..ends[self.row + 1]);
        items.map(move |item| {
            std::array::from_fn(|at| {
                arrays[1 + at].numbers().map_or(f64::NAN, |numbers| numbers[item])
            })
        })
    }

    /// The text in the column at this position.
    pub fn text(self, column: usize) -> &'a BStr {
        match &self.labels.arrays[column] {
            Array::Texts(texts) => texts.at(self.row),
            _ => BStr::new(""),
        }
    }

    /// Whether it holds nothing but its type's defaults, as a line without a label does.
    pub fn is_default(self) -> bool {
        self.labels.nodes.iter().enumerate().all(|(at, node)| match &self.labels.arrays[at] {
            Array::Numbers(_) if node.list.is_some() => self.items(at).is_empty(),
            Array::Numbers(numbers) => {
                let (number, default) = (numbers[self.row], node.column.default);
                number == default || number.is_nan() && default.is_nan()
            }
            Array::Offsets(_) => true,
            Array::Texts(texts) => texts.at(self.row).is_empty(),
        })
    }
}
