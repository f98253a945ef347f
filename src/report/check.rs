//! Every fault and doubtful line of an input, in one pass.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::ControlFlow;

use crate::config::{Operation, Projection};
use crate::error::{Error, ErrorKind, Result, Severity};
use crate::number::Float;
use crate::options::{OnError, Options};
use crate::parse::validate_options;
use crate::read::{BlockReader, Detected, ErrorPolicy, Input, OpenedInput};

/// The totals of a check.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Findings {
    /// What the input is, unless not even its start could be read.
    pub detected: Option<Detected>,
    /// The lines that hold an example, good or bad.
    pub rows: u64,
    /// How many errors and warnings there are of each kind.
    pub counts: BTreeMap<ErrorKind, u64>,
}

impl Findings {
    /// How many are errors. If there are none, a load with the same options succeeds.
    pub fn errors(&self) -> u64 {
        self.counts.values().sum::<u64>() - self.warnings()
    }

    /// How many are warnings.
    pub fn warnings(&self) -> u64 {
        self.counts
            .iter()
            .filter(|(kind, _)| kind.severity() == Severity::Warning)
            .map(|(_, count)| count)
            .sum()
    }
}

pub(crate) fn check<V: Float>(
    options: &Options,
    input: Input,
    max_reports: u64,
    report: &mut dyn FnMut(Error) -> ControlFlow<()>,
) -> Result<Findings> {
    // The options are validated as a load would see them, before `on_error` is replaced.
    validate_options(options)?;
    let (mut counts, is_stopped) = (BTreeMap::new(), Cell::new(false));
    let mut record = |kind, create_error: &dyn Fn() -> Error| {
        let count = counts.entry(kind).or_insert(0);
        *count += 1;
        if *count <= max_reports && !is_stopped.get() {
            is_stopped.set(report(create_error()).is_break());
        }
    };
    let options = options.clone().on_error(OnError::Skip);
    let mut reader = match OpenedInput::open(input, &options, Operation::Check) {
        Ok(input) => BlockReader::<V>::open(input, Projection::Findings)?,
        Err(error) if matches!(error.kind(), ErrorKind::BadOption | ErrorKind::Open) => {
            return Err(error);
        }
        Err(error) => {
            record(error.kind(), &|| error.clone());
            return Ok(Findings { counts, ..Findings::default() });
        }
    };
    let mut rows = 0;
    reader.with_scoped_workers(|reader| {
        while !is_stopped.get() && reader.advance(ErrorPolicy::Report(&mut record))? {
            rows += reader.get_current().map_or(0, |view| u64::from(view.block.counts.examples));
        }
        Ok::<_, Error>(())
    })?;
    Ok(Findings { detected: Some((*reader.detected).clone()), rows, counts })
}
