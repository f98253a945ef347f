//! Comparing the features of two rows, in whatever order they are written.

use std::collections::BTreeMap;

use bstr::BStr;

use super::pairs::pairs;
use super::row::Found;
use super::rules::{Identity, Rules};
use crate::block::tree::Leaf;
use crate::block::{Feature, Row};
use crate::error::Escaped;
use crate::number::Float;

/// A feature, with where it stands.
#[derive(Clone, Copy)]
struct Placed<'a, V> {
    namespace: Option<&'a BStr>,
    /// Within its namespace, or else within its row.
    position: usize,
    slot: Option<&'a str>,
    feature: Feature<'a, V>,
}

pub(super) fn compare<V: Float>(rules: &Rules, rows: [Row<V>; 2], found: &mut Vec<Found>) {
    if are_written_alike(rules, rows) {
        return;
    }
    let [left, right] = [0, 1].map(|side| sorted(rules, side, rows[side]));
    let mut differences = Vec::new();
    for pair in pairs([&left, &right], |placed| placed.key(rules)) {
        let Some(first) = pair[0].or(pair[1]) else { continue };
        let mut differ = |part, values| differences.push((first, part, values));
        let [Some(one), Some(other)] = pair else {
            differ("", pair.map(|placed| Some(placed?.show(rules))));
            continue;
        };
        let features = [one.feature, other.feature];
        if one.feature.field.is_some() != other.feature.field.is_some() {
            differ(".field", features.map(|feature| Some(feature.field?.to_string())));
        }
        if !rules.agree(features.map(|feature| feature.value.into())) {
            differ(".value", features.map(|feature| Some(Leaf::value(feature.value).to_string())));
        }
    }
    differences.sort_by_key(|(placed, ..)| (placed.namespace, placed.position));
    found.extend(
        differences.into_iter().map(|(placed, part, values)| (placed.path() + part, values)),
    );
}

/// The usual case, which needs no sorting.
fn are_written_alike<V: Float>(rules: &Rules, [left, right]: [Row<V>; 2]) -> bool {
    let is_same = |(one, other): (Feature<V>, Feature<V>)| {
        (one.index, one.field, one.value) == (other.index, other.field, other.value)
            && slot_of(rules, 0, one) == slot_of(rules, 1, other)
            && (rules.identity != Identity::Name
                || (one.name, one.string) == (other.name, other.string))
    };
    fn layout<V: Float>(row: Row<'_, V>) -> impl Iterator<Item = (&BStr, usize)> {
        row.namespaces().map(|namespace| (namespace.name(), namespace.features().len()))
    }
    left.values().len() == right.values().len()
        && left.features().zip(right.features()).all(is_same)
        && (rules.identity != Identity::Name || layout(left).eq(layout(right)))
}

/// Each side has a schema of its own, so a slot is known by its name and not by its position.
fn slot_of<'r, V>(rules: &'r Rules, side: usize, feature: Feature<V>) -> Option<&'r str> {
    let schema =
        rules.configs[side].syntax.schema.as_ref().filter(|_| rules.identity == Identity::Index)?;
    Some(&schema.slots.get(feature.field? as usize)?.name)
}

/// The features that count, in the order of their keys.
fn sorted<'a, V: Float>(rules: &'a Rules, side: usize, row: Row<'a, V>) -> Vec<Placed<'a, V>> {
    let place = |namespace, feature| Placed {
        namespace,
        position: 0,
        slot: slot_of(rules, side, feature),
        feature,
    };
    let mut all = Vec::with_capacity(row.values().len());
    if rules.configs[side].syntax.has_names() {
        for namespace in row.namespaces() {
            all.extend(namespace.features().map(|feature| place(Some(namespace.name()), feature)));
        }
    } else {
        all.extend(row.features().map(|feature| place(None, feature)));
    }
    // Namespaces of one name count as one.
    let mut counts = BTreeMap::new();
    for placed in &mut all {
        let count = counts.entry(placed.namespace).or_insert(0);
        placed.position = std::mem::replace(count, *count + 1);
    }

    let value = |placed: &Placed<V>| -> f64 { placed.feature.value.into() };
    if rules.identity == Identity::Column {
        all.sort_by_key(|placed| placed.key(rules));
        all.dedup_by(|next, kept| {
            let is_repeat = next.key(rules) == kept.key(rules);
            if is_repeat {
                kept.feature.value = kept.feature.value + next.feature.value;
            }
            is_repeat
        });
    } else {
        all.sort_by(|one, other| {
            one.key(rules).cmp(&other.key(rules)).then(value(one).total_cmp(&value(other)))
        });
    }
    all.retain(|placed| value(placed) != 0.0 || rules.identity == Identity::Index);
    all
}

impl<'a, V: Float> Placed<'a, V> {
    /// What makes it the same as another. One without a name has only its index.
    fn key(&self, rules: &Rules) -> impl Ord + use<'a, V> {
        let Placed { namespace, slot, feature, .. } = *self;
        let by_name = rules.identity == Identity::Name;
        let name = by_name.then_some((namespace, feature.name, feature.string));
        let is_anonymous = feature.name.is_empty() && feature.string.is_none();
        let index = (!by_name || is_anonymous).then_some(feature.index & rules.index_mask);
        let has_field = slot.is_none() && !rules.either(|config| !config.syntax.has_fields());
        (name, index, slot, feature.field.filter(|_| has_field))
    }

    fn path(&self) -> String {
        let namespace = self.namespace.map(|name| format!(".namespaces[\"{}\"]", Escaped(name)));
        format!("{}.features[{}]", namespace.unwrap_or_default(), self.position)
    }

    /// Much as its format would write it.
    fn show(&self, rules: &Rules) -> String {
        let Feature { index, value, field, name, string } = self.feature;
        let value = Leaf::value(value);
        match (rules.identity, string, self.slot, field) {
            (Identity::Name, Some(string), ..) => format!("{}:{}", Escaped(name), Escaped(string)),
            (Identity::Name, ..) => format!("{}:{value}", Escaped(name)),
            (.., Some(slot), _) => format!("{}:{index}:{value}", Escaped(slot.as_bytes())),
            (.., Some(field)) => format!("{field}:{index}:{value}"),
            _ => format!("{index}:{value}"),
        }
    }
}
