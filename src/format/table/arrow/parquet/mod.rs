//! Parquet as a source of record batches.
//!
//! The `parquet` crate allocates whatever a page declares, and has one batch size for a file. So
//! it gets its pages from [`pages`], and each row group gets a reader of its own.

mod batch_size;
mod codec;
mod encoding;
mod pages;

use std::sync::Arc;
use std::{io, iter};

use arrow_array::RecordBatch;
use arrow_schema::DataType;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ParquetRecordBatchReader, RowGroups};
use parquet::arrow::{FieldLevels, ProjectionMask, parquet_to_arrow_field_levels};
use parquet::basic::Compression;
use parquet::column::page::{PageIterator, PageReader};
use parquet::errors::Result;
use parquet::file::metadata::{ParquetMetaData, RowGroupMetaData};
use parquet::file::reader::{ChunkReader, Length};

use super::batch_source::{BatchSource, catch_errors};
use super::coalesce::Coalescer;
use crate::io::FileCursor;
use pages::CheckedPages;

/// Returns an error with a formatted message unless the condition holds.
macro_rules! ensure_valid {
    ($condition:expr, $($message:tt)+) => {
        let is_valid: bool = $condition;
        if !is_valid {
            return Err(parquet::errors::ParquetError::General(format!($($message)+)));
        }
    };
}
use ensure_valid;

pub(super) fn open_parquet(cursor: FileCursor) -> crate::Result<BatchSource> {
    let file = catch_errors(|| ArrowReaderMetadata::load(&cursor, Default::default()))?;
    let mut reader = catch_errors(|| Reader::new(cursor, &file))?;
    let mut chunks = file.metadata().row_groups().iter().flat_map(RowGroupMetaData::columns);
    if chunks.any(|chunk| matches!(chunk.compression(), Compression::ZSTD(_))) {
        crate::io::compression::Compression::Zstd.check_enabled()?;
    }
    let (row_count, mut rows_read) = (file.metadata().file_metadata().num_rows(), 0);
    let mut coalescer = Coalescer::default();
    let read_batch = move || {
        let batch = coalescer.next_batch(|| catch_errors(|| reader.read_batch()))?;
        Ok(batch.map(|batch| {
            rows_read += batch.num_rows();
            (batch, rows_read as f64 / row_count as f64)
        }))
    };
    let (schema, is_empty) = (file.schema().clone(), row_count == 0);
    Ok(BatchSource { schema, is_empty, read_batch: Box::new(read_batch) })
}

struct Reader {
    cursor: FileCursor,
    metadata: Arc<ParquetMetaData>,
    projection: ProjectionMask,
    levels: FieldLevels,
    next_group_index: usize,
    /// The batches of the current row group.
    batches: Option<ParquetRecordBatchReader>,
    /// How many more rows the footer declares for it.
    remaining_rows: i64,
}

impl Reader {
    fn new(cursor: FileCursor, file: &ArrowReaderMetadata) -> Result<Reader> {
        check_footer(file.metadata(), cursor.size)?;
        let (schema, fields) = (file.parquet_schema(), file.schema().fields());
        let columns = (0..fields.len()).filter(|&index| is_supported(fields[index].data_type()));
        let projection = ProjectionMask::roots(schema, columns);
        Ok(Reader {
            cursor,
            metadata: file.metadata().clone(),
            levels: parquet_to_arrow_field_levels(schema, projection.clone(), Some(fields))?,
            projection,
            next_group_index: 0,
            batches: None,
            remaining_rows: 0,
        })
    }

    fn read_batch(&mut self) -> Result<Option<RecordBatch>> {
        loop {
            if let Some(batch) = self.batches.as_mut().and_then(Iterator::next).transpose()? {
                self.remaining_rows -= batch.num_rows() as i64;
                return Ok(Some(batch));
            }
            self.batches = None;
            ensure_valid!(
                self.remaining_rows == 0,
                "the row count of row group {} differs from the footer's by {}",
                self.next_group_index - 1,
                -self.remaining_rows
            );
            let Some(group) = self.metadata.row_groups().get(self.next_group_index) else {
                return Ok(None);
            };
            (self.next_group_index, self.remaining_rows) =
                (self.next_group_index + 1, group.num_rows());
            if group.num_rows() > 0 {
                self.batches = Some(self.open_row_group(group)?);
            }
        }
    }

