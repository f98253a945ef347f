//! The stages from a chunk to a finished block, in order.

use std::any::Any;

use super::expand::Expander;
use super::names::collect_full_names;
use super::sort::{self, RowSorter};
use super::{columns, invalid_rows, selectors};
use crate::block::{Block, Texts};
use crate::config::{Projection, ReadConfig};
use crate::error::Result;
use crate::format::table::TableSlice;
use crate::format::{BlockBuilder, ParseRequest};
use crate::kernel::EntryMask;
use crate::number::Float;
use crate::options::{Duplicates, ValueType};
use crate::parse::{Parser, lint_block};
use crate::vocabulary::{UNKNOWN_COLUMN, Vocabulary};

pub(crate) struct ChunkInput<'c> {
    /// For a table, its `text` is empty.
    pub request: ParseRequest<'c>,
    /// The rows of a table, and the buffer that receives their strings.
    pub table: Option<(TableSlice<'c>, &'c mut Vec<u8>)>,
    /// `false` for a single line, which cannot be validated as an event.
    pub has_whole_events: bool,
}

/// The stages that use state shared by all chunks of a read. The defaults suit an isolated chunk.
pub(crate) trait SharedStages<V> {
    /// Runs on the block as it was parsed. `spare` is scratch space for `Block::retain_rows`.
    fn after_parsing(
        &mut self,
        _: ParseRequest,
        _: &mut Block<V>,
        _spare: &mut Block<V>,
    ) -> Result<()> {
        Ok(())
    }

    /// Adds `names` to the vocabulary that is being built, and replaces `columns` by theirs.
    fn add_names(&mut self, names: &Texts, columns: &mut Vec<u32>) -> Result<()> {
        Vocabulary::default().insert_names(names, columns)
    }

    /// Runs on the finished block.
    fn after_transforms(&mut self, _: ParseRequest, _: &mut Block<V>) -> Result<()> {
        Ok(())
    }
}

impl<V> SharedStages<V> for () {}

/// Holds the buffers that the stages reuse, so each thread has its own.
pub(crate) struct Pipeline<V> {
    projection: Projection,
    parser: Parser,
    spare: Block<V>,
    mask: EntryMask,
    expander: Option<Box<Expander<V>>>,
    sorter: RowSorter<V>,
    /// With a vocabulary, the full name and the column of each entry.
    names: Texts,
    name_columns: Vec<u32>,
}

type RunStages<V> =
    fn(&mut Pipeline<V>, ChunkInput, &mut Block<V>, &mut dyn SharedStages<V>) -> Result<()>;

// Going through these pointers compiles the parsers and the stages once, in this crate, rather than
// again in each crate that calls a generic entry point such as `load_as`.
static RUN_STAGES_F32: RunStages<f32> = Pipeline::run_stages;
static RUN_STAGES_F64: RunStages<f64> = Pipeline::run_stages;

impl<V: Float> Pipeline<V> {
    pub fn new(config: &ReadConfig, projection: Projection) -> Self {
        Pipeline {
            projection,
            parser: Parser::default(),
            spare: config.syntax.create_block(),
            mask: EntryMask::default(),
            expander: None,
            sorter: RowSorter::default(),
            names: Texts::default(),
            name_columns: Vec::new(),
        }
    }

    /// Replaces the contents of `block` by the rows of `input`. Errors in the data become the
    /// block's diagnostics; the result is an error of `shared`.
    #[inline]
    pub fn process_chunk(
        &mut self,
        input: ChunkInput,
        block: &mut Block<V>,
        shared: &mut dyn SharedStages<V>,
    ) -> Result<()> {
        let run_stages: &dyn Any = match ValueType::of::<V>() {
            ValueType::F32 => &RUN_STAGES_F32,
            ValueType::F64 => &RUN_STAGES_F64,
        };
        let run_stages: &RunStages<V> = run_stages.downcast_ref().expect("`V` is `f32` or `f64`");
        run_stages(self, input, block, shared)
    }

    fn run_stages(
        &mut self,
        input: ChunkInput,
        block: &mut Block<V>,
        shared: &mut dyn SharedStages<V>,
    ) -> Result<()> {
        let (config, has_whole_events) = (input.request.config, input.has_whole_events);
        let request = self.fill_block(input, block);
        let mut result = shared.after_parsing(request, block, &mut self.spare);
        if config.syntax.has_events && has_whole_events {
            invalid_rows::check_events(config, block);
            self.remove_invalid_rows(config, block);
        }
        self.compute_columns(request, block);
        if config.columns.has_vocabulary() {
            result = result.and(self.apply_vocabulary(request, block, shared));
        }
        if config.columns.accepts_names {
            block.entries.strings.truncate(0);
        }
        if result.is_err() {
            block.truncate(0);
            block.counts.examples = block.excluded_row_count;
        }
        self.apply_projection(config, block);
        let final_result = shared.after_transforms(request, block);
        // The reservation for generated features also covers what an encoder allocates for them.
        if let Some(expander) = &mut self.expander {
            expander.reservation = Default::default();
        }
        result.and(final_result)
    }

