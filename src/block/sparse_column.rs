//! A column that most data never uses, and that then costs nothing.

use std::ops::Range;

/// A value for some positions. It is only as long as its last value needs.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SparseColumn<T>(Vec<Option<T>>);

impl<T> Default for SparseColumn<T> {
    fn default() -> Self {
        SparseColumn(Vec::new())
    }
}

impl<T: Copy> SparseColumn<T> {
    #[inline]
    pub fn get(&self, at: usize) -> Option<T> {
        self.0.get(at).copied().flatten()
    }

    /// Sets the value at a position, and gives what was there.
    #[inline(always)]
    pub fn replace(&mut self, at: usize, value: T) -> Option<T> {
        if at == self.0.len() {
            self.0.push(Some(value));
            return None;
        }
        self.0.resize(self.0.len().max(at + 1), None);
        self.0[at].replace(value)
    }

    #[inline]
    pub fn truncate(&mut self, length: usize) {
        self.0.truncate(length);
    }

    pub fn retain(&mut self, keep: impl Fn(usize) -> bool) {
        let mut positions = 0..;
        self.0.retain(|_| positions.next().is_some_and(&keep));
    }

    /// Sets the values from position `at` on to a `range` of those of `other`.
    #[inline]
    pub fn extend(&mut self, at: usize, other: &SparseColumn<T>, range: Range<usize>) {
        if let Some(more @ [_, ..]) = other.0.get(range.start..range.end.min(other.0.len())) {
            self.0.resize(at, None);
            self.0.extend_from_slice(more);
        }
    }

    /// The first position of `range` that has a value.
    pub fn find_first_in(&self, range: Range<usize>) -> Option<usize> {
        (range.start..range.end.min(self.0.len())).find(|&at| self.0[at].is_some())
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut().flatten()
    }
}
