//! Paddle's MultiSlot, and its `slot:value` and `hash:slot` variants.
//!
//! An id becomes an entry with that index and the value 1. A float becomes an entry whose index is
//! its position in the slot. The field of an entry is the position of its slot in the schema.

mod detect;
pub mod grammar;
mod read;
mod write;

use super::{
    FormatDefinition, FormatDetector, FormatReader, FormatWriter, ParseContext, RowWriter,
    WriteResult,
};
use crate::block::Row;
use crate::config::{
    FeatureLayout, FormatSpec, Projection, ReadConfig, Schema, SlotKind, SyntaxConfig,
};
use crate::error::{ErrorKind, Result};
use crate::grammar::Fault;
use crate::number::Float;
use crate::options::{Format, Part, WriteOptions};

/// The three formats share their code. `ID` is the discriminant of the `Format`.
pub(crate) struct SlotFormat<const ID: usize>;

pub(crate) type Multislot = SlotFormat<{ Format::Multislot as usize }>;
pub(crate) type Slots = SlotFormat<{ Format::Slots as usize }>;
pub(crate) type HashSlots = SlotFormat<{ Format::HashSlots as usize }>;

impl<const ID: usize> FormatDefinition for SlotFormat<ID> {
    const SPEC: &'static FormatSpec = &FormatSpec {
        features: FeatureLayout::Slots,
        write_options: &["precision", "escape", "output_base"],
        // MultiSlot has no names that could identify its label.
        requires_schema: ID == Format::Multislot as usize,
        ..FormatSpec::new(<Format as crate::Choice>::ALL[ID])
    };
}

impl<const ID: usize> FormatDetector for SlotFormat<ID> {
    const DETECTION_PRIORITY: u8 = 1;

    /// The lines of the other two formats are also valid in SVMlight dialects.
    fn matches_line(line: &[u8]) -> bool {
        Self::SPEC.id == Format::Slots && detect::has_named_slots(line)
    }

    fn refine_format(prefix: &[u8]) -> Format {
        match Self::SPEC.id {
            Format::Slots if detect::has_hashes_first(prefix) => Format::HashSlots,
            format => format,
        }
    }

    fn infer_schema(prefix: &[u8]) -> Result<Option<Schema>> {
        detect::infer_schema(Self::SPEC.id, prefix).map(Some)
    }
}

impl<const ID: usize> FormatReader for SlotFormat<ID> {
    fn parse_line<'t, V: Float>(
        context: &mut ParseContext<'t, '_, V>,
        line: &'t [u8],
    ) -> Result<bool, Fault<'t>> {
        match Self::SPEC.id {
            Format::Multislot => read::parse_counted_line(context, line),
            _ => read::parse_named_line(context, line),
        }
    }

    fn describe_error(syntax: &SyntaxConfig, kind: ErrorKind, line: &[u8]) -> Option<String> {
        let expected =
            syntax.schema.as_ref().filter(|_| kind == ErrorKind::MissingSlot)?.slots.len();
        let actual = grammar::slots(line).count().min(expected - 1);
        Some(format!("it has {actual} of {expected} slots"))
    }
}

impl<const ID: usize> FormatWriter for SlotFormat<ID> {
    fn write_row<V: Float>(writer: &mut RowWriter, row: Row<V>) -> WriteResult {
        write::write_row(writer, row, Self::SPEC.id)
    }

    fn can_store(part: Part, config: &ReadConfig) -> bool {
        let schema = config.get_raw_schema();
        let has_slot = |kind| schema.is_some_and(|schema| schema.position_of(kind).is_some());
        match part {
            Part::Labels | Part::Initial | Part::Names => true,
            Part::Weights | Part::Qids | Part::Events => false,
            Part::Tags => has_slot(SlotKind::Tag),
            Part::Comments => has_slot(SlotKind::Comment),
            Part::Fields => schema.is_some(),
        }
    }

    fn choose_projection(config: &ReadConfig, options: &WriteOptions) -> Projection {
        let keeps_fields = config.syntax.has_fields() && !options.drops(Part::Fields);
        if keeps_fields && !config.columns.requests_matrix {
            Projection::Unnamed
        } else {
            Projection::Entries.or_matrix(config)
        }
    }
}
