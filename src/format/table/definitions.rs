//! The specs of the columnar formats.

use crate::config::{CompressionSupport, FormatSpec, Storage};
use crate::format::{FormatDefinition, FormatDetector, FormatReader, FormatWriter};
use crate::options::Format;

pub(crate) struct Arrow;

pub(crate) struct Parquet;

const fn create_table_spec(id: Format) -> FormatSpec {
    FormatSpec {
        storage: Storage::Table,
        read_options: &["signed_qids"],
        write_options: &["binary_text"],
        compression: CompressionSupport::None,
        has_qids: true,
        ..FormatSpec::new(id)
    }
}

/// The caller's arrays have no `Format` of their own. `Detected::format` reports them as Arrow, the
/// other in-memory columnar format.
pub(super) const ARRAYS_SPEC: &FormatSpec =
    &FormatSpec { storage: Storage::Arrays, ..create_table_spec(Format::Arrow) };

impl FormatDefinition for Arrow {
    const SPEC: &'static FormatSpec =
        &FormatSpec { extensions: &["feather", "ipc"], ..create_table_spec(Format::Arrow) };
}

impl FormatDetector for Arrow {
    fn matches_magic(magic: &[u8]) -> bool {
        magic.starts_with(b"ARROW1\0\0")
    }
}

impl FormatReader for Arrow {}

impl FormatWriter for Arrow {}

impl FormatDefinition for Parquet {
    const SPEC: &'static FormatSpec = &FormatSpec {
        extensions: &["pq"],
        compression: CompressionSupport::Internal,
        ..create_table_spec(Format::Parquet)
    };
}

impl FormatDetector for Parquet {
    /// Binary Thrift follows the magic number, unlike in a text file that starts with `PAR1`.
    fn matches_magic(magic: &[u8]) -> bool {
        let is_binary = |&byte: &u8| byte < b' ' && !byte.is_ascii_whitespace();
        magic.strip_prefix(b"PAR1").is_some_and(|rest| rest.iter().take(4).any(is_binary))
    }
}

impl FormatReader for Parquet {}

impl FormatWriter for Parquet {}
