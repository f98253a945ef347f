//! The native module of featline's Python package. It converts between Python objects and library
//! types, and releases the GIL during reads and writes. `featline/_featline.pyi` is its type stub.

mod arrays;
mod arrow;
mod batches;
mod callback;
mod context;
mod dataset;
mod dict;
mod error;
mod fork_safe;
mod hash;
mod line_parser;
mod listing;
mod masked_qids;
mod metadata;
mod mutex;
mod options;
mod progress;
mod reports;
mod request;
mod source;
mod texts;
mod tree;
mod value_type;
mod vocabulary;
mod write;

#[pyo3::pymodule]
mod _featline {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        arrow::{RecordBatch, RecordBatchReader, Schema},
        batches::BatchReader,
        dataset::load,
        error::describe_error_code,
        hash::{FeatureHasher, get_hash_defaults, murmur3},
        line_parser::LineParser,
        listing::select_data_files,
        options::{ParsedOptions, describe_options},
        reports::{check, compute_stats, detect},
        request::Request,
        texts::Texts,
        value_type::ValueType,
        vocabulary::Vocabulary,
        write::{convert, write_arrays},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_init]
    fn init(module: &Bound<PyModule>) -> PyResult<()> {
        crate::callback::register_exit_handler(module)
    }

    #[pyfunction]
    fn run_command(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| featline_cli::run(arguments))
    }
}
