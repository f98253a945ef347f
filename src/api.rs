//! Every operation of [`Options`]. Each opens the input and delegates to a consumer.

use std::ops::ControlFlow;
use std::sync::Arc;

use crate::block::Row;
use crate::config::{Operation, Projection};
use crate::error::{Error, Result};
#[cfg(feature = "convert")]
use crate::io::output::Output;
use crate::matrix::{self, Batches, Dataset};
use crate::number::Float;
#[cfg(feature = "convert")]
use crate::options::WriteOptions;
use crate::options::{Options, ValueType};
use crate::read::{BlockReader, Detected, Input, OpenedInput, Tally};
use crate::report::{self, Difference, Findings, HashedNames, Stats};
use crate::rows::Rows;
#[cfg(feature = "convert")]
use crate::write::{self, Converted};

/// Loads an input with the default options: `f32` values, on all cores.
///
/// ```
/// let data = featline::load("samples/flowers.svm")?;
/// assert_eq!((data.rows(), data.labels.values().unwrap()[0]), (6, 1.0));
/// assert_eq!(data.matrix.row(0).next(), Some((1, 5.1)));
/// # Ok::<(), featline::Error>(())
/// ```
pub fn load<'a>(input: impl Into<Input<'a>>) -> Result<Dataset> {
    Options::new().load(input)
}

/// # Reading
impl Options {
    /// Detects the format and the label type of an input from its first bytes.
    ///
    /// ```
    /// let detected = featline::Options::new().detect("samples/clicks.vw")?;
    /// assert_eq!((detected.format, &*detected.label), (featline::Format::Vw, "simple"));
    /// # Ok::<(), featline::Error>(())
    /// ```
    pub fn detect<'a>(&self, input: impl Into<Input<'a>>) -> Result<Detected> {
        Ok(Arc::unwrap_or_clone(OpenedInput::open(input.into(), self, Operation::Detect)?.detected))
    }

    /// Loads a whole input as labels and a CSR matrix with `f32` values.
    pub fn load<'a>(&self, input: impl Into<Input<'a>>) -> Result<Dataset> {
        self.load_as(input)
    }

    /// As [`load`](Self::load), with values of the type `V`: `options.load_as::<f64>(path)`.
    pub fn load_as<'a, V: Float>(&self, input: impl Into<Input<'a>>) -> Result<Dataset<V>> {
        let input = OpenedInput::open(input.into(), self, Operation::Load)?;
        matrix::collect_dataset(&mut BlockReader::open(input, Projection::Matrix)?)
    }

    /// Returns an iterator of batches of `rows` rows, which needs only bounded memory.
    ///
    /// A batch grows until its last event or query is complete, and the last batch may be smaller.
    /// Each is as wide as its own rows need, unless `n_features`, hashing or a given vocabulary
    /// fixes the width.
    pub fn batches<'a, V: Float>(
        &self,
        input: impl Into<Input<'a>>,
        rows: usize,
    ) -> Result<Batches<'a, V>> {
        Batches::open(self, input.into(), rows)
    }

    /// Returns a reader of borrowed rows, with their features as written.
    ///
    /// An [`Input::bytes`] is parsed on the calling thread only, because a background thread could
    /// outlive the borrow. [`for_each_row`](Self::for_each_row) has no such restriction.
    pub fn rows<'a, V: Float>(&self, input: impl Into<Input<'a>>) -> Result<Rows<'a, V>> {
        Rows::open(OpenedInput::open(input.into(), self, Operation::Rows)?, Projection::Rows)
    }

    /// Calls `visit` with each row in order, while other threads parse the later ones.
    pub fn for_each_row<'a, V: Float>(
        &self,
        input: impl Into<Input<'a>>,
        mut visit: impl FnMut(Row<V>),
    ) -> Result<Tally> {
        let input = OpenedInput::open(input.into(), self, Operation::Rows)?;
        let mut reader = BlockReader::open(input, Projection::Rows)?;
        reader.for_each_block(|view| {
            (0..view.block.row_count()).for_each(|row| visit(view.block.row(view.text, row)));
            Ok(())
        })?;
        Ok(std::mem::take(&mut reader.tally))
    }

    /// Whether a file of an input directory is read as data. `within` is its path relative to that
    /// directory.
    #[cfg(feature = "directories")]
    pub fn takes_file(&self, within: &std::path::Path) -> Result<bool> {
        crate::read::is_data_file(self, within)
    }
}

