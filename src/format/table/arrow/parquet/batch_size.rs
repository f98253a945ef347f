//! Choosing how many rows of a row group to decode at once.
//!
//! The footer gives only the mean row length. Where long rows are adjacent, a batch size that suits
//! the mean would decode most of the row group at once, so large groups have their rows measured.

use std::sync::Arc;

use parquet::column::page::PageReader;
use parquet::errors::Result;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::page_index::index_reader::decode_offset_index;
use parquet::file::serialized_reader::SerializedPageReader;

use super::pages::CheckedPages;
use super::{encoding, probe_allocation};
use crate::io::FileCursor;

/// Batch sizes are the powers of two below `1 << SIZE_COUNT`.
const SIZE_COUNT: usize = 14;
/// The mean number of values that a batch should have in its largest column.
const TARGET_VALUES: u64 = 1 << 16;
/// A batch size is halved while any batch has more values than this in one column.
const MAX_VALUES: u64 = 1 << 18;
/// It is not halved below this mean, where the fixed cost of a batch would dominate.
const MIN_VALUES: u64 = 1 << 10;
/// About what a value and its levels take while they are decoded.
const BYTES_PER_VALUE: u64 = 16;

/// `row_count` must be positive.
pub(super) fn choose_batch_size<'a>(
    cursor: &FileCursor,
    chunks: impl Iterator<Item = &'a ColumnChunkMetaData> + Clone,
    row_count: i64,
) -> Result<usize> {
    // A long string counts as several values, even if a dictionary stores it once.
    let weights = chunks.clone().map(|chunk| {
        let bytes = chunk.unencoded_byte_array_data_bytes().unwrap_or(chunk.uncompressed_size());
        chunk.num_values().max(bytes / BYTES_PER_VALUE as i64)
    });
    let mean_length = (weights.max().unwrap_or(0) / row_count).max(1) as u64;
    let mut size_log2 = ((TARGET_VALUES / mean_length).max(1).ilog2() as usize).min(SIZE_COUNT - 1);

    let mut lists: Vec<_> = chunks
        .filter(|chunk| chunk.column_descr().max_rep_level() > 0)
        .filter(|chunk| chunk.num_values() as u64 > MAX_VALUES)
        .collect();
    // Lists with equal totals are parallel, as `indices` and `values` are: read only the smallest.
    lists.sort_by_key(|chunk| (chunk.num_values(), chunk.uncompressed_size()));
    let (mut max_values, mut total_values) = ([0_u64; SIZE_COUNT], [0_u64; SIZE_COUNT]);
    for parallel in lists.chunk_by(|left, right| left.num_values() == right.num_values()) {
        if has_uniform_pages(cursor, parallel[0], row_count) == Some(true) {
            continue;
        }
        for (index, count) in measure_batches(cursor, parallel[0])?.into_iter().enumerate() {
            max_values[index] = max_values[index].max(count);
            total_values[index] += count * parallel.len() as u64;
        }
    }

    while size_log2 > 0
        && max_values[size_log2] > MAX_VALUES
        && mean_length << (size_log2 - 1) >= MIN_VALUES
    {
        size_log2 -= 1;
    }
    // Run-length encoding can hold a row of any length in a few bytes.
    if max_values[size_log2] > MAX_VALUES {
        probe_allocation(total_values[size_log2].saturating_mul(BYTES_PER_VALUE))?;
    }
    Ok(1 << size_log2)
}

