//! What must be known of all rows before the first is written.

use crate::error::Result;
use crate::error::ensure;
use crate::matrix::Batches;
use crate::number::Float;
use crate::options::{LabelKind, OnError, Options, ValueType};
use crate::read::Input;
use crate::report::{self, Stats};

pub(super) struct DatasetDimensions {
    /// The rows that will be written.
    rows: u64,
    /// Of both sides of any holdout split, so that these agree on their columns and classes.
    whole: Stats,
}

impl DatasetDimensions {
    pub fn measure(
        options: &Options,
        input: &Input,
        value_type: ValueType,
    ) -> Result<DatasetDimensions> {
        let side = compute_stats(options.clone(), input)?;
        let rows = match (options.on_error, value_type) {
            (OnError::Fail, _) => side.rows,
            (_, ValueType::F32) => matrix_rows::<f32>(options, input)?,
            (_, ValueType::F64) => matrix_rows::<f64>(options, input)?,
        };
        if options.holdout.is_none() {
            return Ok(DatasetDimensions { rows, whole: side });
        }
        let mut whole = compute_stats(options.without_holdout(), input)?;
        if options.build_vocabulary {
            // Only this side's names get columns.
            whole.index_range = side.index_range;
        }
        Ok(DatasetDimensions { rows, whole })
    }

    pub fn get_width(&self) -> u64 {
        let by_indices = self.whole.index_range.map_or(0, |(_, most)| most.saturating_add(1));
        self.whole.detected.width.unwrap_or(by_indices)
    }

    /// `rows features labels`, or without labels `rows columns`.
    pub fn format_header(&self) -> Result<String> {
        let Stats { detected, label_range, unlabelled, .. } = &self.whole;
        let is = |kind: LabelKind| detected.label == kind.to_string();
        let (least, most) = label_range.unwrap_or((0.0, -1.0));
        let are_classes = least >= 0.0 && (is(LabelKind::Multilabel) || *unlabelled == 0);
        ensure!(detected.schema.is_none(), "`header` cannot be used with slots");
        ensure!(
            is(LabelKind::None) || are_classes,
            "`header` needs labels that are classes from 0 up"
        );
        let classes = if is(LabelKind::None) { String::new() } else { format!(" {}", most + 1.0) };
        Ok(format!("{} {}{classes}\n", self.rows, self.get_width()))
    }
}

/// Statistics, without the options that they would reject as unused.
fn compute_stats(mut options: Options, input: &Input) -> Result<Stats> {
    (options.comments, options.duplicates, options.require_sorted) = (false, None, false);
    options.field_columns.take_if(|_| {
        options.bits.is_none() && !(options.build_vocabulary || options.vocabulary.is_some())
    });
    report::compute_stats::<f64>(&options, input.try_clone()?)
}

/// A matrix skips rows that statistics count, such as those with a repeated index.
fn matrix_rows<V: Float>(options: &Options, input: &Input) -> Result<u64> {
    Batches::<V>::open(options, input.try_clone()?, 8192)?
        .map(|batch| Ok(batch?.rows() as u64))
        .sum()
}
