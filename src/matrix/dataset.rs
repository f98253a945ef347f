//! Labels, a matrix, and the other columns of the rows.

use crate::config::ReadConfig;
use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use super::csr::Csr;
use crate::block::{Block, Labels, SparseColumn, Texts};
use crate::error::{Error, ErrorKind, Result};
use crate::label::{EventLabels, Outcome};
use crate::memory::reserve;
use crate::number::Float;
use crate::read::{BlockReader, Detected, Tally};
use crate::vocabulary::Vocabulary;

/// Labels and a matrix, with a row for each example in file order.
///
/// ```
/// let data = featline::load(featline::Input::bytes(b"2 qid:7 1:0.5\n0 qid:7 3:1\n"))?;
/// assert_eq!((data.labels.values(), data.matrix.width()), (Some(&[2.0, 0.0][..]), 4));
/// assert_eq!(data.groups()?, Some(vec![2]));
/// # Ok::<(), featline::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Dataset<V = f32> {
    /// Each row's label, in the columns of its type.
    pub labels: Labels,
    /// The features.
    pub matrix: Csr<V>,
    /// Each entry's libffm field, or its slot's position in the schema.
    pub fields: Option<Vec<u32>>,
    /// Each row's weight, if any row gives one. The others have weight 1.
    pub weights: Option<Vec<f64>>,
    /// Each row's query, if any row gives one.
    pub qids: Option<Vec<Option<u64>>>,
    /// Each row's slack group, if any row gives one.
    pub sids: Option<Vec<Option<u64>>>,
    /// Each row's tag, if any row has one.
    pub tags: Option<Texts>,
    /// Each row's comment, if any row has one and the option `comments` asks for them.
    pub comments: Option<Texts>,
    /// Where each row came from, if the option `origins` asks for that.
    pub origins: Option<Vec<RowOrigin>>,
    /// The events, if examples have several lines.
    pub events: Option<Vec<Event>>,
    /// The name of each column, if a vocabulary was given or, in a whole load, built.
    pub vocabulary: Option<Arc<Vocabulary>>,
    /// What the input is.
    pub detected: Arc<Detected>,
    /// What was left out or repaired. In a batch, it is all so far.
    pub tally: Tally,
    /// The first row of each file that has any, with the file's position.
    file_starts: Vec<(usize, usize)>,
}

/// One example of several lines.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// Its rows.
    pub rows: Range<usize>,
    /// Its first line, unless that is unknown in a shard.
    pub line: Option<u64>,
    /// Its actions, and for a bandit what came of the chosen one.
    pub outcome: Outcome,
}

/// Where a row came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RowOrigin {
    /// The position of its file in [`Detected::files`].
    pub file: usize,
    /// As [`Row::line`](crate::Row::line).
    pub line: Option<u64>,
    /// As [`Row::offset`](crate::Row::offset).
    pub offset: u64,
}

