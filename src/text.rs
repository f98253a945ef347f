//! Splitting and searching byte strings, which need not be UTF-8.
//!
//! Results borrow from the input. Only [`join`] and [`unescape`] allocate.
//!
//! ```
//! use featline::text;
//!
//! let words: Vec<&[u8]> = text::tokenize(b"a  b", b' ').collect();
//! assert_eq!(words, [b"a", b"b"]);
//! assert_eq!(text::join(words, b", "), b"a, b");
//! ```

use std::iter;

use memchr::{memchr, memchr2, memmem};

/// An owned byte string that is cheap to clone. Short strings are stored inline, and longer ones
/// are reference-counted.
pub type Text = hipstr::HipByt<'static>;

/// A byte range in a text. It takes 8 bytes and has no lifetime, so it is more convenient than a
/// slice for storing many substrings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C, align(8))] // The kernel casts `[Span]` to `[u64]`.
pub struct Span {
    /// The offset of the first byte.
    pub start: u32,
    /// The offset one past the last byte.
    pub end: u32,
}

const _: () = assert!(size_of::<Span>() == 2 * size_of::<u32>(), "`Span` must have no padding");

#[expect(unsafe_code, reason = "deriving it would require a procedural macro")]
// SAFETY: the all-zero bit pattern must be a valid `Span`. Both fields are `u32`, so it is.
unsafe impl bytemuck::Zeroable for Span {}

#[expect(unsafe_code, reason = "deriving it would require a procedural macro")]
// SAFETY: `Span` must have a defined layout without padding or interior mutability, and every bit
// pattern must be valid. It is `repr(C)` with two `u32` fields, and the size assertion above rules
// out padding.
unsafe impl bytemuck::Pod for Span {}

impl Span {
    /// Returns the range of `subslice` within `text`. `subslice` must be borrowed from `text`, and
    /// `text` must be shorter than 4 GiB.
    #[inline]
    pub fn of(subslice: &[u8], text: &[u8]) -> Span {
        let start = get_subslice_offset(subslice, text);
        Span { start: start as u32, end: (start + subslice.len()) as u32 }
    }

    /// Returns `text[start..end]`.
    ///
    /// # Panics
    ///
    /// Panics if the span is out of bounds of `text`.
    #[inline]
    pub fn get(self, text: &[u8]) -> &[u8] {
        &text[self.start as usize..self.end as usize]
    }

    /// The padding in bytes that [`copy_padded`](Self::copy_padded) requires at the end of its
    /// output.
    pub(crate) const COPY_PADDING: usize = 16;

    /// Copies this span of `text` to `out[offset..]`, and returns the end offset in `out`. It may
    /// overwrite the padding after that, because a fixed-size copy avoids a call to `memcpy`.
    #[inline(always)]
    pub(crate) fn copy_padded(self, text: &[u8], out: &mut [u8], offset: usize) -> usize {
        let length = (self.end - self.start) as usize;
        match text[self.start as usize..].first_chunk::<{ Span::COPY_PADDING }>() {
            Some(bytes) if length <= Span::COPY_PADDING => {
                out[offset..offset + Span::COPY_PADDING].copy_from_slice(bytes)
            }
            _ => out[offset..offset + length].copy_from_slice(self.get(text)),
        }
        offset + length
    }
}

/// Returns the offset of `subslice` within `text`, from which it must be borrowed.
#[inline]
pub(crate) fn get_subslice_offset(subslice: &[u8], text: &[u8]) -> usize {
    debug_assert!(text.as_ptr() <= subslice.as_ptr());
    debug_assert!(subslice.as_ptr_range().end <= text.as_ptr_range().end);
    subslice.as_ptr().addr() - text.as_ptr().addr()
}

/// Splits `text` into lines, without their terminators. A terminator is LF, CRLF or a lone CR, and
/// is optional after the last line.
///
/// ```
/// let lines: Vec<&[u8]> = featline::text::lines(b"a\r\nb\rc\n").collect();
/// assert_eq!(lines, [b"a", b"b", b"c"]);
/// ```
pub fn lines(mut text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    iter::from_fn(move || {
        if text.is_empty() {
            return None;
        }
        let (line, rest) = text.split_at(get_line_length(text));
        text = &rest[get_newline_length(rest)..];
        Some(line)
    })
}

/// Returns the length of the first line of `text`, without its terminator.
#[inline]
pub(crate) fn get_line_length(text: &[u8]) -> usize {
    memchr2(b'\n', b'\r', text).unwrap_or(text.len())
}

/// Returns the length of the line terminator at the start of `text`, or 0 if there is none.
#[inline]
pub(crate) fn get_newline_length(text: &[u8]) -> usize {
    match text {
        [b'\r', b'\n', ..] => 2,
        [b'\n' | b'\r', ..] => 1,
        _ => 0,
    }
}

/// Splits `text` at each `delimiter` byte, and omits empty tokens.
pub fn tokenize(text: &[u8], delimiter: u8) -> impl Iterator<Item = &[u8]> + Clone {
    tokenize_keeping_empty(text, delimiter).filter(|token| !token.is_empty())
}

