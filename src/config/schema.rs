//! The `schema` option: the slots of a MultiSlot line, or of `slot:value` tokens.

use std::fmt;

use foldhash::{HashMap, HashMapExt};

use crate::error::{Error, Result};

/// Far more than any model has.
const MOST_SLOTS: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SlotKind {
    Label,
    Ids,
    /// At most this many floats.
    Floats(u32),
    Tag,
    Comment,
    Skip,
}

#[derive(Clone, Debug)]
pub(crate) struct Slot {
    pub name: String,
    pub kind: SlotKind,
    /// In a matrix the float slots come first, side by side, and then the ids of all other slots.
    pub first_column: u64,
    /// How many id slots precede it.
    pub id_rank: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct Schema {
    pub slots: Vec<Slot>,
    pub id_slot_count: u64,
    positions: HashMap<Box<[u8]>, u32>,
}

impl Schema {
    pub fn new(slots: Vec<(String, SlotKind)>) -> Result<Schema> {
        let width = |kind| if let SlotKind::Floats(width) = kind { u64::from(width) } else { 0 };
        let dense: u64 = slots.iter().map(|slot| width(slot.1)).sum();
        let (mut schema, mut column) =
            (Schema { slots: Vec::new(), id_slot_count: 0, positions: HashMap::new() }, 0);
        for (name, kind) in slots {
            let is_single = matches!(kind, SlotKind::Label | SlotKind::Tag | SlotKind::Comment);
            let is_second = is_single && schema.position_of(kind).is_some();
            if schema.positions.insert(name.as_bytes().into(), schema.slots.len() as u32).is_some()
                || is_second
            {
                let note = "`schema` has each name once, and at most one label, tag and comment";
                return Err(Error::bad_option(note).with_text(name.as_bytes()));
            }
            let first_column = if kind == SlotKind::Ids { dense } else { column };
            column += width(kind);
            schema.slots.push(Slot { name, kind, first_column, id_rank: schema.id_slot_count });
            schema.id_slot_count += u64::from(kind == SlotKind::Ids);
        }
        Ok(schema)
    }

    pub fn parse(text: &str) -> Result<Schema> {
        let mut slots = Vec::new();
        for item in text.split(',').filter(|item| !item.is_empty()) {
            let refuse = |why| Error::bad_option(why).with_text(item.as_bytes());
            let (name, kind) = item.trim().split_once(':').unwrap_or_default();
            let kind =
                kind_called(kind).ok_or_else(|| refuse("a slot of `schema` is NAME:KIND"))?;
            let range = name.split_once("..");
            match range
                .and_then(|(first, last)| Some(first.parse::<u32>().ok()?..=last.parse().ok()?))
            {
                Some(range) if range.is_empty() => {
                    return Err(refuse("a range in `schema` ends before it starts"));
                }
                Some(range)
                    if slots.len() + (range.end() - range.start()) as usize >= MOST_SLOTS =>
                {
                    return Err(refuse("`schema` has at most 2^20 slots"));
                }
                Some(range) => slots.extend(range.map(|name| (name.to_string(), kind))),
                None => slots.push((name.into(), kind)),
            }
        }
        Schema::new(slots)
    }

    /// This schema with the further slots and the wider float slots of `other`.
    pub fn merge(&self, other: &Schema) -> Result<Schema> {
        let mut slots: Vec<_> =
            self.slots.iter().map(|slot| (slot.name.clone(), slot.kind)).collect();
        for slot in &other.slots {
            match (
                self.position(slot.name.as_bytes()).map(|index| &mut slots[index as usize].1),
                slot.kind,
            ) {
                (None, kind) => slots.push((slot.name.clone(), kind)),
                (Some(SlotKind::Floats(width)), SlotKind::Floats(other)) => {
                    *width = other.max(*width)
                }
                (Some(kind @ SlotKind::Ids), floats @ SlotKind::Floats(_)) => *kind = floats,
                _ => {}
            }
        }
        Schema::new(slots)
    }

    #[inline]
    pub fn position(&self, name: &[u8]) -> Option<u32> {
        self.positions.get(name).copied()
    }

    pub fn position_of(&self, kind: SlotKind) -> Option<usize> {
        self.slots.iter().position(|slot| slot.kind == kind)
    }
}

const KINDS: [(&str, SlotKind); 6] = [
    ("label", SlotKind::Label),
    ("u64", SlotKind::Ids),
    ("f32", SlotKind::Floats(1)),
    ("tag", SlotKind::Tag),
    ("comment", SlotKind::Comment),
    ("skip", SlotKind::Skip),
];

fn kind_called(name: &str) -> Option<SlotKind> {
    match name.strip_prefix("f32:") {
        Some(width) => width.parse().ok().map(SlotKind::Floats),
        None => KINDS.iter().find(|known| known.0 == name).map(|known| known.1),
    }
}

/// As the option is written, with runs of numbered slots as ranges.
impl fmt::Display for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let number =
            |slot: &Slot| slot.name.parse::<u32>().ok().filter(|n| n.to_string() == slot.name);
        let follows = |one: &Slot, next: &Slot| {
            let after = number(one).and_then(|number| number.checked_add(1));
            one.kind == next.kind && after.is_some() && after == number(next)
        };
        for (at, run) in self.slots.chunk_by(follows).enumerate() {
            write!(f, "{}{}", if at > 0 { "," } else { "" }, run[0].name)?;
            if let [_, .., last] = run {
                write!(f, "..{}", last.name)?;
            }
            match (KINDS.iter().find(|known| known.1 == run[0].kind), run[0].kind) {
                (None, SlotKind::Floats(width)) => write!(f, ":f32:{width}")?,
                (known, _) => write!(f, ":{}", known.map_or("", |known| known.0))?,
            }
        }
        Ok(())
    }
}
