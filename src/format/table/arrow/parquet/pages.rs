//! The pages of a column chunk, with every count that sizes an allocation checked first.

use std::io::Read;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bytes::Bytes;
use parquet::basic::{Compression, Type};
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::Result;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::reader::{ChunkReader, Length};
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::schema::types::ColumnDescPtr;

use super::{codec, encoding, ensure_valid, probe_allocation};
use crate::io::FileCursor;

pub(super) struct CheckedPages {
    /// Parses headers and verifies checksums, but returns pages still compressed.
    raw_pages: SerializedPageReader<ChunkSource>,
    source: Arc<ChunkSource>,
    compression: Compression,
    column: ColumnDescPtr,
    /// How many more values, including nulls, the footer declares.
    remaining_values: u64,
}

impl CheckedPages {
    pub fn new(cursor: &FileCursor, chunk: &ColumnChunkMetaData) -> Result<CheckedPages> {
        let header_offset = chunk.byte_range().0.into();
        let source = Arc::new(ChunkSource { cursor: cursor.clone(), header_offset });
        let raw_chunk =
            chunk.clone().into_builder().set_compression(Compression::UNCOMPRESSED).build()?;
        Ok(CheckedPages {
            // The row count is used only with a page index.
            raw_pages: SerializedPageReader::new(source.clone(), &raw_chunk, 0, None)?,
            source,
            compression: chunk.compression(),
            column: chunk.column_descr_ptr(),
            remaining_values: chunk.num_values() as u64,
        })
    }

    fn decompress_page(&self, page: &mut Page, header_offset: u64) -> Result<()> {
        let (buffer, level_bytes) = match page {
            Page::DataPage { buf, .. } | Page::DictionaryPage { buf, .. } => (buf, 0),
            Page::DataPageV2 { is_compressed: false, .. } => return Ok(()),
            Page::DataPageV2 { buf, rep_levels_byte_len, def_levels_byte_len, .. } => {
                (buf, *rep_levels_byte_len as usize + *def_levels_byte_len as usize)
            }
        };
        if self.compression == Compression::UNCOMPRESSED {
            return Ok(());
        }
        let declared_size = self.source.read_uncompressed_size(header_offset, buffer.len());
        let (levels, input) =
            buffer.split_at_checked(level_bytes).ok_or_else(encoding::truncated)?;
        let mut output = levels.to_vec();
        let max_size = declared_size.unwrap_or(i32::MAX as usize).saturating_sub(level_bytes);
        // A page of nulls need not have a compressed stream.
        if max_size > 0 && !input.is_empty() {
            codec::decompress(self.compression, input, max_size, &mut output)?;
        }
        ensure_valid!(
            declared_size.is_none_or(|size| size == output.len()),
            "a page of column {} does not decompress to the {} bytes that it declares",
            self.column.path(),
            max_size + level_bytes
        );
        *buffer = output.into();
        Ok(())
    }

    fn check_counts(&mut self, page: &Page) -> Result<()> {
        let (column, value_count) = (self.column.path(), u64::from(page.num_values()));
        if page.is_dictionary_page() {
            let min_value_bits = match self.column.physical_type() {
                Type::BOOLEAN => 1,
                Type::INT64 | Type::DOUBLE => 64,
                _ => 32,
            };
            let size = page.buffer().len() as u64;
            ensure_valid!(
                value_count * min_value_bits <= size * 8,
                "the dictionary of column {column} declares {value_count} values in {size} bytes"
            );
            return Ok(());
        }
        ensure_valid!(
            value_count <= self.remaining_values,
            "a page of column {column} declares {value_count} values, but only {} remain",
            self.remaining_values
        );
        self.remaining_values -= value_count;
        // The decoder allocates all string lengths of a page at once.
        let values = encoding::split_page(page, &self.column)?.values;
        let length_count = encoding::count_delta_lengths(page.encoding(), values)?;
        ensure_valid!(
            length_count <= value_count,
            "a page of column {column} declares {length_count} string lengths for {value_count} values"
        );
        probe_allocation(length_count * 2 * size_of::<i32>() as u64)
    }
}

impl PageReader for CheckedPages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        let header_offset = self.source.header_offset.load(Ordering::Relaxed);
        let Some(mut page) = self.raw_pages.get_next_page()? else {
            ensure_valid!(
                self.remaining_values == 0,
                "column {} has {} fewer values than the footer declares",
                self.column.path(),
                self.remaining_values
            );
            return Ok(None);
        };
        self.decompress_page(&mut page, header_offset)?;
        self.check_counts(&page)?;
        Ok(Some(page))
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.raw_pages.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.get_next_page().map(drop)
    }
}

impl Iterator for CheckedPages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Result<Page>> {
        self.get_next_page().transpose()
    }
}

/// The file, tracking where page headers are. The crate does not expose a page's uncompressed size.
struct ChunkSource {
    cursor: FileCursor,
    /// The end of the page data that was read last.
    header_offset: AtomicU64,
}

impl ChunkSource {
    /// Reads the Thrift fields that start a header: the type, the uncompressed size and the
    /// compressed size. Returns `None` for another field order, which Thrift permits.
    fn read_uncompressed_size(&self, header_offset: u64, compressed_size: usize) -> Option<usize> {
        /// An `i32` whose field id is one more than the previous field's.
        const NEXT_I32_FIELD: u8 = 0x15;
        const MAX_FIELD_BYTES: usize = 6;
        let mut header = [0; 3 * MAX_FIELD_BYTES];
        FileCursor { position: header_offset, ..self.cursor.clone() }
            .read_exact(&mut header)
            .ok()?;
        let mut input = &header[..];
        let mut read_field = || {
            input = input.strip_prefix(&[NEXT_I32_FIELD])?;
            // Zigzag encoding doubles a non-negative value.
            usize::try_from(encoding::read_varint(&mut input).ok()? / 2).ok()
        };
        let [_, uncompressed_size, size] = [read_field()?, read_field()?, read_field()?];
        // The sizes differ if the crate skipped an index page.
        (size == compressed_size).then_some(uncompressed_size)
    }
}

impl Length for ChunkSource {
    fn len(&self) -> u64 {
        self.cursor.size
    }
}

impl ChunkReader for ChunkSource {
    type T = <FileCursor as ChunkReader>::T;

    fn get_read(&self, offset: u64) -> Result<Self::T> {
        self.cursor.get_read(offset)
    }

    fn get_bytes(&self, offset: u64, length: usize) -> Result<Bytes> {
        self.header_offset.store(offset + length as u64, Ordering::Relaxed);
        self.cursor.get_bytes(offset, length)
    }
}
