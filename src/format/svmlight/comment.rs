//! Telling a comment from a value that contains a `#`.

use super::grammar;
use crate::text;

/// Returns the token that the `#` at the start of `comment` may belong to. `comment` is the end of
/// `line`.
#[inline]
pub(super) fn find_ambiguous_token<'t>(line: &'t [u8], comment: &'t [u8]) -> Option<&'t [u8]> {
    // Most comments start with `# `.
    if comment.get(1).is_some_and(u8::is_ascii_uppercase) { classify(line, comment) } else { None }
}

#[cold]
fn classify<'t>(line: &'t [u8], comment: &'t [u8]) -> Option<&'t [u8]> {
    let (before, word) = (&line[..line.len() - comment.len()], text::get_first_word(comment));
    // Microsoft's C runtime prints `1.#INF`, `-1.#IND` and `1.#QNAN`.
    if before.ends_with(b".") {
        let start = before.iter().rposition(|&byte| text::is_blank(byte)).map_or(0, |at| at + 1);
        return Some(&line[start..before.len() + word.len()]);
    }
    // A spreadsheet writes `#N/A`, `#DIV/0!`, `#NAME?` and the like, translated to its locale.
    let cell = &word[1..text::find_or_end(word, b':')];
    let is_upper_case = !cell.iter().any(u8::is_ascii_lowercase);
    let is_cell_error = matches!(cell, b"N/A" | b"N/B" | b"N/D" | b"NV")
        || is_upper_case && matches!(cell.last(), Some(b'!' | b'?'));
    // Prose after it shows that it is a real comment.
    let rest = text::skip_blanks(&comment[word.len()..]);
    let is_in_data =
        matches!(rest, [] | [b'#' | b'0'..=b'9', ..]) || grammar::item::<f64>(rest).is_ok();
    (is_cell_error && is_in_data).then_some(word)
}
