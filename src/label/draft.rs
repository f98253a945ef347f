//! The builder for the label that is being parsed.

use crate::block::{Label, Labels};
use crate::error::ErrorKind;
use crate::grammar::Fault;

/// A builder for one row's label, which [`LabelType::parse`](super::LabelType::parse) fills in.
///
/// Every column starts with its default. Methods refer to a column by its index in
/// [`LabelType::columns`](super::LabelType::columns).
///
/// ```
/// use featline::label::{Draft, LabelType, Labels, simple::Simple};
///
/// let mut labels = Labels::new(Simple.columns());
/// Simple.parse(b"1 0.5", &mut Draft::new(&mut labels)).unwrap();
/// assert_eq!(labels.numbers("weight"), Some(&[0.5][..]));
/// ```
pub struct Draft<'a, 't> {
    labels: &'a mut Labels,
    /// Whether `on_error` is `repair`.
    pub(crate) is_repair_enabled: bool,
    /// The first error that was repaired.
    pub(crate) repaired_error: Option<Fault<'t>>,
    /// The first warning.
    pub(crate) warning: Option<Fault<'t>>,
}

impl<'a, 't> Draft<'a, 't> {
    /// Appends a row of defaults to `labels`, and returns a builder for it.
    #[inline(always)]
    pub fn new(labels: &'a mut Labels) -> Self {
        labels.push_default();
        Draft { labels, is_repair_enabled: false, repaired_error: None, warning: None }
    }

    /// Returns the label in its current state.
    #[inline]
    pub fn label(&self) -> Label<'_> {
        self.labels.get(self.labels.rows() - 1)
    }

    /// Sets the numeric column at index `column`.
    #[inline]
    pub fn set(&mut self, column: usize, number: f64) {
        self.labels.set(column, number);
    }

    /// Sets the text column at index `column`.
    pub fn set_text(&mut self, column: usize, text: &[u8]) {
        self.labels.set_text(column, text);
    }

    /// Appends an item to the list column at index `list`. `item` has one number for each column
    /// that is nested in the list.
    #[inline]
    pub fn push(&mut self, list: usize, item: &[f64]) {
        self.labels.push_item(list, item);
    }

    /// Handles a recoverable error. If `on_error` is `repair`, it records `error` and returns
    /// `Ok(replacement)`. Otherwise it returns `Err(error)`.
    pub fn repair(&mut self, error: Fault<'t>, replacement: f64) -> Result<f64, Fault<'t>> {
        if !self.is_repair_enabled {
            return Err(error);
        }
        self.repaired_error.get_or_insert(error);
        Ok(replacement)
    }

    /// Records a warning that `text`, a slice of the label, is valid but probably a mistake.
    /// `check` reports the first such warning of each label.
    pub fn doubt(&mut self, text: &'t [u8]) {
        self.warning.get_or_insert(Fault { kind: ErrorKind::DoubtfulLabel, at: text });
    }
}
