//! JSON Lines: one object per row, with every part of the row. Output only.

use super::{FormatDefinition, FormatDetector, FormatReader, FormatWriter, RowWriter, WriteResult};
use crate::block::Row;
use crate::block::tree::write_json;
use crate::config::{FormatSpec, Projection, ReadConfig};
use crate::number::Float;
use crate::options::{Format, Part, WriteOptions};

pub(crate) struct Jsonl;

impl FormatDefinition for Jsonl {
    const SPEC: &'static FormatSpec = &FormatSpec {
        is_readable: false,
        extensions: &["ndjson"],
        ..FormatSpec::new(Format::Jsonl)
    };
}

impl FormatDetector for Jsonl {}

impl FormatReader for Jsonl {}

impl FormatWriter for Jsonl {
    const WRITES_POSITIONS: bool = true;

    fn write_row<V: Float>(writer: &mut RowWriter, row: Row<V>) -> WriteResult {
        write_json(writer.out, row);
        Ok(())
    }

    fn can_store(_: Part, _: &ReadConfig) -> bool {
        true
    }

    fn choose_projection(config: &ReadConfig, options: &WriteOptions) -> Projection {
        if config.syntax.dialect.has_namespaces() && !options.drops(Part::Names) {
            Projection::Rows
        } else if config.columns.requests_matrix {
            Projection::Matrix
        } else {
            Projection::Unnamed
        }
    }
}
