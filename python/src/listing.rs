//! Applies the library's directory rules to files that Python has listed.

use std::cmp::Ordering;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use featline::natural_order;
use pyo3::prelude::*;

use crate::error::OrRaise;
use crate::options::ParsedOptions;

/// Returns the data files among `relative_paths`, in the order in which a directory is read.
#[pyfunction]
pub fn select_data_files(
    py: Python,
    relative_paths: Vec<PathBuf>,
    options: &ParsedOptions,
) -> PyResult<Vec<OsString>> {
    let mut data_files = Vec::new();
    for path in relative_paths {
        if options.read.takes_file(&path).or_raise(py)? {
            data_files.push(path);
        }
    }
    data_files.sort_by(|left, right| compare_paths(left, right));
    Ok(data_files.into_iter().map(OsString::from).collect())
}

/// Compares the first component that differs, as a depth-first traversal does.
fn compare_paths(left: &Path, right: &Path) -> Ordering {
    match left.iter().zip(right).find(|(left, right)| left != right) {
        Some((left, right)) => natural_order(left.as_ref(), right.as_ref()),
        None => left.cmp(right),
    }
}
