//! Detecting VW text and its label type.

use super::{Vw, ambiguity, grammar};
use crate::config::{Expansion, SyntaxConfig};
use crate::error::{Error, ErrorKind, Result};
use crate::format::label_types::requires_vw_labels;
use crate::format::sample::{self, SAMPLE_BYTES, count_colons, split_lines};
use crate::format::{FormatDetector, foreign};
use crate::hash::HashMode;
use crate::options::{LabelKind, Options};
use crate::text;

/// How far detection searches for a first label. Every read of an unlabelled file pays for this,
/// and a label beyond it causes an error, never a wrong result.
const MAX_UNLABELLED_BYTES: usize = 1 << 20;

impl FormatDetector for Vw {
    const DETECTION_PRIORITY: u8 = 2;

    fn matches_line(line: &[u8]) -> bool {
        line.contains(&b'|')
    }

    fn is_fallback(options: &Options, prefix: &[u8]) -> bool {
        // In `1 #7|a x` the `#` starts a tag, not a comment.
        let has_bar_after_hash = |line: &[u8]| {
            !text::trim(sample::strip_comment(line)).is_empty() && line.contains(&b'|')
        };
        options.multiline
            || options.hash == HashMode::All
            || options.label.is_some_and(requires_vw_labels)
            || matches!(Expansion::parse(options), Ok(Some(_)))
            || split_lines(prefix).any(has_bar_after_hash)
    }

    /// Almost any words are valid VW costs, so another format that contains a `|` would parse.
    fn reject_lookalike(prefix: &[u8]) -> Result<()> {
        let first_line = split_lines(prefix).next().unwrap_or_default();
        if let Some(description) = foreign::describe_format(first_line) {
            let error = Error::new(ErrorKind::ForeignFormat).with_excerpt(first_line, first_line);
            return Err(error.with_line(1).with_note(description));
        }
        // Every row of a tree-kernel file has a marker, so a few lines suffice.
        for (line, line_number) in split_lines(prefix).zip(1..=4) {
            if let Some(marker) = foreign::find_tree_kernel_marker(line) {
                let error = Error::new(ErrorKind::TreeKernel).with_excerpt(line, marker);
                return Err(error.with_line(line_number));
            }
        }
        Ok(())
    }

    fn detect_label(prefix: &[u8]) -> Result<LabelKind> {
        match find_ambiguity(prefix) {
            Some(LabelAmbiguity::NoLabel) => Ok(LabelKind::Simple),
            Some(LabelAmbiguity::OneBanditCost) if split_lines(prefix).nth(1).is_some() => {
                let error = Error::new(ErrorKind::AmbiguousLabel);
                Err(error.with_note("it is `cb` or `cb_adf`").with_line(1))
            }
            _ => Ok(choose_label_kind(prefix)),
        }
    }

    fn is_label_uncertain(prefix: &[u8]) -> bool {
        find_ambiguity(prefix) == Some(LabelAmbiguity::DistinctClasses)
    }

    fn get_max_sample_bytes(prefix: &[u8], max_unit_bytes: usize) -> usize {
        match find_ambiguity(prefix) {
            None => SAMPLE_BYTES,
            Some(LabelAmbiguity::NoLabel) => MAX_UNLABELLED_BYTES,
            Some(_) => max_unit_bytes,
        }
    }

    fn collect_numeric_names(prefix: &[u8]) -> foldhash::HashSet<Box<[u8]>> {
        ambiguity::collect_numeric_names(prefix)
    }

    fn guess_label_kinds(syntax: &SyntaxConfig, line: &[u8]) -> Option<Vec<LabelKind>> {
        Some(match LabelPattern::classify(grammar::head(line).ok()?.1.words)? {
            LabelPattern::Scalar if !syntax.has_events => return None,
            LabelPattern::Scalar => vec![LabelKind::Simple, LabelKind::Multiclass],
            LabelPattern::Commas => vec![LabelKind::Multilabel],
            LabelPattern::Shared => vec![LabelKind::CbAdf, LabelKind::CsLdf],
            LabelPattern::Costs => vec![LabelKind::Cs, LabelKind::CsLdf],
            LabelPattern::Bandit => vec![LabelKind::Cb, LabelKind::CbAdf],
            LabelPattern::Specific(kind) => vec![kind],
        })
    }
}

/// The syntax of one label.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LabelPattern {
    /// `1 0.5`
    Scalar,
    /// `1,4`
    Commas,
    /// `shared`
    Shared,
    /// `1:0.5 2:1`
    Costs,
    /// `2:1.5:0.25`
    Bandit,
    /// A syntax that only this label type has, such as `ccb slot`.
    Specific(LabelKind),
}

