//! The line loop, which is compiled once for each text format.

use super::fast_path::parse_fast_lines;
use super::reclassify::reclassify_fault;
use crate::block::Block;
use crate::config::{FileHeader, OptionalColumns, Projection, ReadConfig, Storage};
use crate::error::ErrorKind;
use crate::format::{
    BlockBuilder, FieldCounter, FormatDefinition, FormatReader, ParseContext, ParseRequest,
    with_format,
};
use crate::grammar::Fault;
use crate::kernel::{Kernel, KeySyntax, TokenBuffers, TokenCursor};
use crate::number::Float;
use crate::options::OnError;
use crate::text;

/// Turns text or records into a block. It owns the kernel's buffers, so each thread has its own.
#[derive(Default)]
pub(crate) struct Parser {
    tokens: TokenBuffers,
    field_counter: FieldCounter,
}

impl Parser {
    /// Appends to `block`. Errors become its diagnostics. A table has no text, and appends nothing.
    pub fn parse<V: Float>(&mut self, request: ParseRequest, block: &mut Block<V>) {
        with_format!(request.config.syntax.format.id, |F| {
            // Constant conditions keep the other formats from being instantiated.
            if const { F::SPEC.is_text_input() } {
                parse_lines::<F, V>(&mut self.create_context::<F, V>(request, block), request);
            } else if const { matches!(F::SPEC.storage, Storage::Records) } {
                F::parse_records(&mut BlockBuilder::new(request, block));
            }
        })
    }

    /// Parses one line again, with its names. After an error, the block has the entries that
    /// precede it.
    pub(super) fn parse_partial_row<V: Float>(config: &ReadConfig, line: &[u8]) -> Block<V> {
        let request = ParseRequest {
            optional_columns: OptionalColumns { namespaces: true, names: true, lints: false },
            kernel: Kernel::PORTABLE,
            ..ParseRequest::new(config, Projection::Rows, line)
        };
        let (mut parser, mut block) = (Parser::default(), config.syntax.create_block());
        with_format!(config.syntax.format.id, |F| {
            if const { F::SPEC.is_text_input() } {
                _ = F::parse_line(&mut parser.create_context::<F, V>(request, &mut block), line);
            }
        });
        block
    }

    fn create_context<'t, 'a, F: FormatReader, V: Float>(
        &'a mut self,
        request: ParseRequest<'t>,
        block: &'a mut Block<V>,
    ) -> ParseContext<'t, 'a, V> {
        let config = request.config;
        // The portable kernel converts no tokens, so its key syntax is irrelevant.
        let (kernel, keys) = match F::get_key_syntax(config, request.optional_columns) {
            Some(keys) => (request.kernel, keys),
            None => (Kernel::PORTABLE, KeySyntax::Integers { is_value_optional: false }),
        };
        let sentinels = &config.values.missing.sentinels;
        ParseContext {
            config,
            cursor: TokenCursor::new(request.text, kernel, keys, sentinels, &mut self.tokens),
            builder: BlockBuilder::new(request, block),
            field_counter: &mut self.field_counter,
            last_named_line: None,
        }
    }
}

#[inline(never)]
fn parse_lines<F: FormatReader, V: Float>(context: &mut ParseContext<V>, request: ParseRequest) {
    let ReadConfig { syntax, limits, errors, .. } = request.config;
    let max_event_rows = if syntax.has_events { limits.max_event_rows } else { usize::MAX };
    let stops_at_error = errors.on_error == OnError::Fail && !request.optional_columns.lints;
    let has_fast_path = request.kernel.is_simd() && F::has_fast_path(syntax);
    let mut expected_header = syntax.header.filter(|_| request.is_file_start);
    while let Some(raw_line) = context.cursor.next_line() {
        let line = text::strip_bom(raw_line);
        context.builder.line = context.builder.get_span(line);
        let has_nul = context.cursor.take_nul_flag();
        let result = if raw_line.len() > limits.max_line_bytes {
            Err(Fault { kind: ErrorKind::LineTooLong, at: line })
        } else if has_nul {
            Err(Fault { kind: ErrorKind::NotText, at: &line[text::find_or_end(line, 0)..] })
        } else if let Some(expected) = expected_header.take()
            && let Some(actual) = F::parse_header(line)
        {
            record_header(&mut context.builder, actual, expected);
            Ok(false)
        } else {
            F::parse_line(context, line)
        };
        match result {
            Ok(true) => context.builder.end_row(),
            Ok(false) => context.builder.skip_line(),
            Err(fault) => {
                reject_line(&mut context.builder, fault, request.is_file_start);
                if stops_at_error {
                    return;
                }
            }
        }
        if has_fast_path {
            parse_fast_lines::<F, V>(context);
        }
        let block = &*context.builder.block;
        if block.row_count() > max_event_rows && ends_in_long_event(block, max_event_rows) {
            return;
        }
    }
}

#[cold]
fn record_header<V: Float>(
    builder: &mut BlockBuilder<V>,
    actual: FileHeader,
    expected: FileHeader,
) {
    // Dimensions that differ from the first file's are fatal, regardless of `on_error`.
    if actual != (FileHeader { row_count: actual.row_count, ..expected }) {
        let line = builder.line.get(builder.text);
        builder.push_diagnostic(Fault { kind: ErrorKind::MixedFormats, at: line }, false);
    }
    builder.block.declared_row_count = Some(actual.row_count);
}

/// Whether the last event has more than `max_rows` rows. Parsing stops there to bound memory, and
/// the later check of events reports the error.
#[cold]
fn ends_in_long_event<V: Float>(block: &Block<V>, max_rows: usize) -> bool {
    let last = block.row_count() - 1;
    block.lines[last].event == block.lines[last - max_rows].event
}

#[cold]
fn reject_line<'t, V: Float>(
    builder: &mut BlockBuilder<'t, '_, V>,
    mut fault: Fault<'t>,
    is_file_start: bool,
) {
    if fault.kind != ErrorKind::LineTooLong {
        let is_first_line = is_file_start && builder.block.counts.lines == 0;
        let (format, line) = (builder.config.syntax.format, builder.line.get(builder.text));
        fault = reclassify_fault(format, fault, line, is_first_line);
    }
    builder.reject_row(fault.kind, builder.locate_slice(fault.at));
}
