//! Turning a [`Diagnostic`] into an error with a column, an excerpt and an access path. This parses
//! the line again, so workers pay for it only for the errors that are reported.

use bstr::ByteSlice;

use super::parser::Parser;
use crate::block::{Block, Diagnostic, Location};
use crate::config::{FileHeader, ReadConfig};
use crate::error::{Error, ErrorKind, Escaped};
use crate::format::{FormatDetector, FormatReader, foreign, vw, with_format};
use crate::memory;
use crate::number::Float;
use crate::text::{self, Span};

/// The error that `note` stands for. `lines_before` counts those of its file before `text`.
#[cold]
pub(crate) fn locate_diagnostic<V: Float>(
    config: &ReadConfig,
    note: Diagnostic,
    block: &Block<V>,
    text: &[u8],
    lines_before: u64,
) -> Error {
    let mut error = Error::new(note.kind).with_path(block.position.path.as_deref());
    let mut part = String::new();
    if config.syntax.metadata.is_none() {
        let line = note.line.span.get(text);
        let is_too_long = matches!(note.kind, ErrorKind::LineTooLong | ErrorKind::UnitTooLong)
            || line.len() > memory::LARGE_ALLOCATION_BYTES / 64
                && !memory::can_allocate(line.len().saturating_mul(32));
        let row =
            Parser::parse_partial_row::<V>(config, if is_too_long { &line[..0] } else { line });
        let at = place(note, &row, line, text);
        error = error.with_excerpt(line, at.unwrap_or(line));
        let at = at.filter(|_| !is_too_long);
        part = at.map(|at| access_path(config, note.kind, &row, line, at)).unwrap_or_default();
        if let Some(detail) = detail(config, note.kind, line, at.unwrap_or_default(), &part) {
            error = error.with_note(detail);
        }
    } else if let Location::Index(index) = note.location {
        error = error.with_text(index.to_string().as_bytes());
    }
    if let Some(detail) = note.detail {
        error = error.with_note(detail);
    }
    if let Some(diagnostic_text) = block.find_diagnostic_text(&note) {
        error = diagnostic_text
            .hint
            .iter()
            .fold(error.with_note(&diagnostic_text.detail), Error::with_hint);
    }
    let position = block.position.examples + u64::from(note.line.example);
    error
        .with_line(lines_before + u64::from(note.line.number) + 1)
        .with_access_path(format!("[{position}]{part}"))
}

fn place<'t, V: Float>(
    note: Diagnostic,
    row: &Block<V>,
    line: &'t [u8],
    text: &'t [u8],
) -> Option<&'t [u8]> {
    let entry = match note.location {
        Location::Line => return None,
        Location::Text(span) => return Some(span.get(text)),
        Location::Qid => return text::split_words(line).find(|word| word.starts_with(b"qid:")),
        Location::Entry(entry) => entry as usize,
        Location::Index(wanted) => {
            let mut entries =
                row.entries.indices.iter().enumerate().filter(|&(_, index)| index == wanted);
            entries.nth(usize::from(note.kind == ErrorKind::RepeatedIndex))?.0
        }
    };
    Some(text::get_first_word(&line[row.entries.names.get(entry)?.start as usize..]))
}

