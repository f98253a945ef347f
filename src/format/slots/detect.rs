//! The schema of data that comes without one, from its first lines.

use std::collections::HashMap;

use super::grammar;
use crate::config::{Schema, SlotKind};
use crate::error::Result;
use crate::format::sample;
use crate::options::Format;
use crate::{number, text};

/// What has been seen of one slot.
#[derive(Default)]
struct Seen {
    name: String,
    floats: usize,
    /// The whole numbers that an `f32` might round.
    large_ids: usize,
    is_more_than_a_flag: bool,
    longest: u32,
}

impl Seen {
    fn add(&mut self, value: &[u8], position: u32) {
        match number::parse::<u64>(value) {
            Ok(id) => self.large_ids += usize::from(id > 1 << f32::MANTISSA_DIGITS),
            Err(_)
                if number::parse::<i64>(value).is_ok_and(|id| id < -1 << f32::MANTISSA_DIGITS) =>
            {
                self.large_ids += 1;
            }
            Err(_) => self.floats += usize::from(number::parse::<f64>(value).is_ok()),
        }
        self.is_more_than_a_flag |= position > 0 || !matches!(value, b"0" | b"1");
        self.longest = self.longest.max(position + 1);
    }

    /// A stray float does not make floats of a slot's hashes.
    fn kind(&self) -> SlotKind {
        if self.floats > self.large_ids { SlotKind::Floats(self.longest) } else { SlotKind::Ids }
    }
}

fn tokens(line: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    text::split_words(line).filter_map(|word| Some(grammar::token(word).ok()?.1))
}

/// Whether `line` starts with a letter, and its first words each have one colon.
pub(super) fn has_named_slots(line: &[u8]) -> bool {
    let mut words = text::split_words(line).take(8).peekable();
    let is_slot_name = |word: &&[u8]| {
        let mut svmlight_fields = [&b"qid:"[..], b"sid:", b"cost:"].into_iter();
        word[0].is_ascii_alphabetic() && !svmlight_fields.any(|field| word.starts_with(field))
    };
    words.peek().is_some_and(is_slot_name) && words.all(|word| sample::count_colons(word) == 1)
}

/// Whether most tokens have a number before their colon that no slot would be named by.
pub(super) fn has_hashes_first(prefix: &[u8]) -> bool {
    let is_hash = |text: &[u8]| number::parse::<u64>(text).is_ok_and(|hash| hash > u32::MAX.into());
    let votes = sample::split_lines(prefix)
        .flat_map(tokens)
        .map(|(before, _)| if is_hash(before) { 1 } else { -1 });
    votes.sum::<i64>() > 0
}

pub(super) fn infer_schema(format: Format, prefix: &[u8]) -> Result<Schema> {
    let mut seen =
        if format == Format::Multislot { counted(prefix) } else { named(format, prefix) };
    let label = match format {
        Format::Multislot => seen.first().filter(|first| !first.is_more_than_a_flag).map(|_| 0),
        _ => {
            // So that the order in which slots happen to appear does not change their numbers.
            seen.sort_by_cached_key(|slot| (slot.name.parse::<u64>().ok(), slot.name.clone()));
            ["label", "click"]
                .iter()
                .find_map(|name| seen.iter().position(|slot| slot.name == *name))
        }
    };
    let kind = |at, slot: &Seen| if Some(at) == label { SlotKind::Label } else { slot.kind() };
    Schema::new(
        seen.iter().enumerate().map(|(at, slot)| (slot.name.clone(), kind(at, slot))).collect(),
    )
}

/// As many slots as the middle line has, by length, so that a stray line does not decide.
fn counted(prefix: &[u8]) -> Vec<Seen> {
    let lines = sample::split_lines(prefix).filter(|line| !text::trim(line).is_empty());
    let mut counts: Vec<_> = lines.clone().map(|line| grammar::slots(line).count()).collect();
    counts.sort_unstable();
    let count = counts.get(counts.len() / 2).copied().unwrap_or(0);
    let mut seen: Vec<_> =
        (0..count).map(|at| Seen { name: at.to_string(), ..Seen::default() }).collect();
    for line in lines.filter(|line| grammar::slots(line).count() == count) {
        for (slot, values) in seen.iter_mut().zip(grammar::slots(line)) {
            text::split_words(values)
                .zip(0..)
                .for_each(|(value, position)| slot.add(value, position));
        }
    }
    seen
}

fn named(format: Format, prefix: &[u8]) -> Vec<Seen> {
    let mut seen: HashMap<&str, Seen> = HashMap::new();
    for line in sample::split_lines(prefix) {
        let mut lengths = HashMap::new();
        for (before, after) in tokens(line) {
            let (name, value) =
                if format == Format::Slots { (before, after) } else { (after, before) };
            let Some(name) = str::from_utf8(name).ok().filter(|name| !name.contains([',', ':']))
            else {
                continue;
            };
            let length = lengths.entry(name).or_insert(0);
            seen.entry(name)
                .or_insert_with(|| Seen { name: name.into(), ..Seen::default() })
                .add(value, *length);
            *length += 1;
        }
    }
    seen.into_values().collect()
}
