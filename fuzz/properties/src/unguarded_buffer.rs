//! Replaces `guarded_buffer.rs` on platforms without `mmap`. Out-of-bounds loads go undetected.

use std::ops::Deref;

pub struct GuardedBuffer(Box<[u8]>);

impl GuardedBuffer {
    pub fn new(data: &[u8], _ends_at_guard: bool) -> GuardedBuffer {
        GuardedBuffer(data.into())
    }
}

impl Deref for GuardedBuffer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}
