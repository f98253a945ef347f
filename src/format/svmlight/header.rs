//! The first line of an Extreme Classification file.

use crate::config::FileHeader;
use crate::{number, text};

/// Parses `rows features labels`, or `rows columns` for rows without labels.
pub(super) fn parse_header(line: &[u8]) -> Option<FileHeader> {
    let mut numbers =
        text::split_words(line).map(|word| number::parse(word).ok().filter(|_| word[0] != b'+'));
    let (row_count, feature_count) = (numbers.next()??, numbers.next()??);
    let label_count = numbers.next().map_or(Some(None), |count| count.map(Some))?;
    numbers.next().is_none().then_some(FileHeader { row_count, feature_count, label_count })
}
