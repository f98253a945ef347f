//! Counting entries by the names of their namespaces, of which a row may have dozens.

use foldhash::HashMap;

use crate::block::{Block, get_generated_range};
use crate::number::Float;
use crate::text::Span;

/// Later names are not counted, so that memory stays bounded.
const MOST: u32 = 1000;

pub(super) struct NamespaceCounts {
    /// In order of first appearance.
    pub counts: Vec<(Vec<u8>, u64)>,
    positions: HashMap<Vec<u8>, u32>,
    recent: Box<[Recent; 256]>,
}

/// A short name, packed into a number, and the entries that `counts` does not have yet.
#[derive(Clone, Copy)]
struct Recent {
    key: u64,
    entries: u32,
    position: u32,
}

impl Default for NamespaceCounts {
    fn default() -> Self {
        NamespaceCounts {
            counts: Vec::new(),
            positions: HashMap::default(),
            recent: Box::new([Recent { key: u64::MAX, entries: 0, position: 0 }; 256]),
        }
    }
}

impl NamespaceCounts {
    pub fn add<V: Float>(&mut self, block: &Block<V>, text: &[u8]) {
        let starts = &block.entries.namespaces;
        let Some(last) = starts.last() else { return };
        for (start, next) in starts.iter().zip(&starts[1..]) {
            self.add_one(start.name, next.first_entry - start.first_entry, text);
        }
        self.add_one(last.name, block.entries.len() as u32 - last.first_entry, text);
        (0..self.recent.len()).for_each(|slot| self.settle(slot));
    }

    #[inline(always)]
    fn add_one(&mut self, name: Span, entries: u32, text: &[u8]) {
        let (start, length) = (name.start as usize, name.end - name.start);
        if length < 8
            && let Some(word) = text.get(start..start + 8).and_then(<[u8]>::first_chunk)
        {
            // The name, and a set bit that marks its end.
            let end = 1 << (8 * length);
            let key = u64::from_le_bytes(*word) & (end - 1) | end;
            let slot = (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as usize;
            if self.recent[slot].key != key {
                self.settle(slot);
                self.recent[slot] =
                    Recent { key, entries: 0, position: self.position(name.get(text)) };
            }
            self.recent[slot].entries += entries;
        } else if get_generated_range(name).is_none() {
            let position = self.position(name.get(text));
            self.count(position, entries);
        }
    }

    fn settle(&mut self, slot: usize) {
        let entries = std::mem::take(&mut self.recent[slot].entries);
        self.count(self.recent[slot].position, entries);
    }

    fn count(&mut self, position: u32, entries: u32) {
        if let Some((_, count)) = self.counts.get_mut(position as usize) {
            *count += u64::from(entries);
        }
    }

    fn position(&mut self, name: &[u8]) -> u32 {
        self.positions.get(name).copied().unwrap_or_else(|| {
            let position = self.counts.len() as u32;
            if position < MOST {
                self.positions.insert(name.into(), position);
                self.counts.push((name.into(), 0));
            }
            position
        })
    }
}
