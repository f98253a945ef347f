//! A global allocator that records the calling thread's allocations and can make them fail.
//!
//! The state is thread-local, so that tests can run in parallel. Set `threads=1` in code that is
//! passed to [`measure_allocations`] or [`with_allocation_limit`]: workers are not tracked.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// The allocation requests of one thread, including those that failed.
#[derive(Clone, Copy, Debug, Default)]
pub struct AllocationStats {
    pub count: u64,
    pub max_size: usize,
}

thread_local! {
    static STATS: Cell<AllocationStats> =
        const { Cell::new(AllocationStats { count: 0, max_size: 0 }) };
    static SIZE_LIMIT: Cell<usize> = const { Cell::new(usize::MAX) };
}

struct TrackingAllocator;

#[global_allocator]
static ALLOCATOR: TrackingAllocator = TrackingAllocator;

// SAFETY: each call is forwarded to `System`, or returns null to signal allocation failure.
#[expect(unsafe_code, reason = "`GlobalAlloc` is an unsafe trait")]
unsafe impl GlobalAlloc for TrackingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let AllocationStats { count, max_size } = STATS.get();
        STATS.set(AllocationStats { count: count + 1, max_size: max_size.max(layout.size()) });
        if layout.size() > SIZE_LIMIT.get() {
            return std::ptr::null_mut();
        }
        // SAFETY: the caller upholds the contract of `GlobalAlloc::alloc`.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the pointer came from `System`, with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// Runs `operation`, and returns the allocations that it requested on this thread.
pub fn measure_allocations(operation: impl FnOnce()) -> AllocationStats {
    STATS.take();
    operation();
    STATS.get()
}

/// Runs `operation` while any allocation on this thread above `max_size` bytes fails.
pub fn with_allocation_limit<R>(max_size: usize, operation: impl FnOnce() -> R) -> R {
    SIZE_LIMIT.set(max_size);
    let result = operation();
    SIZE_LIMIT.set(usize::MAX);
    result
}
