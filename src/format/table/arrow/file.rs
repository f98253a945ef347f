//! Reading an Arrow or Parquet file in slices that split no event, and in a shard no query.

use arrow_array::RecordBatch;

use super::batch_source::BatchSource;
use super::ipc::open_ipc;
#[cfg(feature = "parquet")]
use super::parquet::open_parquet;
use super::read::BatchSlice;
use super::schema::{check_schema, read_metadata};
use super::types::id_at;
use crate::block::GroupBoundary;
use crate::config::{FileMetadata, FormatSpec, ReadConfig};
use crate::error::{Error, ErrorKind, Result};
use crate::io::FileCursor;
use crate::options::Format;

pub(crate) struct TableFile {
    source: BatchSource,
    /// Rows that have been read, but whose event may go on.
    held: Vec<RecordBatch>,
    is_checked: bool,
    fraction_read: f64,
}

impl TableFile {
    pub fn open(
        format: &'static FormatSpec,
        cursor: FileCursor,
    ) -> Result<(FileMetadata, TableFile)> {
        let source =
            if format.id == Format::Arrow { open_ipc(cursor) } else { open_parquet(cursor) }?;
        let stored = read_metadata(&source.schema, format)?;
        Ok((stored, TableFile { source, held: Vec::new(), is_checked: false, fraction_read: 0.0 }))
    }

    /// Whether the table has no rows.
    pub fn is_empty(&self) -> bool {
        self.source.is_empty
    }

    pub fn get_fraction_read(&self) -> f64 {
        self.fraction_read.min(1.0)
    }

    /// The next rows, and whether they are the last.
    pub fn next_slice(&mut self, config: &ReadConfig) -> Result<(BatchSlice, bool)> {
        if !std::mem::replace(&mut self.is_checked, true) {
            check_schema(&self.source.schema, config)?;
        }
        loop {
            let Some((batch, fraction_read)) = (self.source.read_batch)()? else {
                let batches = std::mem::take(&mut self.held);
                return Ok((
                    BatchSlice {
                        ends_event: config.syntax.has_events && !batches.is_empty(),
                        batches,
                    },
                    true,
                ));
            };
            self.fraction_read = fraction_read;
            let Some(last) = batch.num_rows().checked_sub(1) else { continue };
            let unit = if config.syntax.has_events { "event" } else { "qid" };
            let last_unit = id_at(&batch[unit], last);
            let may_go_on =
                config.syntax.has_events || config.rows.is_shard() && last_unit.is_some();
            let boundary = GroupBoundary(|row| id_at(&batch[unit], row).filter(|_| may_go_on));
            let kept = last + 1 - boundary.find_start(last);

            let mut batches = std::mem::take(&mut self.held);
            batches.extend((kept <= last).then(|| batch.slice(0, last + 1 - kept)));
            let [ends_event, ends_unit] = ["event", unit].map(|name| {
                let last_id = |batch: &RecordBatch| id_at(&batch[name], batch.num_rows() - 1);
                batches.last().is_some_and(|before| last_id(before) != last_id(&batch))
            });
            self.held.push(batch.slice(last + 1 - kept, kept));
            if ends_unit || !may_go_on {
                return Ok((BatchSlice { batches, ends_event }, false));
            }
            self.held.splice(0..0, batches);
            if self.held.iter().map(RecordBatch::get_array_memory_size).skip(2).sum::<usize>() / 8
                > config.limits.max_unit_bytes
            {
                return Err(Error::new(ErrorKind::UnitTooLong));
            }
        }
    }
}

#[cfg(not(feature = "parquet"))]
fn open_parquet(_: FileCursor) -> Result<BatchSource> {
    Err(Error::not_built("parquet"))
}
