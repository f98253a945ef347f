//! What the writers of all formats share.

use std::fmt::Write;
use std::ops::Range;
use std::sync::Arc;

use super::label_types::find_vw_label_type;
use crate::block::{Labels, Row};
use crate::config::ReadConfig;
use crate::error::{ErrorKind, Result};
use crate::label::{Draft, Label, LabelType};
use crate::number::{self, Float, write_float};
use crate::options::{LabelKind, Part, WriteOptions};

/// Why a row cannot be written.
#[derive(Clone, Copy)]
pub(crate) struct WriteError {
    pub kind: ErrorKind,
    pub detail: &'static str,
    /// Replaces the hint of the kind.
    pub hint: Option<&'static str>,
    /// The part that `drop` can omit to make the row writable.
    pub part: Option<Part>,
}

pub(crate) type WriteResult = Result<(), WriteError>;

impl WriteError {
    pub const INDEX_ABOVE_U32: WriteError = WriteError::cannot_hold("an index above 2^32 - 1")
        .with_hint("set `bits=32` or fewer to hash the indices");

    #[cfg(feature = "arrow")]
    pub const NOT_UTF8: WriteError = WriteError {
        kind: ErrorKind::NotUtf8,
        ..WriteError::cannot_hold("a tag, comment, label or name")
    };

    pub const NAN_VALUE: WriteError = WriteError::cannot_hold("a NaN value")
        .with_hint("set `non_finite=zero` to store 0; set `non_finite=drop` to omit the feature");

    pub const fn cannot_hold(detail: &'static str) -> WriteError {
        WriteError { kind: ErrorKind::CannotHold, detail, hint: None, part: None }
    }

    pub const fn unsafe_text(detail: &'static str) -> WriteError {
        WriteError { kind: ErrorKind::UnsafeText, ..WriteError::cannot_hold(detail) }
    }

    pub const fn with_hint(self, hint: &'static str) -> WriteError {
        WriteError { hint: Some(hint), ..self }
    }

    /// For a part that can be dropped.
    pub const fn for_part(part: Part) -> WriteError {
        WriteError { part: Some(part), ..WriteError::cannot_hold("a part of this row") }
    }
}

/// Appends rows to `out`.
pub(crate) struct RowWriter<'w> {
    pub config: &'w ReadConfig,
    pub options: &'w WriteOptions,
    pub out: &'w mut Vec<u8>,
    pub buffers: &'w mut WriteBuffers,
    /// In VW text, how many columns a reader of the output is known to have.
    pub max_width: u64,
}

#[derive(Default)]
pub(crate) struct WriteBuffers {
    digits: String,
    words: Vec<u8>,
    /// The text that caused an `UnsafeText` error, for its message.
    pub unsafe_text: Option<Vec<u8>>,
    /// The VW type for labels that come from another format, and room for one.
    foreign: Option<(Arc<dyn LabelType>, Labels)>,
    /// The entries of each of a row's namespaces, after the rank and the letter of its group.
    pub runs: Vec<(u16, u8, Range<usize>)>,
}

