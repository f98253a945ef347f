//! Comparing two data sets by meaning, a row at a time.

mod features;
mod labels;
mod pairs;
mod row;
mod rules;

use std::fmt;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use row::Comparison;
use rules::Rules;

use crate::config::Operation;
use crate::error::Result;
use crate::error::ensure;
use crate::number::Float;
use crate::options::{Duplicates, Options, Progress, ValueType};
use crate::read::{Input, OpenedInput, Tally};
use crate::rows::Rows;
use crate::sync::lock;

/// One place where two data sets differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The place, such as `[41].namespaces["user"].features[3].value`. It leads through the first
    /// input, or through the second if only that has the part.
    pub access_path: String,
    /// What each side has there, safe to print, or `None` where it is missing.
    pub values: [Option<String>; 2],
    /// Each side's file, where it has one.
    pub paths: [Option<PathBuf>; 2],
    /// Each side's line, where it has one.
    pub lines: [Option<u64>; 2],
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [left, right] =
            self.values.each_ref().map(|value| value.as_deref().unwrap_or("missing"));
        write!(f, "{}: {left} != {right}", self.access_path)
    }
}

/// Without `value_type`, values are `f64` unless either input stores `f32`.
pub(crate) fn diff(
    options: &Options,
    inputs: [Input; 2],
    tolerance: f64,
    value_type: Option<ValueType>,
    report: &mut dyn FnMut(Difference) -> ControlFlow<()>,
) -> Result<[Tally; 2]> {
    let inputs = open_inputs(options, inputs)?;
    let stores_f32 = inputs.iter().any(|input| input.config().syntax.stores_f32_values());
    match value_type.unwrap_or(if stores_f32 { ValueType::F32 } else { ValueType::F64 }) {
        ValueType::F32 => compare::<f32>(inputs, tolerance, report),
        ValueType::F64 => compare::<f64>(inputs, tolerance, report),
    }
}

fn open_inputs<'a>(
    options: &Options,
    [left, right]: [Input<'a>; 2],
) -> Result<[OpenedInput<'a>; 2]> {
    ensure!(
        !options.build_vocabulary,
        "each input would get a different vocabulary, so omit `build_vocabulary`"
    );
    ensure!(
        options.duplicates.is_none_or(|rule| rule == Duplicates::Keep),
        "a diff handles duplicate indices itself, so omit `duplicates`"
    );
    let [left_options, right_options] =
        share_progress(options.clone().duplicates(Duplicates::Keep));
    let inputs = [
        OpenedInput::open(left, &left_options, Operation::Diff)?,
        OpenedInput::open(right, &right_options, Operation::Diff)?,
    ];
    // An option may be meant for the format of only one input.
    let [left, right] = inputs.each_ref().map(|input| &input.resolved.unused_options);
    match left.iter().find(|option| right.iter().any(|other| other.name == option.name)) {
        Some(&option) => Err(option.into()),
        None => Ok(inputs),
    }
}

/// Options for two reads, whose progress is reported as one sum.
fn share_progress(options: Options) -> [Options; 2] {
    let latest = Arc::new(Mutex::new([Progress::default(); 2]));
    [0, 1].map(|side| {
        let Some(callback) = options.hooks.progress.clone() else { return options.clone() };
        let latest = latest.clone();
        options.clone().progress(move |progress| {
            let mut latest = lock(&latest);
            latest[side] = progress;
            let [left, right] = *latest;
            callback(Progress {
                bytes: left.bytes + right.bytes,
                total_bytes: left
                    .total_bytes
                    .zip(right.total_bytes)
                    .map(|(left, right)| left + right),
                rows: left.rows + right.rows,
            })
        })
    })
}

fn compare<V: Float>(
    [left, right]: [OpenedInput; 2],
    tolerance: f64,
    report: &mut dyn FnMut(Difference) -> ControlFlow<()>,
) -> Result<[Tally; 2]> {
    ensure!(tolerance >= 0.0, "`tolerance` must be at least 0, got {tolerance}");
    let rules = Rules::new([left.config().clone(), right.config().clone()], tolerance);
    let (mut left, mut right) =
        (Rows::<V>::open(left, rules.projection(0))?, Rows::<V>::open(right, rules.projection(1))?);
    let mut comparison = Comparison::new(&rules);
    loop {
        let rows = [left.next_row()?, right.next_row()?];
        let Some(first) = rows[0].or(rows[1]) else { break };
        let mut differences = comparison.of(rows).map(|(path, values)| Difference {
            access_path: format!("[{}]{path}", first.position()),
            values,
            paths: rows.map(|row| row?.path().map(PathBuf::from)),
            lines: rows.map(|row| row?.line()),
        });
        if differences.try_for_each(&mut *report).is_break() {
            break;
        }
    }
    Ok([left.tally().clone(), right.tally().clone()])
}
