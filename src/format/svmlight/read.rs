//! Parsing SVMlight lines.

use memchr::memmem;

use super::grammar::{self, Item};
use super::{Svmlight, comment, header};
use crate::config::{FileHeader, OptionalColumns, ReadConfig, SyntaxConfig};
use crate::error::ErrorKind;
use crate::format::{BlockBuilder, FormatReader, ParseContext, sample};
use crate::grammar::{Fault, get_consumed_prefix};
use crate::hash::murmur3;
use crate::kernel::{FastPathLine, KeySyntax, TokenFilter};
use crate::number::{self, Float};
use crate::options::LabelKind;
use crate::text;

impl FormatReader for Svmlight {
    #[inline(always)]
    fn parse_line<'t, V: Float>(
        context: &mut ParseContext<'t, '_, V>,
        line: &'t [u8],
    ) -> Result<bool, Fault<'t>> {
        // A function that is passed by name is called through a shim, which is not inlined.
        parse_row(
            context,
            line,
            #[inline(always)]
            |context, input| read_item(context, input),
        )
    }

    fn get_key_syntax(config: &ReadConfig, _: OptionalColumns) -> Option<KeySyntax> {
        Some(KeySyntax::Integers { is_value_optional: config.syntax.bare_indices })
    }

    fn has_fast_path(syntax: &SyntaxConfig) -> bool {
        syntax.label_kind == Some(LabelKind::Simple)
    }

    /// Accepts a number, optionally followed by an unsigned qid.
    #[inline(always)]
    fn parse_label_section<'t, V: Float>(
        builder: &mut BlockBuilder<'t, '_, V>,
        line: FastPathLine<'t>,
    ) -> Option<bool> {
        let is_at_end = |rest: &[u8]| line.text.len() - rest.len() == line.label_section_length;
        let (rest, word) = grammar::label(line.text).ok()?;
        let (label, rest) = (number::parse_fast_path(word)?, text::skip_blanks(rest));
        if !is_at_end(rest) {
            let ((rest, qid), syntax) = (grammar::qid(rest).ok()?, &builder.config.syntax);
            let is_unsigned =
                syntax.format.has_qids && !syntax.named_queries && !syntax.signed_qids;
            if !is_unsigned || !is_at_end(text::skip_blanks(rest)) {
                return None;
            }
            builder.block.qids.replace(builder.block.row_count(), qid);
        }
        builder.block.labels.push_value(label);
        Some(true)
    }

    fn parse_header(line: &[u8]) -> Option<FileHeader> {
        header::parse_header(line)
    }

    fn find_qid(line: &[u8]) -> Option<Result<u64, &[u8]>> {
        let data = text::trim(sample::strip_comment(line));
        let word =
            text::get_first_word(text::skip_blanks(&data[memmem::find(data, b"qid:")? + 4..]));
        Some(number::parse(word).map_err(|_| word))
    }
}

/// A label, tokens and a comment. `read_token` takes one that the kernel has declined.
#[inline(always)]
pub(in crate::format) fn parse_row<'t, V: Float>(
    context: &mut ParseContext<'t, '_, V>,
    line: &'t [u8],
    read_token: impl Fn(&mut ParseContext<'t, '_, V>, &'t [u8]) -> Result<&'t [u8], Fault<'t>>,
) -> Result<bool, Fault<'t>> {
    let Some(mut input) = read_label(context, line)? else { return Ok(false) };
    loop {
        input = text::skip_blanks(input);
        if input.first().is_some_and(u8::is_ascii_digit)
            && let Some(run) = context.cursor.next_run(input, 0, TokenFilter::Integers)
        {
            input = text::skip_blanks(context.builder.consume_run(&run, input));
        }
        match input.first() {
            None => return Ok(true),
            Some(b'#') => {
                check_comment(&context.builder, line, input)?;
                context.builder.set_comment(grammar::comment(input)?.1);
                return Ok(true);
            }
            Some(_) => input = read_token(context, input)?,
        }
    }
}

/// `comment` is the end of `line`, from its `#`.
#[inline]
fn check_comment<'t, V: Float>(
    builder: &BlockBuilder<'t, '_, V>,
    line: &'t [u8],
    comment: &'t [u8],
) -> Result<(), Fault<'t>> {
    comment::find_ambiguous_token(line, comment)
        .map_or(Ok(()), |token| builder.reject_unless_allowed(ErrorKind::AmbiguousComment, token))
}

