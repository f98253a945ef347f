//! A data set a few rows at a time, in bounded memory.

use std::sync::Arc;

use super::dataset::Dataset;
use crate::block::{Block, GroupBoundary};
use crate::config::{Operation, Projection, ReadConfig};
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::number::Float;
use crate::options::Options;
use crate::read::{BlockReader, BlockView, Detected, ErrorPolicy, Input, OpenedInput, Tally};
use crate::vocabulary::Vocabulary;

/// An iterator of batches, which threads parse ahead. Dropping it stops them.
///
/// ```
/// let batches = featline::Options::new().n_features(5).batches::<f32>("samples/flowers.svm", 4)?;
/// let rows = batches.map(|batch| Ok(batch?.rows())).collect::<featline::Result<Vec<_>>>()?;
/// assert_eq!(rows, [4, 2]);
/// # Ok::<(), featline::Error>(())
/// ```
pub struct Batches<'a, V: Float = f32> {
    reader: BlockReader<'a, V>,
    size: usize,
    /// The first row of the current block that is in no batch yet.
    next: usize,
    query: Query,
    /// It follows the batch that it cut short.
    error: Option<Error>,
    has_ended: bool,
}

/// The run of equal qids that the last row was in.
#[derive(Default)]
struct Query {
    /// With the position of its file.
    id: Option<(usize, u64)>,
    bytes: usize,
}

impl<'a, V: Float> Batches<'a, V> {
    pub(crate) fn open(options: &Options, input: Input<'a>, size: usize) -> Result<Self> {
        ensure!(size > 0, "`rows` must be at least 1, got {size}");
        let reader = BlockReader::open(
            OpenedInput::open(input, options, Operation::Load)?,
            Projection::Matrix,
        )?;
        Ok(Batches {
            reader,
            size,
            next: 0,
            query: Query::default(),
            error: None,
            has_ended: false,
        })
    }

    /// What the input is.
    pub fn detected(&self) -> &Detected {
        &self.reader.detected
    }

    /// What has been left out or repaired so far.
    pub fn tally(&self) -> &Tally {
        &self.reader.tally
    }

    /// The vocabulary that was given, or after the last batch the one that was built.
    pub fn vocabulary(&mut self) -> Option<Arc<Vocabulary>> {
        self.reader.get_vocabulary()
    }

    fn fill(&mut self, batch: &mut Dataset<V>) -> Result<()> {
        let config = self.reader.config().clone();
        loop {
            if let Some(BlockView { block, text, fraction_read, .. }) = self.reader.get_current() {
                let wanted = self.size.saturating_sub(batch.rows());
                let end = self.query.end_of_batch(&config, block, text, self.next, wanted)?;
                let filled = (batch.rows() + end - self.next) as f64 / self.size as f64;
                // A batch may be far larger than the input, which then tells how much to reserve.
                let share = filled.max(fraction_read.unwrap_or(0.01).min(0.5));
                batch.append(&config, block, text, self.next..end, Some(share))?;
                self.next = end;
                if batch.rows() >= self.size && (end < block.row_count() || self.query.id.is_none())
                {
                    return Ok(());
                }
            }
            self.has_ended = !self.reader.advance(ErrorPolicy::Apply)?;
            if self.has_ended {
                return Ok(());
            }
            self.next = 0;
        }
    }
}

impl Query {
    /// The end of the `wanted` rows from `start` on, and of the unit that the last of them is in.
    fn end_of_batch<V: Float>(
        &mut self,
        config: &ReadConfig,
        block: &Block<V>,
        text: &[u8],
        start: usize,
        wanted: usize,
    ) -> Result<usize> {
        let least = block.row_count().min(start.saturating_add(wanted));
        if self.id.is_none() && block.qids.find_first_in(start..least).is_none() {
            let get_event = |row: usize| {
                (config.syntax.has_events && row >= start).then(|| block.lines[row].event.into())
            };
            return Ok(GroupBoundary(get_event).find_next(least..block.row_count()));
        }
        for row in start..block.row_count() {
            let id = block.qids.get(row).map(|qid| (block.position.source, qid));
            if id.is_none() || id != self.id {
                if row >= least {
                    return Ok(row);
                }
                *self = Query { id, bytes: 0 };
            }
            self.bytes += block.row(text, row).text().len();
            if self.bytes > config.limits.max_unit_bytes {
                let error = Error::new(ErrorKind::UnitTooLong)
                    .with_note("it passes the limit on this line");
                let error = block.row(text, row).line().into_iter().fold(error, Error::with_line);
                return Err(error.with_path(block.position.path.as_deref()));
            }
        }
        Ok(block.row_count())
    }
}

impl<V: Float> Iterator for Batches<'_, V> {
    type Item = Result<Dataset<V>>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.has_ended {
            return self.error.take().map(Err);
        }
        let mut batch = Dataset::new(self.reader.config(), self.reader.detected.clone());
        if let Err(error) = self.fill(&mut batch) {
            self.has_ended = true;
            // The rows before an error are delivered, unless it may have cut their query. After a
            // cancellation the caller may never call `next` again, so that error cannot wait.
            if batch.rows() == 0
                || self.query.id.is_some()
                || matches!(error.kind(), ErrorKind::OutOfMemory | ErrorKind::Cancelled)
            {
                return Some(Err(error));
            }
            self.error = Some(error);
        }
        batch.tally = self.reader.tally.clone();
        (batch.rows() > 0).then_some(Ok(batch))
    }
}

#[cfg(test)]
mod tests {
    use std::ops::ControlFlow::{Break, Continue};

    use super::*;

    #[test]
    fn cancellation_yields_no_short_batch() {
        let options = Options::new().block_bytes(1);
        let options = options.progress(|done| if done.rows < 4 { Continue(()) } else { Break(()) });
        let text = "1 1:1\n".repeat(9);
        let batches = options.batches::<f32>(Input::bytes(text.as_bytes()), 3).unwrap();
        let row_counts: Vec<_> = batches
            .map(|batch| batch.map(|batch| batch.rows()).map_err(|error| error.kind()))
            .collect();
        assert_eq!(row_counts, [Ok(3), Err(ErrorKind::Cancelled)]);
    }
}
