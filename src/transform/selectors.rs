//! Checking the options that select namespaces or columns against the data.

use crate::config::{ErrorConfig, Expansion, ReadConfig, Target, get_prefix_byte};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::expand::CONSTANT;
use crate::block::{Block, Diagnostic, Location};
use crate::error::{Error, ErrorKind, Result};
use crate::number::Float;

/// Which selections have matched a row so far. All threads of a read share it.
pub(crate) struct SelectorMatches {
    /// One flag for each of the expansion's selectors.
    selectors: Vec<AtomicBool>,
    columns: AtomicBool,
    has_rows: AtomicBool,
}

impl SelectorMatches {
    pub fn new(config: &ReadConfig) -> Self {
        // A shard cannot know what the rest of the input holds.
        let is_exempt = config.rows.is_shard() || config.errors.allows(ErrorKind::NoMatch);
        let count =
            config.columns.expansion.as_ref().map_or(0, |expansion| expansion.selectors.len());
        SelectorMatches {
            selectors: (0..count).map(|_| is_exempt.into()).collect(),
            // Columns are computed for only one side of a holdout split.
            columns: (is_exempt
                || config.columns.selection.is_none()
                || config.rows.holdout.is_some())
            .into(),
            has_rows: false.into(),
        }
    }

    /// Records the matches in a block that has just been parsed.
    pub fn record_namespaces<V: Float>(&self, config: &ReadConfig, block: &Block<V>, text: &[u8]) {
        if block.row_count() > 0 && !self.has_rows.load(Relaxed) {
            self.has_rows.store(true, Relaxed);
        }
        let Some(expansion) = &config.columns.expansion else { return };
        let selectors = expansion.selectors.iter().zip(&self.selectors);
        let mut unmatched: Vec<_> = selectors.filter(|(_, flag)| !flag.load(Relaxed)).collect();
        let mut initial_letters = [false; 256];
        initial_letters[usize::from(CONSTANT.0)] = config.columns.has_constant();
        let mut shared_letters = initial_letters;
        for row in 0..block.row_count() {
            if unmatched.is_empty() {
                return;
            } else if row > 0 && block.lines[row].event != block.lines[row - 1].event {
                shared_letters = initial_letters;
            }
            let names = || block.iter_namespaces(row).map(|(span, _)| block.resolve(span, text));
            let mut letters = shared_letters;
            for name in names().filter(|name| expansion.keeps(name)) {
                letters[usize::from(get_prefix_byte(name))] = true;
            }
            if config.syntax.has_events && config.syntax.label_type.is_shared(block.labels.get(row))
            {
                shared_letters = letters;
            }
            unmatched.retain(|(selector, flag)| {
                let is_match = match &selector.target {
                    Target::Name(expected) => names().any(|name| *name == **expected),
                    Target::Letters(expected) => {
                        expected.iter().all(|&letter| letters[usize::from(letter)])
                    }
                };
                if is_match {
                    flag.store(true, Relaxed);
                }
                !is_match
            });
        }
    }

    /// Records whether `columns` has left any entry in a finished block.
    pub fn record_columns<V: Float>(&self, block: &Block<V>) {
        // A row that was removed as invalid may have matched.
        if (block.entries.len() > 0
            || block.diagnostics.iter().any(Diagnostic::invalidates_example))
            && !self.columns.load(Relaxed)
        {
            self.columns.store(true, Relaxed);
        }
    }

    /// After the last block, returns an error for the first selection that never matched.
    pub fn check_all_matched(&self, config: &ReadConfig) -> Result<()> {
        let selectors = config.columns.expansion.iter().flat_map(|expansion| &expansion.selectors);
        let mut unmatched = selectors.zip(&self.selectors).filter(|(_, flag)| !flag.load(Relaxed));
        let (setting, detail) =
            match unmatched.next().map(|(selector, _)| (&selector.setting, &selector.target)) {
                _ if !self.has_rows.load(Relaxed) => return Ok(()),
                Some((setting, Target::Name(_))) => {
                    (setting.clone(), "no namespace has this name".into())
                }
                Some((setting, Target::Letters(letters))) => {
                    let detail = format!(
                        "it takes first letters, and no row has namespaces that start with {}",
                        join_letters(letters)
                    );
                    (setting.clone(), detail)
                }
                None if self.columns.load(Relaxed) => return Ok(()),
                None => (
                    format!(
                        "columns={}",
                        config.columns.selection.as_ref().map_or("", |selection| &selection.text)
                    ),
                    "no row has an entry there".into(),
                ),
            };
        Err(Error::new(ErrorKind::NoMatch).with_text(setting.as_bytes()).with_note(detail))
    }
}

fn join_letters(letters: &[u8]) -> String {
    let quoted: Vec<_> =
        letters.iter().map(|letter| format!("`{}`", letter.escape_ascii())).collect();
    quoted.join(" and ")
}

/// Notes the first namespace whose full name was passed to `ignore` or `keep`.
pub(super) fn check_full_names<V: Float>(
    errors: &ErrorConfig,
    expansion: &Expansion,
    block: &mut Block<V>,
    text: &[u8],
) {
    if expansion.possible_names.is_empty() || errors.allows(ErrorKind::AmbiguousNamespace) {
        return;
    }
    let mut namespaces = (0..block.row_count())
        .flat_map(|row| block.iter_namespaces(row).map(move |(span, _)| (row, span)));
    let found = namespaces.find_map(|(row, span)| {
        let name = expansion
            .possible_names
            .iter()
            .find(|name| name.as_bytes() == block.resolve(span, text))?;
        Some((row, span, name))
    });
    drop(namespaces);
    if let Some((row, span, name)) = found {
        let option = expansion.filter_option;
        let detail = format!(
            "`{option}={name}` means the letters {}; for this namespace write `{option}={}`, or select full names with `namespaces`",
            join_letters(name.as_bytes()),
            name.as_bytes()[0].escape_ascii(),
        );
        block.push_diagnostic_with_text(
            Diagnostic::new(ErrorKind::AmbiguousNamespace, block.lines[row], Location::Text(span)),
            detail,
        );
    }
}