/// Splits `text` at each `delimiter` byte, and keeps empty tokens: n delimiters yield n + 1 tokens.
///
/// ```
/// let fields: Vec<&[u8]> = featline::text::tokenize_keeping_empty(b"a,,b", b',').collect();
/// assert_eq!(fields, [&b"a"[..], b"", b"b"]);
/// ```
pub fn tokenize_keeping_empty(text: &[u8], delimiter: u8) -> impl Iterator<Item = &[u8]> + Clone {
    split_with(text, 1, move |rest| memchr(delimiter, rest))
}

/// Splits `text` at each occurrence of the byte string `delimiter`. Empty tokens are kept, so
/// [`join`] is the inverse. An empty delimiter never matches.
///
/// ```
/// let fields: Vec<&[u8]> = featline::text::split(b"a::b::", b"::").collect();
/// assert_eq!(fields, [&b"a"[..], b"b", b""]);
/// ```
pub fn split<'t>(text: &'t [u8], delimiter: &[u8]) -> impl Iterator<Item = &'t [u8]> + Clone {
    let finder = memmem::Finder::new(delimiter);
    split_with(text, delimiter.len(), move |rest| {
        finder.find(rest).filter(|_| !delimiter.is_empty())
    })
}

fn split_with(
    text: &[u8],
    delimiter_length: usize,
    find_delimiter: impl Fn(&[u8]) -> Option<usize> + Clone,
) -> impl Iterator<Item = &[u8]> + Clone {
    let mut remaining = Some(text);
    iter::from_fn(move || {
        let rest = remaining?;
        let delimiter_offset = find_delimiter(rest);
        remaining = delimiter_offset.map(|offset| &rest[offset + delimiter_length..]);
        Some(&rest[..delimiter_offset.unwrap_or(rest.len())])
    })
}

/// Returns the offset of the first `byte` in `text`, or `text.len()` if there is none.
#[inline]
pub fn find_or_end(text: &[u8], byte: u8) -> usize {
    memchr(byte, text).unwrap_or(text.len())
}

/// Removes leading and trailing ASCII whitespace.
#[inline]
pub fn trim(text: &[u8]) -> &[u8] {
    text.trim_ascii()
}

/// Concatenates `tokens`, separated by `delimiter`.
pub fn join(tokens: impl IntoIterator<Item: AsRef<[u8]>>, delimiter: &[u8]) -> Vec<u8> {
    bstr::join(delimiter, tokens)
}

/// Decodes the percent-encoding that the `escape` write option produces. Each `%XX` becomes the
/// byte with that hexadecimal value, and any other `%` is kept.
///
/// ```
/// assert_eq!(featline::text::unescape(b"New%20York"), b"New York");
/// ```
pub fn unescape(mut text: &[u8]) -> Vec<u8> {
    let parse_hex_digit = |byte: &u8| char::from(*byte).to_digit(16);
    let mut decoded = Vec::with_capacity(text.len());
    while let [first, rest @ ..] = text {
        let hex_digits = match (first, rest) {
            (b'%', [high, low, ..]) => parse_hex_digit(high).zip(parse_hex_digit(low)),
            _ => None,
        };
        decoded.push(hex_digits.map_or(*first, |(high, low)| (high * 16 + low) as u8));
        text = &rest[if hex_digits.is_some() { 2 } else { 0 }..];
    }
    decoded
}

/// Splits `text` at spaces and tabs, and omits empty tokens.
#[inline]
pub(crate) fn split_words(text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    text.split(|&byte| is_blank(byte)).filter(|word| !word.is_empty())
}

/// Removes a leading UTF-8 byte order mark. In files concatenated with `cat`, any line can have
/// one.
#[inline]
pub(crate) fn strip_bom(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line)
}

/// Returns whether `byte` is a space or a tab, like C's `isblank`. These separate tokens.
#[inline]
pub(crate) fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

/// Removes leading spaces and tabs.
#[inline]
pub(crate) fn skip_blanks(mut text: &[u8]) -> &[u8] {
    while let [b' ' | b'\t', rest @ ..] = text {
        text = rest;
    }
    text
}

/// Returns the offset of the first space, tab or `delimiter` in `text`, or `text.len()`. The first
/// eight bytes are searched as one `u64`, without a branch per byte.
#[inline(always)]
pub(crate) fn find_word_end(text: &[u8], delimiter: u8) -> usize {
    const LOW_BITS: u64 = u64::from_le_bytes([1; 8]);
    if let Some(prefix) = text.first_chunk() {
        // The lowest set bit of the result is in the first byte that equals `byte`.
        let find_byte = |byte: u8| {
            let difference = u64::from_le_bytes(*prefix) ^ (LOW_BITS * u64::from(byte));
            difference.wrapping_sub(LOW_BITS) & !difference & LOW_BITS << 7
        };
        if let match_mask @ 1.. = find_byte(b' ') | find_byte(b'\t') | find_byte(delimiter) {
            return match_mask.trailing_zeros() as usize / 8;
        }
    }
    text.iter().take_while(|&&byte| !is_blank(byte) && byte != delimiter).count()
}

/// Returns the prefix of `text` before its first space or tab.
#[inline]
pub(crate) fn get_first_word(text: &[u8]) -> &[u8] {
    &text[..text.iter().position(|&byte| is_blank(byte)).unwrap_or(text.len())]
}