impl<V: Float> Dataset<V> {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.matrix.rows()
    }

    /// The number of entries in the matrix.
    pub fn entries(&self) -> usize {
        self.matrix.values().len()
    }

    /// The number of rows of each query in turn, or `None` if no row has a qid. It is an error if
    /// only some have one, or if a query comes back after another within a file.
    pub fn groups(&self) -> Result<Option<Vec<usize>>> {
        let Some(qids) = &self.qids else { return Ok(None) };
        let ends = self.file_starts.iter().skip(1).map(|start| start.0).chain([qids.len()]);
        let mut sizes = Vec::new();
        for (&(mut row, file), end) in self.file_starts.iter().zip(ends) {
            let mut seen = HashSet::new();
            for run in qids[row..end].chunk_by(|one, next| one == next) {
                if !run[0].is_some_and(|qid| seen.insert(qid)) {
                    let why = run[0]
                        .map_or("it has no qid".into(), |qid| format!("qid {qid} has come before"));
                    let path = Some(&*self.detected.files[file])
                        .filter(|path| !path.as_os_str().is_empty());
                    let error =
                        Error::new(ErrorKind::BrokenGroups).with_note(format!("row {row}: {why}"));
                    let error = error.with_fixes(|fix| run[0].map(|_| fix.settings.into()));
                    return Err(error.with_access_path(format!("[{row}].qid")).with_path(path));
                }
                sizes.push(run.len());
                row += run.len();
            }
        }
        Ok(Some(sizes))
    }

    pub(super) fn new(config: &ReadConfig, detected: Arc<Detected>) -> Self {
        Dataset {
            labels: Labels::new(config.syntax.label_type.columns()),
            matrix: Csr::new(config.columns.width.unwrap_or(0)),
            fields: config.syntax.has_fields().then(Vec::new),
            weights: None,
            qids: None,
            sids: None,
            tags: None,
            comments: None,
            origins: config.rows.origins.then(Vec::new),
            events: config.syntax.has_events.then(Vec::new),
            vocabulary: config.columns.vocabulary.clone(),
            detected,
            tally: Tally::default(),
            file_starts: Vec::new(),
        }
    }

    /// Appends some rows of a block, after which it will hold about this `share` of its rows.
    pub(super) fn append(
        &mut self,
        config: &ReadConfig,
        block: &Block<V>,
        text: &[u8],
        rows: Range<usize>,
        share: Option<f64>,
    ) -> Result<()> {
        let (before, file) = (self.rows(), block.position.source);
        if !rows.is_empty() && self.file_starts.last().is_none_or(|start| start.1 != file) {
            self.file_starts.push((before, file));
        }
        self.labels.reserve(&block.labels, rows.clone(), share)?;
        self.labels.extend(&block.labels, rows.clone());
        let growth = Growth { before, rows: rows.clone(), share };
        growth.optional(&mut self.weights, &block.weights, |weight| weight.unwrap_or(1.0))?;
        growth.optional(&mut self.qids, &block.qids, |qid| qid)?;
        growth.optional(&mut self.sids, &block.sids, |sid| sid)?;

        let comments = config.rows.comments.then_some((&mut self.comments, &block.comments));
        for (texts, spans) in [(&mut self.tags, &block.tags)].into_iter().chain(comments) {
            if texts.is_some() || spans.find_first_in(rows.clone()).is_some() {
                let more = rows.clone().map(|row| spans.get(row).unwrap_or_default().get(text));
                let texts = texts.get_or_insert_default();
                texts.reserve(
                    before + rows.len() - texts.len(),
                    more.clone().map(<[u8]>::len).sum(),
                    share,
                )?;
                texts.resize(before);
                more.for_each(|text| texts.push(text));
            }
        }
        if let Some(origins) = &mut self.origins {
            let origin = |row| RowOrigin {
                file,
                line: block.row(text, row).line(),
                offset: block.row(text, row).offset(),
            };
            reserve(origins, rows.len(), share)?;
            origins.extend(rows.clone().map(origin));
        }
        if let Some(events) = &mut self.events {
            reserve(events, block.iter_events(rows.clone()).count(), share)?;
            events.extend(block.iter_events(rows.clone()).map(|event| {
                Event {
                    rows: before + event.start - rows.start..before + event.end - rows.start,
                    line: block.row(text, event.start).line(),
                    outcome: config
                        .syntax
                        .label_type
                        .event(EventLabels::new(&block.labels, event))
                        .unwrap_or_default(),
                }
            }));
        }
        if let Some(fields) = &mut self.fields {
            let more =
                block.entries.fields.get(block.get_entry_range(rows.clone())).unwrap_or_default();
            reserve(fields, more.len(), share)?;
            fields.extend_from_slice(more);
        }
        self.matrix.append(block, rows, share)
    }
}

/// Collects all blocks of `reader`, whose projection must be `Matrix`.
pub(crate) fn collect_dataset<V: Float>(reader: &mut BlockReader<V>) -> Result<Dataset<V>> {
    let config = reader.config().clone();
    let mut data = Dataset::new(&config, reader.detected.clone());
    reader.for_each_block(|view| {
        data.append(&config, view.block, view.text, 0..view.block.row_count(), view.fraction_read)
    })?;
    data.matrix.shrink_to_fit();
    data.tally = reader.tally.clone();
    data.vocabulary = reader.get_vocabulary();
    data.matrix.widen_to(data.vocabulary.as_ref().map_or(0, |names| names.len() as u64));
    Ok(data)
}

/// The rows that are being appended.
struct Growth {
    before: usize,
    rows: Range<usize>,
    share: Option<f64>,
}

impl Growth {
    /// Appends to a column that comes into being with its first value.
    fn optional<T: Copy, U: Clone>(
        &self,
        column: &mut Option<Vec<U>>,
        more: &SparseColumn<T>,
        convert: impl Fn(Option<T>) -> U,
    ) -> Result<()> {
        if column.is_some() || more.find_first_in(self.rows.clone()).is_some() {
            let column = column.get_or_insert_default();
            reserve(column, self.before + self.rows.len() - column.len(), self.share)?;
            column.resize(self.before, convert(None));
            column.extend(self.rows.clone().map(|row| convert(more.get(row))));
        }
        Ok(())
    }
}
