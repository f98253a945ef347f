//! SVMlight, LIBSVM and their dialects.

mod comment;
mod detect;
pub mod grammar;
mod header;
pub(super) mod read;
pub(super) mod write;

use super::FormatDefinition;
use crate::config::FormatSpec;
use crate::options::Format;

pub(crate) struct Svmlight;

impl FormatDefinition for Svmlight {
    const SPEC: &'static FormatSpec = &FormatSpec {
        extensions: &["svm"],
        read_options: &["bare_indices", "named_queries", "signed_qids"],
        write_options: &["precision", "escape", "output_base", "weights_as", "omit_ones", "header"],
        has_qids: true,
        accepts_names: true,
        uses_sidecars: true,
        rejects_duplicates: true,
        ..FormatSpec::new(Format::Svmlight)
    };
}
