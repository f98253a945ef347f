//! Detecting SVMlight and its header.

use super::Svmlight;
use super::header::parse_header;
use crate::config::FileHeader;
use crate::format::{FormatDetector, sample};
use crate::options::{LabelKind, Options};
use crate::text;

impl FormatDetector for Svmlight {
    fn matches_line(line: &[u8]) -> bool {
        sample::count_feature_colons(line) == 1
    }

    /// Labels without features, and an empty input, are valid SVMlight.
    fn is_fallback(_: &Options, _: &[u8]) -> bool {
        true
    }

    fn detect_header(options: &Options, prefix: &[u8]) -> Option<FileHeader> {
        let mut lines = sample::split_lines(prefix);
        // With `bare_indices`, a line of integers is a row.
        let header = parse_header(lines.next().filter(|_| !options.bare_indices)?)?;
        // Two integers are a header only if the rows have no labels.
        let first_word = lines.find_map(|line| text::split_words(line).next());
        let is_unlabelled = options.label == Some(LabelKind::None)
            || first_word.is_some_and(|word| word.contains(&b':'));
        (header.label_count.is_some() || is_unlabelled).then_some(header)
    }
}
