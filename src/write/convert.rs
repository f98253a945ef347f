//! A whole conversion: its passes, and the outputs that are committed together.

use std::sync::Arc;

use super::pass::ConversionPass;
use super::target::Target;
use crate::error::{Result, ensure};
use crate::io::output::{Output, Sink};
use crate::io::write_error;
use crate::options::{Format, Options, Side, ValueType, WriteOptions};
use crate::read::{Detected, Input, Tally};
use crate::vocabulary::Vocabulary;

/// The result of a conversion.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Converted {
    /// The format, label type and files of the input.
    pub detected: Detected,
    /// The format that was written.
    pub format: Format,
    /// The number of rows in the output.
    pub rows: u64,
    /// The number of rows in the holdout output.
    pub held_out_rows: u64,
    /// What was skipped or repaired.
    pub tally: Tally,
    /// The vocabulary that was given or built.
    pub vocabulary: Option<Arc<Vocabulary>>,
}

pub(crate) fn convert(
    options: &Options,
    input: Input,
    output: Output,
    write_options: &WriteOptions,
    value_type: Option<ValueType>,
) -> Result<Converted> {
    let WriteOptions { holdout_output, save_vocabulary, force, .. } = write_options;
    let mut options = options.clone().comments(true);
    options.build_vocabulary |= save_vocabulary.is_some() && options.vocabulary.is_none();
    let target = Target::new(output.path(), write_options)?;
    let mut test_side = None;
    if let Some(path) = holdout_output {
        ensure!(options.holdout.is_none(), "set `holdout` or `holdout_output`, not both");
        options.holdout = Some(Side::Train);
        test_side = Some((input.try_clone()?, Target::new(Some(path.as_ref()), write_options)?));
    }
    ensure!(
        [holdout_output, save_vocabulary].iter().all(|path| path.as_deref() != Some("-")),
        "`holdout_output` and `save_vocabulary` take a file, not `-`"
    );
    let pass = ConversionPass::open(&options, input, target, write_options, value_type)?;

    // All outputs are opened before any is written, and none appears before all are complete.
    let input_files = pass.list_input_files();
    let open = |path: &String| Output::from(path).open(&input_files, *force);
    let mut sink = output.open(&input_files, *force)?;
    let mut test_sink = holdout_output.as_ref().map(open).transpose()?;
    let mut vocabulary_sink = save_vocabulary.as_ref().map(open).transpose()?;
    Sink::check_distinct(test_sink.iter().chain(&vocabulary_sink).chain([&sink]))?;

    let summary = sink.fill(|writer| pass.run(write_options, writer))?;
    let mut converted = Converted {
        detected: summary.detected,
        format: target.format.id,
        rows: summary.row_count,
        held_out_rows: 0,
        tally: summary.tally,
        vocabulary: summary.vocabulary,
    };
    if let Some(((input, target), sink)) = test_side.zip(test_sink.as_mut()) {
        // The test side gets the columns of the training side.
        (options.build_vocabulary, options.vocabulary) = (false, converted.vocabulary.clone());
        let options = options.holdout(Side::Test);
        let pass = ConversionPass::open(&options, input, target, write_options, value_type)?;
        let summary = sink.fill(|writer| pass.run(write_options, writer))?;
        converted.held_out_rows = summary.row_count;
        converted.tally.add_other_side(summary.tally, summary.row_count);
    }
    if let Some((sink, vocabulary)) = vocabulary_sink.as_mut().zip(converted.vocabulary.as_ref()) {
        sink.fill(|writer| vocabulary.write(writer).map_err(write_error))?;
    }
    Sink::commit_all([vocabulary_sink, test_sink, Some(sink)].into_iter().flatten())?;
    Ok(converted)
}
