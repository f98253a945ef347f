//! Converts the metadata that every read returns to dicts.

use featline::{Detected, Tally};
use pyo3::prelude::*;

use crate::dict::{Dict, dict};
use crate::error::to_findings;

pub fn convert_detected<'py>(py: Python<'py>, detected: &Detected) -> PyResult<Dict<'py>> {
    Ok(dict! { py;
        format: detected.format.to_string(),
        label: &detected.label,
        has_events: detected.has_events,
        schema: &detected.schema,
        width: detected.width,
        has_signed_qids: detected.has_signed_qids,
        has_side_files: detected.has_side_files,
        files: detected.files.iter().map(|path| path.as_os_str()).collect::<Vec<_>>(),
    })
}

pub fn convert_tally<'py>(py: Python<'py>, tally: &Tally) -> PyResult<Dict<'py>> {
    Ok(dict! { py;
        skipped: tally.skipped_rows,
        repaired: tally.repaired_rows,
        unknown_names: tally.unknown_names,
        faults: to_findings(py, &tally.faults)?,
        summary: tally.summary(),
    })
}