impl LabelPattern {
    /// `None` for an empty label.
    fn classify(label: &[u8]) -> Option<LabelPattern> {
        let mut words = text::split_words(label);
        Some(match (words.next()?, words.clone().map(count_colons).max()) {
            (b"ccb", _) => LabelPattern::Specific(LabelKind::Ccb),
            (b"slates", _) => LabelPattern::Specific(LabelKind::Slates),
            (b"ca", _) => LabelPattern::Specific(LabelKind::Continuous),
            (b"shared" | b"***shared***", _) => LabelPattern::Shared,
            (first, Some(2)) if count_colons(first) == 0 && words.count() == 1 => {
                LabelPattern::Specific(LabelKind::CbEval)
            }
            (first, later_colons) => match count_colons(first).max(later_colons.unwrap_or(0)) {
                0 if first.contains(&b',') => LabelPattern::Commas,
                0 => LabelPattern::Scalar,
                1 => LabelPattern::Costs,
                _ => LabelPattern::Bandit,
            },
        })
    }
}

/// Why some lines do not determine their label type.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LabelAmbiguity {
    NoLabel,
    /// One bandit cost and no blank line: `cb` examples, or one `cb_adf` event.
    OneBanditCost,
    /// A different class on each line and no blank line: `cs` examples, or one `cs_ldf` event.
    DistinctClasses,
}

/// Returns `None` if further lines cannot change the label type of `prefix`.
fn find_ambiguity(prefix: &[u8]) -> Option<LabelAmbiguity> {
    use LabelAmbiguity::*;
    let (mut ambiguity, mut classes) = (NoLabel, foldhash::HashSet::default());
    for line in split_lines(prefix) {
        let label = grammar::head(line).ok().filter(|_| !text::trim(line).is_empty())?.1.words;
        ambiguity = match (LabelPattern::classify(label), ambiguity) {
            (None, _) => ambiguity,
            _ if label.contains(&b' ') => return None,
            (Some(LabelPattern::Bandit), NoLabel) => OneBanditCost,
            (Some(LabelPattern::Costs), NoLabel | DistinctClasses)
                if classes.insert(&label[..text::find_or_end(label, b':')]) =>
            {
                DistinctClasses
            }
            _ => return None,
        };
    }
    Some(ambiguity)
}

/// The label of each line, grouped by the blank lines between them. A group can be empty.
fn group_labels(prefix: &[u8]) -> Vec<Vec<&[u8]>> {
    let lines: Vec<_> = split_lines(prefix).collect();
    let groups = lines.split(|line| text::skip_blanks(line).is_empty());
    let get_label = |line| Some(grammar::head(line).ok()?.1.words);
    groups.map(|group| group.iter().copied().filter_map(get_label).collect()).collect()
}

/// Almost any words parse as some kind of costs, so the majority pattern decides.
/// docs/formats/README.md lists these rules.
fn choose_label_kind(prefix: &[u8]) -> LabelKind {
    let mut groups = group_labels(prefix);
    let has_blank_line = groups.len() > 1;
    groups.retain(|group| !group.is_empty());
    let has_multiline_group = groups.iter().any(|group| group.len() > 1);
    let labels = || groups.iter().flatten().copied();
    let patterns: Vec<_> = labels().filter_map(LabelPattern::classify).collect();
    let count = |expected| patterns.iter().filter(|&&pattern| pattern == expected).count();
    let is_majority = |count: usize| 2 * count > patterns.len();

    let mut keyword_kinds = [LabelKind::Ccb, LabelKind::Slates, LabelKind::Continuous].into_iter();
    if let Some(kind) = keyword_kinds.find(|&kind| is_majority(count(LabelPattern::Specific(kind))))
    {
        return kind;
    }
    let eval_count = count(LabelPattern::Specific(LabelKind::CbEval));
    let bandit_count = count(LabelPattern::Bandit) + eval_count;
    let (cost_count, shared_count) = (count(LabelPattern::Costs), count(LabelPattern::Shared));
    if !is_majority(bandit_count + cost_count + shared_count) {
        // In sequence data, `1,4` is a pair of classes rather than a decimal comma.
        let is_sequence = groups.len() > 1 && has_multiline_group;
        let is_multilabel =
            labels().any(sample::is_class_list) || is_sequence && count(LabelPattern::Commas) > 1;
        return if is_multilabel { LabelKind::Multilabel } else { LabelKind::Simple };
    }

    let has_events = shared_count > 0 || has_blank_line && has_multiline_group;
    let count_costs =
        |label: &[u8]| text::split_words(label).filter(|word| word.contains(&b':')).count();
    let single_cost_groups =
        groups.iter().filter(|group| group.iter().copied().map(count_costs).sum::<usize>() <= 1);
    let has_single_costs = 2 * single_cost_groups.count() > groups.len();
    let has_one_class_per_line =
        labels().all(|label| count_costs(label) == 0 || !label.contains(&b' '));
    if has_events && (has_single_costs || bandit_count > cost_count && shared_count > 0) {
        LabelKind::CbAdf
    } else if eval_count == bandit_count && is_majority(eval_count) {
        // `2 1:1:0.5` is also a `cb` label, but then other lines would have their cost first.
        LabelKind::CbEval
    } else if bandit_count > 0 && bandit_count >= cost_count / 2 {
        LabelKind::Cb
    } else if has_events && (has_one_class_per_line || shared_count > 0) {
        LabelKind::CsLdf
    } else {
        LabelKind::Cs
    }
}
