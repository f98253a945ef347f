//! Input text made safe and short enough to show.

use std::fmt;
use std::ops::Range;
use std::path::Path;

use bstr::ByteSlice;

/// The most characters that are shown of a fault, and of the text on either side.
const LIMIT: usize = 60;
const CONTEXT: usize = 30;

/// Prints bytes so that they stay text in a terminal: control characters, invisible ones and
/// invalid UTF-8 are written as escapes.
#[derive(Clone, Copy, Debug)]
pub struct Escaped<'a>(pub &'a [u8]);

impl<'a> Escaped<'a> {
    /// The bytes of a path.
    pub fn path(path: &'a Path) -> Self {
        Escaped(path.as_os_str().as_encoded_bytes())
    }
}

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for chunk in <[u8]>::utf8_chunks(self.0) {
            for character in chunk.valid().chars() {
                match character {
                    ' '..='~' => fmt::Write::write_char(f, character)?,
                    _ => write!(f, "{}", character.escape_debug())?,
                }
            }
            write!(f, "{}", chunk.invalid().escape_ascii())?;
        }
        Ok(())
    }
}

/// A window of a line around a fault, escaped.
#[derive(Clone, Debug)]
pub(crate) struct Excerpt {
    pub text: String,
    pub fault: Range<usize>,
}

impl Excerpt {
    pub fn new(line: &[u8], at: Range<usize>) -> Excerpt {
        let before = &line[..at.start];
        let start = before.char_indices().nth_back(CONTEXT).map_or(0, |(_, end, _)| end);
        let mut text = format!("{}{}", if start > 0 { "…" } else { "" }, Escaped(&before[start..]));
        let fault_start = text.len();
        text += &quote(&line[at.clone()]);
        let fault = fault_start..text.len();
        Excerpt { text: text + &shortened(&line[at.end..], CONTEXT), fault }
    }
}

pub(crate) fn quote(text: &[u8]) -> String {
    shortened(text, LIMIT)
}

fn shortened(text: &[u8], characters: usize) -> String {
    let end = text.char_indices().nth(characters).map_or(text.len(), |(start, ..)| start);
    Escaped(&text[..end]).to_string() + if end < text.len() { "…" } else { "" }
}
