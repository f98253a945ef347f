//! The traits that a format implements. Every method has a default, so a format overrides only what
//! it supports; `libffm` is the shortest example.

use std::io::Read;

use super::builder::BlockBuilder;
use super::context::ParseContext;
use super::request::ParseRequest;
use super::row_writer::{RowWriter, WriteResult};
use super::sample;
use crate::block::{Block, Row};
use crate::config::{
    FeatureLayout, FileHeader, FileMetadata, FormatSpec, OptionalColumns, Projection, ReadConfig,
    Schema, SyntaxConfig,
};
use crate::error::{ErrorKind, Result};
use crate::grammar::Fault;
use crate::kernel::{FastPathLine, KeySyntax};
use crate::label::LabelType;
use crate::number::Float;
use crate::options::{Format, LabelKind, Options, Part, WriteOptions};

pub(crate) trait FormatDefinition {
    const SPEC: &'static FormatSpec;
}

/// Infers what the options leave open from `prefix`, the first lines or records of an input.
pub(crate) trait FormatDetector: FormatDefinition {
    /// A line that several formats match counts for the one with the highest priority.
    const DETECTION_PRIORITY: u8 = 0;

    /// Whether `line`, without any `#` comment, looks like a row of this text format.
    fn matches_line(_line: &[u8]) -> bool {
        false
    }

    /// Whether a file that starts with `magic`, at most 8 bytes, has this binary format.
    fn matches_magic(_magic: &[u8]) -> bool {
        false
    }

    /// Whether to choose this format although no line matches any format.
    fn is_fallback(_options: &Options, _prefix: &[u8]) -> bool {
        false
    }

    /// The format to use when the option `format` names this one.
    fn refine_format(_prefix: &[u8]) -> Format {
        Self::SPEC.id
    }

    /// Rejects an input that was detected as this format, but only resembles it.
    fn reject_lookalike(_prefix: &[u8]) -> Result<()> {
        Ok(())
    }

    fn detect_header(_options: &Options, _prefix: &[u8]) -> Option<FileHeader> {
        None
    }

    /// `None` if the format has no schema.
    fn infer_schema(_prefix: &[u8]) -> Result<Option<Schema>> {
        Ok(None)
    }

    fn detect_label(prefix: &[u8]) -> Result<LabelKind> {
        Ok(sample::detect_word_label(prefix))
    }

    /// Whether [`detect_label`](Self::detect_label) returns only a guess for `prefix`, which must
    /// not be held against the label type of other files.
    fn is_label_uncertain(_prefix: &[u8]) -> bool {
        false
    }

    /// How long a sample that starts with `prefix` may grow before the label type must be decided.
    fn get_max_sample_bytes(_prefix: &[u8], _max_unit_bytes: usize) -> usize {
        sample::SAMPLE_BYTES
    }

    /// Rejects a binary file whose records cannot be read with `label_type`.
    fn check_records(_: &FileMetadata, _label_type: &dyn LabelType, _prefix: &[u8]) -> Result<()> {
        Ok(())
    }

    /// For `check`, the names of the features that have a numeric value in `prefix`.
    fn collect_numeric_names(_prefix: &[u8]) -> foldhash::HashSet<Box<[u8]>> {
        Default::default()
    }

    /// The label types whose syntax the label of `line` has, for an error message.
    fn guess_label_kinds(_: &SyntaxConfig, _line: &[u8]) -> Option<Vec<LabelKind>> {
        None
    }
}