/// The path within the row of the part `at` of `line`.
fn access_path<V: Float>(
    config: &ReadConfig,
    kind: ErrorKind,
    row: &Block<V>,
    line: &[u8],
    at: &[u8],
) -> String {
    use ErrorKind::*;
    let start = Span::of(at, line).start;
    let entries = &row.entries;
    let before = entries.names.partition_point(|name| name.start < start);
    let is_value = matches!(
        kind,
        BadValue
            | DecimalComma
            | AmbiguousValue
            | TooLarge
            | NotFinite
            | OddValue
            | LostPrecision
            | EmptyValue
            | SwallowedText
            | FeatureAsValue
            | WordAsValue
            | TimeAsValue
    );
    let feature =
        |position: usize| format!(".features[{position}]{}", if is_value { ".value" } else { "" });
    let is_first_word =
        text::skip_blanks(&line[..start as usize]).iter().all(|&byte| !text::is_blank(byte));
    match (kind, entries.namespaces.iter().rev().find(|namespace| namespace.name.start <= start)) {
        _ if at.len() == line.len()
            && matches!(kind, LooksLikeCsv | LooksLikeHeading | LooksLikeVw | ForeignFormat) =>
        {
            String::new()
        }
        (
            MissingSlot | MixedFormats | AmbiguousComment | NoFinalNewline | ForeignText
            | SpacesLine,
            _,
        ) => String::new(),
        (LabelAsTag | LoneWord | SaveCommand, _) => ".tag".into(),
        (SharedQid | RepeatedQid, _) => ".qid".into(),
        (BadId, _) => format!(".{}", Escaped(&at[..at.len().min(3)])),
        (BadWeight, _) => ".weight".into(),
        _ if config.syntax.dialect.has_namespaces() && at.starts_with(b"|") => {
            format!(
                ".namespaces[\"{}\"]",
                Escaped(vw::grammar::name(&at[1..]).map_or(at, |parsed| parsed.1))
            )
        }
        (_, Some(open)) => {
            // Namespaces of one name count as one.
            let (name, mut position, mut end) = (open.name.get(line), 0, before);
            for namespace in
                entries.namespaces.iter().rev().filter(|other| other.name.start <= start)
            {
                let first = (namespace.first_entry as usize).min(end);
                position += if namespace.name.get(line) == name { end - first } else { 0 };
                end = first;
            }
            format!(".namespaces[\"{}\"]{}", Escaped(name), feature(position))
        }
        (BadLabel | Multilabel | MissingLabel | BadLabelShape | BadClass | UnknownClass, _) => {
            ".label".into()
        }
        _ if config.syntax.dialect.has_namespaces() || is_first_word && row.labels.rows() == 0 => {
            ".label".into()
        }
        _ => feature(before),
    }
}

/// What the line adds to the kind's own words.
fn detail(
    config: &ReadConfig,
    kind: ErrorKind,
    line: &[u8],
    at: &[u8],
    part: &str,
) -> Option<String> {
    let unicode_space =
        at.chars().find(|character| !character.is_ascii() && character.is_whitespace());
    match kind {
        ErrorKind::LineTooLong => Some(format!("{} bytes", config.limits.max_line_bytes)),
        ErrorKind::UnitTooLong => Some(format!("{} bytes", config.limits.max_unit_bytes)),
        ErrorKind::TooManyRows => Some(format!("{} rows", config.limits.max_event_rows)),
        ErrorKind::TooManyFeatures => Some(format!("{} features", config.limits.max_row_features)),
        ErrorKind::IndexBeyondWidth => {
            config.columns.width.map(|width| format!("there are {width} columns"))
        }
        ErrorKind::ForeignFormat => foreign::describe_format(line),
        ErrorKind::MixedFormats => {
            let FileHeader { feature_count, label_count, .. } = config.syntax.header?;
            let labels = label_count.map_or("no".into(), |count| count.to_string());
            Some(format!(
                "the first file's header declares {feature_count} features and {labels} labels"
            ))
        }
        ErrorKind::HeaderMismatch => {
            Some(format!("it declares {} labels", config.syntax.header?.label_count?))
        }
        _ if unicode_space.is_some() => Some(match unicode_space? {
            '\u{a0}' => "it contains a no-break space, U+00A0, which is not a separator".into(),
            other => format!(
                "it contains the space U+{:04X}, which is not a separator",
                u32::from(other)
            ),
        }),
        ErrorKind::AmbiguousValue if at.iter().filter(|&&byte| byte == b':').count() > 1 => {
            Some("the first colon starts the value, which cannot contain another".into())
        }
        ErrorKind::DoubtfulLabel | ErrorKind::BadProbability | ErrorKind::NotText => None,
        _ if config.syntax.dialect.has_namespaces()
            && (part == ".label" || kind == ErrorKind::MissingCost) =>
        {
            let likely = with_format!(config.syntax.format.id, |F| F::guess_label_kinds(
                &config.syntax,
                line
            ))?;
            let names: Vec<_> = likely.iter().map(|kind| format!("`{kind}`")).collect();
            let note = format!(
                "`label` is `{}`, but this looks like {}",
                config.syntax.label_type.name(),
                names.join(" or ")
            );
            (!likely.contains(&config.syntax.label_kind?)).then_some(note)
        }
        _ => {
            with_format!(config.syntax.format.id, |F| F::describe_error(&config.syntax, kind, line))
        }
    }
}
