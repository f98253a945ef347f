//! Applying `on_error` and `max_errors` to the diagnostics of each block.

use crate::block::{Block, Diagnostic};
use crate::config::{ErrorConfig, ReadConfig};
use crate::error::{Error, ErrorKind, Result};
use crate::number::Float;

/// How many errors a [`Tally`] keeps.
const MAX_KEPT_ERRORS: u64 = 100;
/// A fractional `max_errors` always permits this many invalid examples.
const MIN_ERROR_LIMIT: u64 = 100;
/// A fractional `max_errors` is checked at the end, and from this many examples on at each error.
const MIN_EXAMPLES_FOR_EARLY_CHECK: u64 = 100_000;

/// Counts of what a read skipped or repaired.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Tally {
    /// The number of rows that were skipped because they, or their event, were invalid.
    pub skipped_rows: u64,
    /// The number of rows that were repaired.
    pub repaired_rows: u64,
    /// The number of features that were dropped because their names are not in the vocabulary.
    pub unknown_names: u64,
    /// The first 100 errors that were skipped or repaired.
    pub faults: Vec<Error>,
    invalid_example_count: u64,
    example_count: u64,
    excluded_row_count: u64,
}

impl Tally {
    /// A one-line message for users, if any row was skipped or repaired.
    pub fn summary(&self) -> Option<String> {
        let (first_error, Tally { skipped_rows, repaired_rows, .. }) = (self.faults.first()?, self);
        let format_rows =
            |count: &u64| format!("{count} row{}", if *count == 1 { "" } else { "s" });
        let action = match (skipped_rows, repaired_rows) {
            (0, 0) => "continued after an error".into(),
            (_, 0) => format!("skipped {}", format_rows(skipped_rows)),
            (0, _) => format!("repaired {}", format_rows(repaired_rows)),
            _ => format!(
                "skipped {} and repaired {}",
                format_rows(skipped_rows),
                format_rows(repaired_rows)
            ),
        };
        Some(format!("{action}; the first fault is {first_error}"))
    }

    /// Counts a block's diagnostics, which must be sorted by line. If one ends the read, the block
    /// keeps only the examples before it.
    pub(super) fn count_block<V: Float>(
        &mut self,
        config: &ReadConfig,
        block: &mut Block<V>,
        locate: impl Fn(Diagnostic, &Block<V>) -> Error,
    ) -> Result<()> {
        let (ReadConfig { syntax, errors, .. }, counts) = (config, block.counts);
        let get_example = |diagnostic: &Diagnostic| syntax.get_example_index(&diagnostic.line);
        let diagnostics = std::mem::take(&mut block.diagnostics);
        for of_example in
            diagnostics.chunk_by(|left, right| get_example(left) == get_example(right))
        {
            let fatal = of_example.iter().find(|diagnostic| errors.stops_at(diagnostic));
            let unrepaired =
                fatal.or(of_example.iter().find(|diagnostic| diagnostic.invalidates_example()));
            let reported = *unrepaired.unwrap_or(&of_example[0]);
            let example = get_example(&reported);
            self.invalid_example_count += 1;
            let example_count = self.example_count + u64::from(example) + 1;
            let checks_limit =
                example_count >= MIN_EXAMPLES_FOR_EARLY_CHECK || errors.max_errors.fract() == 0.0;
            if fatal.is_some() || checks_limit && self.exceeds_limit(errors, example_count) {
                let error = locate(reported, block);
                block.truncate(
                    block.lines.partition_point(|line| syntax.get_example_index(line) < example),
                );
                return Err(if fatal.is_some() {
                    error
                } else {
                    self.create_limit_error(example_count, &error)
                });
            }
            if unrepaired.is_none() {
                let lines =
                    of_example.chunk_by(|left, right| left.line.number == right.line.number);
                self.repaired_rows += lines.count() as u64;
            }
            if self.invalid_example_count <= MAX_KEPT_ERRORS {
                self.faults.push(locate(reported, block));
            }
        }
        block.diagnostics = diagnostics;
        self.example_count +=
            u64::from(if syntax.has_events { counts.events } else { counts.examples });
        self.skipped_rows +=
            u64::from(counts.examples - block.excluded_row_count) - block.row_count() as u64;
        self.unknown_names += block.unknown_names;
        self.excluded_row_count += u64::from(block.excluded_row_count);
        Ok(())
    }

    /// Adds the tally of the other side of a holdout split, which had `row_count` valid rows. A line
    /// that does not parse is on neither side, and both tallies have counted it.
    pub(crate) fn add_other_side(&mut self, other: Tally, row_count: u64) {
        self.skipped_rows += self.excluded_row_count.saturating_sub(row_count);
        self.unknown_names += other.unknown_names;
        for error in other.faults {
            let is_same = |kept: &Error| (kept.path(), kept.line()) == (error.path(), error.line());
            if (self.faults.len() as u64) < MAX_KEPT_ERRORS && !self.faults.iter().any(is_same) {
                self.faults.push(error);
            }
        }
    }

    /// Checks `max_errors` at the end of the input.
    pub(super) fn check_error_count(&self, errors: &ErrorConfig) -> Result<()> {
        match self.faults.first() {
            Some(first) if self.exceeds_limit(errors, self.example_count) => {
                Err(self.create_limit_error(self.example_count, first))
            }
            _ => Ok(()),
        }
    }

    fn exceeds_limit(&self, errors: &ErrorConfig, example_count: u64) -> bool {
        let (invalid_count, limit) = (self.invalid_example_count, errors.max_errors);
        if 0.0 < limit && limit < 1.0 {
            invalid_count > MIN_ERROR_LIMIT && invalid_count as f64 > limit * example_count as f64
        } else {
            invalid_count as f64 > limit
        }
    }

    /// It has the location of the first error, which is the most useful one to inspect.
    fn create_limit_error(&self, example_count: u64, last_error: &Error) -> Error {
        let first = self.faults.first().unwrap_or(last_error);
        let note =
            format!("{} of {example_count}; here {}", self.invalid_example_count, first.kind());
        first.clone().with_kind(ErrorKind::TooManyErrors).with_note(note)
    }
}
