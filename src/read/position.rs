//! What depends on all earlier blocks: a block's position, a header's row count, sidecar files,
//! qids and the holdout split.

use std::ops::Range;

use super::chunk::ChunkInfo;
use super::queries::QueryTracker;
use super::sidecar::SidecarReader;
use crate::block::{Block, BlockPosition, Diagnostic, LineCounts, Location};
use crate::config::{Operation, ReadConfig};
use crate::error::{ErrorKind, Result};
use crate::number::Float;
use crate::options::Side;
use crate::text::Span;

/// Must see every block, in order. The counts cover all sources so far.
#[derive(Default)]
pub(super) struct PositionTracker {
    file: FileProgress,
    line_count: u64,
    example_count: u64,
    event_count: u64,
    /// The lines without an example, and the ends of files that close an event.
    blank_count: u64,
    /// Counted only for the holdout split.
    query_count: u64,
    pub queries: QueryTracker,
}

/// What has been read of the current source.
#[derive(Default)]
struct FileProgress {
    starts_mid_source: bool,
    line_count: u64,
    example_count: u64,
    declared_row_count: Option<u64>,
    ends_in_event: bool,
    last_qid: Option<u64>,
    sidecars: Option<SidecarReader>,
    /// Whether the current query of the sidecar file started in another shard.
    is_query_context: bool,
}

/// A chunk that has just been parsed.
#[derive(Clone, Copy)]
pub(super) struct ParsedChunk<'c> {
    pub info: &'c ChunkInfo,
    pub text_length: usize,
    /// Whether an error ends the source after this chunk.
    pub has_error: bool,
}

impl PositionTracker {
    /// Sets `block.position`, and at the end of a source checks its row count. Returns the number of
    /// the source's lines that were seen before the block.
    pub fn assign_position<V: Float>(
        &mut self,
        operation: Operation,
        chunk: ParsedChunk,
        block: &mut Block<V>,
    ) -> u64 {
        let (info, counts) = (chunk.info, block.counts);
        if info.is_first {
            self.blank_count += u64::from(self.file.ends_in_event);
            self.file =
                FileProgress { starts_mid_source: info.starts_mid_source, ..Default::default() };
        }
        let file = &mut self.file;
        let preceding_lines = file.line_count + info.skipped_line_count;
        let continues_event =
            file.ends_in_event && counts.starts_in_event && info.skipped_line_count == 0;
        block.position = BlockPosition {
            path: info.path.clone(),
            source: info.source_index,
            offset: info.offset,
            lines: (!file.starts_mid_source).then_some(preceding_lines),
            examples: self.example_count,
            events: self.event_count - u64::from(continues_event),
        };
        self.line_count += u64::from(counts.lines);
        self.example_count += u64::from(counts.examples);
        self.blank_count += u64::from(counts.lines - counts.examples);
        self.event_count = block.position.events + u64::from(counts.events);
        file.line_count = preceding_lines + u64::from(counts.lines);
        file.example_count += u64::from(counts.examples);
        file.ends_in_event =
            if counts.lines == 0 { file.ends_in_event } else { counts.ends_in_event };
        file.declared_row_count = file.declared_row_count.or(block.declared_row_count);

        if info.completes_source && !chunk.has_error {
            let (end, actual) = (chunk.text_length as u32, file.example_count);
            let at_end = |kind| {
                Diagnostic::new(kind, counts.next_line(Span { start: end, end }), Location::Line)
            };
            if let Some(declared) = file.declared_row_count.filter(|&declared| declared != actual) {
                let detail =
                    format!("the header declares {declared} rows, but the file has {actual}");
                block.push_diagnostic_with_text(at_end(ErrorKind::HeaderMismatch), detail);
            } else if actual == 0 && operation == Operation::Check {
                block.diagnostics.push(at_end(ErrorKind::EmptyFile));
            }
        }
        preceding_lines
    }

