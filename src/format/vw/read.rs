//! Parsing VW lines.

use super::grammar::{self, Head, Value};
use super::{Vw, ambiguity, lint};
use crate::block::Block;
use crate::config::{OptionalColumns, ReadConfig, SyntaxConfig};
use crate::error::ErrorKind;
use crate::format::{BlockBuilder, FormatReader, ParseContext, ParseRequest, svmlight};
use crate::grammar::{Fault, get_consumed_prefix};
use crate::kernel::{FastPathLine, KeySyntax, TokenFilter};
use crate::number::{self, Float};
use crate::text;

/// The namespace that features are being read into.
struct NamespaceState<V> {
    hash: u32,
    scale: V,
    /// How many anonymous features it has had.
    anonymous: u32,
    /// Whether its scale has made a value too large, which only the grammar deals with.
    has_overflowed: bool,
}

impl<V: Float> NamespaceState<V> {
    fn new(hash: u32) -> Self {
        NamespaceState { hash, scale: V::ONE, anonymous: 0, has_overflowed: false }
    }
}

impl FormatReader for Vw {
    #[inline(always)]
    fn parse_line<'t, V: Float>(
        context: &mut ParseContext<'t, '_, V>,
        line: &'t [u8],
    ) -> Result<bool, Fault<'t>> {
        if text::skip_blanks(line).is_empty() {
            if !line.is_empty() {
                context.builder.warn(ErrorKind::SpacesLine, line);
            }
            return Ok(false);
        }
        let (mut input, head) = grammar::head(line)?;
        if input.is_empty() {
            refuse_other_text(line, head)?;
        }
        read_head(&mut context.builder, head, input.is_empty())?;

        let mut open = NamespaceState::new(0);
        while !input.is_empty() {
            if open.scale != V::ONE || input[0] == b':' {
                input = read_odd_run(context, &mut open, input);
            } else if let Some(run) = context.cursor.next_run(input, open.hash, TokenFilter::Names)
            {
                input = text::skip_blanks(context.builder.consume_run(&run, input));
                open = run.last_namespace_hash().map_or(open, NamespaceState::new);
            }
            input = text::skip_blanks(match input.first() {
                None => break,
                Some(b'|') => read_namespace(context, &mut open, input)?,
                Some(_) => read_feature(context, &mut open, input)?,
            });
        }
        Ok(true)
    }

    fn get_key_syntax(config: &ReadConfig, optional_columns: OptionalColumns) -> Option<KeySyntax> {
        // The kernel cannot call a custom hash function.
        config.columns.custom_hash.is_none().then(|| KeySyntax::Names {
            marker: b'|',
            hasher: config.columns.hasher,
            mask: config.columns.get_hash_mask(),
            // The kernel does not report where a string value is, so the grammar parses it if that matters.
            hashes_string_values: !optional_columns.names && !config.values.missing.has_words(),
        })
    }

    fn has_fast_path(_: &SyntaxConfig) -> bool {
        true
    }

    /// Takes an empty line, or any valid head that a bar follows.
    #[inline(always)]
    fn parse_label_section<'t, V: Float>(
        builder: &mut BlockBuilder<'t, '_, V>,
        line: FastPathLine<'t>,
    ) -> Option<bool> {
        if line.label_section_length == line.text.len() {
            return line.text.is_empty().then_some(false);
        }
        // A BOM would pass for part of a label or a tag.
        if text::strip_bom(line.text).len() < line.text.len() {
            return None;
        }
        if read_head(builder, grammar::head(line.text).ok()?.1, false).is_err() {
            builder.discard_row();
            return None;
        }
        Some(true)
    }

    fn lint<V: Float>(request: ParseRequest, block: &mut Block<V>) {
        lint::lint_block(request, block);
    }
}

/// Appends any run of features that are scaled or anonymous, and gives what follows it.
#[inline(never)]
fn read_odd_run<'t, V: Float>(
    context: &mut ParseContext<'t, '_, V>,
    open: &mut NamespaceState<V>,
    input: &'t [u8],
) -> &'t [u8] {
    let take = if input[0] == b':' { TokenFilter::Anonymous } else { TokenFilter::Numbers };
    if open.has_overflowed {
        return input;
    }
    let Some(run) = context.cursor.next_run(input, open.hash, take) else { return input };
    open.has_overflowed =
        !run.values.iter().fold(true, |all, &value| all & number::is_finite(value * open.scale));
    if open.has_overflowed {
        return input;
    }
    let first = context.builder.block.entries.len();
    let rest = context.builder.consume_run(&run, input);
    let entries = &mut context.builder.block.entries;
    entries.values[first..].iter_mut().for_each(|value| *value = *value * open.scale);
    if take == TokenFilter::Anonymous {
        let (positions, mask) = (
            open.anonymous..open.anonymous + run.values.len() as u32,
            context.config.columns.get_hash_mask(),
        );
        open.anonymous = positions.end;
        entries.indices.truncate(first);
        entries
            .indices
            .extend_u32(positions.map(|position| open.hash.wrapping_add(position) & mask));
    }
    text::skip_blanks(rest)
}

