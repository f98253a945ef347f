//! What the detectors of all text formats share.

use crate::options::LabelKind;
use crate::{number, text};

/// How much of an input detection reads, unless that leaves the label type undecided.
pub(crate) const SAMPLE_BYTES: usize = 64 << 10;

pub(crate) fn split_lines(prefix: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    text::lines(prefix).map(text::strip_bom)
}

/// Removes the truncated line that `prefix` ends with, unless it is the only line.
pub(crate) fn remove_partial_line(prefix: &mut Vec<u8>) {
    prefix.truncate(memchr::memrchr2(b'\n', b'\r', prefix).map_or(prefix.len(), |last| last + 1));
}

pub(crate) fn strip_comment(line: &[u8]) -> &[u8] {
    &line[..text::find_or_end(line, b'#')]
}

pub(super) fn count_colons(word: &[u8]) -> usize {
    word.iter().filter(|&&byte| byte == b':').count()
}

/// The number of colons in the first feature of `line`. The first word counts only if no later one
/// has a colon, because it may be a label such as `1:0.5`.
pub(super) fn count_feature_colons(line: &[u8]) -> usize {
    let mut counts = text::split_words(line).take(8).map(count_colons);
    let first_count = counts.next().unwrap_or(0);
    counts.find(|&count| count > 0).unwrap_or(first_count)
}

/// The label type of a format whose label is the first word of a line.
pub(super) fn detect_word_label(prefix: &[u8]) -> LabelKind {
    // Without features, `1,2,3` is more likely a line of CSV.
    let is_multilabel = |line| {
        let mut words = text::split_words(strip_comment(line));
        words.next().is_some_and(is_class_list) && words.next().is_some()
    };
    if split_lines(prefix).any(is_multilabel) { LabelKind::Multilabel } else { LabelKind::Simple }
}

/// Whether `word` is three or more classes, rather than a number with a decimal comma or with
/// thousands separators.
pub(super) fn is_class_list(word: &[u8]) -> bool {
    let mut items = word.split(|&byte| byte == b',');
    let is_class =
        |item: &[u8]| !matches!(item, [b'0', _, ..]) && number::parse::<i64>(item).is_ok();
    word.contains(&b',') && items.clone().count() > 2 && items.all(is_class)
}
