//! Where parsed rows may be split without dividing a query or an event.

use std::ops::Range;

/// Wraps a function from a row to the id of its query or event. A row without an id is a group of
/// its own. `read::chunk::RecordBoundary` is the equivalent for text that is not parsed yet.
pub(crate) struct GroupBoundary<F: Fn(usize) -> Option<u64>>(pub F);

impl<F: Fn(usize) -> Option<u64>> GroupBoundary<F> {
    fn starts_group(&self, row: usize) -> bool {
        row == 0 || (self.0)(row).is_none_or(|id| (self.0)(row - 1) != Some(id))
    }

    /// The first of `rows` that starts a group, or else the end of `rows`.
    pub fn find_next(&self, rows: Range<usize>) -> usize {
        rows.clone().find(|&row| self.starts_group(row)).unwrap_or(rows.end)
    }

    /// The first row of the group that `row` is in.
    #[cfg(feature = "arrow")]
    pub fn find_start(&self, row: usize) -> usize {
        (0..=row).rfind(|&row| self.starts_group(row)).unwrap_or(0)
    }
}
