//! Arrays in which only some rows have a qid. [`Arrays`] has a qid for every row or for none, so
//! each run of rows becomes a separate source.

use std::ops::Range;

use featline::{Arrays, Integers, Texts};

/// Consecutive rows that all have a qid, or all lack one.
pub struct RowRun {
    rows: Range<usize>,
    has_qids: bool,
    /// Copies, because `Texts` cannot be sliced.
    tags: Option<Texts>,
    comments: Option<Texts>,
}

/// Splits the rows wherever `qid_mask`, which has an item for each row, changes.
pub fn split_runs(arrays: &Arrays, qid_mask: &[bool]) -> Vec<RowRun> {
    let [mut tags, mut comments] =
        [arrays.tags, arrays.comments].map(|texts| texts.map(Texts::iter));
    let mut end = 0;
    let runs = qid_mask.chunk_by(bool::eq).map(|mask| {
        end += mask.len();
        RowRun {
            rows: end - mask.len()..end,
            has_qids: !mask[0],
            tags: tags.as_mut().map(|tags| tags.take(mask.len()).collect()),
            comments: comments.as_mut().map(|comments| comments.take(mask.len()).collect()),
        }
    });
    runs.collect()
}

impl RowRun {
    /// The source name in errors, whose line numbers count from the start of the run.
    pub fn format_name(&self) -> String {
        format!("X[{}:{}]", self.rows.start, self.rows.end)
    }

    /// This run's rows of `arrays`.
    pub fn slice_arrays<'a>(&'a self, arrays: &Arrays<'a>) -> Arrays<'a> {
        let Range { start, end } = self.rows;
        let slice_offsets = |offsets| match offsets {
            Integers::U32(offsets) => Integers::U32(&offsets[start..=end]),
            Integers::U64(offsets) => Integers::U64(&offsets[start..=end]),
        };
        Arrays {
            offsets: slice_offsets(arrays.offsets),
            labels: match arrays.label_offsets {
                Some(_) => arrays.labels,
                None => arrays.labels.map(|labels| &labels[start..end]),
            },
            label_offsets: arrays.label_offsets.map(slice_offsets),
            weights: arrays.weights.map(|weights| &weights[start..end]),
            qids: arrays.qids.filter(|_| self.has_qids).map(|qids| &qids[start..end]),
            tags: self.tags.as_ref(),
            comments: self.comments.as_ref(),
            ..*arrays
        }
    }
}
