//! Gathers 16 bytes of text per lane, from a different offset for each lane.
//!
//! The input is borrowed and has no padding, so a load near either end could be out of bounds.
//! Offsets are therefore clamped to the text, and each gather also returns a mask of the lanes that
//! needed no clamping. Callers treat the other lanes as invalid, and the grammar parses those
//! tokens.

use std::hint::black_box;

use fearless_simd::prelude::*;

use super::lanes::Lanes;

/// Text whose length is in `16..=i32::MAX`: long enough for one load, and short enough for its
/// offsets to fit in signed lanes.
#[derive(Clone, Copy)]
pub(super) struct GatherSource<'t>(&'t [u8]);

impl<'t> GatherSource<'t> {
    pub(super) fn new(bytes: &'t [u8]) -> Option<Self> {
        (16..=i32::MAX as usize).contains(&bytes.len()).then_some(GatherSource(bytes))
    }

    pub(super) fn bytes(self) -> &'t [u8] {
        self.0
    }

    /// Loads the 16 bytes at each of `offsets`. Returns four vectors, where vector `k` holds word
    /// `k` of every lane, and the mask of lanes that are in bounds. Other lanes hold unrelated
    /// text.
    #[inline(always)]
    #[expect(unsafe_code, reason = "one vector `min` replaces a bounds check per lane")]
    pub(super) fn gather<S: Lanes>(self, offsets: S::u32s) -> ([S::u32s; 4], S::mask32s) {
        let clamped = offsets.min((self.0.len() - 16) as u32);
        // `black_box` forces a spill: scalar loads from the stack are much faster than extracting
        // each lane from the register.
        let spilled = black_box(&clamped).as_slice();
        let words = offsets.token().load_transposed(
            #[inline(always)]
            |lane| {
                // SAFETY: the 16 bytes must be in bounds of `self.0`. `new` guarantees
                // `len >= 16`, and `spilled[lane] <= len - 16` after clamping. The reference must
                // also be aligned, and `[u8; 16]` has alignment 1.
                unsafe { &*self.0.as_ptr().add(spilled[lane] as usize).cast::<[u8; 16]>() }
            },
        );
        (words, clamped.simd_eq(offsets))
    }

    /// Loads the `N <= 8` words that precede each of `ends`, last word first, and returns them with
    /// the in-bounds mask. An offset that wraps below zero is out of bounds.
    #[inline(always)]
    pub(super) fn gather_suffix<S: Lanes, const N: usize>(
        self,
        ends: S::u32s,
    ) -> ([S::u32s; N], S::mask32s) {
        let (last_words, mut in_bounds) = self.gather::<S>(ends - 16);
        let mut preceding_words = last_words;
        if N > 4 {
            (preceding_words, in_bounds) = self.gather::<S>(ends - 32);
        }
        let mut words = [ends; N];
        for (index, word) in words.iter_mut().enumerate() {
            *word = if index < 4 { last_words[3 - index] } else { preceding_words[7 - index] };
        }
        (words, in_bounds)
    }
}