#[inline(always)]
fn read_head<'t, V: Float>(
    builder: &mut BlockBuilder<'t, '_, V>,
    head: Head<'t>,
    is_whole_line: bool,
) -> Result<(), Fault<'t>> {
    if let Some(key) = head.key
        && (key.contains(&b' ') || builder.is_valid_label(key))
    {
        return Err(Fault { kind: ErrorKind::TabInLabel, at: key });
    }
    let Some(tag) = head.tag else { return builder.parse_label(head.words) };
    // The check needs the row to have no label yet, but an invalid label is the better error.
    let tag_check = ambiguity::check_tag(builder, head, tag, !is_whole_line);
    builder.set_tag(tag);
    builder.parse_label(head.words).and(tag_check)
}

/// Without a bar, VW takes any last word for a tag, even binary data or the last
/// pair of an SVMlight row.
#[cold]
fn refuse_other_text<'t>(line: &[u8], head: Head<'t>) -> Result<(), Fault<'t>> {
    let is_binary =
        |tag: &&[u8]| !ambiguity::is_quoted(tag, line) && tag.iter().any(|&byte| byte < b' ');
    if let Some(at) = head.tag.filter(is_binary) {
        return Err(Fault { kind: ErrorKind::NotText, at });
    }
    let mut words = text::tokenize(head.words, b' ').skip(1).chain(head.tag);
    match words.find(|word| svmlight::grammar::pair::<f64>(word).is_ok()) {
        Some(at) => Err(Fault { kind: ErrorKind::MissingBar, at }),
        None => Ok(()),
    }
}

fn read_namespace<'t, V: Float>(
    context: &mut ParseContext<'t, '_, V>,
    open: &mut NamespaceState<V>,
    input: &'t [u8],
) -> Result<&'t [u8], Fault<'t>> {
    let (rest, (name, scale)) = grammar::namespace::<V>(input)?;
    *open = NamespaceState::new(context.config.columns.hash_namespace(name));
    if let Some(scale) = scale {
        let at = get_consumed_prefix(input, rest);
        if number::is_nan_pattern(scale) {
            return Err(Fault { kind: ErrorKind::BadScale, at });
        }
        ambiguity::check_scale(&mut context.builder, at, scale, rest)?;
        open.scale = context.validate_value(scale, at)?.unwrap_or(V::ZERO);
    }
    context.builder.open_namespace(name);
    Ok(rest)
}

#[inline]
fn read_feature<'t, V: Float>(
    context: &mut ParseContext<'t, '_, V>,
    open: &mut NamespaceState<V>,
    input: &'t [u8],
) -> Result<&'t [u8], Fault<'t>> {
    let config = context.config;
    let (rest, (name, written)) = match grammar::feature::<V>(input) {
        Ok((rest, (name, Value::String(word)))) if config.values.missing.matches_word(word) => {
            (rest, (name, Value::Number(V::from_f64(f64::NAN))))
        }
        Ok(feature) => feature,
        Err(error) => {
            let (fault, (_, name)) = (Fault::from(error), grammar::name(input)?);
            let value = context.recover_value(fault, &fault.at[name.len() + 1..])?;
            (&input[fault.at.len()..], (name, Value::Number(value)))
        }
    };
    let token = get_consumed_prefix(input, rest);
    let (hash, value) = match written {
        Value::String(string) => {
            ambiguity::check_word_value(&mut context.builder, token, name, string)?;
            let (span, entries) =
                (context.builder.get_span(string), &mut context.builder.block.entries);
            entries.strings.replace(entries.len(), span);
            (
                config.columns.hash_name(string, config.columns.hash_name(name, open.hash)),
                Some(V::ONE),
            )
        }
        Value::None | Value::Number(_) => {
            let value = if let Value::Number(value) = written { value } else { V::ONE };
            let hash = if name.is_empty() {
                open.anonymous += 1;
                open.hash.wrapping_add(open.anonymous - 1)
            } else {
                config.columns.hash_name(name, open.hash)
            };
            // VW does not scale the 1 that it makes of a colon at the end of a line.
            let is_unscaled = matches!(written, Value::None) && token.len() > name.len();
            if is_unscaled {
                context.builder.warn(ErrorKind::EmptyValue, token);
            }
            (
                hash,
                context.validate_scaled_value(
                    value,
                    if is_unscaled { V::ONE } else { open.scale },
                    token,
                )?,
            )
        }
    };
    if let Some(value) = value {
        context.builder.push_entry((hash & config.columns.get_hash_mask()).into(), value, || name);
    }
    Ok(rest)
}
