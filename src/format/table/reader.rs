//! Splitting a table into slices of rows, each of which becomes one block.

use std::ops::Range;

use super::arrays::Arrays;
#[cfg(feature = "arrow")]
use super::arrow::{BatchSlice, TableFile};
use super::copier::RowCopier;
use crate::config::{FileMetadata, FormatSpec, ReadConfig};
use crate::error::Result;
use crate::format::BlockBuilder;
use crate::io::FileCursor;
use crate::number::Float;

pub(crate) enum TableReader<'a> {
    /// With the rows that remain.
    Arrays(&'a Arrays<'a>, Range<usize>),
    #[cfg(feature = "arrow")]
    File(TableFile),
}

pub(crate) enum TableSlice<'a> {
    Arrays(&'a Arrays<'a>, Range<usize>),
    #[cfg(feature = "arrow")]
    Batches(BatchSlice),
}

impl<'a> TableReader<'a> {
    pub fn open_arrays(arrays: &'a Arrays<'a>) -> Result<(FileMetadata, Self)> {
        Ok((arrays.describe()?, TableReader::Arrays(arrays, 0..arrays.rows())))
    }

    #[cfg(feature = "arrow")]
    pub fn open_file(
        format: &'static FormatSpec,
        file: FileCursor,
    ) -> Result<(FileMetadata, Self)> {
        TableFile::open(format, file).map(|(metadata, file)| (metadata, TableReader::File(file)))
    }

    #[cfg(not(feature = "arrow"))]
    pub fn open_file(format: &'static FormatSpec, _: FileCursor) -> Result<(FileMetadata, Self)> {
        Err(crate::Error::not_built(format.id))
    }

    /// `None` if it borrows the caller's arrays.
    pub fn into_owned(self) -> Option<TableReader<'static>> {
        match self {
            TableReader::Arrays(..) => None,
            #[cfg(feature = "arrow")]
            TableReader::File(file) => Some(TableReader::File(file)),
        }
    }

    pub fn is_empty(&self) -> bool {
        match self {
            TableReader::Arrays(_, remaining) => remaining.is_empty(),
            #[cfg(feature = "arrow")]
            TableReader::File(file) => file.is_empty(),
        }
    }

    /// The next rows, which correspond to about `block_bytes` of text, and whether they are the last.
    pub fn next_slice(
        &mut self,
        config: &ReadConfig,
        block_bytes: usize,
    ) -> Result<(TableSlice<'a>, bool)> {
        match self {
            TableReader::Arrays(arrays, remaining) => {
                let start = remaining.start;
                remaining.start = arrays.find_slice_end(start, block_bytes, config.rows.is_shard());
                let slice = TableSlice::Arrays(arrays, start..remaining.start);
                Ok((slice, remaining.start == remaining.end))
            }
            #[cfg(feature = "arrow")]
            TableReader::File(file) => file
                .next_slice(config)
                .map(|(slice, is_last)| (TableSlice::Batches(slice), is_last)),
        }
    }

    pub fn get_fraction_read(&self) -> f64 {
        match self {
            TableReader::Arrays(_, remaining) => {
                remaining.start as f64 / remaining.end.max(1) as f64
            }
            #[cfg(feature = "arrow")]
            TableReader::File(file) => file.get_fraction_read(),
        }
    }
}

impl TableSlice<'_> {
    /// The number of lines that the rows would take as text.
    pub fn count_lines(&self) -> usize {
        match self {
            TableSlice::Arrays(_, rows) => rows.len(),
            #[cfg(feature = "arrow")]
            TableSlice::Batches(batches) => batches.count_lines(),
        }
    }

    pub fn count_rows_and_entries(&self) -> (usize, usize) {
        match self {
            TableSlice::Arrays(arrays, rows) => {
                (rows.len(), (arrays.offsets.at(rows.end) - arrays.offsets.at(rows.start)) as usize)
            }
            #[cfg(feature = "arrow")]
            TableSlice::Batches(batches) => batches.count_rows_and_entries(),
        }
    }

    /// Appends the rows to `builder`. Their strings replace the contents of `text`, which the spans
    /// of the block then refer to.
    pub fn copy_rows<V: Float>(self, builder: BlockBuilder<V>, text: &mut Vec<u8>) {
        let copier = &mut RowCopier::new(builder, text);
        match self {
            TableSlice::Arrays(arrays, rows) => arrays.copy_rows(rows, copier),
            #[cfg(feature = "arrow")]
            TableSlice::Batches(batches) => batches.copy_rows(copier),
        }
    }
}