    fn open_row_group(&self, group: &RowGroupMetaData) -> Result<ParquetRecordBatchReader> {
        let chunks = (0..group.num_columns())
            .filter(|&index| self.projection.leaf_included(index))
            .map(|index| group.column(index));
        let batch_size = batch_size::choose_batch_size(&self.cursor, chunks, group.num_rows())?;
        let source = RowGroupSource { reader: self, group };
        ParquetRecordBatchReader::try_new_with_row_groups(&self.levels, &source, batch_size, None)
    }
}

/// Whether a column of featline's schema can have this type. Other columns are not decoded: in a
/// fixed-size type, even a null takes the size that the footer declares.
fn is_supported(data_type: &DataType) -> bool {
    use DataType::*;
    match data_type {
        List(item) => is_supported(item.data_type()),
        Struct(fields) => fields.iter().all(|field| is_supported(field.data_type())),
        other => {
            matches!(other, Boolean | UInt32 | UInt64 | Int64 | Float32 | Float64 | Utf8 | Binary)
        }
    }
}

/// Checks the counts against each other and the file size. Reading checks them against the pages.
fn check_footer(metadata: &ParquetMetaData, file_size: u64) -> Result<()> {
    for group in metadata.row_groups() {
        let row_count = group.num_rows();
        for chunk in group.columns() {
            let (column, value_count) = (chunk.column_path(), chunk.num_values());
            ensure_valid!(
                (1..=value_count).contains(&row_count) || (row_count, value_count) == (0, 0),
                "column {column} declares {value_count} values in {row_count} rows"
            );
            let offset = chunk.dictionary_page_offset().unwrap_or(chunk.data_page_offset());
            let length = chunk.compressed_size();
            ensure_valid!(
                offset >= 0 && length >= 0 && offset as u64 + length as u64 <= file_size,
                "column {column} declares {length} bytes at offset {offset}, in a file of {file_size}"
            );
        }
    }
    let actual: i128 = metadata.row_groups().iter().map(|group| i128::from(group.num_rows())).sum();
    let declared = metadata.file_metadata().num_rows();
    ensure_valid!(
        actual == declared.into(),
        "the footer declares {declared} rows, but its row groups have {actual}"
    );
    Ok(())
}

/// Returns an error if `bytes` cannot be allocated, where the `parquet` crate would abort.
fn probe_allocation(bytes: u64) -> Result<()> {
    let mut probe = Vec::<u8>::new();
    probe.try_reserve_exact(bytes.try_into().unwrap_or(usize::MAX)).map_err(io::Error::from)?;
    // The optimizer may remove an unused allocation.
    std::hint::black_box(probe);
    Ok(())
}

struct RowGroupSource<'a> {
    reader: &'a Reader,
    group: &'a RowGroupMetaData,
}

impl RowGroups for RowGroupSource<'_> {
    fn num_rows(&self) -> usize {
        self.group.num_rows() as usize
    }

    fn column_chunks(&self, index: usize) -> Result<Box<dyn PageIterator>> {
        let chunk = self.group.column(index);
        Ok(Box::new(SingleChunk(Some(CheckedPages::new(&self.reader.cursor, chunk)?))))
    }

    fn row_groups(&self) -> Box<dyn Iterator<Item = &RowGroupMetaData> + '_> {
        Box::new(iter::once(self.group))
    }

    fn metadata(&self) -> &ParquetMetaData {
        &self.reader.metadata
    }
}

struct SingleChunk(Option<CheckedPages>);

impl Iterator for SingleChunk {
    type Item = Result<Box<dyn PageReader>>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(Ok(Box::new(self.0.take()?)))
    }
}

impl PageIterator for SingleChunk {}

impl Length for FileCursor {
    fn len(&self) -> u64 {
        self.size
    }
}

impl ChunkReader for FileCursor {
    type T = io::BufReader<FileCursor>;

    fn get_read(&self, position: u64) -> Result<Self::T> {
        Ok(io::BufReader::new(FileCursor { position, ..self.clone() }))
    }

    fn get_bytes(&self, position: u64, length: usize) -> Result<bytes::Bytes> {
        Ok(self.read_bytes_at(position, length)?.into())
    }
}
