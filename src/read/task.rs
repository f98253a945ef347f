//! One task: from a chunk to a finished block, and to its encoding if there is an encoder.

use std::sync::Arc;

use super::chunk::{Chunk, ChunkInfo};
use super::encoder::{BlockEncoder, EncodeError, EncodedBlock};
use super::ordered_mutex::{OrderedGuard, OrderedMutex};
use super::position::{ParsedChunk, PositionTracker};
use crate::block::{Block, Diagnostic, Location, Texts};
use crate::config::{Projection, ReadConfig, Storage};
use crate::error::Result;
use crate::format::ParseRequest;
use crate::memory::{self, Reservation};
use crate::number::Float;
use crate::transform::{ChunkInput, Pipeline, SelectorMatches, SharedStages, estimate_block_bytes};
use crate::vocabulary::Vocabulary;

/// The input and the output of a task. It is recycled, so that its buffers are reused.
pub(super) struct ChunkTask<'a, V> {
    pub chunk: Chunk<'a>,
    pub block: Block<V>,
    pub encoded: EncodedBlock,
    /// The number of the source's lines that were seen before the block, once it has its position.
    pub preceding_lines: Option<u64>,
}

/// What all tasks of a read share.
pub(super) struct SharedState<V> {
    pub config: Arc<ReadConfig>,
    pub projection: Projection,
    pub encoder: Option<Box<dyn BlockEncoder<V>>>,
    pub positions: OrderedMutex<PositionTracker>,
    /// The vocabulary that is being built.
    pub vocabulary: OrderedMutex<Vocabulary>,
    pub matches: SelectorMatches,
    /// Whether a later stage needs a block's position, so that each worker waits for the earlier
    /// blocks after parsing. Otherwise the calling thread assigns positions, and no worker waits.
    pub assigns_positions_early: bool,
    /// Whether a qid that recurs after another is reported.
    pub checks_qids: bool,
}

impl<V: Float> SharedState<V> {
    pub fn create_task<'a>(&self) -> ChunkTask<'a, V> {
        let block = self.config.syntax.create_block();
        ChunkTask {
            chunk: Chunk::default(),
            block,
            encoded: Default::default(),
            preceding_lines: None,
        }
    }

    /// Processes `task.chunk`, which is the chunk with this `index`.
    pub fn run_task(&self, index: u64, task: &mut ChunkTask<V>, pipeline: &mut Pipeline<V>) {
        let (config, ChunkTask { chunk, block, encoded, preceding_lines }) = (&*self.config, task);
        // Reserved first, so that a panic below cannot block the later tasks.
        let vocabulary_guard =
            config.columns.builds_vocabulary.then(|| self.vocabulary.reserve(index));
        let position_guard = self.assigns_positions_early.then(|| self.positions.reserve(index));

        chunk.load_text();
        let _reservation = reserve_memory(config, chunk).map_err(|error| {
            (chunk.error, chunk.length, chunk.table_rows) = (Some(error), 0, None);
        });
        let is_table = chunk.table_rows.is_some();
        let (text, table) = match chunk.table_rows.take() {
            Some(rows) => (&[][..], Some((rows, &mut chunk.buffer))),
            None => (chunk.get_text(), None),
        };
        let request = ParseRequest {
            is_file_start: chunk.info.offset == 0,
            is_utf16: chunk.info.is_utf16,
            ..ParseRequest::new(config, self.projection, text)
        };
        *preceding_lines = None;
        let mut stages = TaskStages {
            shared: self,
            info: &chunk.info,
            has_error: chunk.error.is_some(),
            position_guard,
            vocabulary_guard,
            preceding_lines,
            encoded,
        };
        let input = ChunkInput { request, table, has_whole_events: true };
        let result = pipeline.process_chunk(input, block, &mut stages);
        drop(stages);
        if is_table {
            chunk.length = chunk.buffer.len();
        }
        chunk.error = result.err().or(chunk.error.take());
    }

