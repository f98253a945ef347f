//! Encoding blocks as Arrow record batches, for an iterator or for a file.

use std::io::Write;

use arrow_array::{RecordBatch, RecordBatchReader};
use arrow_schema::{ArrowError, SchemaRef};

use super::parts;
use super::target::Target;
use crate::block::Block;
use crate::config::Projection;
use crate::error::{Result, ensure};
use crate::format::ParseRequest;
use crate::format::table::arrow::{Coalescer, Layout, write_table_file};
use crate::number::Float;
use crate::options::{Options, Part, ValueType, WriteOptions};
use crate::read::{
    BlockEncoder, BlockReader, Detected, EncodeError, EncodedBlock, ErrorPolicy, Input,
    OpenedInput, ReadRequest, Tally,
};

/// Each record batch has a fixed cost for its consumer, so batches are larger than other blocks.
const CHUNK_SCALE: usize = 4;

struct TableEncoder {
    options: WriteOptions,
    layout: Layout,
}

impl<V: Float> BlockEncoder<V> for TableEncoder {
    fn needs_position(&self) -> bool {
        self.layout.has_events
    }

    fn merges_qids(&self) -> bool {
        !self.options.drops(Part::Qids)
    }

    fn encode(
        &self,
        request: ParseRequest,
        block: &mut Block<V>,
        output: &mut EncodedBlock,
    ) -> Result<(), EncodeError> {
        parts::drop_parts(&self.options, block);
        output.record_batch = None;
        let batch = self.layout.create_batch(block, request.text);
        let batch = batch.map_err(|(row, error)| EncodeError::Row {
            row,
            kind: error.kind,
            text: String::from(error.detail).into(),
        })?;
        output.record_batch = Some(batch).filter(|batch| batch.num_rows() > 0);
        Ok(())
    }
}

fn open_reader<'a, V: Float>(
    input: OpenedInput<'a>,
    options: &WriteOptions,
) -> Result<(SchemaRef, BlockReader<'a, V>)> {
    let config = input.config();
    let layout = Layout::new(config, &input.resolved.options, ValueType::of::<V>(), options);
    let drops_fields = config.syntax.has_fields() && !layout.has_fields;
    let projection = match layout.has_names {
        true => Projection::Rows,
        false if drops_fields || config.columns.requests_matrix => Projection::Matrix,
        false => Projection::Unnamed,
    };
    let schema = layout.schema.clone();
    let encoder = Box::new(TableEncoder { options: options.clone(), layout });
    let request = ReadRequest { projection, encoder: Some(encoder), chunk_scale: CHUNK_SCALE };
    Ok((schema, BlockReader::open(input, request)?))
}

/// Returns the batch of the next block that has rows.
fn read_batch<V: Float>(reader: &mut BlockReader<V>) -> Result<Option<RecordBatch>> {
    while reader.advance(ErrorPolicy::Apply)? {
        if let Some(batch) = reader.get_current().and_then(|view| view.encoded.record_batch.take())
        {
            return Ok(Some(batch));
        }
    }
    Ok(None)
}

/// Returns the reader, which has reached the end.
pub(super) fn write_table<'a, V: Float>(
    input: OpenedInput<'a>,
    target: Target,
    options: &WriteOptions,
    writer: &mut (dyn Write + Send),
) -> Result<BlockReader<'a, V>> {
    let label_type = &input.config().syntax.label_type;
    ensure!(
        !label_type.has_events() || !(options.drops(Part::Events) || options.drops(Part::Labels)),
        "a table with `{}` labels cannot be read again without its `events` and `labels`",
        label_type.name()
    );
    let (schema, mut reader) = open_reader(input, options)?;
    let mut coalescer = Coalescer::default();
    reader.with_scoped_workers(|reader| {
        let next_batch = &mut || coalescer.next_batch(|| read_batch(reader));
        write_table_file(target.format.id, target.compression, schema, next_batch, writer)
    })?;
    Ok(reader)
}

/// An iterator of Arrow record batches, which background threads prepare. The manual's page on
/// converting describes their schema.
///
/// ```
/// let batches = featline::Options::new().record_batches::<f32>("samples/clicks.vw", &Default::default())?;
/// assert_eq!(batches.map(|batch| batch.unwrap().num_rows()).sum::<usize>(), 5);
/// # Ok::<(), featline::Error>(())
/// ```
pub struct RecordBatches<'a, V: Float = f32> {
    schema: SchemaRef,
    reader: BlockReader<'a, V>,
    coalescer: Coalescer,
}

impl<'a, V: Float> RecordBatches<'a, V> {
    pub(crate) fn open(
        options: &Options,
        input: Input<'a>,
        write_options: &WriteOptions,
    ) -> Result<Self> {
        let operation = Target::for_record_batches(write_options)?.get_operation(write_options);
        let (schema, reader) =
            open_reader(OpenedInput::open(input, options, operation)?, write_options)?;
        Ok(RecordBatches { schema, reader, coalescer: Coalescer::default() })
    }

    /// As `Iterator::next`, but with featline's error type.
    pub fn next_batch(&mut self) -> Result<Option<RecordBatch>> {
        // On a stream, whose size is unknown, a batch must not wait for later rows.
        let mut may_block = false;
        self.coalescer.next_batch(|| {
            let batch = if may_block { None } else { read_batch(&mut self.reader)? };
            may_block = self.reader.get_current().is_some_and(|view| view.fraction_read.is_none());
            Ok(batch)
        })
    }

    /// The format, label type and files of the input.
    pub fn detected(&self) -> &Detected {
        &self.reader.detected
    }

    /// What has been skipped or repaired so far.
    pub fn tally(&self) -> &Tally {
        &self.reader.tally
    }
}

impl<V: Float> Iterator for RecordBatches<'_, V> {
    type Item = Result<RecordBatch, ArrowError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_batch().map_err(|error| ArrowError::ExternalError(error.into())).transpose()
    }
}

impl<V: Float> RecordBatchReader for RecordBatches<'_, V> {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }
}