impl RowWriter<'_> {
    #[inline]
    pub fn write_value<V: Float>(&mut self, mut value: V) {
        if let Some(digits) = self.options.precision {
            let text = &mut self.buffers.digits;
            text.clear();
            write!(text, "{:.*e}", digits as usize - 1, Into::<f64>::into(value))
                .expect("a string takes any text");
            // Rounding up must not make a finite value infinite.
            value = number::parse(text.as_bytes())
                .ok()
                .filter(|&rounded| number::is_finite(rounded))
                .unwrap_or(value);
        }
        write_float(self.out, value);
    }

    /// Appends a user's text. A byte that `is_unsafe` at its position, a newline or a NUL is
    /// escaped if that is allowed.
    #[inline]
    pub fn write_text(
        &mut self,
        text: &[u8],
        what: &'static str,
        is_unsafe: impl Fn(usize, u8) -> bool,
    ) -> WriteResult {
        let escapes = self.options.escape;
        let needs_care = |(at, &byte): (usize, &u8)| {
            is_unsafe(at, byte) | matches!(byte, b'\n' | b'\r' | 0) | (escapes & (byte == b'%'))
        };
        if !text.iter().enumerate().any(needs_care) {
            self.out.extend_from_slice(text);
            return Ok(());
        } else if !escapes {
            self.buffers.unsafe_text = Some(text.into());
            return Err(WriteError::unsafe_text(what));
        }
        for (at, byte) in text.iter().enumerate() {
            match needs_care((at, byte)) {
                true => self.out.extend(format!("%{byte:02X}").bytes()),
                false => self.out.push(*byte),
            }
        }
        Ok(())
    }

    /// The row's label as one of VW's, with its weight in it.
    pub fn get_vw_label<'r, V: Float>(
        &'r mut self,
        row: Row<'r, V>,
    ) -> Result<(&'r dyn LabelType, Label<'r>, &'r mut Vec<u8>), WriteError> {
        let (config, label) = (self.config, row.label());
        if config.syntax.dialect.has_vw_labels {
            let is_held = config.syntax.label_type.weight(label) == row.weight()
                && (row.weight() == 1.0
                    || config.syntax.label_type.is_labelled(label)
                    || config.syntax.label_kind == Some(LabelKind::Multiclass));
            return if is_held {
                Ok((&*config.syntax.label_type, label, self.out))
            } else {
                Err(WriteError::for_part(Part::Weights))
            };
        }

        // Writing it and reading it back as VW's type refuses whatever that cannot hold.
        let WriteBuffers { words, foreign, .. } = self.buffers;
        let (kind, labels) = foreign.get_or_insert_with(|| {
            let kind = config
                .syntax
                .label_kind
                .map(|kind| if kind == LabelKind::Weighted { LabelKind::Simple } else { kind });
            let built_in =
                kind.and_then(|kind| find_vw_label_type(kind, &config.syntax.named_labels));
            let kind = built_in.unwrap_or_else(|| config.syntax.label_type.clone());
            (kind.clone(), Labels::new(kind.columns()))
        });
        words.clear();
        match config.syntax.label_kind {
            _ if !config.syntax.label_type.is_labelled(label) => {}
            Some(LabelKind::Weighted) => write_float(words, label.value()),
            _ => config.syntax.label_type.write(label, words),
        }
        let initial = get_initial(label);
        if row.weight() != 1.0 || initial != 0.0 {
            if words.is_empty() || label.value().is_nan() {
                return Err(WriteError::for_part(if initial == 0.0 {
                    Part::Weights
                } else {
                    Part::Initial
                }));
            }
            for number in [row.weight()].into_iter().chain((initial != 0.0).then_some(initial)) {
                words.push(b' ');
                write_float(words, number);
            }
        }
        labels.truncate(0);
        Draft::new(labels)
            .parse_words(&**kind, words)
            .map_err(|_| WriteError::for_part(Part::Labels))?;
        Ok((&**kind, labels.get(0), self.out))
    }

    /// Appends the label as SVMlight and its relatives hold it, without a weight. A missing
    /// number is `nan`.
    pub fn write_scalar_label<V: Float>(&mut self, row: Row<V>) -> WriteResult {
        let (config, label) = (self.config, row.label());
        let is_foreign = config.syntax.dialect.has_vw_labels;
        match config.syntax.label_kind {
            Some(LabelKind::None) => {}
            Some(LabelKind::Word) if !label.is_default() => {
                return self.write_text(label.text(0), "a label", |_, byte| {
                    matches!(byte, b' ' | b'\t' | b'#')
                });
            }
            Some(LabelKind::Multilabel) => config.syntax.label_type.write(label, self.out),
            Some(LabelKind::Multiclass) | None if !is_foreign && !label.is_default() => {
                config.syntax.label_type.write(label, self.out)
            }
            Some(LabelKind::Simple) if get_initial(label) != 0.0 => {
                return Err(WriteError::for_part(Part::Initial));
            }
            Some(LabelKind::Simple | LabelKind::Weighted | LabelKind::Multiclass) => {
                write_float(self.out, label.value())
            }
            _ if label.is_default() => write_float(self.out, f64::NAN),
            _ => return Err(WriteError::for_part(Part::Labels)),
        }
        Ok(())
    }
}

/// The initial score of a label, which is 0 unless it has one.
#[inline]
fn get_initial(label: Label) -> f64 {
    label.position("initial").map_or(0.0, |column| label.number(column))
}
