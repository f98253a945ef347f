//! Upper estimates of the peak memory that processing a block takes.

/// Covers the block's columns, the buffers for sorting, a writer's output, and the spare capacity
/// of growing vectors.
pub(super) const BYTES_PER_ENTRY: usize = 96;
/// Covers the same for a row, with its label and a diagnostic.
const BYTES_PER_ROW: usize = 256;

pub(crate) fn estimate_block_bytes(
    row_count: usize,
    entry_count: usize,
    text_bytes: usize,
) -> usize {
    let parts = [(row_count, BYTES_PER_ROW), (entry_count, BYTES_PER_ENTRY), (text_bytes, 2)];
    parts.into_iter().map(|(count, size)| count.saturating_mul(size)).fold(0, usize::saturating_add)
}
