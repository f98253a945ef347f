//! Valid VW syntax that its author probably meant differently. Where VW's reading drops a label or
//! a feature it is an error, and otherwise a warning.

use super::grammar::{self, Head, Value};
use crate::error::ErrorKind;
use crate::format::BlockBuilder;
use crate::grammar::Fault;
use crate::number::{self, Float};
use crate::options::LabelKind;
use crate::text;

/// Words that writers use for a missing number, in lower case.
const MISSING_MARKERS: [&[u8]; 8] =
    [b"na", b"n/a", b"#n/a", b"<na>", b"null", b"none", b"nil", b"?"];

/// Checks the `tag` of `head`. `has_bar` is whether the line has a `|`.
#[inline]
pub(super) fn check_tag<'t, V: Float>(
    builder: &mut BlockBuilder<'t, '_, V>,
    head: Head<'t>,
    tag: &'t [u8],
    has_bar: bool,
) -> Result<(), Fault<'t>> {
    if builder.optional_columns.lints && tag.starts_with(b"save") {
        builder.warn(ErrorKind::SaveCommand, tag);
    }
    if is_quoted(tag, builder.text) {
        Ok(())
    } else if may_end_label(builder, head, tag) {
        builder.reject_unless_allowed(ErrorKind::LabelAsTag, tag)
    } else if !has_bar && !tag.starts_with(b"save") {
        builder.reject_unless_allowed(ErrorKind::LoneWord, tag)
    } else {
        Ok(())
    }
}

#[inline]
pub(super) fn is_quoted(tag: &[u8], text: &[u8]) -> bool {
    text[..text::get_subslice_offset(tag, text)].ends_with(b"'")
}

/// Whether `tag` would be the last word of the label if a space followed it.
fn may_end_label<V: Float>(builder: &mut BlockBuilder<V>, head: Head, tag: &[u8]) -> bool {
    // `1 42|a` is how VW's documentation writes a numeric tag.
    let next_word_is_weight =
        matches!(builder.config.syntax.label_kind, Some(LabelKind::Simple | LabelKind::Multiclass));
    if next_word_is_weight && !head.words.is_empty() {
        return false;
    }
    // A no-break space after a label does not separate it from the bar.
    let word = str::from_utf8(tag).map_or(tag, |tag| tag.trim_end().as_bytes());
    if head.words.is_empty() {
        // If every label touches its bar, the label type was detected without seeing any.
        let mut parts = word.split(|byte| matches!(byte, b':' | b','));
        return parts.all(|part| number::parse::<f64>(part).is_ok())
            || word == b"shared"
            || builder.is_valid_label(word);
    }
    let start = text::get_subslice_offset(head.words, builder.text);
    let text = builder.text;
    builder.is_valid_label(&text[start..text::get_subslice_offset(word, text) + word.len()])
}

/// Checks a namespace `token` that has a `scale`. `rest` is what follows it in the line.
pub(super) fn check_scale<'t, V: Float>(
    builder: &mut BlockBuilder<'t, '_, V>,
    token: &'t [u8],
    scale: V,
    rest: &'t [u8],
) -> Result<(), Fault<'t>> {
    let rest = text::skip_blanks(rest);
    if scale == V::ZERO || matches!(rest, [] | [b'|', ..]) {
        return builder.reject_unless_allowed(ErrorKind::FeatureAsScale, token);
    }
    if builder.optional_columns.lints
        && matches!(grammar::feature::<V>(rest), Ok((_, ([_, ..], Value::Number(_)))))
    {
        builder.warn(ErrorKind::ScaledNamespace, token);
    }
    Ok(())
}

/// Checks a feature `token` whose value is `word`.
pub(super) fn check_word_value<'t, V: Float>(
    builder: &mut BlockBuilder<'t, '_, V>,
    token: &'t [u8],
    name: &[u8],
    word: &[u8],
) -> Result<(), Fault<'t>> {
    let follows_space = name.len() + 1 + word.len() < token.len();
    if word.contains(&b'|') || follows_space && word.contains(&b':') {
        return builder.reject_unless_allowed(ErrorKind::FeatureAsValue, token);
    } else if !builder.optional_columns.lints {
        return Ok(());
    }
    // A Python repr such as `np.float64(0.5)` or `tensor(0.5)`.
    let argument =
        word.strip_suffix(b")").and_then(|call| call.rsplit(|&byte| byte == b'(').next());
    let looks_numeric = argument.is_some_and(|argument| number::parse::<f64>(argument).is_ok())
        || MISSING_MARKERS.iter().any(|marker| word.eq_ignore_ascii_case(marker))
        || builder.config.syntax.numeric_names.contains(name);
    if follows_space {
        builder.warn(ErrorKind::EmptyValue, token);
    } else if word.contains(&b':') {
        builder.warn(ErrorKind::SwallowedText, token);
    } else if looks_numeric {
        builder.warn(ErrorKind::WordAsValue, token);
    }
    Ok(())
}

/// The feature names that have a numeric value somewhere in `sample`.
pub(super) fn collect_numeric_names(sample: &[u8]) -> foldhash::HashSet<Box<[u8]>> {
    let features = text::lines(sample).map(|line| &line[text::find_or_end(line, b'|')..]);
    let names = features.flat_map(text::split_words).filter_map(|token| {
        match grammar::feature::<f64>(token) {
            Ok((_, (name @ [_, ..], Value::Number(_)))) => Some(name),
            _ => None,
        }
    });
    names.collect::<foldhash::HashSet<_>>().into_iter().map(Box::from).collect()
}
