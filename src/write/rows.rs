//! Writing the formats that are encoded one row at a time: text, JSON Lines and VW's cache.

use std::io::Write;

use super::f32_loss::find_lost_number;
use super::namespace_fields::NamespaceFields;
use super::parts;
use super::target::Target;
use crate::block::{Block, DiagnosticText};
use crate::config::{FeatureLayout, FormatSpec, Storage};
use crate::error::{ErrorKind, Result, quote};
use crate::format::{FormatWriter, ParseRequest, RowWriter, WriteError, with_format};
use crate::io::compression::Compression;
use crate::io::write_error;
use crate::number::Float;
use crate::options::{Part, WriteOptions};
use crate::read::{BlockEncoder, BlockReader, EncodeError, EncodedBlock, OpenedInput, ReadRequest};

/// Larger blocks compress better.
const COMPRESSED_CHUNK_SCALE: usize = 8;

/// Writes `header` and then all rows. Returns the reader, which has reached the end.
pub(super) fn write_rows<'a, V: Float>(
    input: OpenedInput<'a>,
    Target { format, compression }: Target,
    options: &WriteOptions,
    header: String,
    max_width: u64,
    writer: &mut dyn Write,
) -> Result<BlockReader<'a, V>> {
    let (config, compression) = (input.config(), compression.unwrap_or(Compression::None));
    let (mut preamble, mut encoded_preamble) = (header.into_bytes(), Vec::new());
    with_format!(format.id, |F| F::write_preamble(config, options, &mut preamble))?;
    compression.compress(&preamble, &mut encoded_preamble).map_err(write_error)?;

    let is_compressed = compression != Compression::None;
    let numbers_namespaces =
        format.features == FeatureLayout::Fields && config.syntax.dialect.has_namespaces();
    let namespace_fields = numbers_namespaces.then(|| NamespaceFields::new(config));
    let request = ReadRequest {
        projection: with_format!(format.id, |F| F::choose_projection(config, options)),
        encoder: Some(Box::new(RowEncoder {
            format,
            options: options.clone(),
            compression,
            max_width,
            namespace_fields,
        })),
        chunk_scale: if is_compressed { COMPRESSED_CHUNK_SCALE } else { 1 },
    };
    let mut reader = BlockReader::open(input, request)?;
    let mut is_empty = preamble.is_empty();
    if !is_empty {
        writer.write_all(&encoded_preamble).map_err(write_error)?;
    }
    reader.for_each_block(|view| {
        let bytes =
            if is_compressed { &view.encoded.compressed_bytes } else { &view.encoded.bytes };
        is_empty &= bytes.is_empty();
        writer.write_all(bytes).map_err(write_error)
    })?;
    // A compressed file needs at least one member, even if that is empty.
    if is_empty {
        writer.write_all(&encoded_preamble).map_err(write_error)?;
    }
    Ok(reader)
}

struct RowEncoder {
    format: &'static FormatSpec,
    options: WriteOptions,
    compression: Compression,
    /// As in [`RowWriter`].
    max_width: u64,
    /// `Some` if namespaces become fields.
    namespace_fields: Option<NamespaceFields>,
}

impl<V: Float> BlockEncoder<V> for RowEncoder {
    fn needs_position(&self) -> bool {
        with_format!(self.format.id, |F| F::WRITES_POSITIONS)
    }

    fn observes_blocks(&self) -> bool {
        self.namespace_fields.as_ref().is_some_and(|fields| fields.is_data_dependent)
    }

    fn observe(&self, request: ParseRequest, block: &Block<V>) {
        if let Some(fields) =
            self.namespace_fields.as_ref().filter(|fields| fields.is_data_dependent)
        {
            fields.observe(request, block);
        }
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
        let rejected = self.encode_rows(request, &self.options, block, output);
        output.compressed_bytes.clear();
        if self.compression != Compression::None
            && !output.bytes.is_empty()
            && let Err(cause) =
                self.compression.compress(&output.bytes, &mut output.compressed_bytes)
        {
            output.compressed_bytes.clear();
            return Err(EncodeError::Output(write_error(cause)));
        }
        let Some((row, error)) = rejected else { return Ok(()) };
        let text = match error.part.filter(|&part| !self.options.drops(part)) {
            Some(part) => {
                let parts = self.list_rejected_parts(request, part, block.clone());
                parts::describe_rejected_parts(&parts, &self.options, self.format)
            }
            None => DiagnosticText {
                detail: match output.buffers.unsafe_text.take() {
                    Some(text) => format!("{}: `{}`", error.detail, quote(&text)),
                    None => error.detail.into(),
                },
                hint: error.hint.map(String::from),
            },
        };
        Err(EncodeError::Row { row, kind: error.kind, text })
    }
}

