//! Where text may be split. A boundary depends only on the bytes after the offset that the search
//! starts from, so shards agree on it without coordination.

use std::iter;
use std::sync::Arc;

use crate::config::{ReadConfig, Storage};
use crate::error::{Error, ErrorKind};
use crate::format::{FormatReader, with_format};
use crate::text;

/// The unit that a chunk never divides.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::read) enum RecordBoundary {
    Line,
    Event,
    /// A run of equal qids. Only shards need this, because batches join chunks.
    Query,
    /// A binary record, or an event of them. The search must start at the start of one.
    Record,
}

impl RecordBoundary {
    pub fn from_config(config: &ReadConfig) -> RecordBoundary {
        let format = config.syntax.format;
        if format.storage == Storage::Records {
            RecordBoundary::Record
        } else if format.is_text_input() && format.has_qids && config.rows.is_shard() {
            RecordBoundary::Query
        } else if config.syntax.has_events {
            RecordBoundary::Event
        } else {
            RecordBoundary::Line
        }
    }
}

/// How all sources of a read are split.
#[derive(Clone)]
pub(in crate::read) struct SplitConfig {
    pub config: Arc<ReadConfig>,
    pub boundary: RecordBoundary,
    /// The target size of a chunk.
    pub chunk_bytes: usize,
    /// The index of the source that all others must be compatible with.
    pub reference_index: usize,
    pub has_several_sources: bool,
}

impl SplitConfig {
    /// The length of text without a boundary that proves a unit too long.
    pub(super) fn get_search_limit(&self) -> usize {
        let limits = &self.config.limits;
        // The margin covers newlines and a blank line, which do not count towards the limits.
        4096 + match self.boundary {
            RecordBoundary::Line => limits.max_line_bytes,
            RecordBoundary::Event => limits.max_unit_bytes,
            RecordBoundary::Query | RecordBoundary::Record => {
                limits.max_line_bytes.max(limits.max_unit_bytes)
            }
        }
    }

    /// The error for `text`, which starts with a unit that is too long.
    pub(super) fn create_length_error(&self, text: &[u8]) -> Error {
        let (limits, line) =
            (&self.config.limits, text::strip_bom(&text[..text::get_line_length(text)]));
        if self.boundary == RecordBoundary::Record {
            let error = Error::new(ErrorKind::BadCache);
            return error.with_note("a record is longer than `max_line_bytes`");
        }
        let is_long_line =
            self.boundary == RecordBoundary::Line || line.len() > limits.max_line_bytes;
        let (kind, limit) = match is_long_line {
            true => (ErrorKind::LineTooLong, limits.max_line_bytes),
            false => (ErrorKind::UnitTooLong, limits.max_unit_bytes),
        };
        Error::new(kind).with_excerpt(line, line).with_note(format!("{limit} bytes"))
    }

    /// A boundary at or after `offset`, if `text` is long enough to show one.
    pub(super) fn find_next_boundary(&self, text: &[u8], offset: usize) -> Option<usize> {
        let syntax = &self.config.syntax;
        if self.boundary == RecordBoundary::Record {
            return with_format!(syntax.format.id, |F| F::find_record_boundary(
                syntax, text, offset
            ));
        }
        let first_start = find_line_start(text, offset)?;
        let starts = iter::successors(Some(first_start), |&start| find_line_start(text, start + 1));
        // Each complete line's start, its text without leading blanks, and its end.
        let mut lines = starts.skip(1).scan(first_start, |start, end| {
            let line = text::skip_blanks(text::strip_bom(&text[*start..end]));
            Some((std::mem::replace(start, end), line, end))
        });
        match self.boundary {
            RecordBoundary::Event => lines
                .find(|(_, line, _)| matches!(line, [b'\n' | b'\r', ..]))
                .map(|(_, _, end)| end),
            RecordBoundary::Query => {
                let find_qid = with_format!(syntax.format.id, |F| F::find_qid as fn(_) -> _);
                let mut rows =
                    lines.filter(|(_, line, _)| !matches!(line, [b'\n' | b'\r' | b'#', ..]));
                let (start, line, _) = rows.next()?;
                let Some(qid) = find_qid(line) else { return Some(start) };
                rows.find(|&(_, line, _)| find_qid(line) != Some(qid)).map(|(start, ..)| start)
            }
            _ => Some(first_start),
        }
    }

    /// The last boundary in `text`, if there is one after `min_offset`.
    pub(super) fn find_last_boundary(&self, text: &[u8], min_offset: usize) -> Option<usize> {
        let find_next = |offset| self.find_next_boundary(text, offset);
        let (min_offset, mut distance) = (min_offset.max(1), 64);
        loop {
            let offset = text.len().saturating_sub(distance).max(min_offset);
            let last = iter::successors(find_next(offset), |&start| find_next(start + 1)).last();
            if last.is_some() || offset == min_offset {
                return last;
            }
            distance *= 8;
        }
    }

    /// The start of the incomplete unit that `text` ends in. `text` must start at a boundary.
    pub(super) fn find_incomplete_unit(&self, text: &[u8]) -> usize {
        // A search from an arbitrary offset can skip short units that one from a boundary finds.
        let last = self.find_last_boundary(text, 0).unwrap_or(0);
        let find_next =
            |&start: &usize| self.find_next_boundary(text, start).filter(|&next| next > start);
        iter::successors(Some(last), find_next).last().unwrap_or(last)
    }
}

/// The start of the first line at or after `offset`, if `text` is long enough to show one.
fn find_line_start(text: &[u8], offset: usize) -> Option<usize> {
    let Some(previous) = offset.checked_sub(1) else { return Some(0) };
    let end = previous + text::get_line_length(text.get(previous..)?);
    match &text[end..] {
        // A final CR may be the first half of a CRLF.
        [] | [b'\r'] => None,
        newline => Some(end + text::get_newline_length(newline)),
    }
}
