//! Generates a valid line of each text format.

use arbitrary::{Result, Unstructured};

use super::{Entry, Example, choose_rarely, generate_word};
use crate::hash::HashMode;
use crate::options::Format;

/// The schema of every generated file in a slot format.
pub(super) const SCHEMA: &str = "click:label,user:u64,dense:f32:3,item:u64";

/// Returns a line with the label `label_tokens`, and records its features, tag and comment in `row`.
pub(super) fn generate_line(
    u: &mut Unstructured,
    format: Format,
    label_tokens: &[String],
    row: &mut Example,
) -> Result<String> {
    let (mut line, tokens) = match format {
        Format::Vw => {
            (generate_vw_label_section(u, label_tokens, row)?, generate_namespace_tokens(u, row)?)
        }
        Format::Svmlight | Format::Libffm => {
            (String::new(), generate_indexed_tokens(u, format, label_tokens, row)?)
        }
        _ => (String::new(), generate_slot_tokens(u, format, &label_tokens[0], row)?),
    };
    for (index, token) in tokens.iter().enumerate() {
        line += if index > 0 { *u.choose(&[" ", " ", " ", "  ", "\t", " \t "])? } else { "" };
        line += token;
    }
    Ok(format!("{}{line}{}", u.choose(&["", "", "", " "])?, u.choose(&["", "", " ", "\t"])?))
}

/// Returns a feature value and its text, in decimal or scientific notation.
fn generate_value(u: &mut Unstructured) -> Result<(f64, String)> {
    let value = match u.int_in_range(0..=5)? {
        0 => 1.0,
        1 => f64::from(u.arbitrary::<i8>()?),
        2 | 3 => f64::from(u.arbitrary::<i16>()?) / 1000.0,
        4 => f64::from(u.arbitrary::<i32>()?) / 7.0,
        // Clearing the top bit of the exponent keeps the value finite.
        _ => f32::from_bits(u.arbitrary::<u32>()? & !(1 << 30)).into(),
    };
    let text = match u.int_in_range(0..=5)? {
        4 => format!("{value:e}"),
        5 => format!("{value:+E}"),
        _ => value.to_string(),
    };
    Ok((value, text))
}

/// Returns all tokens of an SVMlight or libffm line. The indices are ascending.
fn generate_indexed_tokens(
    u: &mut Unstructured,
    format: Format,
    label_tokens: &[String],
    row: &mut Example,
) -> Result<Vec<String>> {
    let mut tokens = label_tokens.to_vec();
    tokens.extend(row.qid.map(|qid| format!("qid:{qid}")));
    let mut min_index = 0;
    for _ in 0..u.int_in_range(usize::from(label_tokens.is_empty())..=6)? {
        let gap = u64::from(u.arbitrary::<u8>()?) << u.choose(&[0, 0, 0, 0, 9, 27])?;
        let index = min_index + gap;
        let field = (format == Format::Libffm).then(|| u.int_in_range(0..=40)).transpose()?;
        let (value, text) = generate_value(u)?;
        let field_prefix = field.map(|field| format!("{field}:")).unwrap_or_default();
        tokens.push(format!("{field_prefix}{index}:{text}"));
        row.entries.push(Entry { index, value, field, names: None });
        min_index = index + 1;
    }
    if format == Format::Svmlight && choose_rarely(u)? {
        let comment = row.comment.insert(generate_word(u)? + *u.choose(&["", " qid:0 # 1:2"])?);
        tokens.push(format!("#{}{comment}", u.choose(&[" ", ""])?));
    }
    Ok(tokens)
}

/// Returns the text before the first `|`: the label and an optional tag.
fn generate_vw_label_section(
    u: &mut Unstructured,
    label_tokens: &[String],
    row: &mut Example,
) -> Result<String> {
    let mut section = String::new();
    for token in label_tokens {
        section.extend([token, *u.choose(&[" ", " ", "  "])?]);
    }
    if u.int_in_range(0..=3)? == 3 {
        let tag = row.tag.insert(generate_word(u)?);
        // Without a quote, such a tag could be parsed as part of the label.
        let needs_quote =
            label_tokens.is_empty() || tag.starts_with(|first: char| first.is_ascii_digit());
        let styles = [("'", " "), ("'", ""), ("", "")];
        let (prefix, suffix) = *u.choose(&styles[..if needs_quote { 2 } else { 3 }])?;
        section.extend([prefix, tag, suffix]);
    }
    Ok(section)
}

fn generate_namespace_tokens(u: &mut Unstructured, row: &mut Example) -> Result<Vec<String>> {
    let hash_name = |name: &str, seed| HashMode::Strings.hash(name.as_bytes(), seed);
    let mut tokens = Vec::new();
    for _ in 0..u.int_in_range(1..=3)? {
        let namespace = if choose_rarely(u)? { String::new() } else { generate_word(u)? };
        let (scale, suffix) =
            if !namespace.is_empty() && choose_rarely(u)? { (2.0, ":2") } else { (1.0, "") };
        tokens.push(format!("|{namespace}{suffix}"));
        let seed = hash_name(&namespace, 0);
        let mut anonymous_count = 0;
        // A scale without features is ambiguous, so a scaled namespace has at least one.
        for _ in 0..u.int_in_range(usize::from(scale != 1.0)..=3)? {
            let name = generate_word(u)?;
            let (value, text) = generate_value(u)?;
            // The scale applies to an implicit value of 1, but not to a string-valued feature.
            let (token, hash, value, name) = match u.int_in_range(0..=7)? {
                0..=2 => (name.clone(), hash_name(&name, seed), scale, name),
                3..=5 => (format!("{name}:{text}"), hash_name(&name, seed), value * scale, name),
                6 => {
                    let hash = seed.wrapping_add(anonymous_count);
                    anonymous_count += 1;
                    (format!(":{text}"), hash, value * scale, String::new())
                }
                _ => (format!("{name}:red"), hash_name("red", hash_name(&name, seed)), 1.0, name),
            };
            let index = u64::from(hash) % (1 << 18);
            let names = Some([namespace.clone(), name]);
            row.entries.push(Entry { index, value, field: None, names });
            tokens.push(token);
        }
    }
    Ok(tokens)
}

/// Returns all tokens of a line that conforms to [`SCHEMA`].
fn generate_slot_tokens(
    u: &mut Unstructured,
    format: Format,
    label: &str,
    row: &mut Example,
) -> Result<Vec<String>> {
    let mut tokens = Vec::new();
    for (field, slot) in (0..).zip(["click", "user", "dense", "item"]) {
        let value_count = if slot == "click" { 1 } else { u.int_in_range(1..=3u64)? };
        tokens.extend((format == Format::Multislot).then(|| value_count.to_string()));
        for position in 0..value_count {
            let make_entry = |index, value| Entry { index, value, field: Some(field), names: None };
            let text = match slot {
                "click" => label.into(),
                "dense" => {
                    let (value, text) = generate_value(u)?;
                    row.entries.push(make_entry(position, value));
                    text
                }
                _ => {
                    let id = u64::from(u.arbitrary::<u16>()?) << u.choose(&[0, 0, 40])?;
                    // In MultiSlot, a slot whose only id is 0 is padding.
                    let id = id.max((value_count == 1).into());
                    row.entries.push(make_entry(id, 1.0));
                    id.to_string()
                }
            };
            tokens.push(match format {
                Format::Multislot => text,
                Format::Slots => format!("{slot}:{text}"),
                _ => format!("{text}:{slot}"),
            });
        }
    }
    Ok(tokens)
}
