//! Writing VW's text.

use super::Vw;
use super::grammar::{self, Value};
use crate::block::{Feature, Row};
use crate::config::{Projection, ReadConfig};
use crate::error::ErrorKind;
use crate::format::{FormatWriter, RowWriter, WriteError, WriteResult};
use crate::hash::HashMode;
use crate::number::{self, Float, write_integer};
use crate::options::{Part, WriteOptions};

impl FormatWriter for Vw {
    fn write_row<V: Float>(writer: &mut RowWriter, row: Row<V>) -> WriteResult {
        write_line(writer, row)
    }

    fn can_store(part: Part, _: &ReadConfig) -> bool {
        !matches!(part, Part::Qids | Part::Comments | Part::Fields)
    }

    fn choose_projection(config: &ReadConfig, options: &WriteOptions) -> Projection {
        if config.syntax.dialect.has_namespaces() && !options.drops(Part::Names) {
            Projection::Rows
        } else {
            Projection::Unnamed.or_matrix(config)
        }
    }
}

fn ends_word(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'|')
}

/// Tells the bytes of a tag that would end it, or make it a command to VW.
fn unsafe_in_tag(tag: &[u8]) -> impl Fn(usize, u8) -> bool {
    let is_command = tag.starts_with(b"save");
    move |at, byte| ends_word(byte) || is_command && at == 0
}

fn write_line<V: Float>(writer: &mut RowWriter, row: Row<V>) -> WriteResult {
    let (kind, label, out) = writer.get_vw_label(row)?;
    if !label.is_default() {
        let start = out.len();
        kind.write(label, out);
        let words = &out[start..];
        let has_tag = crate::text::split_words(words).last().is_some_and(|word| word[0] == b'\'');
        if has_tag || words.iter().any(|byte| matches!(byte, 0 | b'\t' | b'\n' | b'\r' | b'|')) {
            return Err(WriteError::unsafe_text("a label")
                .with_hint("a label cannot be escaped; rename it"));
        }
        out.push(b' ');
    }
    if let Some(tag) = row.tag().filter(|tag| !tag.is_empty()) {
        writer.out.push(b'\'');
        writer.write_text(tag, "a tag", unsafe_in_tag(tag))?;
        writer.out.push(b' ');
    }

    let config = writer.config;
    let has_names = config.syntax.has_names()
        && !config.columns.has_vocabulary()
        && !writer.options.drops(Part::Names);
    let has_namespaces = has_names || config.columns.is_hashed && !config.columns.has_vocabulary();
    if !has_namespaces || row.namespaces().len() == 0 {
        writer.out.push(b'|');
        row.features().try_for_each(|feature| write_numbered(writer, feature, None))?;
    }
    for (at, namespace) in row.namespaces().enumerate().filter(|_| has_namespaces) {
        writer.out.extend_from_slice(if at == 0 { b"|" } else { b" |" });
        let start = writer.out.len();
        writer.write_text(namespace.name(), "a namespace's name", |_, byte| {
            ends_word(byte) || byte == b':'
        })?;
        let (name, mut anonymous) = (start..writer.out.len(), 0);
        let seed = config.columns.hash_namespace(&writer.out[name.clone()]);
        for feature in namespace.features() {
            if !has_names || namespace.is_made() {
                write_numbered(writer, feature, Some(seed))?;
            } else if !feature.name.is_empty() || feature.string.is_some() {
                write_named(writer, feature)?;
            } else {
                let position =
                    (feature.index as u32).wrapping_sub(seed) & config.columns.get_hash_mask();
                if position == 0 && anonymous > 0 {
                    // A table does not record where a namespace was opened again.
                    writer.out.extend_from_slice(b" |");
                    writer.out.extend_from_within(name.clone());
                    anonymous = 0;
                }
                if position == anonymous & config.columns.get_hash_mask()
                    && config.columns.is_hashed
                {
                    anonymous += 1;
                    writer.out.push(b' ');
                    write_value(writer, feature.value)?;
                } else {
                    write_numbered(
                        writer,
                        feature,
                        Some(seed).filter(|_| config.columns.is_hashed),
                    )?;
                }
            }
        }
    }
    writer.out.push(b'\n');
    Ok(())
}

#[inline]
fn write_value<V: Float>(writer: &mut RowWriter, value: V) -> WriteResult {
    if number::is_nan_pattern(value) {
        return Err(WriteError::NAN_VALUE);
    }
    writer.out.push(b':');
    let start = writer.out.len();
    writer.write_value(value);
    if value != V::ZERO && Into::<f64>::into(value).abs() < 1e-20 {
        respell_if_misread(writer.out, start);
    }
    Ok(())
}

/// VW's own routine scales a number's digits by a power of ten, and below 1e-37 that power is 0 or
/// wraps around to a huge one. VW hands a number with `e+` in it to `strtof` instead.
#[cold]
fn respell_if_misread(out: &mut Vec<u8>, start: usize) {
    let in_full = number::parse::<f64>(&out[start..]).unwrap_or_default().to_string();
    if in_full.split_once('.').is_some_and(|(_, fraction)| fraction.len() > 37) {
        out.truncate(start);
        out.extend(in_full.bytes().chain(*b"e+0"));
    }
}

/// A name of digits has its namespace's hash plus its own number as its index.
#[inline]
fn write_numbered<V: Float>(
    writer: &mut RowWriter,
    feature: Feature<V>,
    seed: Option<u32>,
) -> WriteResult {
    let config = writer.config;
    let index = u32::try_from(feature.index).map_err(|_| WriteError::INDEX_ABOVE_U32)?;
    if feature.index >= writer.max_width {
        let hint =
            "set `allow=large-index` to write it anyway, and read the output with enough bits";
        return Err(WriteError::cannot_hold("an index that VW's default of 18 bits would change")
            .with_hint(hint));
    }
    if seed.is_some()
        && (config.columns.hasher.mode == HashMode::All || config.columns.custom_hash.is_some())
    {
        return Err(WriteError::cannot_hold(
            "a feature without a name, since this `hash` would hash its number",
        ));
    }
    writer.out.push(b' ');
    write_integer(
        writer.out,
        seed.map_or(index, |seed| index.wrapping_sub(seed) & config.columns.get_hash_mask()).into(),
    );
    if feature.value == V::ONE { Ok(()) } else { write_value(writer, feature.value) }
}

#[inline]
fn write_named<V: Float>(writer: &mut RowWriter, feature: Feature<V>) -> WriteResult {
    writer.out.push(b' ');
    writer
        .write_text(feature.name, "a feature's name", |_, byte| ends_word(byte) || byte == b':')?;
    let Some(string) = feature.string else {
        return if feature.value == V::ONE { Ok(()) } else { write_value(writer, feature.value) };
    };
    if feature.value != V::ONE || string.is_empty() {
        return Err(WriteError::for_part(Part::Names));
    }
    let colon = writer.out.len();
    writer.out.push(b':');
    let allows_bar = writer.config.errors.allows(ErrorKind::FeatureAsValue);
    writer.write_text(string, "a feature's value", |_, byte| {
        ends_word(byte) && !(byte == b'|' && allows_bar)
    })?;
    // After a tab, even a word that starts like a number is a string.
    if !matches!(grammar::feature::<V>(&writer.out[colon..]), Ok((_, (_, Value::String(_))))) {
        writer.out.insert(colon + 1, b'\t');
    }
    Ok(())
}
