//! Events (multi-line examples): their labels, structure and outcome.

use std::ops::Range;

use super::{Label, Labels};
use crate::error::ErrorKind;

/// An iterator over the labels of one event (a multi-line example), in line order.
#[derive(Clone)]
pub struct EventLabels<'a> {
    labels: &'a Labels,
    rows: Range<usize>,
}

/// The logged result of an event. A field is `None` if the labels do not specify it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Outcome {
    /// The number of action lines.
    pub actions: usize,
    /// The zero-based index of the chosen action among the action lines.
    pub chosen: Option<usize>,
    /// The observed cost.
    pub cost: Option<f64>,
    /// The probability with which the logging policy chose the action.
    pub probability: Option<f64>,
}

/// An error in the structure of an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EventFault {
    /// The zero-based index of the invalid line within the event.
    pub line: usize,
    /// The kind of error.
    pub kind: ErrorKind,
}

impl Outcome {
    /// Creates an outcome with `action_count` actions, and all other fields `None`.
    pub fn among(action_count: usize) -> Outcome {
        Outcome { actions: action_count, ..Outcome::default() }
    }
}

/// The type of a line in an event. Lines must appear in the order of the variants.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum LineType {
    Shared,
    Action,
    Slot,
}

impl LineType {
    pub const NAMES: &[&str] = &["shared", "action", "slot"];

    /// Decodes the value of a `type` column, which is an index into [`NAMES`](Self::NAMES).
    pub fn from_index(index: f64) -> Option<LineType> {
        let line_types = [LineType::Shared, LineType::Action, LineType::Slot];
        line_types.into_iter().find(|&line_type| line_type.to_index() == index)
    }

    pub fn to_index(self) -> f64 {
        f64::from(self as u8)
    }
}

impl<'a> EventLabels<'a> {
    pub(crate) fn new(labels: &'a Labels, rows: Range<usize>) -> Self {
        EventLabels { labels, rows }
    }

    /// Checks that the event has at most one shared line, then one or more actions, then zero or
    /// more slots. Returns the range of the action lines.
    pub(super) fn validate_line_order(
        &self,
        get_line_type: impl Fn(Label) -> Option<LineType>,
    ) -> Result<Range<usize>, EventFault> {
        let (mut actions, mut previous_type) = (0..0, None);
        for (line, label) in self.clone().enumerate() {
            let line_type =
                get_line_type(label).ok_or(EventFault { line, kind: ErrorKind::BadLabelShape })?;
            match line_type {
                _ if previous_type > Some(line_type)
                    || line_type == LineType::Shared && line > 0 =>
                {
                    return Err(EventFault { line, kind: ErrorKind::EventOrder });
                }
                LineType::Shared => actions = 1..1,
                LineType::Action => actions.end += 1,
                LineType::Slot => {}
            }
            previous_type = Some(line_type);
        }
        if actions.is_empty() {
            Err(EventFault { line: 0, kind: ErrorKind::NoAction })
        } else {
            Ok(actions)
        }
    }
}

impl<'a> Iterator for EventLabels<'a> {
    type Item = Label<'a>;

    #[inline]
    fn next(&mut self) -> Option<Label<'a>> {
        self.rows.next().map(|row| self.labels.get(row))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.rows.size_hint()
    }
}

impl ExactSizeIterator for EventLabels<'_> {}
