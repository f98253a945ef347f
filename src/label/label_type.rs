//! The trait that defines a label type.

use std::fmt::Debug;

use super::cache;
use super::draft::Draft;
use super::event::{EventFault, EventLabels, Outcome};
use crate::block::{Column, Label};
use crate::error::ErrorKind;
use crate::grammar::{Fault, Parsed};
use crate::text;

/// Defines the syntax and the columns of a label.
///
/// To read a custom label syntax, implement the four required methods and pass the type to
/// [`Options::label_type`](crate::Options::label_type). See `examples/custom_label.rs`.
pub trait LabelType: Debug + Send + Sync {
    /// Returns the name that identifies this type in reports and in Arrow and Parquet metadata.
    fn name(&self) -> &str;

    /// Returns the columns that store a label. [`Draft`] and [`Label`] refer to a column by its
    /// index in this slice. A line without a label gets each column's default.
    fn columns(&self) -> &[Column];

    /// Parses the label text `words` into `label`, and returns the remaining input, as a nom parser
    /// does. `words` is not empty and has no leading or trailing spaces or tabs. The reader reports
    /// any remaining word as an error.
    fn parse<'t>(&self, words: &'t [u8], label: &mut Draft<'_, 't>) -> Parsed<'t, ()>;

    /// Appends `label` to `out` as text that [`parse`](Self::parse) converts back to the same
    /// label. It is not called for a label that has only default values.
    fn write(&self, label: Label, out: &mut Vec<u8>);

    /// Returns the sample weight of a row with this label. The default is 1.
    fn weight(&self, _label: Label) -> f64 {
        1.0
    }

    /// Returns whether the label has a training target. By default, it does if any column differs
    /// from its default.
    fn is_labelled(&self, label: Label) -> bool {
        !label.is_default()
    }

    /// Encodes `label` in VW's binary cache format. Returns `None` if that format cannot represent
    /// it, which the default implementation always does.
    fn write_cache(&self, _label: Label, _out: &mut cache::Writer) -> Option<()> {
        None
    }

    /// Decodes the output of [`write_cache`](Self::write_cache). Returns `None` if the bytes are
    /// truncated or invalid.
    fn read_cache(&self, _reader: &mut cache::Reader, _label: &mut Draft) -> Option<()> {
        None
    }

    /// Returns whether the data consists of events: multi-line examples separated by blank lines.
    fn has_events(&self) -> bool {
        false
    }

    /// Returns whether `label` marks a shared line, whose features apply to every other line of its
    /// event.
    fn is_shared(&self, _label: Label) -> bool {
        false
    }

    /// Validates the structure of an event and returns its outcome. By default, every line is an
    /// action and no outcome is known.
    fn event(&self, labels: EventLabels) -> Result<Outcome, EventFault> {
        Ok(Outcome::among(labels.len()))
    }
}

impl<'t> Draft<'_, 't> {
    /// Parses all of `words` with `label_type`. Empty input leaves the default label.
    #[inline]
    pub(crate) fn parse_words(
        &mut self,
        label_type: &dyn LabelType,
        words: &'t [u8],
    ) -> Result<(), Fault<'t>> {
        let parsed: Parsed<()> =
            if words.is_empty() { Ok((words, ())) } else { label_type.parse(words, self) };
        match text::skip_blanks(parsed?.0) {
            [] => Ok(()),
            rest => Err(Fault::in_word(ErrorKind::ExtraLabelWord, rest)),
        }
    }
}
