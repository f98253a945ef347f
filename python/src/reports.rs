//! Format detection, statistics and validation of an input.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use pyo3::prelude::*;

use crate::dict::{Dict, dict};
use crate::error::{get_wrapped_exception, to_findings};
use crate::metadata::{convert_detected, convert_tally};
use crate::request::Request;
use crate::value_type::{ValueType, with_value_type};

#[pyfunction]
pub fn detect<'py>(py: Python<'py>, request: &Request) -> PyResult<Dict<'py>> {
    let detected =
        request.context.run(py, |options| options.read.detect(request.to_borrowed_input()))?;
    convert_detected(py, &detected)
}

/// Returns the JSON of `featline stats --json`, and the tally.
#[pyfunction]
pub fn compute_stats<'py>(py: Python<'py>, request: &Request) -> PyResult<(String, Dict<'py>)> {
    let stats = request.context.run(py, |options| {
        let input = request.to_borrowed_input();
        let Some(value_type) = options.value_type else { return options.read.stats(input) };
        with_value_type!(value_type, V => options.read.stats_as::<V>(input))
    })?;
    Ok((featline_cli::stats_json(&stats).to_string(), convert_tally(py, &stats.tally)?))
}

/// Returns the arguments of `featline.Findings`.
#[pyfunction]
pub fn check<'py>(py: Python<'py>, request: &Request, max_per_code: u64) -> PyResult<Dict<'py>> {
    let mut findings = Vec::new();
    let add_finding = |finding| {
        findings.push(finding);
        ControlFlow::Continue(())
    };
    let totals = request.context.run(py, |options| {
        with_value_type!(options.value_type.unwrap_or(ValueType::LOAD_DEFAULT), V => {
            options.read.check::<V>(request.to_borrowed_input(), max_per_code, add_finding)
        })
    })?;
    // An exception from a Python file object, such as `KeyboardInterrupt`, is not a data error.
    if let Some(exception) = findings.iter().find_map(get_wrapped_exception) {
        return Err(exception.clone_ref(py));
    }
    let counts = totals.counts.iter().map(|(kind, count)| (kind.code(), count));
    Ok(dict! { py;
        findings: to_findings(py, &findings)?,
        counts: counts.collect::<BTreeMap<_, _>>(),
        errors: totals.errors(),
        warnings: totals.warnings(),
        rows: totals.rows,
    })
}
