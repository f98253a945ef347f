//! SciPy's `.npz`. Output only; `write::npz` writes it from a loaded matrix.

use super::{FormatDefinition, FormatDetector, FormatReader, FormatWriter};
use crate::config::{CompressionSupport, FormatSpec, Storage};
use crate::options::Format;

pub(crate) struct Npz;

impl FormatDefinition for Npz {
    const SPEC: &'static FormatSpec = &FormatSpec {
        storage: Storage::Matrix,
        is_readable: false,
        compression: CompressionSupport::None,
        ..FormatSpec::new(Format::Npz)
    };
}

impl FormatDetector for Npz {}

impl FormatReader for Npz {}

impl FormatWriter for Npz {}
