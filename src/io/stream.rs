//! Bytes that can be read only in order.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

pub(crate) type Stream = Box<dyn Read + Send>;

/// Counts the bytes below any decoders, for progress reports.
pub(crate) struct CountingReader {
    pub stream: Stream,
    pub byte_count: Arc<AtomicU64>,
}

impl Read for CountingReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // Not every decoder can resume after `Interrupted`, so it is retried here.
        loop {
            match self.stream.read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
                Ok(count) => {
                    self.byte_count.fetch_add(count as u64, Ordering::Relaxed);
                    return Ok(count);
                }
            }
        }
    }
}