/// Whether the offset index and the page headers show that long rows are not adjacent. Unlike
/// [`measure_batches`], this decompresses nothing. `None` if there is no valid index.
fn has_uniform_pages(
    cursor: &FileCursor,
    chunk: &ColumnChunkMetaData,
    row_count: i64,
) -> Option<bool> {
    /// Bounds a batch if the rows within one page are skewed.
    const MAX_PAGE_VALUES: usize = 1 << 20;
    /// Bounds a batch if the index is wrong.
    const MAX_CHUNK_VALUES: i64 = 1 << 24;
    let range = chunk.offset_index_range().filter(|_| chunk.num_values() <= MAX_CHUNK_VALUES)?;
    let index =
        cursor.read_bytes_at(range.start, (range.end - range.start).try_into().ok()?).ok()?;
    let index = decode_offset_index(&index).ok()?;
    let first_rows = index.page_locations().iter().map(|page| page.first_row_index);
    let row_ranges = first_rows.clone().zip(first_rows.skip(1).chain([row_count]));
    let max_mean_length = 2 * (chunk.num_values() / row_count + 1);

    let mut pages = SerializedPageReader::new(Arc::new(cursor.clone()), chunk, 0, None).ok()?;
    if pages.peek_next_page().ok()??.is_dict {
        pages.skip_next_page().ok()?;
    }
    for (start, end) in row_ranges {
        let value_count = pages.peek_next_page().ok()??.num_levels?;
        if value_count > MAX_PAGE_VALUES
            || value_count as i64 / max_mean_length > end.checked_sub(start)?
        {
            return Some(false);
        }
        pages.skip_next_page().ok()?;
    }
    Some(pages.peek_next_page().ok()?.is_none())
}

/// Returns the number of values in the largest batch, indexed by the logarithm of the batch size.
fn measure_batches(cursor: &FileCursor, chunk: &ColumnChunkMetaData) -> Result<[u64; SIZE_COUNT]> {
    let (mut batch_starts, mut max_values) = ([0; SIZE_COUNT], [0; SIZE_COUNT]);
    // A row starts a batch of each size that divides its index.
    let mut start_row = |row_index: u64, value_index: u64| {
        let batches = batch_starts.iter_mut().zip(&mut max_values);
        for (start, max) in batches.take(row_index.trailing_zeros() as usize + 1) {
            *max = (value_index - std::mem::replace(start, value_index)).max(*max);
        }
    };
    let (mut row_index, mut page_start) = (0, 0);
    for page in CheckedPages::new(cursor, chunk)? {
        let page = page?;
        encoding::for_each_row_start(&page, chunk.column_descr(), |index| {
            start_row(row_index, page_start + index);
            row_index += 1;
        })?;
        page_start += if page.is_data_page() { page.num_values().into() } else { 0 };
    }
    // Every size divides 0, so this ends the last batch of each.
    start_row(0, page_start);
    Ok(max_values)
}

#[cfg(test)]
mod tests {
    use std::iter::repeat_n;

    use arrow_array::types::UInt32Type;
    use arrow_array::{ListArray, RecordBatch};
    use parquet::arrow::ArrowWriter;

    use super::*;

    /// `runs` has pairs of a row count and a row length.
    fn choose_for_rows(runs: &[(usize, usize)]) -> usize {
        let lengths = runs.iter().flat_map(|&(count, length)| repeat_n(length, count));
        let rows = lengths.map(|length| Some(repeat_n(Some(0), length)));
        let list = ListArray::from_iter_primitive::<UInt32Type, _, _>(rows);
        let batch = RecordBatch::try_from_iter([("list", Arc::new(list) as _)]).unwrap();
        let mut bytes = Vec::new();
        let mut writer = ArrowWriter::try_new(&mut bytes, batch.schema(), None).unwrap();
        writer.write(&batch).unwrap();
        let metadata = writer.close().unwrap();
        let cursor = FileCursor { size: bytes.len() as u64, reader: Arc::new(bytes), position: 0 };
        let group = metadata.row_group(0);
        choose_batch_size(&cursor, group.columns().iter(), group.num_rows()).unwrap()
    }

    #[test]
    fn batch_size_follows_the_row_lengths() {
        assert_eq!(choose_for_rows(&[(10_000, 1)]), 8192);
        assert_eq!(choose_for_rows(&[(10_000, 60)]), 1024);
        assert_eq!(choose_for_rows(&[(3, 100_000)]), 1);
        // One small page bounds every batch, so its rows are not measured.
        assert_eq!(choose_for_rows(&[(8192, 1), (300, 2000)]), 512);
        // 128 long rows have at most `MAX_VALUES`.
        assert_eq!(choose_for_rows(&[(8192, 1), (600, 2000)]), 128);
        // Separating the long rows would take a batch for each short one.
        assert_eq!(choose_for_rows(&[(40_000, 1), (6, 200_000)]), 64);
    }
}
