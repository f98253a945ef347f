//! Warnings about VW lines that are cheaper to find in a whole block than while parsing.

use crate::block::{Block, Diagnostic, LineInfo, Location};
use crate::error::ErrorKind;
use crate::format::ParseRequest;
use crate::number::{self, Float};
use crate::text::{self, Span};

pub(super) fn lint_block<V: Float>(request: ParseRequest, block: &mut Block<V>) {
    let (text, mut diagnostics) = (request.text, std::mem::take(&mut block.diagnostics));
    let mut warn = |kind, row: usize, location| {
        diagnostics.push(Diagnostic::new(kind, block.lines[row], location))
    };
    lint_rows(text, block, &mut warn);
    lint_numeric_names(text, block, &mut warn);
    lint_times(text, block, &mut warn);
    if request.is_utf16
        && request.is_file_start
        && let Some(first_line) = text::lines(text).next()
    {
        let line = LineInfo { span: Span::of(first_line, text), ..LineInfo::default() };
        let diagnostic = Diagnostic::new(ErrorKind::ForeignText, line, Location::Line);
        diagnostics.insert(0, diagnostic.with_detail("it is UTF-16"));
    }
    block.diagnostics = diagnostics;
}

/// Finds tokens such as `t=12:30` and `t=2020-01-02T12:30`.
fn lint_times<V: Float>(
    text: &[u8],
    block: &Block<V>,
    warn: &mut impl FnMut(ErrorKind, usize, Location),
) {
    let is_time = |name: &Span| {
        let ends_token = |rest: &[u8]| rest.first().is_none_or(|&byte| byte <= b' ');
        matches!(&text[name.end as usize..], [b':', b'0'..=b'5', b'0'..=b'9', rest @ ..] if ends_token(rest))
            && matches!(
                name.get(text),
                [.., b'=', b'0'..=b'9']
                    | [.., b'=', b'0'..=b'2', b'0'..=b'9']
                    | [.., b'0'..=b'9', b'T' | b'_', b'0'..=b'2', b'0'..=b'9']
            )
    };
    if memchr::memchr(b'=', text).is_none() || memchr::memchr(b':', text).is_none() {
        return;
    }
    for row in 0..block.row_count() {
        if let Some(entry) =
            block.entries.names[block.get_entry_range(row..row + 1)].iter().position(is_time)
        {
            warn(ErrorKind::TimeAsValue, row, Location::Entry(entry as u32));
        }
    }
}

fn lint_rows<V: Float>(
    text: &[u8],
    block: &Block<V>,
    warn: &mut impl FnMut(ErrorKind, usize, Location),
) {
    for (row, line) in block.lines.iter().enumerate() {
        if let [b'\r', next @ ..] = &text[line.span.end as usize..]
            && !next.starts_with(b"\n")
        {
            warn(
                ErrorKind::ForeignText,
                row,
                Location::Text(Span { start: line.span.end, ..line.span }),
            );
        }
        let namespaces = &block.entries.namespaces
            [block.get_namespaces_start(row)..line.namespaces_end as usize];
        let mut nameless =
            namespaces.iter().filter(|namespace| namespace.name.start == namespace.name.end);
        if let Some(second) = nameless.nth(1) {
            let bar = Span { start: second.name.start - 1, ..second.name };
            warn(ErrorKind::ReopenedNamespace, row, Location::Text(bar));
        }
    }
}

/// A list, or two fractions in a row. One alone may well be a word of a text.
fn lint_numeric_names<V: Float>(
    text: &[u8],
    block: &Block<V>,
    warn: &mut impl FnMut(ErrorKind, usize, Location),
) {
    let names = &block.entries.names;
    let is_fraction = |name: &Span| {
        let has_value = text.get(name.end as usize) == Some(&b':');
        !has_value && name.get(text).contains(&b'.') && number::parse::<f64>(name.get(text)).is_ok()
    };
    let is_list = |name: &Span| {
        let name = name.get(text);
        let items = name.get(text::find_or_end(name, b'[') + 1..).unwrap_or_default();
        matches!(crate::grammar::number::<f64>(items), Ok(([b',', ..], _)))
    };
    // Names are many and these are rare, so first look for the one byte that each needs.
    let has_bracket = memchr::memchr(b'[', text).is_some();
    let has_dot = memchr::memchr(b'.', text).is_some();
    for row in (0..block.row_count()).filter(|_| has_bracket || has_dot) {
        let names = &names[block.get_entry_range(row..row + 1)];
        let is_bare_number = |name: &Span| {
            let [first, after] =
                [name.start, name.end].map(|at| text.get(at as usize).copied().unwrap_or(0));
            (first.wrapping_sub(b'+') <= b'9' - b'+') & (after != b':')
        };
        let pair = names
            .windows(2)
            .position(|pair| is_bare_number(&pair[0]) && pair.iter().all(is_fraction));
        if let Some(entry) = pair.or_else(|| has_bracket.then(|| names.iter().position(is_list))?) {
            warn(ErrorKind::NumberAsName, row, Location::Entry(entry as u32));
        }
    }
}