/// # Inspecting
impl Options {
    /// Computes statistics of an input in constant memory, with its values read as `f64`.
    ///
    /// ```
    /// let stats = featline::Options::new().stats("samples/flowers.svm")?;
    /// assert_eq!((stats.rows, stats.index_range), (6, Some((1, 4))));
    /// # Ok::<(), featline::Error>(())
    /// ```
    pub fn stats<'a>(&self, input: impl Into<Input<'a>>) -> Result<Stats> {
        self.stats_as::<f64>(input)
    }

    /// As [`stats`](Self::stats), with values of the type `V`.
    pub fn stats_as<'a, V: Float>(&self, input: impl Into<Input<'a>>) -> Result<Stats> {
        report::compute_stats::<V>(self, input.into())
    }

    /// Finds every error that a load with values of the type `V` would report, and warns of lines
    /// that are valid but probably mistakes. A line has at most one error.
    ///
    /// All of them are counted. `report` receives the first `max_reports` of each kind in file order, and
    /// can stop the check.
    ///
    /// ```
    /// use std::ops::ControlFlow;
    ///
    /// let mut lines = Vec::new();
    /// let input = featline::Input::bytes(b"1 1:x\n0 2:5\n1 3\n");
    /// let totals = featline::Options::new().check::<f32>(input, u64::MAX, |finding| {
    ///     lines.extend(finding.line());
    ///     ControlFlow::Continue(())
    /// })?;
    /// assert_eq!((totals.errors(), lines), (2, vec![1, 3]));
    /// # Ok::<(), featline::Error>(())
    /// ```
    pub fn check<'a, V: Float>(
        &self,
        input: impl Into<Input<'a>>,
        max_reports: u64,
        mut report: impl FnMut(Error) -> ControlFlow<()>,
    ) -> Result<Findings> {
        report::check::<V>(self, input.into(), max_reports, &mut report)
    }

    /// Calls `report` with each difference between two inputs, until it returns `Break`. Returns
    /// what was skipped in each input.
    ///
    /// Two numbers are equal if they are within `tolerance`, which is relative for magnitudes
    /// above 1. The order of a row's features is ignored, and across formats a feature is identified by
    /// its column. Values are read as `f64`, unless either input stores `f32`.
    ///
    /// ```
    /// use featline::{Input, Options};
    ///
    /// let inputs = [Input::bytes(b"1 2:5 3:1\n"), Input::bytes(b"1 3:1 2:6\n")];
    /// let mut differences = Vec::new();
    /// Options::new().diff(inputs, 0.0, |difference| {
    ///     differences.push(difference.to_string());
    ///     std::ops::ControlFlow::Continue(())
    /// })?;
    /// assert_eq!(differences, ["[0].features[0].value: 5 != 6"]);
    /// # Ok::<(), featline::Error>(())
    /// ```
    pub fn diff(
        &self,
        inputs: [Input; 2],
        tolerance: f64,
        mut report: impl FnMut(Difference) -> ControlFlow<()>,
    ) -> Result<[Tally; 2]> {
        report::diff(self, inputs, tolerance, None, &mut report)
    }

    /// As [`diff`](Self::diff), with values of the type `V`.
    pub fn diff_as<V: Float>(
        &self,
        inputs: [Input; 2],
        tolerance: f64,
        mut report: impl FnMut(Difference) -> ControlFlow<()>,
    ) -> Result<[Tally; 2]> {
        report::diff(self, inputs, tolerance, Some(ValueType::of::<V>()), &mut report)
    }

    /// Collects the names of VW's features, with the index that each has under these options.
    ///
    /// ```
    /// let names = featline::Options::new().hashed_names(featline::Input::bytes(b"1 |a w4 w424\n"))?;
    /// assert_eq!(names.collisions().collect::<Vec<_>>(), [(175781, vec!["a|w4".into(), "a|w424".into()])]);
    /// # Ok::<(), featline::Error>(())
    /// ```
    pub fn hashed_names<'a>(&self, input: impl Into<Input<'a>>) -> Result<HashedNames> {
        report::collect_hashed_names(self, input.into())
    }
}

/// # Converting
#[cfg(feature = "convert")]
impl Options {
    /// Writes an input in another format, one block at a time. Values are `f64`, unless the input
    /// or the output stores `f32`.
    ///
    /// ```
    /// use featline::{Format, Input, Options, Output, WriteOptions};
    ///
    /// let mut text = Vec::new();
    /// let write_options = WriteOptions::new().to(Format::Svmlight);
    /// Options::new().convert(Input::bytes(b"1 |a x x\n"), Output::writer(&mut text), &write_options)?;
    /// assert_eq!(text, b"1 55432:2\n");
    /// # Ok::<(), featline::Error>(())
    /// ```
    pub fn convert<'a, 'o>(
        &self,
        input: impl Into<Input<'a>>,
        output: impl Into<Output<'o>>,
        write_options: &WriteOptions,
    ) -> Result<Converted> {
        write::convert(self, input.into(), output.into(), write_options, None)
    }

    /// As [`convert`](Self::convert), with values of the type `V`.
    pub fn convert_as<'a, 'o, V: Float>(
        &self,
        input: impl Into<Input<'a>>,
        output: impl Into<Output<'o>>,
        write_options: &WriteOptions,
    ) -> Result<Converted> {
        write::convert(self, input.into(), output.into(), write_options, Some(ValueType::of::<V>()))
    }

    /// Returns an iterator of Arrow record batches. Of `write_options`, only `drop` and
    /// `binary_text` apply.
    #[cfg(feature = "arrow")]
    pub fn record_batches<'a, V: Float>(
        &self,
        input: impl Into<Input<'a>>,
        write_options: &WriteOptions,
    ) -> Result<write::RecordBatches<'a, V>> {
        write::RecordBatches::open(self, input.into(), write_options)
    }
}
