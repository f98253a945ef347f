//! A fault as a worker records it. It allocates nothing, and becomes an error only when reported.

use super::LineInfo;
use crate::error::{ErrorKind, Severity};
use crate::text::Span;

#[derive(Clone, Copy)]
pub(crate) struct Diagnostic {
    pub kind: ErrorKind,
    pub line: LineInfo,
    pub location: Location,
    /// Whether the row was repaired, and so is kept.
    pub is_repaired: bool,
    pub detail: Option<&'static str>,
}

/// The part of a line that a [`Diagnostic`] is about.
#[derive(Clone, Copy)]
pub(crate) enum Location {
    Line,
    Text(Span),
    /// The entry that has this index as written, or the second if it is a repeat that is wrong.
    Index(u64),
    /// The entry at this position in the row as written.
    Entry(u32),
    /// The row's `qid:` token.
    Qid,
}

/// The text of a [`Diagnostic`] that depends on the data. It is stored in the block, so that notes stay
/// `Copy`.
#[derive(Clone)]
pub(crate) struct DiagnosticText {
    pub detail: String,
    /// Replaces the hint of the note's kind.
    pub hint: Option<String>,
}

impl From<String> for DiagnosticText {
    fn from(detail: String) -> Self {
        DiagnosticText { detail, hint: None }
    }
}

impl Diagnostic {
    pub fn new(kind: ErrorKind, line: LineInfo, location: Location) -> Diagnostic {
        Diagnostic { kind, line, location, is_repaired: false, detail: None }
    }

    pub fn with_detail(self, detail: &'static str) -> Diagnostic {
        Diagnostic { detail: Some(detail), ..self }
    }

    /// Whether its example cannot be delivered.
    pub fn invalidates_example(&self) -> bool {
        !self.is_repaired && self.kind.severity() != Severity::Warning
    }
}
