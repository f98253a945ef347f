//! Following qids across blocks and files: renumbering them, or finding those that recur.

use std::collections::BTreeMap;

use crate::block::{Block, Diagnostic, Location};
use crate::config::{Operation, ReadConfig};
use crate::error::ErrorKind;
use crate::number::Float;

/// Sees the blocks of a read in order.
#[derive(Default)]
pub(super) struct QueryTracker {
    /// The source and the qid of the previous row that had a qid.
    current: Option<(usize, u64)>,
    query_count: u64,
    /// Maps the first of a range of consecutive qids to the last, and to their source. Ranges keep
    /// the memory constant for the usual ascending qids.
    seen: BTreeMap<u64, (u64, usize)>,
}

impl QueryTracker {
    /// Applies `renumber_qids`, or else checks the qids if `checks_recurrences`.
    pub fn track<V: Float>(
        &mut self,
        config: &ReadConfig,
        checks_recurrences: bool,
        block: &mut Block<V>,
    ) {
        if config.rows.renumber_qids {
            self.renumber(block);
        } else if checks_recurrences {
            self.check_recurrences(config, block);
        }
    }

    /// Assigns the next number to each run of equal qids.
    fn renumber<V: Float>(&mut self, block: &mut Block<V>) {
        let source = block.position.source;
        for qid in block.qids.values_mut() {
            self.query_count +=
                u64::from(self.current.replace((source, *qid)) != Some((source, *qid)));
            *qid = self.query_count;
        }
    }

    /// Notes each run whose qid an earlier run had: as a warning in `check`, and as an error if a
    /// conversion would merge the queries of two files.
    fn check_recurrences<V: Float>(&mut self, config: &ReadConfig, block: &mut Block<V>) {
        let source = block.position.source;
        for row in
            block.qids.find_first_in(0..block.row_count()).unwrap_or(usize::MAX)..block.row_count()
        {
            let Some(qid) = block.qids.get(row) else { continue };
            if self.current.replace((source, qid)) == Some((source, qid)) {
                continue;
            }
            let Some(earlier_source) = self.insert(qid, source) else { continue };
            let is_shared = earlier_source != source;
            if is_shared && config.errors.allows(ErrorKind::SharedQid) {
                continue;
            } else if config.operation == Operation::Check {
                let diagnostic =
                    Diagnostic::new(ErrorKind::RepeatedQid, block.lines[row], Location::Qid);
                block.diagnostics.push(if is_shared {
                    diagnostic.with_detail("it is in an earlier file")
                } else {
                    diagnostic
                });
            } else if is_shared {
                return block.push_diagnostic(ErrorKind::SharedQid, row, Location::Qid);
            }
        }
    }

    /// Adds `qid`, or returns the source in which it was first seen.
    fn insert(&mut self, qid: u64, source: usize) -> Option<usize> {
        match self.seen.range_mut(..=qid).next_back() {
            Some((_, &mut (last, earlier_source))) if qid <= last => return Some(earlier_source),
            Some((_, (last, earlier_source))) if qid - 1 == *last && source == *earlier_source => {
                *last = qid
            }
            _ => _ = self.seen.insert(qid, (qid, source)),
        }
        None
    }
}
