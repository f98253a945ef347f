//! VW's options that select, reorder and add features. They name a namespace by its first byte.

use crate::error::{Error, Result, ensure};
use crate::options::{Options, split_items};

/// In an interaction, this stands for each letter of the row.
pub(crate) const WILDCARD: u8 = b':';
/// Longer grams and interactions would overflow any limit on features.
const LONGEST: usize = 64;

/// Something for each first byte of a namespace.
pub(crate) type Letters<T> = [T; 256];

#[derive(Clone, Debug)]
pub(crate) struct Expansion {
    /// Empty if all are kept.
    pub namespaces: Vec<Box<[u8]>>,
    pub kept: Letters<bool>,
    pub ngrams: Letters<u8>,
    pub skips: Letters<u8>,
    pub interactions: Vec<Vec<u8>>,
    pub permutations: bool,
    pub leave_duplicate_interactions: bool,
    pub constant: bool,
    pub sort_features: bool,
    /// Whether any n-gram, interaction or constant feature can be added to a row.
    pub generates_features: bool,
    /// `ignore` or `keep`: the option that `kept` and `possible_names` come from.
    pub filter_option: &'static str,
    /// The option values that must match something in the input.
    pub selectors: Vec<Selector>,
    /// The values of `ignore` or `keep`, split at commas, that could be a namespace's full name.
    pub possible_names: Vec<String>,
}

/// One value of an option that refers to namespaces.
#[derive(Clone, Debug)]
pub(crate) struct Selector {
    /// As `option=value`.
    pub setting: String,
    pub target: Target,
}

#[derive(Clone, Debug)]
pub(crate) enum Target {
    /// A namespace with this full name.
    Name(Box<[u8]>),
    /// A row that has kept namespaces with all of these first bytes.
    Letters(Vec<u8>),
}

impl Expansion {
    /// `None` if all of these options are off.
    pub fn parse(options: &Options) -> Result<Option<Box<Expansion>>> {
        let Options { namespaces, ignore, keep, ngram, skips, interactions, .. } = options;
        let lists = [namespaces, ignore, keep, ngram, skips, interactions];
        if lists.iter().all(|list| list.is_empty()) && !options.constant && !options.sort_features {
            return Ok(None);
        }
        let interactions: Vec<_> = interactions.iter().map(|term| letters(term)).collect();
        ensure!(
            ngram.is_empty() || !options.sort_features,
            "`sort_features` cannot be used with `ngram`"
        );
        ensure!(skips.is_empty() || !ngram.is_empty(), "`skips` needs `ngram`");
        ensure!(
            interactions.iter().all(|term| (2..=LONGEST).contains(&term.len())),
            "each of `interactions` has from 2 to 64 letters"
        );

        let listed = if keep.is_empty() { ignore } else { keep };
        let mut kept = [keep.is_empty(); 256];
        for letter in listed.iter().flat_map(|list| letters(list)) {
            kept[usize::from(letter)] = !keep.is_empty();
        }
        Ok(Some(Box::new(Expansion {
            namespaces: split_items(namespaces).map(|name| name.as_bytes().into()).collect(),
            kept,
            ngrams: by_letter(ngram)?,
            skips: by_letter(skips)?,
            permutations: options.permutations,
            leave_duplicate_interactions: options.leave_duplicate_interactions,
            constant: options.constant,
            sort_features: options.sort_features,
            generates_features: options.constant || !ngram.is_empty() || !interactions.is_empty(),
            filter_option: if keep.is_empty() { "ignore" } else { "keep" },
            interactions,
            selectors: list_selectors(options),
            possible_names: split_items(listed)
                .filter(|item| letters(item).len() > 1)
                .map(String::from)
                .collect(),
        })))
    }

    /// Whether `namespaces`, `ignore` and `keep` let the namespace `name` through.
    #[inline]
    pub fn keeps(&self, name: &[u8]) -> bool {
        self.kept[usize::from(get_prefix_byte(name))]
            && (self.namespaces.is_empty()
                || self.namespaces.iter().any(|listed| **listed == *name))
    }

    /// By about how much it multiplies the features of a typical row.
    pub fn growth(&self) -> usize {
        let longest = self.interactions.iter().map(Vec::len).max().unwrap_or(1);
        16usize.saturating_pow(longest as u32 - 1)
    }
}

/// The byte by which VW's options refer to the namespace `name`.
#[inline]
pub(crate) fn get_prefix_byte(name: &[u8]) -> u8 {
    name.first().copied().unwrap_or(b' ')
}

/// `ignore` has no selectors, because its result is right whether or not it matches.
fn list_selectors(options: &Options) -> Vec<Selector> {
    let select = |option: &str, value: &str, target| Selector {
        setting: format!("{option}={value}"),
        target,
    };
    let names = split_items(&options.namespaces)
        .map(|name| select("namespaces", name, Target::Name(name.as_bytes().into())));
    let kept = options.keep.iter().flat_map(|value| {
        letters(value)
            .into_iter()
            .map(|letter| select("keep", value, Target::Letters(vec![letter])))
    });
    let grams = [("ngram", &options.ngram), ("skips", &options.skips)].into_iter().flat_map(
        |(option, values)| {
            values.iter().filter_map(move |value| {
                let letter =
                    letters(value).first().copied().filter(|letter| !letter.is_ascii_digit())?;
                Some(select(option, value, Target::Letters(vec![letter])))
            })
        },
    );
    let terms = options.interactions.iter().map(|term| {
        let fixed = letters(term).into_iter().filter(|&letter| letter != WILDCARD);
        select("interactions", term, Target::Letters(fixed.collect()))
    });
    names.chain(kept).chain(grams).chain(terms).collect()
}

/// The bytes of `text`, in which `\xHH` stands for any byte.
fn letters(text: &str) -> Vec<u8> {
    let mut pieces = text.split("\\x");
    let mut letters = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        match piece.get(..2).and_then(|code| u8::from_str_radix(code, 16).ok()) {
            Some(byte) => letters.extend([byte].iter().chain(&piece.as_bytes()[2..])),
            None => letters.extend(b"\\x".iter().chain(piece.as_bytes())),
        }
    }
    letters
}

fn by_letter(settings: &[String]) -> Result<Letters<u8>> {
    let mut numbers = [0; 256];
    for setting in settings {
        let bytes = letters(setting);
        let (slots, digits) = match bytes.split_first() {
            Some((&letter, digits)) if !letter.is_ascii_digit() => {
                (&mut numbers[usize::from(letter)..][..1], digits)
            }
            _ => (&mut numbers[..], &bytes[..]),
        };
        let number = crate::number::parse::<u32>(digits).ok().filter(|&n| n as usize <= LONGEST);
        let write_error = "`ngram` and `skips` take a number up to 64, perhaps after a letter";
        slots.fill(
            number.ok_or_else(|| Error::bad_option(write_error).with_text(setting.as_bytes()))?
                as u8,
        );
    }
    Ok(numbers)
}