/// Parses rows. Which methods are called depends on the `storage` of the spec.
pub(crate) trait FormatReader: FormatDefinition {
    /// Appends the row of `line`, and returns whether it has one. This is the only definition of a
    /// text format, and the only source of its errors.
    fn parse_line<'t, V: Float>(
        _context: &mut ParseContext<'t, '_, V>,
        _line: &'t [u8],
    ) -> Result<bool, Fault<'t>> {
        unreachable!("`{}` is not read as text", Self::SPEC.id)
    }

    /// The tokens that the SIMD kernel converts for `parse_line`, or `None` to run without it.
    fn get_key_syntax(_: &ReadConfig, _: OptionalColumns) -> Option<KeySyntax> {
        None
    }

    /// Whether [`parse_label_section`](Self::parse_label_section) applies.
    fn has_fast_path(_: &SyntaxConfig) -> bool {
        false
    }

    /// The fast path for a line whose features the kernel has all converted: parses what precedes
    /// them, and returns whether the line has a row. `None` falls back to `parse_line`, and must
    /// leave the block unchanged.
    fn parse_label_section<'t, V: Float>(
        _builder: &mut BlockBuilder<'t, '_, V>,
        _line: FastPathLine<'t>,
    ) -> Option<bool> {
        None
    }

    /// Parses the first line of a file, if the data set has a header.
    fn parse_header(_line: &[u8]) -> Option<FileHeader> {
        None
    }

    /// The qid of `line`, as a number or else as written, without parsing the rest of the line.
    fn find_qid(_line: &[u8]) -> Option<Result<u64, &[u8]>> {
        None
    }

    /// Adds the format's own warnings to a parsed block.
    fn lint<V: Float>(_request: ParseRequest, _block: &mut Block<V>) {}

    /// What the format can add to the message of an error in `line`.
    fn describe_error(_: &SyntaxConfig, _kind: ErrorKind, _line: &[u8]) -> Option<String> {
        None
    }

    /// Consumes what precedes the first record.
    fn read_metadata(_stream: &mut dyn Read) -> Result<FileMetadata> {
        unreachable!("`{}` has no records", Self::SPEC.id)
    }

    /// Appends the rows of whole records.
    fn parse_records<V: Float>(_builder: &mut BlockBuilder<V>) {
        unreachable!("`{}` has no records", Self::SPEC.id)
    }

    /// The start of the first example at or after `offset`. `bytes` starts with a record.
    fn find_record_boundary(_: &SyntaxConfig, _bytes: &[u8], _offset: usize) -> Option<usize> {
        unreachable!("`{}` has no records", Self::SPEC.id)
    }

    fn count_records(_bytes: &[u8]) -> usize {
        unreachable!("`{}` has no records", Self::SPEC.id)
    }
}

/// Writes one row at a time. Tables and matrices have writers of their own.
pub(crate) trait FormatWriter: FormatDefinition {
    /// Whether `write_row` uses a row's line number, position or event number.
    const WRITES_POSITIONS: bool = false;

    /// Rejects the values of its writing options that the format does not support.
    fn check_options(_: &WriteOptions) -> Result<()> {
        Ok(())
    }

    /// Appends `row`. After an error, the caller removes what was appended.
    fn write_row<V: Float>(_writer: &mut RowWriter, _row: Row<V>) -> WriteResult {
        unreachable!("`{}` is not written by row", Self::SPEC.id)
    }

    /// Appends what precedes the first row.
    fn write_preamble(_: &ReadConfig, _: &WriteOptions, _output: &mut Vec<u8>) -> Result<()> {
        Ok(())
    }

    /// Appends the separator of events.
    fn write_blank_line(writer: &mut RowWriter) {
        writer.out.push(b'\n');
    }

    /// Whether `part` of the input's rows can be written. `write_row` can still reject a label or
    /// a weight.
    fn can_store(part: Part, _: &ReadConfig) -> bool {
        match part {
            Part::Labels | Part::Weights | Part::Initial | Part::Names => true,
            Part::Qids => Self::SPEC.has_qids,
            Part::Events => Self::SPEC.has_events,
            Part::Fields => Self::SPEC.features == FeatureLayout::Fields,
            Part::Tags | Part::Comments => false,
        }
    }

    /// The form in which `write_row` needs the rows.
    fn choose_projection(config: &ReadConfig, _: &WriteOptions) -> Projection {
        Projection::Entries.or_matrix(config)
    }
}
