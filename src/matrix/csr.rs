//! A sparse matrix in compressed rows.

use std::ops::Range;

use crate::block::{Block, Indices, match_indices};
use crate::error::Result;
use crate::memory::reserve;
use crate::number::Float;

/// SciPy's 32-bit indices are signed. The crate's own tests lower this, to see arrays widen.
const LARGEST_NARROW: u64 = if cfg!(test) { 5 } else { i32::MAX as u64 };

/// A sparse matrix in compressed rows, laid out as SciPy's. Within a row, indices rise.
///
/// ```
/// let matrix = featline::load(featline::Input::bytes(b"1 4:2 1:0.5\n0 3:1\n"))?.matrix;
/// assert!(matrix.offsets().iter().eq([0, 2, 3]) && matrix.indices().iter().eq([1, 4, 3]));
/// assert_eq!(matrix.values(), [0.5, 2.0, 1.0]);
/// # Ok::<(), featline::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Csr<V = f32> {
    offsets: Indices,
    indices: Indices,
    values: Vec<V>,
    width: u64,
}

impl<V: Float> Csr<V> {
    pub(super) fn new(width: u64) -> Self {
        Csr {
            offsets: Indices::U32(vec![0]),
            indices: Indices::default(),
            values: Vec::new(),
            width,
        }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The number of columns. It stops at 2^64 - 1, even if that is itself an index.
    pub fn width(&self) -> u64 {
        self.width
    }

    /// Where each row starts among the entries, and then where the last ends: SciPy's `indptr`.
    pub fn offsets(&self) -> &Indices {
        &self.offsets
    }

    /// The column of each entry.
    pub fn indices(&self) -> &Indices {
        &self.indices
    }

    /// The value of each entry.
    pub fn values(&self) -> &[V] {
        &self.values
    }

    /// The columns and values of one row. Like indexing, it panics if there is no such row.
    pub fn row(&self, row: usize) -> impl ExactSizeIterator<Item = (u64, V)> {
        let entries = self.offsets.at(row) as usize..self.offsets.at(row + 1) as usize;
        entries.map(|entry| (self.indices.at(entry), self.values[entry]))
    }

    /// The offsets, the indices and the values, without a copy.
    pub fn into_parts(self) -> (Indices, Indices, Vec<V>) {
        (self.offsets, self.indices, self.values)
    }

    /// Appends some rows of a block whose rows are sorted.
    pub(super) fn append(
        &mut self,
        block: &Block<V>,
        rows: Range<usize>,
        share: Option<f64>,
    ) -> Result<()> {
        let (entries, offsets) =
            (block.get_entry_range(rows.clone()), &block.offsets[rows.start..=rows.end]);
        let last_entries = offsets.windows(2).filter(|row| row[0] < row[1]).map(|row| row[1] - 1);
        let largest = last_entries.map(|entry| block.entries.indices.at(entry as usize)).max();
        self.width = self.width.max(largest.map_or(0, |index| index.saturating_add(1)));

        let before = self.values.len();
        make_room(&mut self.offsets, rows.len(), (before + entries.len()) as u64, share)?;
        extend(
            &mut self.offsets,
            offsets[1..].iter().map(|&end| (before + end as usize - entries.start) as u64),
        );

        make_room(&mut self.indices, entries.len(), largest.unwrap_or(0), share)?;
        match &block.entries.indices {
            Indices::U32(indices) => self.indices.extend_from_slice(&indices[entries.clone()]),
            Indices::U64(indices) => {
                extend(&mut self.indices, indices[entries.clone()].iter().copied())
            }
        }
        reserve(&mut self.values, entries.len(), share)?;
        self.values.extend_from_slice(&block.entries.values[entries]);
        Ok(())
    }

    pub(super) fn widen_to(&mut self, width: u64) {
        self.width = self.width.max(width);
    }

    pub(super) fn shrink_to_fit(&mut self) {
        match_indices!(&mut self.offsets, |offsets| offsets.shrink_to_fit());
        match_indices!(&mut self.indices, |indices| indices.shrink_to_fit());
        self.values.shrink_to_fit();
    }
}

/// Makes room for `more` items up to `largest`.
fn make_room(array: &mut Indices, more: usize, largest: u64, share: Option<f64>) -> Result<()> {
    if let Indices::U32(narrow) = array
        && largest > LARGEST_NARROW
    {
        let mut wide = Vec::new();
        reserve(&mut wide, narrow.len() + more, share)?;
        // The narrow array is given back a part at a time, so that both are never held whole.
        narrow.reverse();
        while !narrow.is_empty() {
            let part = narrow.drain(narrow.len().saturating_sub(1 << 20)..);
            wide.extend(part.rev().map(u64::from));
            narrow.shrink_to_fit();
        }
        *array = Indices::U64(wide);
    }
    match_indices!(array, |array| reserve(array, more, share))
}

/// Appends `items`, for which there is room.
fn extend(array: &mut Indices, items: impl Iterator<Item = u64>) {
    match array {
        Indices::U32(array) => array.extend(items.map(|item| item as u32)),
        Indices::U64(array) => array.extend(items),
    }
}

#[cfg(test)]
mod tests {
    use crate::{Indices, Input, Options};

    #[test]
    fn offsets_widen_once_there_are_too_many_entries() {
        let load =
            |text: &[u8]| Options::new().block_bytes(1).load(Input::bytes(text)).unwrap().matrix;
        let rows = b"1 0:1 1:2\n1 1:3 2:4 3:5\n1 4:6\n";
        assert_eq!(load(&rows[..24]).offsets(), &Indices::U32(vec![0, 2, 5]));
        assert_eq!(load(rows).offsets(), &Indices::U64(vec![0, 2, 5, 6]));
        assert_eq!(load(rows).indices(), &Indices::U32(vec![0, 1, 1, 2, 3, 4]));
    }
}