    /// Applies the sidecar files to the block whose position was just assigned. Returns the block's
    /// examples that belong to this shard.
    pub fn apply_sidecars<V: Float>(
        &mut self,
        config: &ReadConfig,
        chunk: ParsedChunk,
        block: &mut Block<V>,
    ) -> Result<Range<u32>> {
        let (file, info, example_count) = (&mut self.file, chunk.info, block.counts.examples);
        // How many of the block's examples continue the previous block's query.
        let mut continued_count = 0;
        // After an error that ends the read, the block's counts are incomplete.
        if let Some(paths) = info.sidecars.as_ref().filter(|_| !chunk.has_error) {
            let sidecars = match &mut file.sidecars {
                Some(sidecars) => sidecars,
                unopened => unopened.insert(SidecarReader::open(paths, &config.limits)?),
            };
            continued_count = sidecars.remaining_query_rows.min(example_count.into()) as u32;
            sidecars.apply(block)?;
            let stops =
                block.diagnostics.iter().any(|diagnostic| config.errors.stops_at(diagnostic));
            if info.completes_source && !stops {
                sidecars.finish()?;
            }
        }
        // Chunks are split without regard to sidecar files, so a query belongs to the shard of its
        // first row.
        let start = if file.is_query_context { continued_count } else { 0 };
        let end = if info.is_context { continued_count } else { example_count };
        if continued_count < example_count {
            file.is_query_context = info.is_context;
        }
        Ok(start..end)
    }

    /// Keeps the rows that are among `shard_examples`, and on the requested side of any holdout split.
    pub fn select_rows<V: Float>(
        &mut self,
        config: &ReadConfig,
        shard_examples: Range<u32>,
        chunk: ParsedChunk,
        block: &mut Block<V>,
        spare: &mut Block<V>,
    ) {
        let (holdout, counts, has_events) =
            (&config.rows.holdout, block.counts, config.syntax.has_events);
        let context_count = counts.examples - shard_examples.len() as u32;
        if holdout.is_none() && context_count == 0 {
            return;
        }
        let preceding_lines = self.line_count - u64::from(counts.lines);
        let preceding_blanks = self.blank_count - u64::from(counts.lines - counts.examples);
        let mut excluded_count = context_count;
        block.retain_rows(spare, |block, row| {
            let (line, qid) = (block.lines[row], block.qids.get(row));
            let starts_query =
                std::mem::replace(&mut self.file.last_qid, qid) != qid && qid.is_some();
            self.query_count += u64::from(starts_query);
            // The number of the row's query, event or line, from 1.
            let number = match qid {
                Some(_) => self.query_count,
                None if has_events => {
                    preceding_blanks + u64::from(line.count_preceding_blanks()) + 1
                }
                None => preceding_lines + u64::from(line.number) + 1,
            };
            let is_on_side = holdout.as_ref().is_none_or(|holdout| {
                let is_held_out = match holdout.after {
                    // VW counts events from 0 here, and so trains on one more.
                    Some(after) => number - u64::from(has_events) > after,
                    None => number % holdout.period == 0,
                };
                is_held_out == (holdout.side == Side::Test)
            });
            let is_in_shard = shard_examples.contains(&line.example);
            excluded_count += u32::from(is_in_shard && !is_on_side);
            is_in_shard && is_on_side
        });
        block.excluded_row_count = excluded_count;
        // Another shard counts its own invalid rows, but an error that ends it also ends this one.
        block.diagnostics.retain(|diagnostic| {
            let example = diagnostic.line.example;
            shard_examples.contains(&example)
                || example == counts.examples
                || config.errors.stops_at(diagnostic)
        });
        // Context must not count towards `max_errors`, or add blank lines to an output.
        let is_only_context = shard_examples.is_empty() && context_count > 0;
        if is_only_context && block.diagnostics.is_empty() && !chunk.has_error {
            block.excluded_row_count = 0;
            block.counts = LineCounts::default();
        }
    }
}
