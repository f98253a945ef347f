//! A column of integers that takes four bytes an item until one needs eight.

use std::ops::Range;

/// Column indices or row offsets: 32 bits wide if all of them fit, and otherwise 64.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Indices {
    /// All are below 2^32; in a matrix, below 2^31, so that they are also `i32`s.
    U32(Vec<u32>),
    /// Some are not.
    U64(Vec<u64>),
}

/// The item of either form of [`Indices`].
pub(crate) trait Index: Copy + Ord + Into<u64> {}
impl Index for u32 {}
impl Index for u64 {}

/// Runs generic code on the vector inside an [`Indices`].
macro_rules! match_indices {
    ($indices:expr, |$items:ident| $body:expr) => {
        match $indices {
            $crate::block::Indices::U32($items) => $body,
            $crate::block::Indices::U64($items) => $body,
        }
    };
}
pub(crate) use match_indices;

/// It keeps the capacity, so that a block that is reused does not have to grow again.
#[cold]
fn converted<A: Copy, B>(items: &mut Vec<A>, convert: impl Fn(A) -> B) -> Vec<B> {
    let mut converted = Vec::with_capacity(items.capacity());
    converted.extend(items.drain(..).map(convert));
    converted
}

impl Default for Indices {
    fn default() -> Self {
        Indices::U32(Vec::new())
    }
}

impl Indices {
    /// How many there are.
    #[inline]
    pub fn len(&self) -> usize {
        match_indices!(self, |items| items.len())
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The one at `position`. Like indexing, it panics if there is none.
    #[inline]
    pub fn at(&self, position: usize) -> u64 {
        match self {
            Indices::U32(items) => items[position].into(),
            Indices::U64(items) => items[position],
        }
    }

    /// All of them, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = u64> + DoubleEndedIterator {
        (0..self.len()).map(|position| self.at(position))
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, index: u64) {
        match (&mut *self, u32::try_from(index)) {
            (Indices::U32(items), Ok(index)) => items.push(index),
            _ => self.convert_to_u64().push(index),
        }
    }

    #[inline]
    pub(crate) fn extend_from_slice(&mut self, indices: &[u32]) {
        match self {
            Indices::U32(items) => items.extend_from_slice(indices),
            Indices::U64(items) => items.extend(indices.iter().map(|&index| u64::from(index))),
        }
    }

    #[inline]
    pub(crate) fn extend_u32(&mut self, indices: impl Iterator<Item = u32>) {
        match self {
            Indices::U32(items) => items.extend(indices),
            Indices::U64(items) => items.extend(indices.map(u64::from)),
        }
    }

    /// It stays narrow if it can, which sorts faster.
    pub(crate) fn extend_u64(&mut self, indices: &[u64]) {
        match self {
            Indices::U32(items) if indices.iter().all(|&index| index <= u32::MAX.into()) => {
                items.extend(indices.iter().map(|&index| index as u32))
            }
            _ => self.convert_to_u64().extend_from_slice(indices),
        }
    }

    /// Goes back to 32 bits. Every index must fit.
    pub(crate) fn convert_to_u32(&mut self) {
        if let Indices::U64(items) = self {
            *self = Indices::U32(converted(items, |index| index as u32));
        }
    }

    #[inline]
    pub(crate) fn extend(&mut self, other: &Indices, range: Range<usize>) {
        match other {
            Indices::U32(more) => self.extend_from_slice(&more[range]),
            Indices::U64(more) => self.convert_to_u64().extend_from_slice(&more[range]),
        }
    }

    /// Replaces each index by what `change` makes of its position and itself.
    #[inline]
    pub(crate) fn update(&mut self, mut change: impl FnMut(usize, u64) -> u64) {
        for at in 0..self.len() {
            let index = change(at, self.at(at));
            match (&mut *self, u32::try_from(index)) {
                (Indices::U32(items), Ok(index)) => items[at] = index,
                _ => self.convert_to_u64()[at] = index,
            }
        }
    }

    pub(crate) fn truncate(&mut self, length: usize) {
        match_indices!(self, |items| items.truncate(length));
    }

    #[inline]
    pub(crate) fn convert_to_u64(&mut self) -> &mut Vec<u64> {
        if let Indices::U32(items) = self {
            *self = Indices::U64(converted(items, u64::from));
        }
        match self {
            Indices::U64(items) => items,
            Indices::U32(_) => unreachable!("it has just been widened"),
        }
    }

    /// The smallest and the largest.
    #[inline(always)]
    pub(crate) fn range(&self) -> Option<(u64, u64)> {
        #[inline(always)]
        fn range<I: Index>(items: &[I]) -> Option<(u64, u64)> {
            let (mut least, mut most) = (*items.first()?, items[0]);
            for &item in items {
                (least, most) = (least.min(item), most.max(item));
            }
            Some((least.into(), most.into()))
        }
        match_indices!(self, |items| range(items))
    }
}
