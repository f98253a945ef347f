//! A buffer adjacent to an unreadable guard page, so that an out-of-bounds SIMD load crashes.

use std::ops::Deref;
use std::{ptr, slice};

/// A multiple of the page size of every supported system.
const GUARD_SIZE: usize = 64 << 10;

pub struct GuardedBuffer {
    mapping: *mut u8,
    mapping_size: usize,
    data_offset: usize,
    data_length: usize,
}

#[expect(unsafe_code)]
impl GuardedBuffer {
    /// Copies `data` so that it ends directly before a guard page if `ends_at_guard`, and otherwise
    /// starts directly after one.
    pub fn new(data: &[u8], ends_at_guard: bool) -> GuardedBuffer {
        let data_length = data.len();
        let capacity = data_length.max(1).next_multiple_of(GUARD_SIZE);
        let mapping_size = capacity + 2 * GUARD_SIZE;
        let data_offset = GUARD_SIZE + if ends_at_guard { capacity - data_length } else { 0 };
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: the mapping is new, and the copy stays within the range that is made writable.
        unsafe {
            let mapping = libc::mmap(ptr::null_mut(), mapping_size, libc::PROT_NONE, flags, -1, 0);
            assert_ne!(mapping, libc::MAP_FAILED);
            let protection = libc::PROT_READ | libc::PROT_WRITE;
            assert_eq!(libc::mprotect(mapping.byte_add(GUARD_SIZE), capacity, protection), 0);
            let mapping = mapping.cast::<u8>();
            mapping.add(data_offset).copy_from(data.as_ptr(), data_length);
            GuardedBuffer { mapping, mapping_size, data_offset, data_length }
        }
    }
}

#[expect(unsafe_code)]
impl Deref for GuardedBuffer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: `new` initialized these bytes, and they stay mapped until `drop`.
        unsafe { slice::from_raw_parts(self.mapping.add(self.data_offset), self.data_length) }
    }
}

#[expect(unsafe_code)]
impl Drop for GuardedBuffer {
    fn drop(&mut self) {
        // SAFETY: `self` owns the mapping, and no borrow of it is alive.
        unsafe { libc::munmap(self.mapping.cast(), self.mapping_size) };
    }
}
