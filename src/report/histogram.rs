//! Counting labels in bounded memory: each on its own while they are few, and then in bins.

/// The most labels that are counted one by one.
const MOST_CLASSES: usize = 4096;
/// The most bins of a finished histogram.
const MOST_BINS: usize = 16;

/// The labels from `start` up to `end`, or if these are equal, one label.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bin {
    /// The least label that it holds.
    pub start: f64,
    /// The least label beyond it.
    pub end: f64,
    /// How many there are.
    pub count: u64,
}

#[derive(Clone)]
pub(super) struct Histogram {
    /// The commonest labels of all, from -1 up, which need no search.
    small: [u64; 64],
    /// By label, or by the start of a bin, rising.
    counts: Vec<(f64, u64)>,
    /// 0 while labels are counted one by one; then a power of two, so that bins merge exactly.
    width: f64,
    /// Labels that have not been sorted into `counts` yet.
    waiting: Vec<f64>,
}

impl Default for Histogram {
    fn default() -> Self {
        Histogram { small: [0; 64], counts: Vec::new(), width: 0.0, waiting: Vec::new() }
    }
}

impl Histogram {
    #[inline]
    pub fn add(&mut self, label: f64) {
        let small = (label + 1.0) as u8;
        if let Some(count) =
            self.small.get_mut(usize::from(small)).filter(|_| f64::from(small) - 1.0 == label)
        {
            *count += 1;
        } else if label.is_finite() {
            // Once there are bins, they lie side by side.
            let position =
                self.counts.first().map(|first| (self.start_of(label) - first.0) / self.width);
            match position
                .filter(|&position| position >= 0.0)
                .and_then(|position| self.counts.get_mut(position as usize))
            {
                Some(bin) if self.width > 0.0 => bin.1 += 1,
                _ => self.wait(label),
            }
        }
    }

    fn wait(&mut self, label: f64) {
        self.waiting.push(label);
        if self.waiting.len() > 4 * MOST_CLASSES {
            self.merge(MOST_CLASSES);
        }
    }

    #[inline]
    fn start_of(&self, label: f64) -> f64 {
        if self.width == 0.0 {
            label
        } else {
            ((label / self.width).floor() * self.width).max(f64::MIN) + 0.0
        }
    }

    /// Takes in the labels that wait, and widens the bins until there are at most `most`.
    fn merge(&mut self, most: usize) {
        let mut all = std::mem::take(&mut self.counts);
        all.extend(self.waiting.drain(..).map(|label| (label, 1)));
        all.retain(|&(_, count)| count > 0);
        all.sort_unstable_by(|one, other| one.0.total_cmp(&other.0));
        all.dedup_by(|next, kept| {
            kept.1 += if next.0 == kept.0 { next.1 } else { 0 };
            next.0 == kept.0
        });
        if self.width == 0.0 && all.len() <= most {
            self.counts = all;
            return;
        }
        let (first, last) = (all[0].0, all[all.len() - 1].0);
        let least = last / (most - 2) as f64 - first / (most - 2) as f64;
        // Bins narrower than the spacing of floats could not be told apart.
        let finest = first.abs().max(last.abs()) * 4.0 * f64::EPSILON;
        self.width = self.width.max(least.max(finest).max(f64::MIN_POSITIVE).log2().ceil().exp2());
        let (width, start) = (self.width, self.start_of(first));
        for (label, count) in all {
            let position = ((label / width).floor() - (start / width).floor()) as usize;
            let new = self.counts.len()..=position;
            self.counts.extend(
                new.map(|position| (((start / width).floor() + position as f64) * width, 0)),
            );
            self.counts[position].1 += count;
        }
    }

    /// Each distinct label with its count, if they are few and whole; and a short histogram.
    pub fn finish(mut self) -> (Option<Vec<(f64, u64)>>, Vec<Bin>) {
        self.counts.extend((-1..).map(f64::from).zip(self.small));
        self.merge(MOST_CLASSES + self.small.len());
        let are_classes =
            self.width == 0.0 && self.counts.iter().all(|(label, _)| label.fract() == 0.0);
        let classes = (are_classes && !self.counts.is_empty()).then(|| self.counts.clone());
        self.merge(if are_classes { 2 * MOST_BINS } else { MOST_BINS });
        (
            classes,
            self.counts
                .iter()
                .map(|&(start, count)| Bin { start, end: start + self.width, count })
                .collect(),
        )
    }
}
