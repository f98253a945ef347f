//! Collecting the first bytes of an input for detection. They can come from several small sources.

use super::source::{Content, InputPart, Source};
use crate::error::{Error, ErrorKind, Result};
use crate::format::get_spec;
use crate::format::sample::{SAMPLE_BYTES, remove_partial_line};
use crate::io::RandomAccessText;
use crate::options::Options;
use crate::parse::{Sample, get_max_sample_bytes};
use crate::text;

#[derive(Default)]
pub(super) struct Sampler {
    pub sample: Sample,
    /// The index of the source that the sample's metadata is from.
    pub reference_index: usize,
    max_bytes: usize,
    /// The index of each sampled source, and its offset in the sample.
    source_starts: Vec<(usize, usize)>,
    /// Whether the sample takes no further source.
    is_complete: bool,
}

impl Sampler {
    /// Samples `parts`, and returns them. Those that were sampled are open, or hold their error.
    pub fn sample_sources<'a>(
        mut parts: Vec<InputPart<'a>>,
        options: &Options,
    ) -> (Sampler, Vec<InputPart<'a>>) {
        let mut max_bytes = SAMPLE_BYTES;
        loop {
            let mut sampler = Sampler { max_bytes, ..Sampler::default() };
            let indexed_parts = parts.into_iter().enumerate();
            parts = indexed_parts
                .map(|(index, part)| sampler.visit_part(index, part, options))
                .collect();
            let Sample { prefix, metadata, .. } = &sampler.sample;
            let has_more_text = sampler.is_complete && metadata.is_none();
            if !has_more_text || max_bytes >= get_max_sample_bytes(options, prefix) {
                return (sampler, parts);
            }
            max_bytes = max_bytes.saturating_mul(4);
        }
    }

    /// Replaces the line of an error in the sample by its source and the line in that.
    pub fn relocate_error(&self, mut error: Error, parts: &[InputPart]) -> Error {
        let line = error.line().unwrap_or(1);
        let count_lines = |end: usize| text::lines(&self.sample.prefix[..end]).count() as u64;
        let mut starts =
            self.source_starts.iter().rev().map(|&(index, end)| (index, count_lines(end)));
        match starts.find(|&(_, earlier_lines)| earlier_lines < line) {
            Some((index, earlier_lines)) if error.kind() != ErrorKind::BadOption => {
                if error.line().is_some() {
                    error = error.with_line(line - earlier_lines);
                }
                error.with_path(parts[index].name.as_deref())
            }
            _ => error,
        }
    }

    fn visit_part<'a>(
        &mut self,
        index: usize,
        part: InputPart<'a>,
        options: &Options,
    ) -> InputPart<'a> {
        if self.is_complete {
            return part;
        }
        let source = self.append_source(index, part.source, part.size.is_none(), options);
        let source =
            source.unwrap_or_else(|error| Source::Failed(error.with_path(part.name.as_deref())));
        InputPart { source, ..part }
    }

    fn append_source<'a>(
        &mut self,
        index: usize,
        source: Source<'a>,
        is_stream: bool,
        options: &Options,
    ) -> Result<Source<'a>> {
        // With nothing left to detect, only the first line is needed, in case it is a header.
        let has_label = options.label.is_some() || options.hooks.label.is_some();
        let known_format = options
            .format
            .map(get_spec)
            .filter(|format| has_label && (options.schema.is_some() || !format.has_slots()));
        let is_line_buffered =
            is_stream && known_format.is_some_and(|format| format.is_text_input());
        let closed_source = match &source {
            Source::Path(path, version @ Some(_)) => Some(Source::Path(path.clone(), *version)),
            _ => None,
        };
        let mut open = source.open(options.max_window_bytes, is_line_buffered)?;
        let Sample { prefix, metadata, .. } = &mut self.sample;
        // A source without rows supplies the metadata only until one with rows is found.
        if prefix.is_empty() && (metadata.is_none() || !open.is_empty()) {
            (*metadata, self.reference_index) = (open.metadata.clone(), index);
        } else if open.metadata.is_some() && !open.is_empty() {
            self.is_complete = true;
            return Ok(Source::Open(open));
        }

        let start = prefix.len();
        self.source_starts.push((index, start));
        let has_ended = open.peek_prefix(self.max_bytes - start, is_line_buffered, prefix)?;
        if metadata.is_none() && !is_line_buffered {
            if !has_ended {
                remove_partial_line(prefix);
            } else if prefix.len() > start && !prefix.ends_with(b"\n") {
                prefix.push(b'\n');
            }
        }
        self.is_complete = !has_ended
            || (known_format.is_some() || metadata.is_some()) && !prefix.is_empty()
            || prefix.len() >= self.max_bytes;
        // Thousands of sources can fit in one sample, and each would hold a descriptor or a decoder.
        let is_in_memory = matches!(open.content, Content::Text(RandomAccessText::Owned(_), _));
        let should_close = !self.is_complete && (start > 0 && !is_in_memory || prefix.is_empty());
        Ok(closed_source.filter(|_| should_close).unwrap_or(Source::Open(open)))
    }
}
