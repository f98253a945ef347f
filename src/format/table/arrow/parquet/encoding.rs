//! Reading counts from the encodings within a data page, without decoding its values.

use parquet::basic::Encoding;
use parquet::column::page::Page;
use parquet::errors::{ParquetError, Result};
use parquet::schema::types::ColumnDescriptor;

use super::ensure_valid;

#[derive(Default)]
pub(super) struct PageSections<'a> {
    /// Empty if the levels have the deprecated `BIT_PACKED` encoding.
    pub repetition_levels: &'a [u8],
    pub values: &'a [u8],
}

pub(super) fn truncated() -> ParquetError {
    ParquetError::EOF("a page is shorter than its contents".into())
}

fn read_bytes<'a>(input: &mut &'a [u8], length: u64) -> Result<&'a [u8]> {
    input.split_off(..length.try_into().unwrap_or(usize::MAX)).ok_or_else(truncated)
}

pub(super) fn read_varint(input: &mut &[u8]) -> Result<u64> {
    let mut value = 0;
    for shift in (0..u64::BITS).step_by(7) {
        let byte = input.split_off_first().ok_or_else(truncated)?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte & 0x80 == 0 {
            return Ok(value);
        }
    }
    Err(ParquetError::General("a varint is longer than 10 bytes".into()))
}

fn get_bit_width(max_level: i16) -> u64 {
    (i16::BITS - max_level.leading_zeros()).into()
}

/// Splits a decompressed page. A dictionary page has neither section.
pub(super) fn split_page<'a>(
    page: &'a Page,
    column: &ColumnDescriptor,
) -> Result<PageSections<'a>> {
    let mut input = &page.buffer()[..];
    let repetition_levels = match *page {
        Page::DictionaryPage { .. } => return Ok(PageSections::default()),
        Page::DataPage { num_values, rep_level_encoding, def_level_encoding, .. } => {
            let mut read_levels = |max_level: i16, encoding| match encoding {
                _ if max_level == 0 => Ok(&[][..]),
                Encoding::RLE => {
                    let length = bytemuck::pod_read_unaligned(read_bytes(&mut input, 4)?);
                    read_bytes(&mut input, u32::from_le(length).into())
                }
                _ => {
                    let length = (u64::from(num_values) * get_bit_width(max_level)).div_ceil(8);
                    read_bytes(&mut input, length).map(|_| &[][..])
                }
            };
            let levels = read_levels(column.max_rep_level(), rep_level_encoding)?;
            read_levels(column.max_def_level(), def_level_encoding)?;
            levels
        }
        Page::DataPageV2 { rep_levels_byte_len, def_levels_byte_len, .. } => {
            let levels = read_bytes(&mut input, rep_levels_byte_len.into())?;
            read_bytes(&mut input, def_levels_byte_len.into())?;
            levels
        }
    };
    Ok(PageSections { repetition_levels, values: input })
}

/// Calls `visit` with the index in `page` of each value that starts a row, which is one whose
/// repetition level is 0. Levels are runs of one repeated value, or of bit-packed groups of 8.
pub(super) fn for_each_row_start(
    page: &Page,
    column: &ColumnDescriptor,
    mut visit: impl FnMut(u64),
) -> Result<()> {
    let mut input = split_page(page, column)?.repetition_levels;
    let (bit_width, value_count) =
        (get_bit_width(column.max_rep_level()), page.num_values().into());
    let mut start = 0_u64;
    while start < value_count && !input.is_empty() {
        let header = read_varint(&mut input)?;
        let (count, is_packed) = (header >> 1, header & 1 == 1);
        let length = count.saturating_mul(if is_packed { 8 } else { 1 }).min(value_count - start);
        if is_packed {
            let bytes = read_bytes(&mut input, (length * bit_width).div_ceil(8))?;
            let is_clear = |bit: u64| bytes[(bit / 8) as usize] >> (bit % 8) & 1 == 0;
            (0..length)
                .filter(|index| (index * bit_width..(index + 1) * bit_width).all(is_clear))
                .for_each(|index| visit(start + index));
        } else if read_bytes(&mut input, bit_width.div_ceil(8))?.iter().all(|&byte| byte == 0) {
            (start..start + length).for_each(&mut visit);
        }
        start += length;
    }
    Ok(())
}

/// Returns how many string lengths delta-encoded `values` declare, or 0 for other encodings.
pub(super) fn count_delta_lengths(encoding: Encoding, mut values: &[u8]) -> Result<u64> {
    match encoding {
        _ if values.is_empty() => Ok(0),
        Encoding::DELTA_LENGTH_BYTE_ARRAY => skip_delta_integers(&mut values),
        // The lengths of the prefixes precede those of the suffixes.
        Encoding::DELTA_BYTE_ARRAY => {
            Ok(skip_delta_integers(&mut values)?.max(skip_delta_integers(&mut values)?))
        }
        _ => Ok(0),
    }
}

/// Skips a `DELTA_BINARY_PACKED` sequence, and returns its length.
fn skip_delta_integers(input: &mut &[u8]) -> Result<u64> {
    let (block_size, miniblock_count) = (read_varint(input)?, read_varint(input)?);
    let (count, _first_value) = (read_varint(input)?, read_varint(input)?);
    ensure_valid!(miniblock_count > 0, "a delta-encoded block has no miniblocks");
    let (miniblock_size, mut remaining) = (block_size / miniblock_count, count.saturating_sub(1));
    while remaining > 0 {
        let _min_delta = read_varint(input)?;
        for &bit_width in read_bytes(input, miniblock_count)? {
            // A miniblock after the last value has a bit width, but no data.
            if remaining > 0 {
                read_bytes(input, miniblock_size.saturating_mul(bit_width.into()) / 8)?;
            }
            remaining = remaining.saturating_sub(miniblock_size);
        }
    }
    Ok(count)
}
