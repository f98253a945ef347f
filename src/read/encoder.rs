//! The hook through which a conversion encodes blocks on the worker threads.

use crate::block::{Block, DiagnosticText};
use crate::error::{Error, ErrorKind};
use crate::format::{ParseRequest, WriteBuffers};

pub(crate) trait BlockEncoder<V>: Send + Sync {
    /// Whether a block must have its position before it is encoded, for which workers may wait.
    fn needs_position(&self) -> bool {
        false
    }

    /// Whether [`observe`](Self::observe) must see every block from the start of the input.
    fn observes_blocks(&self) -> bool {
        false
    }

    /// Sees each block in file order, as it was parsed and before any rows are excluded.
    fn observe(&self, _request: ParseRequest, _block: &Block<V>) {}

    /// Whether the output has the qids of all sources in one column.
    fn merges_qids(&self) -> bool;

    /// Replaces the contents of `output`. After an error, it holds at most the earlier rows.
    fn encode(
        &self,
        request: ParseRequest,
        block: &mut Block<V>,
        output: &mut EncodedBlock,
    ) -> Result<(), EncodeError>;
}

/// An encoder's output for one block. Its buffers are reused.
#[derive(Default)]
pub(crate) struct EncodedBlock {
    pub bytes: Vec<u8>,
    pub compressed_bytes: Vec<u8>,
    pub buffers: WriteBuffers,
    #[cfg(feature = "arrow")]
    pub record_batch: Option<arrow_array::RecordBatch>,
}

pub(crate) enum EncodeError {
    /// The target cannot represent a row. The reader reports this at the row's line in the input.
    Row { row: usize, kind: ErrorKind, text: DiagnosticText },
    /// A failure that no row caused, such as that of a compressor.
    Output(Error),
}
