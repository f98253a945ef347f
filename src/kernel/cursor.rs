//! Stage 3: the interface between the kernel and the line parsers.
//!
//! [`TokenCursor`] iterates over lines, and parses the next window whenever it reaches the end of
//! the current one. A line parser alternates between two steps: it requests the run of valid tokens
//! at its position ([`TokenCursor::next_run`]), then parses the next token with the grammar. If
//! whole lines are valid, [`TokenCursor::next_line_run`] returns all of their tokens at once.
//!
//! A window normally holds complete lines. A line longer than a window is parsed lazily, in windows
//! that end at whitespace.

use std::marker::PhantomData;
use std::ops::Range;

use memchr::{memchr3, memrchr2};

use super::backend::Kernel;
use super::batch::BATCH_SIZE;
use super::offsets::WINDOW_SIZE;
use super::scan::Delimiters;
use super::tokens::{KeySyntax, TokenBuffers};
use crate::number::Float;
use crate::text::{self, Span};

/// A position in a text, and in the parsed tokens of the current window.
pub(crate) struct TokenCursor<'t, 's, V> {
    text: &'t [u8],
    kernel: Kernel,
    syntax: KeySyntax,
    buffers: &'s mut TokenBuffers,
    /// The byte offset of the next line.
    next_line_start: usize,
    /// The index of the window's first unconsumed terminator.
    next_terminator: usize,
    /// The index of the window's first unconsumed namespace.
    next_namespace: usize,
    /// The indices of the current line's unconsumed tokens.
    line_tokens: Range<usize>,
    /// For a line longer than a window, the byte range that has not been scanned yet.
    unscanned: Range<usize>,
    /// Values that mark missing data. Tokens with these values fall back to the grammar.
    sentinels: &'t [f64],
    line_has_nul: bool,
    value_type: PhantomData<V>,
}

/// Consecutive valid tokens.
pub(crate) struct TokenRun<'c, V> {
    /// Unspecified if [`u64_keys`](Self::u64_keys) returns `Some`.
    pub keys: &'c [u32],
    pub values: &'c [V],
    /// The indices of the run's tokens in `buffers`.
    tokens: Range<usize>,
    /// The indices of the namespaces that start in the run.
    namespaces: Range<usize>,
    buffers: &'c TokenBuffers,
}

/// A line that contains only namespaces and valid tokens after its label section.
#[derive(Clone, Copy)]
pub(crate) struct FastPathLine<'t> {
    /// The line, without its terminator.
    pub text: &'t [u8],
    pub label_section_length: usize,
    /// The number of tokens in the run, up to and including this line.
    pub tokens_end: usize,
    /// The number of namespaces in the run, up to and including this line.
    pub namespaces_end: usize,
}

/// Selects the tokens that a [`TokenRun`] may contain.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TokenFilter {
    /// Tokens with integer keys, for syntaxes without namespaces.
    Integers,
    /// Named tokens. The run may continue into later namespaces.
    Names,
    /// Named tokens of the current namespace whose value is a number or absent.
    Numbers,
    /// Unnamed numbers of the current namespace. Their keys are unspecified.
    Anonymous,
}

impl<'t, 's, V: Float> TokenCursor<'t, 's, V> {
    pub fn new(
        text: &'t [u8],
        kernel: Kernel,
        syntax: KeySyntax,
        sentinels: &'t [f64],
        buffers: &'s mut TokenBuffers,
    ) -> Self {
        buffers.delimiters.clear();
        let (next_line_start, next_terminator, next_namespace) = (0, 0, 0);
        let (line_tokens, unscanned) = (0..0, 0..0);
        Self {
            text,
            kernel,
            syntax,
            buffers,
            next_line_start,
            next_terminator,
            next_namespace,
            line_tokens,
            unscanned,
            sentinels,
            line_has_nul: false,
            value_type: PhantomData,
        }
    }

