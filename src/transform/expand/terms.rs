//! Which letters interact in a row: VW's rules for wildcards, order and repeats.

use crate::config::{Expansion, WILDCARD};
use std::collections::HashSet;

/// The terms for a row that has the `present` letters, or `None` if there are more than `limit`.
pub(super) fn terms(
    expansion: &Expansion,
    present: &[u8],
    keeps_duplicates: bool,
    limit: usize,
) -> Option<Vec<Vec<u8>>> {
    let printable: Vec<u8> =
        present.iter().copied().filter(|letter| (32..=126).contains(letter)).collect();
    // VW tidies twice, so `b::` is `::b` by the time that its wildcards are filled in.
    let mut patterns = expansion.interactions.clone();
    tidy(&mut patterns, keeps_duplicates);
    let mut terms = Vec::new();
    for pattern in &patterns {
        if pattern.iter().any(|letter| *letter != WILDCARD && !present.contains(letter)) {
            continue;
        }
        let wildcards = pattern.iter().filter(|&&letter| letter == WILDCARD).count();
        let may_follow = |before: u8, letter: u8| {
            keeps_duplicates || if wildcards == 2 { before <= letter } else { before >= letter }
        };
        // Each partial term, with the letter that its last wildcard took.
        let mut partial = vec![(Vec::new(), None)];
        for &letter in pattern {
            let mut longer = Vec::new();
            for (term, last) in &partial {
                let with = |letter: u8| [&term[..], &[letter]].concat();
                if letter == WILDCARD {
                    let choices = printable
                        .iter()
                        .filter(|&&choice| last.is_none_or(|last| may_follow(last, choice)));
                    longer.extend(choices.map(|&choice| (with(choice), Some(choice))));
                } else {
                    longer.push((with(letter), *last));
                }
                if terms.len() + longer.len() > limit {
                    return None;
                }
            }
            partial = longer;
        }
        terms.extend(partial.into_iter().map(|(term, _)| term));
    }
    tidy(&mut terms, keeps_duplicates);
    Some(terms)
}

/// Sorts the terms, and the letters of each that repeats one. Of those with the same letters, the
/// first stays.
fn tidy(terms: &mut Vec<Vec<u8>>, keeps_duplicates: bool) {
    terms.sort_by(|one, other| (one.len(), one).cmp(&(other.len(), other)));
    let mut seen = HashSet::new();
    terms.retain_mut(|term| {
        let mut letters = term.clone();
        letters.sort_unstable();
        if letters.windows(2).any(|pair| pair[0] == pair[1]) {
            term.clone_from(&letters);
        }
        keeps_duplicates || seen.insert(letters)
    });
}
