//! Delivering the blocks of an input in file order, under an error policy.

use std::sync::Arc;
use std::task::Poll;
use std::thread;

use super::encoder::{BlockEncoder, EncodedBlock};
use super::hint::{create_error, remove_applied_fixes};
use super::opened_input::{Detected, OpenedInput};
use super::pool::{Pool, TaskSummary};
use super::schedule::Schedule;
use super::tally::Tally;
use super::task::SharedState;
use crate::block::Block;
use crate::config::{Operation, Projection, ReadConfig, check_operation};
use crate::error::{Error, ErrorKind, Result};
use crate::number::Float;
use crate::options::Progress;
use crate::parse::ResolvedOptions;
use crate::transform::SelectorMatches;
use crate::vocabulary::Vocabulary;

/// What a consumer needs of its blocks.
pub(crate) struct ReadRequest<V> {
    pub projection: Projection,
    pub encoder: Option<Box<dyn BlockEncoder<V>>>,
    /// Multiplies the option `block_bytes`.
    pub chunk_scale: usize,
}

impl<V> From<Projection> for ReadRequest<V> {
    fn from(projection: Projection) -> Self {
        ReadRequest { projection, encoder: None, chunk_scale: 1 }
    }
}

/// What becomes of the errors in the data.
pub(crate) enum ErrorPolicy<'p> {
    /// Apply `on_error`: fail, or count them in the tally.
    Apply,
    /// Pass every error and warning to the callback, and continue.
    Report(&'p mut ReportDiagnostic<'p>),
}

/// Receives a kind, and a function that builds the located error, which is expensive.
type ReportDiagnostic<'p> = dyn FnMut(ErrorKind, &dyn Fn() -> Error) + 'p;

pub(crate) struct BlockView<'r, V> {
    pub block: &'r Block<V>,
    /// The text that the block's spans refer to.
    pub text: &'r [u8],
    pub encoded: &'r mut EncodedBlock,
    /// The fraction of the input up to the end of this block, if the input's size is known.
    pub fraction_read: Option<f64>,
}

pub(crate) struct BlockReader<'a, V> {
    resolved: ResolvedOptions,
    pub detected: Arc<Detected>,
    pub tally: Tally,
    shared: Arc<SharedState<V>>,
    pool: Pool<'a, V>,
    progress: Progress,
    /// What ends the read once the current block has been delivered.
    outcome: Option<Result<()>>,
    vocabulary: Option<Arc<Vocabulary>>,
}

impl<'a, V: Float> BlockReader<'a, V> {
    /// Starts the threads, unless the input is borrowed.
    pub fn open(input: OpenedInput<'a>, request: impl Into<ReadRequest<V>>) -> Result<Self> {
        let OpenedInput { resolved, detected, parts, reference_index } = input;
        let ReadRequest { projection, encoder, chunk_scale } = request.into();
        let config = &resolved.config;
        check_operation(config, &resolved.options, projection)?;
        let counts_from_start = config.rows.holdout.is_some()
            || config.rows.renumber_qids
            || encoder.as_ref().is_some_and(|encoder| encoder.observes_blocks());
        let may_merge_qids = parts.len() > 1
            && config.syntax.dialect.has_qids
            && encoder.as_ref().is_some_and(|encoder| encoder.merges_qids());
        let schedule =
            Schedule::new(config, parts, reference_index, counts_from_start, chunk_scale)?;
        let shared = Arc::new(SharedState {
            config: config.clone(),
            projection,
            positions: Default::default(),
            vocabulary: Default::default(),
            matches: SelectorMatches::new(config),
            assigns_positions_early: counts_from_start
                || may_merge_qids
                || detected.has_side_files
                || schedule.has_context
                || encoder.as_ref().is_some_and(|encoder| encoder.needs_position()),
            checks_qids: may_merge_qids || config.operation == Operation::Check,
            encoder,
        });
        Ok(BlockReader {
            progress: Progress { total_bytes: schedule.total_bytes, ..Progress::default() },
            pool: Pool::start(shared.clone(), schedule)?,
            vocabulary: config.columns.vocabulary.clone(),
            tally: Tally::default(),
            outcome: None,
            resolved,
            detected,
            shared,
        })
    }

    pub fn config(&self) -> &Arc<ReadConfig> {
        &self.resolved.config
    }

    /// Runs `consume`. Within this call, a borrowed input is also parsed on several threads.
    pub fn with_scoped_workers<R>(&mut self, consume: impl FnOnce(&mut Self) -> R) -> R {
        thread::scope(|scope| {
            let _workers = self.pool.spawn_scoped_workers(scope);
            consume(self)
        })
    }

    /// Passes each block to `consume`. The rows before an error are delivered.
    pub fn for_each_block(
        &mut self,
        mut consume: impl FnMut(BlockView<V>) -> Result<()>,
    ) -> Result<()> {
        self.with_scoped_workers(|reader| {
            while reader.advance(ErrorPolicy::Apply)? {
                reader.get_current().map_or(Ok(()), &mut consume)?;
            }
            Ok(())
        })
    }

