//! Reading a cache. Each record corresponds to one line of VW text.

use std::io::Read;
use std::mem::take;

use super::VwCache;
use super::record::{BLANK, Record};
use crate::block::{Indices, Labels, Location, NamespaceStart};
use crate::config::{FileMetadata, SyntaxConfig};
use crate::error::{Error, ErrorKind, Result};
use crate::format::vw::Vw;
use crate::format::{BlockBuilder, FormatDefinition, FormatReader};
use crate::grammar::get_consumed_prefix;
use crate::label::cache::Reader;
use crate::number::{Float, is_finite};
use crate::options::Options;
use crate::text::Span;

impl FormatReader for VwCache {
    fn read_metadata(stream: &mut dyn Read) -> Result<FileMetadata> {
        let mut next = |length: usize| {
            let mut bytes = vec![0; length];
            stream
                .read_exact(&mut bytes)
                .map_err(|cause| Error::io(ErrorKind::BadCache, cause).with_line(1))?;
            Ok::<_, Error>(bytes)
        };
        let version_length = usize::from(next(8)?[0]);
        match next(version_length + 5)?[..] {
            [ref version @ .., 0, b'c', bits @ 1..=64, 0, 0, 0] => Ok(FileMetadata {
                has_f32_values: true,
                writer_version: Some(String::from_utf8_lossy(version).into()),
                ..FileMetadata::new(Self::SPEC, Vw::SPEC, Options::new().bits(bits.min(32).into()))
            }),
            _ => Err(Error::new(ErrorKind::BadCache)
                .with_line(1)
                .with_note("its header is not VW's")),
        }
    }

    fn parse_records<V: Float>(builder: &mut BlockBuilder<V>) {
        let (mut rest, label_type) = (builder.text, &*builder.config.syntax.label_type);
        while !rest.is_empty() {
            let mut value_error = None;
            let record = Record::split(rest, label_type, &mut builder.block.labels)
                .filter(|record| read_groups(builder, record.groups, &mut value_error).is_some());
            let Some(record) = record else {
                builder.line = builder.get_span(rest);
                return builder.reject_row(ErrorKind::BadCache, Location::Line);
            };
            builder.line = builder.get_span(get_consumed_prefix(rest, record.rest));
            if record.is_blank {
                builder.discard_row();
                builder.skip_line();
            } else if let Some(kind) = value_error {
                builder.reject_row(kind, Location::Line);
            } else {
                builder.set_weight(
                    label_type.weight(builder.block.labels.get(builder.block.row_count())),
                );
                if !record.tag.is_empty() {
                    builder.set_tag(record.tag);
                }
                builder.end_row();
            }
            rest = record.rest;
        }
    }

    fn find_record_boundary(syntax: &SyntaxConfig, bytes: &[u8], offset: usize) -> Option<usize> {
        let (mut rest, mut labels) = (bytes, Labels::new(syntax.label_type.columns()));
        loop {
            let size = usize::try_from(u64::from_le_bytes(*rest.first_chunk()?)).ok()?;
            let (whole, after) = rest[8..].split_at_checked(size)?;
            let may_be_blank = syntax.has_events && whole.ends_with(&[BLANK, 0]);
            let (ends_unit, after) = match size == 0 || may_be_blank {
                true => match Record::split(rest, &*syntax.label_type, &mut labels) {
                    Some(record) => (record.is_blank || !syntax.has_events, record.rest),
                    None if size == 0 => return None,
                    None => (true, after),
                },
                false => (!syntax.has_events, after),
            };
            labels.truncate(0);
            rest = after;
            if ends_unit && bytes.len() - rest.len() >= offset {
                return Some(bytes.len() - rest.len());
            }
        }
    }

    fn count_records(bytes: &[u8]) -> usize {
        let mut reader = Reader(bytes);
        std::iter::from_fn(|| reader.read_length_prefixed().filter(|record| !record.is_empty()))
            .count()
    }
}

/// `None` if the bytes are damaged. A value that the options refuse is a `fault` of this row alone.
#[inline(always)]
fn read_groups<V: Float>(
    builder: &mut BlockBuilder<V>,
    groups: &[u8],
    fault: &mut Option<ErrorKind>,
) -> Option<()> {
    let BlockBuilder { config, text, optional_columns, .. } = *builder;
    let (entries, mask) = (&mut builder.block.entries, config.columns.get_hash_mask());
    // Held apart from the block, their lengths stay in registers.
    let (Indices::U32(mut indices), mut values) =
        (take(&mut entries.indices), take(&mut entries.values))
    else {
        unreachable!("a cache's indices have 32 bits")
    };
    let mut read = || {
        let mut reader = Reader(groups);
        while let [letter, ..] = *reader.0 {
            if optional_columns.namespaces {
                let name = Span::of(&reader.0[..usize::from(letter != b' ')], text);
                entries.namespaces.push(NamespaceStart { name, first_entry: values.len() as u32 });
            }
            let Span { start, end } =
                Span::of(reader.bytes::<1>().and_then(|_| reader.read_length_prefixed())?, text);
            let (mut at, mut index) = (start as usize, 0u32);
            while at < end as usize {
                let (code, length) = varint(text.get(at..)?)?;
                index =
                    index.wrapping_add((code >> 3) as u32 ^ (code as u32 >> 2 & 1).wrapping_neg());
                at += length;
                values.push(if code & 2 == 0 {
                    V::ONE.negated_if(code & 1 == 1)
                } else {
                    at += 4;
                    let value =
                        V::from_f64(f32::from_le_bytes(*text[at - 4..].first_chunk()?).into());
                    let admitted = if is_finite(value) {
                        Ok(Some(value))
                    } else {
                        config.values.validate_non_finite(value, false)
                    };
                    match admitted.map_err(|kind| *fault = Some(kind)) {
                        Ok(Some(value)) => value,
                        _ => continue,
                    }
                });
                indices.push(index & mask);
            }
            (at == end as usize).then_some(())?;
        }
        Some(())
    };
    let outcome = read();
    (entries.indices, entries.values) = (Indices::U32(indices), values);
    if optional_columns.names {
        entries.names.resize(entries.len(), Span::default());
    }
    outcome
}

/// The low 35 bits of a varint, which are all that a 32-bit index needs, and its length.
#[inline(always)]
fn varint(bytes: &[u8]) -> Option<(u64, usize)> {
    let word = bytes.first_chunk().map_or(u64::MAX, |word| u64::from_le_bytes(*word));
    let stops = !word & 0x8080_8080_8080_8080;
    if stops == 0 {
        return rare_varint(bytes);
    }
    let used = word & (stops ^ (stops - 1));
    let pairs = used & 0x007f_007f_007f | (used & 0x7f00_7f00) >> 1;
    let code = pairs & 0x3fff | (pairs & 0x3fff_0000) >> 2 | (pairs & 0x7f_0000_0000) >> 4;
    Some((code, stops.trailing_zeros() as usize / 8 + 1))
}

/// One that is very long, or at the very end.
#[cold]
fn rare_varint(bytes: &[u8]) -> Option<(u64, usize)> {
    let length = 1 + bytes.iter().take(10).position(|&byte| byte < 0x80)?;
    Some((
        bytes[..length.min(5)].iter().rfold(0, |code, &byte| code << 7 | u64::from(byte & 0x7f)),
        length,
    ))
}
