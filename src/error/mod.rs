//! What went wrong, and where.

mod excerpt;
mod kind;
#[cfg(feature = "render")]
mod render;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use bstr::ByteSlice;

pub use excerpt::Escaped;
pub(crate) use excerpt::{Excerpt, quote};
pub(crate) use kind::Fix;
pub use kind::{ErrorKind, Severity};

/// A result whose error is featline's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Returns a `bad-option` error with a formatted message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let is_valid: bool = $condition;
        if !is_valid {
            return Err($crate::Error::bad_option(format!($($message)+)));
        }
    };
}
pub(crate) use ensure;

/// A fault in the data, in the options or in reading; or, from `check`, a warning.
///
/// It prints on one line, with everything that came from the input escaped:
///
/// ```
/// use featline::{ErrorKind, Input};
///
/// let error = featline::load(Input::bytes(b"1 1:2\n0 1:7b\n").named("train.svm")).unwrap_err();
/// assert_eq!((error.kind(), error.line(), error.column()), (ErrorKind::BadValue, Some(2), Some(3)));
/// assert_eq!(error.access_path(), Some("[1].features[0].value"));
/// assert_eq!(error.to_string(), "train.svm:2:3: the value is not a number: `1:7b` [bad-value]");
/// ```
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    details: Box<Details>,
}

#[derive(Clone, Debug, Default)]
struct Details {
    path: Option<PathBuf>,
    line: Option<u64>,
    column: Option<u64>,
    access_path: Option<String>,
    text: String,
    excerpt: Option<Excerpt>,
    note: Option<String>,
    /// Replaces the kind's generic hint.
    hint: Option<String>,
    cause: Option<Arc<io::Error>>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind) -> Error {
        Error { kind, details: Box::default() }
    }

    pub(crate) fn io(kind: ErrorKind, cause: io::Error) -> Error {
        let mut error = Error::new(kind);
        error.details.cause = Some(cause.into());
        error
    }

    pub(crate) fn bad_option(note: impl Into<String>) -> Error {
        Error::new(ErrorKind::BadOption).with_note(note)
    }

    /// The error for something that needs a disabled Cargo `feature`.
    pub(crate) fn not_built(feature: impl fmt::Display) -> Error {
        Error::new(ErrorKind::NotBuilt).with_note(format!("`{feature}`"))
    }

    pub(crate) fn with_text(mut self, text: &[u8]) -> Error {
        self.details.text = excerpt::quote(text);
        self
    }

    /// Points at the part `at` of `line`.
    pub(crate) fn with_excerpt(mut self, line: &[u8], at: &[u8]) -> Error {
        let start = crate::text::get_subslice_offset(at, line);
        self.details.column = Some(line[..start].chars().count() as u64 + 1);
        self.details.excerpt = Some(Excerpt::new(line, start..start + at.len()));
        self.with_text(at)
    }

    pub(crate) fn with_line(mut self, line: u64) -> Error {
        self.details.line = Some(line);
        self.details.column.get_or_insert(1);
        self
    }

    pub(crate) fn with_access_path(mut self, access_path: String) -> Error {
        self.details.access_path = Some(access_path);
        self
    }

    pub(crate) fn with_note(mut self, note: impl Into<String>) -> Error {
        self.details.note = Some(note.into());
        self
    }

    pub(crate) fn with_hint(mut self, hint: impl Into<String>) -> Error {
        self.details.hint = Some(hint.into());
        self
    }

    /// Replaces the hint by the kind's advice and each fix for which `resolve` returns settings.
    pub(crate) fn with_fixes(self, mut resolve: impl FnMut(&Fix) -> Option<String>) -> Error {
        let fixes = self.kind.fixes().iter();
        let fixes =
            fixes.filter_map(|fix| Some(format!("; set `{}` {}", resolve(fix)?, fix.condition)));
        let hint = fixes.fold(self.kind.advice().to_owned(), |hint, fix| hint + &fix);
        self.with_hint(hint)
    }

    /// An error of another kind at the same location.
    pub(crate) fn with_kind(mut self, kind: ErrorKind) -> Error {
        self.details.hint = None;
        Error { kind, ..self }
    }

    /// Names the file, unless the error names one already.
    pub(crate) fn with_path(mut self, path: Option<&Path>) -> Error {
        self.details.path = self.details.path.or_else(|| path.map(Path::to_owned));
        self
    }

    pub(crate) fn excerpt(&self) -> Option<&Excerpt> {
        self.details.excerpt.as_ref()
    }

    /// What kind of fault this is. The kind has a stable code and a severity.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The likely cause and what to do about it. It names an option, as `name=value`, only if that
    /// resolves this error.
    ///
    /// ```
    /// let error = featline::load(featline::Input::bytes(b"1 1:NA\n")).unwrap_err();
    /// assert!(error.hint().contains("`missing_values=NA`"));
    /// ```
    pub fn hint(&self) -> &str {
        self.details.hint.as_deref().unwrap_or(self.kind.hint())
    }

    pub(crate) fn has_specific_hint(&self) -> bool {
        self.details.hint.is_some()
    }

    /// The file, or the name that was given to the input.
    pub fn path(&self) -> Option<&Path> {
        self.details.path.as_deref()
    }

    /// The line, from 1. Blank lines and comments count. In a binary format it is the record.
    pub fn line(&self) -> Option<u64> {
        self.details.line
    }

    /// The column, in characters from 1.
    pub fn column(&self) -> Option<u64> {
        self.details.column
    }

    /// The part at fault, such as `[41].namespaces["user"].features[3].value`. Rows count from 0
    /// over all that is read, bad rows included.
    pub fn access_path(&self) -> Option<&str> {
        self.details.access_path.as_deref()
    }

    /// The text at fault, safe to print: it is [`Escaped`], and cut short if long.
    pub fn text(&self) -> &str {
        &self.details.text
    }

    /// The operating system's or the decompressor's own error, which the message includes.
    pub fn io_error(&self) -> Option<&io::Error> {
        self.details.cause.as_deref()
    }

    /// What is wrong, without the place and the code.
    pub fn message(&self) -> String {
        let Details { text, note, cause, .. } = &*self.details;
        let mut message = self.kind.to_string();
        if !text.is_empty() {
            message += &format!(": `{text}`");
        }
        if let Some(note) = note {
            message += &format!(" ({})", Escaped(note.as_bytes()));
        }
        if let Some(cause) = cause {
            message += &format!(": {}", Escaped(cause.to_string().as_bytes()));
        }
        message
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.path().map(Escaped::path), self.line().zip(self.column())) {
            (Some(path), Some((line, column))) => write!(f, "{path}:{line}:{column}: ")?,
            (Some(path), None) => write!(f, "{path}: ")?,
            (None, Some((line, column))) => write!(f, "line {line}, column {column}: ")?,
            (None, None) => {}
        }
        write!(f, "{} [{}]", self.message(), self.kind.code())
    }
}

impl std::error::Error for Error {}
