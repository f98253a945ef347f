//! An Arrow IPC file as a source of record batches.
//!
//! `arrow_ipc` checks the counts within a batch against its buffers, and decompresses a large
//! buffer incrementally. Only the lengths in the footer need a check here.

use arrow_ipc::Block;
use arrow_ipc::reader::{FileReader, read_footer_length};
use arrow_schema::ArrowError;

use super::batch_source::{BatchSource, catch_errors};
use crate::error::Result;
use crate::io::FileCursor;

pub(super) fn open_ipc(cursor: FileCursor) -> Result<BatchSource> {
    let blocks = catch_errors(|| read_blocks(&cursor))?;
    let is_empty = blocks.iter().all(|block| is_empty_batch(&cursor, block).unwrap_or(false));
    let mut reader = catch_errors(|| FileReader::try_new(cursor, None))?;
    let (schema, batch_count, mut batches_read) = (reader.schema(), blocks.len(), 0);
    let read_batch = move || {
        let batch = catch_errors(|| reader.next().transpose())?;
        batches_read += 1;
        Ok(batch.map(|batch| (batch, batches_read as f64 / batch_count as f64)))
    };
    Ok(BatchSource { schema, is_empty, read_batch: Box::new(read_batch) })
}

/// Returns the locations of the record batches. The reader allocates whatever length a block
/// declares, so every block must lie within the file.
fn read_blocks(cursor: &FileCursor) -> Result<Vec<Block>, ArrowError> {
    let corrupt = || ArrowError::IpcError("the footer is corrupt".into());
    let end = cursor.size.saturating_sub(10);
    let length =
        read_footer_length(cursor.read_bytes_at(end, 10)?.try_into().map_err(|_| corrupt())?)?;
    let start = end.checked_sub(length as u64).ok_or_else(corrupt)?;
    let bytes = cursor.read_bytes_at(start, length)?;
    let footer = arrow_ipc::root_as_footer(&bytes).map_err(|_| corrupt())?;
    let is_in_file = |block: &Block| {
        let parts = [block.offset(), block.metaDataLength().into(), block.bodyLength()];
        let end =
            parts.into_iter().try_fold(0_u64, |sum, part| sum.checked_add(part.try_into().ok()?));
        end.is_some_and(|end| end <= start)
    };
    let batches = footer.recordBatches().into_iter().flatten();
    if !batches.clone().chain(footer.dictionaries().into_iter().flatten()).all(is_in_file) {
        return Err(corrupt());
    }
    Ok(batches.copied().collect())
}

/// Returns `None` if the batch's metadata is corrupt, which reading the batch will report.
fn is_empty_batch(cursor: &FileCursor, block: &Block) -> Option<bool> {
    let bytes =
        cursor.read_bytes_at(block.offset() as u64, block.metaDataLength() as usize).ok()?;
    // An optional continuation marker and a length precede the message.
    let message = bytes.strip_prefix(&[0xff; 4]).unwrap_or(&bytes).get(4..)?;
    let batch = arrow_ipc::root_as_message(message).ok()?.header_as_record_batch()?;
    Some(batch.length() == 0 && batch.nodes()?.iter().all(|node| node.length() == 0))
}
