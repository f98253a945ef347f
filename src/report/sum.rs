//! A fast sum whose rounding does not depend on how its terms were cut into blocks.

use crate::number::Float;

const LANES: usize = 32;

/// Term `n` goes to lane `n % LANES`, wherever its block starts.
#[derive(Default)]
pub(super) struct Sum {
    lanes: [f64; LANES],
    next_lane: usize,
}

impl Sum {
    #[inline(always)]
    pub fn add(&mut self, term: f64) {
        self.lanes[self.next_lane % LANES] += term;
        self.next_lane = (self.next_lane + 1) % LANES;
    }

    #[inline(always)]
    pub fn add_all<V: Float>(&mut self, terms: &[V]) {
        let (head, rest) = terms.split_at(terms.len().min((LANES - self.next_lane) % LANES));
        head.iter().for_each(|&term| self.add(term.into()));
        let (groups, tail) = rest.as_chunks::<LANES>();
        let mut lanes = self.lanes;
        for group in groups {
            for (lane, &term) in lanes.iter_mut().zip(group) {
                *lane += term.into();
            }
        }
        self.lanes = lanes;
        tail.iter().for_each(|&term| self.add(term.into()));
    }

    pub fn total(&self) -> f64 {
        self.lanes.iter().sum()
    }
}
