//! The input of one call to a parser.

use crate::config::{OptionalColumns, Projection, ReadConfig};
use crate::kernel::Kernel;

#[derive(Clone, Copy)]
pub(crate) struct ParseRequest<'t> {
    pub config: &'t ReadConfig,
    /// Whole lines, or whole records.
    pub text: &'t [u8],
    pub is_file_start: bool,
    /// Whether `text` was decoded from UTF-16.
    pub is_utf16: bool,
    pub optional_columns: OptionalColumns,
    pub kernel: Kernel,
}

impl<'t> ParseRequest<'t> {
    /// A request for text that is not the start of a file.
    #[inline]
    pub fn new(config: &'t ReadConfig, projection: Projection, text: &'t [u8]) -> Self {
        ParseRequest {
            config,
            text,
            is_file_start: false,
            is_utf16: false,
            optional_columns: projection.select_columns(config),
            kernel: config.runtime.kernel,
        }
    }
}
