//! Writing a cache, byte for byte as VW does.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::VwCache;
use super::record::{BLANK, NOT_BLANK, parse_version};
use crate::block::{Index, Labels, Row, match_indices};
use crate::config::{Projection, ReadConfig, get_prefix_byte};
use crate::error::{Error, Result};
use crate::format::vw::Vw;
use crate::format::{FormatWriter, RowWriter, WriteError, WriteResult};
use crate::label::cache::Writer;
use crate::number::{self, Float};
use crate::options::{LabelKind, Part, WriteOptions};

const DEFAULT_VERSION: &str = "9.11.9";

impl FormatWriter for VwCache {
    fn write_preamble(
        config: &ReadConfig,
        options: &WriteOptions,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let version = options.cache_version.as_deref().unwrap_or(DEFAULT_VERSION);
        let is_version = (1..=60).contains(&version.len())
            && version.bytes().all(|byte| byte.is_ascii_graphic());
        // Earlier releases have another record layout, and read no example from this one.
        let (major, minor) =
            if config.syntax.label_kind == Some(LabelKind::Continuous) { (9, 2) } else { (9, 0) };
        if !is_version || parse_version(version).is_none_or(|numbers| numbers < (major, minor)) {
            let message = format!(
                "`cache_version` must be {major}.{minor}.0 or later for `{}` labels",
                config.syntax.label_type.name()
            );
            return Err(Error::bad_option(message).with_text(version.as_bytes()));
        }
        out.extend((version.len() as u64 + 1).to_le_bytes());
        out.extend(version.bytes().chain(*b"\0c"));
        // A cache with more bits than a run asks for serves it just as well.
        out.extend(config.columns.bits.unwrap_or(32).to_le_bytes());
        Ok(())
    }

    fn write_blank_line(writer: &mut RowWriter) {
        let (config, out) = (writer.config, &mut *writer.out);
        let mut labels = Labels::new(config.syntax.label_type.columns());
        labels.push_default();
        let start = out.len();
        out.extend([0; 8]);
        config.syntax.label_type.write_cache(labels.get(0), &mut Writer(out));
        out.extend([0; 8].into_iter().chain([BLANK, 0]));
        fill_size(out, start);
    }

    fn write_row<V: Float>(writer: &mut RowWriter, row: Row<V>) -> WriteResult {
        let tag = row.tag().unwrap_or_default();
        let (escapes, is_command) = (writer.options.escape, tag.starts_with(b"save"));
        if is_command && !escapes {
            writer.buffers.unsafe_text = Some(tag.to_vec());
            return Err(WriteError::unsafe_text("a tag that starts with `save`"));
        }
        let start = writer.out.len();
        writer.out.extend([0; 8]);
        let (kind, label, out) = writer.get_vw_label(row)?;
        kind.write_cache(label, &mut Writer(out)).ok_or(WriteError::for_part(Part::Labels))?;
        let tag_start = out.len();
        out.extend([0; 8]);
        match escapes {
            true => writer.write_text(tag, "a tag", |at, _| is_command && at == 0)?,
            false => out.extend_from_slice(tag),
        }
        fill_size(writer.out, tag_start);
        write_groups(writer, row)?;
        fill_size(writer.out, start);
        Ok(())
    }

    fn can_store(part: Part, config: &ReadConfig) -> bool {
        Vw::can_store(part, config)
    }

    fn choose_projection(config: &ReadConfig, _: &WriteOptions) -> Projection {
        Projection::Unnamed.or_matrix(config)
    }
}

/// Sets the eight bytes at `start` to the number of bytes that follow them.
#[inline]
fn fill_size(out: &mut [u8], start: usize) {
    let size = (out.len() - start - 8) as u64;
    out[start..start + 8].copy_from_slice(&size.to_le_bytes());
}