    /// Assigns the position of a finished block, unless its worker has. Must be called in order.
    pub fn ensure_position(&self, task: &mut ChunkTask<V>) {
        let ChunkTask { chunk, block, preceding_lines, .. } = task;
        preceding_lines.get_or_insert_with(|| {
            let has_error = chunk.error.is_some();
            let chunk = ParsedChunk { info: &chunk.info, text_length: chunk.length, has_error };
            self.positions.run_unordered(|tracker| {
                tracker.queries.track(&self.config, self.checks_qids, block);
                tracker.assign_position(self.config.operation, chunk, block)
            })
        });
    }
}

/// One task's access to the shared state.
struct TaskStages<'t, V> {
    shared: &'t SharedState<V>,
    info: &'t ChunkInfo,
    has_error: bool,
    position_guard: Option<OrderedGuard<'t, PositionTracker>>,
    vocabulary_guard: Option<OrderedGuard<'t, Vocabulary>>,
    preceding_lines: &'t mut Option<u64>,
    encoded: &'t mut EncodedBlock,
}

impl<V: Float> SharedStages<V> for TaskStages<'_, V> {
    fn after_parsing(
        &mut self,
        request: ParseRequest,
        block: &mut Block<V>,
        spare: &mut Block<V>,
    ) -> Result<()> {
        let (shared, config) = (self.shared, request.config);
        block.position.source = self.info.source_index;
        shared.matches.record_namespaces(config, block, request.text);
        let Some(guard) = self.position_guard.take() else { return Ok(()) };
        let chunk = ParsedChunk {
            info: self.info,
            text_length: request.text.len(),
            has_error: self.has_error,
        };
        guard.run(|tracker| {
            *self.preceding_lines = Some(tracker.assign_position(config.operation, chunk, block));
            if let Some(encoder) = &shared.encoder {
                encoder.observe(request, block);
            }
            let shard_examples = tracker.apply_sidecars(config, chunk, block)?;
            tracker.queries.track(config, shared.checks_qids, block);
            tracker.select_rows(config, shard_examples, chunk, block, spare);
            Ok(())
        })
    }

    fn add_names(&mut self, names: &Texts, columns: &mut Vec<u32>) -> Result<()> {
        let guard = self.vocabulary_guard.take().expect("a task adds its names once");
        guard.run(|vocabulary| vocabulary.insert_names(names, columns))
    }

    fn after_transforms(&mut self, request: ParseRequest, block: &mut Block<V>) -> Result<()> {
        self.shared.matches.record_columns(block);
        let Some(encoder) = &self.shared.encoder else { return Ok(()) };
        match encoder.encode(request, block, self.encoded) {
            Ok(()) => {}
            Err(EncodeError::Output(error)) => return Err(error),
            Err(EncodeError::Row { row, kind, text }) => {
                let diagnostic = Diagnostic::new(kind, block.lines[row], Location::Line);
                block.push_diagnostic_with_text(diagnostic, text);
            }
        }
        Ok(())
    }
}

/// Under a memory limit, checks that processing a large `chunk` cannot abort the process.
fn reserve_memory(config: &ReadConfig, chunk: &Chunk) -> Result<Reservation> {
    let text = chunk.get_text();
    let count = |byte| memchr::memchr_iter(byte, text).count();
    let (row_count, entry_count) = match &chunk.table_rows {
        Some(rows) => rows.count_rows_and_entries(),
        None if text.len() < 1 << 20 || !memory::has_memory_limit() => {
            return Ok(Reservation::default());
        }
        // A record takes at least 18 bytes, and a feature at least one.
        None if config.syntax.format.storage == Storage::Records => (text.len() / 18, text.len()),
        None => (count(b'\n').max(count(b'\r')), b" \t,|".map(count).iter().sum()),
    };
    Reservation::new(estimate_block_bytes(row_count, entry_count, text.len()))
}
