//! Concatenating small record batches. Each batch has a fixed cost: kilobytes in memory or in an
//! Arrow file, and a task for a worker.

use arrow_array::{Array, RecordBatch};
use arrow_select::concat::concat_batches;

use crate::error::Result;

/// A batch of this size is passed on without a copy.
const MIN_BATCH_BYTES: usize = 128 << 10;

#[derive(Default)]
pub(crate) struct Coalescer {
    /// A large batch or an error, which follows the small batches that were returned last.
    deferred: Option<Result<RecordBatch>>,
}

impl Coalescer {
    /// Calls `read_batch` until the batches reach [`MIN_BATCH_BYTES`] or it returns `None`.
    pub fn next_batch(
        &mut self,
        mut read_batch: impl FnMut() -> Result<Option<RecordBatch>>,
    ) -> Result<Option<RecordBatch>> {
        let (mut batches, mut total_bytes) = (Vec::new(), 0);
        while total_bytes < MIN_BATCH_BYTES && self.deferred.is_none() {
            let Some(result) = read_batch().transpose() else { break };
            match result.as_ref().map(count_bytes) {
                Ok(bytes) if bytes < MIN_BATCH_BYTES => {
                    total_bytes += bytes;
                    batches.extend(result);
                }
                _ => self.deferred = Some(result),
            }
        }
        match &batches[..] {
            [] => self.deferred.take().transpose(),
            [_] => Ok(batches.pop()),
            [first, ..] => Ok(Some(
                concat_batches(first.schema_ref(), &batches)
                    .expect("the batches are small and share a schema"),
            )),
        }
    }
}

/// Counts lengths, not capacities, which depend on the thread that built the batch.
fn count_bytes(batch: &RecordBatch) -> usize {
    let sizes = batch.columns().iter().map(|column| column.to_data().get_slice_memory_size());
    sizes.map(|size| size.unwrap_or(MIN_BATCH_BYTES)).sum()
}
