//! N-grams and skips.

use super::Expander;
use crate::config::Expansion;
use crate::number::Float;

const GRAM_FACTOR: u32 = 27_942_141;

impl<V: Float> Expander<V> {
    /// Adds the grams of one group to it and to the row. `None` if there are too many.
    pub(super) fn add_grams(&mut self, expansion: &Expansion, letter: usize) -> Option<()> {
        let length = self.groups[letter].indices.len();
        for size in 2..=usize::from(expansion.ngrams[letter]) {
            self.gaps.clear();
            self.gaps.push(0);
            self.add_patterns(letter, length, size, expansion.skips[letter].into())?;
        }
        let group = &mut self.groups[letter];
        group.values.resize(group.indices.len(), V::ONE);
        self.entries.indices.extend_from_slice(&group.indices[length..]);
        self.entries.values.extend_from_slice(&group.values[length..]);
        self.entries.names.extend_from_slice(group.names.get(length..).unwrap_or_default());
        Some(())
    }

    /// Adds the grams of `size` parts that start at the offsets in `gaps`, over `length` features.
    fn add_patterns(
        &mut self,
        letter: usize,
        length: usize,
        size: usize,
        skips: usize,
    ) -> Option<()> {
        let last = self.gaps[self.gaps.len() - 1];
        if self.gaps.len() < size {
            let spare = length.checked_sub(last + size - self.gaps.len() + 1);
            for skip in spare.map_or(0..0, |spare| 0..skips.min(spare) + 1) {
                self.gaps.push(last + 1 + skip);
                self.add_patterns(letter, length, size, skips - skip)?;
                self.gaps.pop();
            }
            return Some(());
        }
        let (count, first) = (length - last, self.groups[letter].indices.len());
        self.room_for(first - length + count)?;
        let group = &mut self.groups[letter];
        group.indices.extend_from_within(..count);
        let (words, grams) = group.indices.split_at_mut(first);
        for &gap in &self.gaps[1..] {
            for (gram, &word) in grams.iter_mut().zip(&words[gap..]) {
                *gram = gram.wrapping_mul(GRAM_FACTOR).wrapping_add(word) & self.mask;
            }
        }
        for start in (0..count).filter(|_| self.with_names) {
            let parts = self.gaps.iter().map(|gap| group.names[start + gap]);
            let name = Self::join(&mut self.generated_names, parts, b" + ")?;
            group.names.push(name);
        }
        Some(())
    }
}
