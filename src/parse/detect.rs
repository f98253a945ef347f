//! Choosing among all formats, by asking each one's detector.

use std::cmp::Reverse;

use crate::choice::Choice;
use crate::config::FormatSpec;
use crate::format::sample::{SAMPLE_BYTES, split_lines, strip_comment};
use crate::format::{FormatDetector, get_spec, with_format};
use crate::options::{Format, Options};

/// The number of lines that vote, so that one malformed line does not decide the format.
const VOTE_COUNT: usize = 9;

/// The format that the option `format` names, or else that of most of the first lines.
pub(super) fn detect_text_format(options: &Options, prefix: &[u8]) -> Format {
    if let Some(format) = options.format {
        return with_format!(format, |F| F::refine_format(prefix));
    }
    let mut candidates = Format::ALL.to_vec();
    candidates.sort_by_key(|&format| Reverse(with_format!(format, |F| F::DETECTION_PRIORITY)));
    let candidates = || candidates.iter().copied();
    let find_match =
        |line| candidates().find(|&format| with_format!(format, |F| F::matches_line(line)));
    let votes: Vec<_> =
        split_lines(prefix).map(strip_comment).filter_map(find_match).take(VOTE_COUNT).collect();
    let count_votes = |format: &Format| votes.iter().filter(|&vote| vote == format).count();
    // In a tie, the earliest line wins.
    let winner = votes.iter().copied().rev().max_by_key(count_votes);
    let is_fallback = |&format: &Format| with_format!(format, |F| F::is_fallback(options, prefix));
    winner.or_else(|| candidates().find(is_fallback)).expect("SVMlight accepts any input")
}

/// The binary format of a file that starts with `magic`.
pub(crate) fn detect_binary_format(magic: &[u8]) -> Option<&'static FormatSpec> {
    let is_match = |&format: &Format| with_format!(format, |F| F::matches_magic(magic));
    Format::ALL.iter().copied().find(is_match).map(get_spec)
}

/// How long a sample that starts with the text `prefix` may grow before detection must decide.
pub(crate) fn get_max_sample_bytes(options: &Options, prefix: &[u8]) -> usize {
    if options.label.is_some() || options.hooks.label.is_some() {
        return SAMPLE_BYTES;
    }
    let format = detect_text_format(options, prefix);
    with_format!(format, |F| F::get_max_sample_bytes(prefix, options.max_unit_bytes))
}