    #[inline]
    pub fn get_current(&mut self) -> Option<BlockView<'_, V>> {
        let Progress { bytes, total_bytes, .. } = self.progress;
        let fraction_read = total_bytes.map(|total| bytes.max(1) as f64 / total.max(1) as f64);
        let task = self.pool.get_current()?;
        Some(BlockView { block: task.block, text: task.text, encoded: task.encoded, fraction_read })
    }

    /// Moves to the next block, and returns whether there is one. After an error there is none.
    pub fn advance(&mut self, policy: ErrorPolicy) -> Result<bool> {
        let result = match self.outcome.take() {
            Some(outcome) => outcome.map(|()| false),
            None => self.read_block(policy),
        };
        if !matches!(result, Ok(true)) {
            self.outcome = Some(Ok(()));
            self.pool.stop();
        }
        result.map_err(|error| remove_applied_fixes(&self.resolved.options, error))
    }

    fn read_block(&mut self, policy: ErrorPolicy) -> Result<bool> {
        let Some(summary) = self.wait_for_task()? else {
            self.tally.check_error_count(&self.resolved.config.errors)?;
            match (self.shared.matches.check_all_matched(self.config()), policy) {
                (Err(error), ErrorPolicy::Report(report)) => {
                    report(error.kind(), &|| error.clone())
                }
                (result, _) => result?,
            }
            return Ok(false);
        };
        self.progress.bytes += summary.stored_bytes;
        self.outcome = self.handle_errors(summary.error, policy).err().map(Err);
        Ok(true)
    }

    /// Calls the progress callback after each block, and while it waits.
    fn wait_for_task(&mut self) -> Result<Option<TaskSummary>> {
        self.progress.rows +=
            self.pool.get_current().map_or(0, |task| task.block.row_count() as u64);
        loop {
            let callback = self.resolved.config.runtime.progress.as_ref();
            if callback.is_some_and(|callback| callback(self.progress).is_break()) {
                return Err(Error::new(ErrorKind::Cancelled));
            } else if let Poll::Ready(summary) = self.pool.poll_next() {
                return Ok(summary);
            }
        }
    }

    /// Handles the current block's diagnostics, and the error that ends its source. Returns the
    /// error that ends the read, if any.
    fn handle_errors(&mut self, source_error: Option<Error>, policy: ErrorPolicy) -> Result<()> {
        let Some(task) = self.pool.get_current() else { return Ok(()) };
        let (resolved, count_lines) = (&self.resolved, task.get_line_counter());
        let (block, text, projection) = (task.block, task.text, self.shared.projection);
        let locate = |diagnostic, block: &Block<V>| {
            create_error(resolved, projection, diagnostic, block, text, count_lines())
        };
        block.diagnostics.sort_by_key(|diagnostic| diagnostic.line.number);
        match policy {
            ErrorPolicy::Apply => {
                self.tally.count_block(&resolved.config, block, locate)?;
                source_error
                    .map_or(Ok(()), |error| Err(locate_after_block(error, block, count_lines())))
            }
            ErrorPolicy::Report(report) => {
                for &diagnostic in &block.diagnostics {
                    if !resolved.config.errors.allows(diagnostic.kind) {
                        report(diagnostic.kind, &|| locate(diagnostic, block));
                    }
                }
                if let Some(error) =
                    source_error.map(|error| remove_applied_fixes(&resolved.options, error))
                {
                    report(error.kind(), &|| {
                        locate_after_block(error.clone(), block, count_lines())
                    });
                }
                Ok(())
            }
        }
    }

    /// The vocabulary that was given, or once the read has ended, the one that it built.
    pub fn get_vocabulary(&mut self) -> Option<Arc<Vocabulary>> {
        let has_ended = matches!(self.outcome, Some(Ok(())));
        if self.config().columns.builds_vocabulary && has_ended && self.vocabulary.is_none() {
            self.vocabulary = Some(self.shared.vocabulary.run_unordered(std::mem::take).into());
        }
        self.vocabulary.clone()
    }

    /// The number of rows in the blocks before the current one.
    pub fn count_delivered_rows(&self) -> u64 {
        self.progress.rows
    }
}

/// Locates an error that ends a source on the line after `block`.
fn locate_after_block<V>(error: Error, block: &Block<V>, preceding_lines: u64) -> Error {
    let line = preceding_lines + u64::from(block.counts.lines) + 1;
    let row = block.position.examples + u64::from(block.counts.examples);
    let error = match error.kind() {
        ErrorKind::Write => return error,
        _ if error.path().is_some() => error,
        ErrorKind::Open | ErrorKind::MixedFormats | ErrorKind::OutOfMemory => error,
        // The parser reports these with an access path, if they are only slightly too long.
        ErrorKind::LineTooLong | ErrorKind::UnitTooLong => {
            error.with_line(line).with_access_path(format!("[{row}]"))
        }
        _ => error.with_line(line),
    };
    error.with_path(block.position.path.as_deref())
}