    /// Advances to the next line and returns it. Lines are split as by [`text::lines`].
    #[inline(always)]
    pub fn next_line(&mut self) -> Option<&'t [u8]> {
        let start = self.next_line_start;
        if start >= self.text.len() {
            return None;
        }
        if self.next_terminator >= self.buffers.delimiters.terminators.count() {
            self.parse_complete_lines(start);
        }
        let Some((end, newline_length)) = self.get_newline(self.next_terminator) else {
            return Some(self.next_line_slow_path());
        };
        let tokens_end = self.buffers.delimiters.tokens_before_terminator[self.next_terminator];
        self.line_tokens = self.line_tokens.end..tokens_end as usize;
        (self.next_line_start, self.next_terminator) =
            (end + newline_length, self.next_terminator + newline_length);
        Some(&self.text[start..end])
    }

    /// Returns whether the line that [`next_line`](Self::next_line) just returned contains a NUL
    /// byte, and resets the flag. Call it once per line.
    #[inline(always)]
    pub fn take_nul_flag(&mut self) -> bool {
        std::mem::take(&mut self.line_has_nul)
    }

    /// Returns the offset and length of the newline at `terminators[index]`, or `None` if `index`
    /// is out of range or refers to another control byte. CRLF occupies two entries of
    /// `terminators`, so the length counts both bytes and entries.
    #[inline(always)]
    fn get_newline(&self, index: usize) -> Option<(usize, usize)> {
        let terminators = &self.buffers.delimiters.terminators;
        let offset =
            if index < terminators.count() { terminators.get_offset(index) } else { return None };
        let length = text::get_newline_length(&self.text[offset as usize..]);
        (length > 0).then_some((offset as usize, length))
    }

    /// Handles a line that contains a control byte, is longer than a window or is unterminated, and
    /// every line for the portable kernel.
    #[inline(never)]
    fn next_line_slow_path(&mut self) -> &'t [u8] {
        let start = self.next_line_start;
        let rest = &self.text[start..];
        let length = memchr3(b'\n', b'\r', 0, rest).unwrap_or(rest.len());
        self.line_has_nul = rest.get(length) == Some(&0);
        let end = start
            + length
            + if self.line_has_nul { text::get_line_length(&rest[length..]) } else { 0 };
        self.next_line_start = end + text::get_newline_length(&self.text[end..]);
        let Delimiters { terminators, tokens_before_terminator, .. } = &self.buffers.delimiters;
        if terminators.is_empty() {
            self.unscanned = if self.kernel.is_simd() { start..end } else { 0..0 };
        } else {
            // The scanner splits tokens at control bytes, but the grammar allows those in a name.
            // Discard the line's tokens.
            let remaining = &terminators[self.next_terminator..];
            self.next_terminator +=
                remaining.partition_point(|&offset| (offset as usize) < self.next_line_start);
            let tokens_end = tokens_before_terminator[self.next_terminator - 1] as usize;
            self.line_tokens = tokens_end..tokens_end;
        }
        &self.text[start..end]
    }

    /// Parses as many terminated lines as fit in a window that begins at `start`, possibly none.
    #[inline(never)]
    fn parse_complete_lines(&mut self, start: usize) {
        self.unscanned = 0..0;
        if self.kernel.is_simd() {
            let window = &self.text[start..self.text.len().min(start + WINDOW_SIZE)];
            let length = memrchr2(b'\n', b'\r', window).map_or(0, |offset| offset + 1);
            self.parse_window(start..start + length, 0);
        }
    }

    /// Parses the window of a long line that begins at `start`. `seed` is the hash of the current
    /// namespace.
    #[cold]
    fn parse_partial_line(&mut self, start: usize, seed: u32) {
        let rest = &self.text[start..self.unscanned.end];
        let (window_length, consumed_length) = match rest.get(..WINDOW_SIZE) {
            None => (rest.len(), rest.len()),
            Some(window) => match memrchr2(b' ', b'\t', window) {
                Some(last_blank) => (last_blank, last_blank + 1),
                None => (0, WINDOW_SIZE),
            },
        };
        self.parse_window(start..start + window_length, seed);
        self.unscanned.start = start + consumed_length;
        // A terminator within a line is a control byte, which makes the tokens unusable.
        let Delimiters { token_starts, terminators, .. } = &self.buffers.delimiters;
        self.line_tokens = 0..if terminators.is_empty() { token_starts.len() } else { 0 };
        self.next_terminator = terminators.len();
    }

    fn parse_window(&mut self, window: Range<usize>, seed: u32) {
        self.buffers.parse_window(
            self.kernel,
            self.text,
            window,
            (self.syntax, seed),
            size_of::<V>(),
        );
        for &sentinel in self.sentinels {
            self.buffers.exclude_value(self.kernel, V::from_f64(sentinel));
        }
        (self.next_terminator, self.next_namespace, self.line_tokens) = (0, 0, 0..0);
    }

    /// Consumes and returns the valid tokens at the start of `rest`, or `None` if the grammar must
    /// parse the next token. `rest` is the unparsed suffix of the current line. For names, `seed`
    /// is the hash of the current namespace.
    #[inline(always)]
    pub fn next_run(
        &mut self,
        rest: &[u8],
        seed: u32,
        filter: TokenFilter,
    ) -> Option<TokenRun<'_, V>> {
        if self.line_tokens.is_empty() && self.unscanned.is_empty() {
            return None;
        }
        let offset = text::get_subslice_offset(rest, self.text);
        if !self.unscanned.is_empty() && offset + 1 >= self.unscanned.start {
            self.parse_partial_line(offset, seed);
        }
        let TokenBuffers { delimiters, seeds, .. } = &*self.buffers;
        let masks = match filter {
            TokenFilter::Integers | TokenFilter::Names => &self.buffers.valid_masks,
            TokenFilter::Numbers => &self.buffers.numeric_masks,
            TokenFilter::Anonymous => &self.buffers.anonymous_masks,
        };

        // Skip the tokens that the grammar has parsed since the last run.
        let Range { start: mut first_token, end: mut token_limit } = self.line_tokens;
        while first_token < token_limit
            && (delimiters.token_starts.get_offset(first_token) as usize) < offset
        {
            // The grammar stopped inside a token, for example at the `#` of `1:2#3 4:5`.
            if delimiters.token_ends.get_offset(first_token) as usize > offset {
                return None;
            }
            first_token += 1;
        }
        self.line_tokens.start = first_token;
        // Text before the next token belongs to the label section, and must not be skipped.
        if first_token == token_limit
            || filter == TokenFilter::Integers
                && delimiters.token_starts.get_offset(first_token) as usize != offset
        {
            return None;
        }

        let tokens_before_namespace = if filter == TokenFilter::Integers {
            &[]
        } else {
            &*delimiters.tokens_before_namespace
        };
        if filter != TokenFilter::Integers {
            let starts = &delimiters.namespace_starts[self.next_namespace..];
            self.next_namespace +=
                starts.iter().take_while(|&&start| start as usize <= offset).count();
            let namespace_limit = tokens_before_namespace
                .get(self.next_namespace)
                .map_or(token_limit, |&count| count as usize);
            // The seeds are wrong if the grammar parsed a marker as part of a string value.
            if first_token < namespace_limit && seeds[first_token] != seed {
                return None;
            }
            if filter != TokenFilter::Names {
                token_limit = token_limit.min(namespace_limit);
            }
        }

        let tokens = first_token..find_first_zero_bit(masks, first_token..token_limit);
        if tokens.is_empty() {
            return None;
        }
        let counts = tokens_before_namespace.get(self.next_namespace..).unwrap_or_default().iter();
        let namespace_count = counts.take_while(|&&count| (count as usize) < tokens.end).count();
        let namespaces = self.next_namespace..self.next_namespace + namespace_count;
        (self.line_tokens.start, self.next_namespace) = (tokens.end, namespaces.end);
        Some(self.build_run(tokens, namespaces))
    }

    #[inline(always)]
    fn build_run(&self, tokens: Range<usize>, namespaces: Range<usize>) -> TokenRun<'_, V> {
        TokenRun {
            keys: &self.buffers.keys.as_flattened()[tokens.clone()],
            values: &self.buffers.values()[tokens.clone()],
            tokens,
            namespaces,
            buffers: self.buffers,
        }
    }

    /// Consumes lines of the current window while all of their tokens are valid and `accept_line`
    /// returns true. Returns their tokens as one run, or `None` if it consumed no line.
    /// `HAS_NAMESPACES` must be true exactly if the syntax is [`KeySyntax::Names`].
    #[inline(always)]
    pub fn next_line_run<const HAS_NAMESPACES: bool>(
        &mut self,
        mut accept_line: impl FnMut(FastPathLine<'t>) -> bool,
    ) -> Option<TokenRun<'_, V>> {
        let Delimiters {
            token_starts,
            tokens_before_terminator,
            namespaces_before_terminator,
            namespace_starts,
            ..
        } = &self.buffers.delimiters;
        let count_namespaces = |terminator: usize| {
            if HAS_NAMESPACES { namespaces_before_terminator[terminator] as usize } else { 0 }
        };
        // If no newline remains, the other lists may hold stale data from an earlier window.
        self.get_newline(self.next_terminator)?;
        let first_token = self.line_tokens.end;
        let first_namespace = self.next_terminator.checked_sub(1).map_or(0, count_namespaces);
        let first_invalid_token =
            find_first_zero_bit(&self.buffers.valid_masks, first_token..token_starts.count());

        let (mut line_start, mut terminator) = (self.next_line_start, self.next_terminator);
        let (mut token, mut namespace) = (first_token, first_namespace);
        while let Some((line_end, newline_length)) = self.get_newline(terminator)
            && let tokens_end = tokens_before_terminator[terminator] as usize
            && tokens_end <= first_invalid_token
        {
            let namespaces_end = count_namespaces(terminator);
            let label_section_end = match HAS_NAMESPACES {
                true if namespace < namespaces_end => {
                    namespace_starts.get_offset(namespace) as usize - 1
                }
                false if token < tokens_end => token_starts.get_offset(token) as usize,
                _ => line_end,
            };
            let line = FastPathLine {
                text: &self.text[line_start..line_end],
                label_section_length: label_section_end - line_start,
                tokens_end: tokens_end - first_token,
                namespaces_end: namespaces_end - first_namespace,
            };
            if !accept_line(line) {
                break;
            }
            (line_start, terminator) = (line_end + newline_length, terminator + newline_length);
            (token, namespace) = (tokens_end, namespaces_end);
        }
        if line_start == self.next_line_start {
            return None;
        }
        (self.next_line_start, self.next_terminator) = (line_start, terminator);
        (self.line_tokens, self.next_namespace) = (token..token, namespace);
        Some(self.build_run(first_token..token, first_namespace..namespace))
    }
}