/// Features are grouped by their namespaces' first bytes, in the order of each group's first.
fn write_groups<V: Float>(writer: &mut RowWriter, row: Row<V>) -> WriteResult {
    let RowWriter { out, buffers, .. } = writer;
    let (block, order) = (row.block, &mut buffers.runs);
    order.clear();
    let whole = (!block.has_namespaces).then(|| (b' ', row.entries()));
    let namespaces = block
        .iter_namespaces(row.row)
        .map(|(name, entries)| (get_prefix_byte(row.resolve(name)), entries));
    let (mut ranks, mut groups) = ([0u16; 256], 0);
    for (letter, entries) in namespaces.chain(whole) {
        if block.entries.values[entries.clone()].iter().any(|&value| value != V::ZERO) {
            let rank = &mut ranks[usize::from(letter)];
            groups += u16::from(*rank == 0);
            *rank = if *rank == 0 { groups } else { *rank };
            order.push((*rank, letter, entries));
        }
    }
    if usize::from(groups) < order.len() {
        order.sort_by_key(|run| run.0);
    }

    out.extend([
        NOT_BLANK,
        u8::try_from(groups).map_err(|_| WriteError::cannot_hold("256 namespaces"))?,
    ]);
    // A group's head and a feature each take at most nine bytes, and are written in whole words.
    let (start, values) = (out.len(), &block.entries.values);
    out.resize(start + 9 * (order.len() + row.entries().len()) + 8, 0);
    let mut packer = Packer { out, end: start, all_indices: 0, all_fit: true };
    match_indices!(&block.entries.indices, |indices| {
        for group in order.chunk_by(|one, next| one.0 == next.0) {
            packer.group(group[0].1, group.iter().map(|run| run.2.clone()), indices, values);
        }
    });
    let Packer { end, all_indices, all_fit, .. } = packer;
    out.truncate(end);
    match (all_indices >> 32, all_fit) {
        (0, true) => Ok(()),
        (0, false) => Err(WriteError::cannot_hold("a value that is NaN or too large for f32")),
        _ => Err(WriteError::INDEX_ABOVE_U32),
    }
}

/// Writes groups into room that is there already. What cannot be held shows only afterwards.
struct Packer<'o> {
    out: &'o mut [u8],
    end: usize,
    all_indices: u64,
    all_fit: bool,
}

impl Packer<'_> {
    #[inline(always)]
    fn group<I: Index, V: Float>(
        &mut self,
        letter: u8,
        runs: impl Iterator<Item = Range<usize>>,
        indices: &[I],
        values: &[V],
    ) {
        let (start, mut previous) = (self.end + 1, 0);
        self.out[self.end] = letter;
        self.end = start + 8;
        for run in runs {
            for (&index, &value) in indices[run.clone()].iter().zip(&values[run]) {
                if value != V::ZERO {
                    let index: u64 = index.into();
                    self.all_indices |= index;
                    self.feature(
                        i64::from(index as u32)
                            - std::mem::replace(&mut previous, (index as u32).into()),
                        value,
                    );
                }
            }
        }
        fill_size(&mut self.out[..self.end], start);
    }

    #[inline(always)]
    fn feature<V: Float>(&mut self, step: i64, value: V) {
        let narrow = Into::<f64>::into(value) as f32;
        if !number::is_finite(narrow) {
            self.all_fit &= number::is_inf_pattern(value);
        }
        let is_unit = narrow.abs() == 1.0;
        let flag = select_unpredictable(is_unit, narrow.to_bits() >> 31, 2);
        let code = ((step << 1) ^ (step >> 63)).cast_unsigned() << 2 | u64::from(flag);
        let pairs = code & 0x3fff | (code << 2) & 0x3fff_0000 | (code << 4) & 0x7f_0000_0000;
        let spread = pairs & 0x7f_007f_007f | (pairs & 0x3f80_3f80) << 1;
        let last = (spread | 1).ilog2() & !7;
        let marks = 0x8080_8080 & ((1 << last) - 1);
        let (room, length) = (&mut self.out[self.end..][..12], last as usize / 8 + 1);
        room[..8].copy_from_slice(&(spread | marks).to_le_bytes());
        room[length..][..4].copy_from_slice(&narrow.to_le_bytes());
        self.end += length + 2 * (flag & 2) as usize;
    }
}