/// Gives what follows the label, or `None` if the line holds no row.
#[inline(always)]
fn read_label<'t, V: Float>(
    context: &mut ParseContext<'t, '_, V>,
    line: &'t [u8],
) -> Result<Option<&'t [u8]>, Fault<'t>> {
    let (line, header) = (text::skip_blanks(line), context.config.syntax.header);
    let (mut rest, mut word) = grammar::label(line)?;
    // Under a header without labels, a blank line is a row without entries.
    if word.is_empty()
        && !(line.is_empty() && matches!(header, Some(FileHeader { label_count: None, .. })))
    {
        (word, rest) = line.split_at(text::get_first_word(line).len());
        if word.is_empty() || !context.config.values.missing.matches_word(word) {
            return check_comment(&context.builder, line, line).map(|()| None);
        }
    }
    // A list of labels may have a space after each comma.
    while word.ends_with(b",")
        && context.config.syntax.label_kind == Some(LabelKind::Multilabel)
        && let (after, next @ [_, ..]) = grammar::label(text::skip_blanks(rest))?
        && !next.contains(&b':')
    {
        (word, rest) = (get_consumed_prefix(line, after), after);
    }
    let is_absent = match context.config.syntax.label_kind {
        Some(LabelKind::None) => true,
        Some(LabelKind::Multilabel) => word.contains(&b':'),
        _ => false,
    };
    context.builder.parse_label(if is_absent { &[] } else { word })?;
    // Only to VW do -1 and 2^32 - 1 mean that there is no class.
    if context.config.syntax.label_kind == Some(LabelKind::Multiclass)
        && context.builder.block.labels.get(context.builder.block.row_count()).value().is_nan()
    {
        return Err(Fault { kind: ErrorKind::BadClass, at: word });
    }
    if let Some(FileHeader { label_count: Some(count), .. }) = header
        && context.config.syntax.label_kind == Some(LabelKind::Multilabel)
    {
        let classes = context.builder.block.labels.get(context.builder.block.row_count()).items(1);
        if !classes.iter().all(|class| (0.0..count as f64).contains(class)) {
            return Err(Fault { kind: ErrorKind::HeaderMismatch, at: word });
        }
    }
    Ok(Some(if is_absent { line } else { rest }))
}

#[inline(always)]
fn read_item<'t, V: Float>(
    context: &mut ParseContext<'t, '_, V>,
    input: &'t [u8],
) -> Result<&'t [u8], Fault<'t>> {
    let syntax = &context.config.syntax;
    let (rest, item) = match grammar::item(input) {
        Ok((_, Item::Qid(_))) if syntax.named_queries || syntax.signed_qids => {
            dialect_item(context, input)?
        }
        Ok(parsed) => parsed,
        Err(_)
            if context.config.columns.accepts_names && grammar::name_and_colon(input).is_ok() =>
        {
            return read_named_pair(context, input);
        }
        Err(_) => dialect_item(context, input)?,
    };
    let token = get_consumed_prefix(input, rest);
    let block = &mut *context.builder.block;
    let row = block.row_count();
    let repeated = match item {
        Item::Pair(index, value) => {
            if let Some(value) = context.validate_value(value, token)? {
                context.builder.push_entry(index, value, || grammar::index_text(token));
            }
            false
        }
        Item::Qid(qid) => block.qids.replace(row, qid).is_some(),
        Item::Sid(sid) => block.sids.replace(row, sid).is_some(),
        Item::Cost(weight) => block.weights.replace(row, weight).is_some(),
    };
    if repeated { Err(Fault { kind: ErrorKind::RepeatedField, at: token }) } else { Ok(rest) }
}

/// An item that is one only because an option says so.
fn dialect_item<'t, V: Float>(
    context: &mut ParseContext<'t, '_, V>,
    input: &'t [u8],
) -> Result<(&'t [u8], Item<V>), Fault<'t>> {
    let syntax = &context.config.syntax;
    if syntax.bare_indices
        && let Ok((rest, index)) = grammar::bare_index(input)
    {
        return Ok((rest, Item::Pair(index, V::ONE)));
    }
    if syntax.named_queries
        && let Ok((rest, name)) = grammar::named_query(input)
    {
        context.builder.set_tag(name);
        // 63 bits, so that it fits a signed type too.
        let qid = u64::from(murmur3(name, 0)) << 31 ^ u64::from(murmur3(name, 1));
        return Ok((rest, Item::Qid(qid)));
    }
    if syntax.signed_qids
        && let Ok((rest, word)) = grammar::named_query(input)
        && let Ok(qid) = number::parse::<i64>(word)
    {
        return Ok((rest, Item::Qid(qid.cast_unsigned())));
    }
    let fault = grammar::explain(input);
    let Ok(([b':', value @ ..], index)) = grammar::index(fault.at) else { return Err(fault) };
    Ok((&input[fault.at.len()..], Item::Pair(index, context.recover_value(fault, value)?)))
}

/// Appends the `name:value` that `input` starts with. Hashing or a vocabulary later replaces its
/// placeholder index.
fn read_named_pair<'t, V: Float>(
    context: &mut ParseContext<'t, '_, V>,
    input: &'t [u8],
) -> Result<&'t [u8], Fault<'t>> {
    let ((_, name), (token, _)) = (grammar::name_and_colon(input)?, grammar::split_value(input));
    let value_text = &token[name.len() + 1..];
    let value = match number::parse(value_text) {
        Ok(value) => value,
        Err(_) => {
            context.recover_value(Fault { kind: ErrorKind::BadValue, at: token }, value_text)?
        }
    };
    let line = context.builder.line.get(context.builder.text);
    if context.last_named_line.replace(context.builder.line) != Some(context.builder.line)
        && let Some(reserved) = text::split_words(&line[..text::find_or_end(line, b'#')])
            .find(|word| word.starts_with(b"cost:") || word.starts_with(b"sid:"))
    {
        context.builder.reject_unless_allowed(ErrorKind::ReservedName, reserved)?;
    }
    if let Some(value) = context.validate_value(value, token)? {
        let (span, entries) = (context.builder.get_span(name), &mut context.builder.block.entries);
        entries.strings.replace(entries.len(), span);
        context.builder.push_entry(context.config.columns.index_base.into(), value, || name);
    }
    Ok(&input[token.len()..])
}