/// Returns the first index in `range` whose bit in `masks` is zero, or `range.end` if there is
/// none.
#[inline(always)]
fn find_first_zero_bit(masks: &[u64], range: Range<usize>) -> usize {
    let mut index = range.start;
    while index < range.end {
        let inverted = !masks[index / BATCH_SIZE] >> (index % BATCH_SIZE);
        if inverted != 0 {
            return range.end.min(index + inverted.trailing_zeros() as usize);
        }
        index = (index / BATCH_SIZE + 1) * BATCH_SIZE;
    }
    range.end
}

impl<V> TokenRun<'_, V> {
    /// Returns the byte offset of the end of the last token. The run must not be empty, which only
    /// one from [`TokenCursor::next_line_run`] can be.
    #[inline(always)]
    pub fn end_offset(&self) -> usize {
        self.buffers.delimiters.token_ends.get_offset(self.tokens.end - 1) as usize
    }

    /// Returns the keys if the window was parsed with 64-bit keys.
    #[inline(always)]
    pub fn u64_keys(&self) -> Option<&[u64]> {
        self.buffers.u64_keys.as_flattened().get(self.tokens.clone())
    }

    /// Returns the field of each token. The syntax must be [`KeySyntax::Triples`].
    #[inline]
    pub fn fields(&self) -> &[u32] {
        &self.buffers.fields.as_flattened()[self.tokens.clone()]
    }

    /// Returns the span of each token's key, including the field of a triple.
    #[inline]
    pub fn key_spans(&self) -> impl Iterator<Item = Span> {
        let Delimiters { token_starts, key_ends, .. } = &self.buffers.delimiters;
        let spans = token_starts[self.tokens.clone()].iter().zip(&key_ends[self.tokens.clone()]);
        spans.map(|(&start, &end)| Span { start, end })
    }

    /// Returns, for each namespace that starts in the run, the span of its name and the number of
    /// the run's tokens before it.
    #[inline(always)]
    pub fn namespaces(&self) -> impl Iterator<Item = (Span, u32)> {
        let (
            Delimiters { namespace_starts, namespace_ends, tokens_before_namespace, .. },
            first_token,
        ) = (&self.buffers.delimiters, self.tokens.start as u32);
        let range = self.namespaces.clone();
        let (starts, ends, counts) = (
            &namespace_starts[range.clone()],
            &namespace_ends[range.clone()],
            &tokens_before_namespace[range],
        );
        starts
            .iter()
            .zip(ends)
            .zip(counts)
            .map(move |((&start, &end), &count)| (Span { start, end }, count - first_token))
    }

    /// Returns the hash of the last namespace that starts in the run.
    #[inline(always)]
    pub fn last_namespace_hash(&self) -> Option<u32> {
        self.namespaces
            .clone()
            .next_back()
            .map(|index| self.buffers.namespace_hashes.as_flattened()[index])
    }
}