impl RowEncoder {
    /// Replaces `output.bytes` by the rows of `block`, up to the first that cannot be written.
    /// Returns that row.
    fn encode_rows<V: Float>(
        &self,
        request: ParseRequest,
        options: &WriteOptions,
        block: &mut Block<V>,
        output: &mut EncodedBlock,
    ) -> Option<(usize, WriteError)> {
        let config = request.config;
        parts::drop_parts(options, block);
        let lost_part = parts::find_lost_part(config, options, self.format, block);
        if let Some(fields) = &self.namespace_fields {
            fields.assign(request.text, block);
        }
        let checks_precision =
            self.format.rounds_to_f32 && !config.errors.allows(ErrorKind::LostPrecision);
        let lost_number = checks_precision.then(|| find_lost_number(request, block)).flatten();
        let first_loss = lost_part.into_iter().chain(lost_number).min_by_key(|&(row, _)| row);

        output.bytes.clear();
        let (out, buffers) = (&mut output.bytes, &mut output.buffers);
        let writer = &mut RowWriter { config, options, out, buffers, max_width: self.max_width };
        let row_count = first_loss.map_or(block.row_count(), |(row, _)| row);
        let result = with_format!(self.format.id, |F| self
            .write_block::<F, V>(writer, request, block, row_count));
        result.err().or(first_loss)
    }

    fn write_block<F: FormatWriter, V: Float>(
        &self,
        writer: &mut RowWriter,
        request: ParseRequest,
        block: &Block<V>,
        row_count: usize,
    ) -> Result<(), (usize, WriteError)> {
        // Blank lines also separate the sequences of VW's `--search`, so they are kept even if the
        // label type has no events.
        let keeps_blank_lines = F::SPEC.has_events
            && request.config.syntax.dialect.has_events
            && !self.options.drops(Part::Events);
        let write_blank_lines = |writer: &mut RowWriter, row| {
            let count =
                if keeps_blank_lines { count_blank_lines(F::SPEC, request, block, row) } else { 0 };
            (0..count).for_each(|_| F::write_blank_line(writer));
        };
        write_blank_lines(writer, None);
        for row in 0..row_count {
            let start = writer.out.len();
            if let Err(error) = F::write_row(writer, block.row(request.text, row)) {
                writer.out.truncate(start);
                return Err((row, error));
            }
            write_blank_lines(writer, Some(row));
        }
        Ok(())
    }

    /// Drops `first_part` and then each part that is rejected next, so that one error can list all.
    #[cold]
    fn list_rejected_parts<V: Float>(
        &self,
        request: ParseRequest,
        first_part: Part,
        mut block: Block<V>,
    ) -> Vec<Part> {
        let (mut options, mut next_part) = (self.options.clone(), Some(first_part));
        while let Some(part) = next_part.filter(|&part| !options.drops(part)) {
            options.drop.push(part);
            let rejected =
                self.encode_rows(request, &options, &mut block, &mut EncodedBlock::default());
            next_part = rejected.and_then(|(_, error)| error.part);
        }
        options.drop.split_off(self.options.drop.len())
    }
}

/// The number of blank lines to write after `row`, or before the first row if that is `None`.
fn count_blank_lines<V: Float>(
    target: &FormatSpec,
    request: ParseRequest,
    block: &Block<V>,
    row: Option<usize>,
) -> u32 {
    let has_events = request.config.syntax.has_events;
    let (line, next) =
        (row.map(|row| block.lines[row]), block.lines.get(row.map_or(0, |row| row + 1)));
    // Text gets exactly one after each event. A cache mirrors its input, as VW's own does.
    if has_events && target.storage == Storage::Text {
        return line.is_some_and(|line| next.is_none_or(|next| next.event != line.event)).into();
    }
    // The end of the previous file closed an event.
    let follows_file =
        row.is_none() && has_events && request.is_file_start && block.position.source > 0;
    let total = next
        .map_or(block.counts.lines - block.counts.examples, |next| next.count_preceding_blanks());
    total - line.map_or(0, |line| line.count_preceding_blanks()) + u32::from(follows_file)
}
