//! The features that interactions make.

use super::Expander;
use super::terms::terms;
use crate::config::{Expansion, ReadConfig};
use crate::number::Float;

const INTERACTION_FACTOR: u32 = 16_777_619;
/// Terms take far more memory than features do.
const MOST_TERMS: usize = 1 << 20;
const REMEMBERED_TERMS: usize = 1 << 16;

impl<V: Float> Expander<V> {
    /// Adds the products of every term to the row. `None` if there are too many.
    pub(super) fn add_interactions(
        &mut self,
        config: &ReadConfig,
        expansion: &Expansion,
    ) -> Option<()> {
        self.letters.clone_from(&self.present);
        self.letters.sort_unstable();
        if !self.terms.contains_key(&self.letters) {
            let limit = config.limits.max_row_features.min(MOST_TERMS);
            let terms =
                terms(expansion, &self.letters, expansion.leave_duplicate_interactions, limit)?;
            if self.term_count > REMEMBERED_TERMS {
                self.terms.clear();
                self.term_count = 0;
            }
            self.term_count += terms.len() + 1;
            self.terms.insert(self.letters.clone(), terms);
        }
        let terms = std::mem::take(&mut self.terms);
        self.parts.clear();
        let added = terms[&self.letters]
            .iter()
            .try_for_each(|term| self.add_products(term, expansion.permutations, 0, (0, V::ONE)));
        self.terms = terms;
        added
    }

    /// Adds the products of a partial `product` and the groups of `term`, the first from `start` on.
    fn add_products(
        &mut self,
        term: &[u8],
        permutes: bool,
        start: usize,
        product: (u32, V),
    ) -> Option<()> {
        let (letter, (seed, factor)) = (usize::from(term[0]), product);
        let length = self.groups[letter].indices.len();
        if term.len() > 1 {
            for at in start..length {
                let group = &self.groups[letter];
                let product = (
                    (seed ^ group.indices[at]).wrapping_mul(INTERACTION_FACTOR),
                    factor * group.values[at],
                );
                self.parts.extend(group.names.get(at));
                self.add_products(
                    &term[1..],
                    permutes,
                    if term[1] == term[0] && !permutes { at } else { 0 },
                    product,
                )?;
                self.parts.pop();
            }
            return Some(());
        }
        self.room_for(length - start)?;
        let (group, mask) = (&self.groups[letter], self.mask);
        self.entries
            .indices
            .extend_u32(group.indices[start..].iter().map(|index| (seed ^ index) & mask));
        self.entries.values.extend(group.values[start..].iter().map(|&value| factor * value));
        for &name in group.names.get(start..).unwrap_or_default() {
            let parts = self.parts.iter().copied().chain([name]);
            self.entries.names.push(Self::join(&mut self.generated_names, parts, b" * ")?);
        }
        Some(())
    }
}