    /// Returns the request with the text that the block's spans refer to.
    fn fill_block<'c>(&mut self, input: ChunkInput<'c>, block: &mut Block<V>) -> ParseRequest<'c> {
        let request = input.request;
        block.clear();
        if let Some((rows, strings)) = input.table {
            rows.copy_rows(BlockBuilder::new(request, block), strings);
            return ParseRequest { text: strings, ..request };
        }
        self.parser.parse(request, block);
        if request.optional_columns.lints && request.config.syntax.format.is_text_input() {
            lint_block(request, block);
        }
        request
    }

    /// Turns the indices as written into columns, and adds the generated features.
    fn compute_columns(&mut self, request: ParseRequest, block: &mut Block<V>) {
        let (config, diagnostic_count) = (request.config, block.diagnostics.len());
        columns::check_and_rebase(config, block);
        if self.projection.is_matrix() {
            columns::apply_field_layout(config, block);
            columns::check_order(config, block);
        }
        columns::hash_indices(config, block, request.text);
        if self.projection == Projection::Findings {
            columns::warn_of_large_columns(config, block);
        }
        if let Some(expansion) = &config.columns.expansion {
            selectors::check_full_names(&config.errors, expansion, block, request.text);
            let with_names = self.projection == Projection::Rows || config.columns.has_vocabulary();
            self.expander.get_or_insert_default().expand(request, expansion, with_names, block);
        }
        if block.diagnostics.len() > diagnostic_count {
            self.remove_invalid_rows(config, block);
        }
    }

    /// Replaces each index by the column of the entry's name.
    fn apply_vocabulary(
        &mut self,
        request: ParseRequest,
        block: &mut Block<V>,
        shared: &mut dyn SharedStages<V>,
    ) -> Result<()> {
        let (config, columns) = (request.config, &mut self.name_columns);
        collect_full_names(config, block, request.text, &mut self.names);
        match &config.columns.vocabulary {
            Some(vocabulary) => vocabulary.look_up_columns(&self.names, columns),
            None => shared.add_names(&self.names, columns)?,
        }
        block.entries.indices.truncate(0);
        block.entries.indices.extend_from_slice(columns);
        if config.columns.vocabulary.is_some() {
            let is_unknown = columns.iter().map(|&column| column == UNKNOWN_COLUMN);
            self.mask.drop_where(config.runtime.kernel, columns.len(), is_unknown);
            block.drop_entries(config.runtime.kernel, &self.mask);
            block.unknown_names = (self.names.len() - block.entries.len()) as u64;
        }
        Ok(())
    }

    /// Selects columns, drops zeros and sorts rows, as far as the projection requires.
    fn apply_projection(&mut self, config: &ReadConfig, block: &mut Block<V>) {
        let (is_matrix, kernel) = (self.projection.is_matrix(), config.runtime.kernel);
        if is_matrix {
            block.remove_names();
            // Hashes and a vocabulary's columns fit 32 bits, which sort faster.
            if config.columns.assigns_columns() {
                block.entries.indices.convert_to_u32();
            }
        }
        columns::select_columns(config, is_matrix, block, &mut self.mask);
        // A check needs sorted rows only if merging their duplicates can fail.
        let needs_entries = self.projection != Projection::Findings
            || config.columns.duplicates == Duplicates::Error
            || sort::may_overflow(config, block);
        let drops_zeros =
            config.values.drops_zeros && (is_matrix || self.projection == Projection::Entries);
        if needs_entries && drops_zeros {
            let values = &block.entries.values;
            self.mask.drop_where(
                kernel,
                values.len(),
                values.iter().map(|&value| value == V::ZERO),
            );
            block.drop_entries(kernel, &self.mask);
        }
        if needs_entries && is_matrix {
            self.sorter.sort_and_merge(config, block, &mut self.mask);
        }
        if !block.diagnostics.is_empty() {
            self.remove_invalid_rows(config, block);
        }
    }

    fn remove_invalid_rows(&mut self, config: &ReadConfig, block: &mut Block<V>) {
        let continues_after_errors = self.projection == Projection::Findings;
        invalid_rows::remove_invalid_rows(config, continues_after_errors, block, &mut self.spare);
    }
}
