//! Large allocations: growing vectors with few reallocations, and returning an error instead of
//! aborting when the process has a memory limit.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::error::{Error, ErrorKind, Result};

/// Smaller allocations are not checked against the memory limit.
pub(crate) const LARGE_ALLOCATION_BYTES: usize = 4 << 20;
/// The memory that must remain available for unchecked allocations.
const HEADROOM_BYTES: usize = 48 << 20;

/// The sum of all live [`Reservation`]s.
static RESERVED_BYTES: AtomicUsize = AtomicUsize::new(0);

/// Returns whether `RLIMIT_AS` or `RLIMIT_DATA` is set. Without a limit, the operating system
/// overcommits memory, so there is no allocation failure to predict.
pub(crate) fn has_memory_limit() -> bool {
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{Resource, getrlimit};
        [Resource::As, Resource::Data]
            .into_iter()
            .any(|resource| getrlimit(resource).current.is_some())
    }
    #[cfg(not(target_os = "linux"))]
    false
}

/// Returns whether `bytes` can be allocated in addition to all reservations and [`HEADROOM_BYTES`].
pub(crate) fn can_allocate(bytes: usize) -> bool {
    if !has_memory_limit() {
        return true;
    }
    let total_bytes = bytes.saturating_add(RESERVED_BYTES.load(Ordering::SeqCst) + HEADROOM_BYTES);
    // The pages are never touched. `black_box` keeps the allocation from being optimized out.
    let mut probe = Vec::<u8>::new();
    let is_allocated = probe.try_reserve_exact(total_bytes).is_ok();
    std::hint::black_box(probe);
    is_allocated
}

/// A number of bytes that a thread is about to allocate through infallible calls such as
/// `Vec::push`, which abort on failure. Until it is dropped, [`can_allocate`] counts them as used.
#[derive(Default)]
pub(crate) struct Reservation(usize);

impl Reservation {
    pub fn new(bytes: usize) -> Result<Reservation> {
        if bytes < LARGE_ALLOCATION_BYTES || !has_memory_limit() {
            return Ok(Reservation(0));
        }
        // The cap keeps the sum of all reservations from overflowing.
        let reservation = Reservation(bytes.min(usize::MAX / 1024));
        RESERVED_BYTES.fetch_add(reservation.0, Ordering::SeqCst);
        if can_allocate(0) { Ok(reservation) } else { Err(Error::new(ErrorKind::OutOfMemory)) }
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        if self.0 > 0 {
            RESERVED_BYTES.fetch_sub(self.0, Ordering::SeqCst);
        }
    }
}

/// Reserves capacity for at least `additional` more elements.
///
/// `input_fraction` is the fraction of the input that `array` will hold after they are added, and
/// is used to extrapolate the final length. Overestimating is cheap, because pages that are never
/// written use no physical memory. If the estimate cannot be allocated, it grows by an eighth.
pub(crate) fn reserve<T>(
    array: &mut Vec<T>,
    additional: usize,
    input_fraction: Option<f64>,
) -> Result<()> {
    let min_capacity = array.len() + additional;
    if min_capacity <= array.capacity() {
        return Ok(());
    }
    let growth_factor = match input_fraction {
        Some(1.0..) => 1.0,
        Some(input_fraction) => 1.0 + 1.25 * (1.0 - input_fraction) / input_fraction.max(1e-6),
        None => 2.0,
    };
    let estimate = ((min_capacity as f64 * growth_factor) as usize).max(min_capacity) - array.len();
    let try_grow = |&element_count: &usize| {
        let bytes = element_count.saturating_mul(size_of::<T>());
        let is_small = bytes.saturating_add(size_of_val(&array[..])) < LARGE_ALLOCATION_BYTES;
        (is_small || can_allocate(bytes)) && array.try_reserve_exact(element_count).is_ok()
    };
    [estimate, additional + min_capacity / 8]
        .iter()
        .any(try_grow)
        .then_some(())
        .ok_or_else(|| Error::new(ErrorKind::OutOfMemory))?;
    advise_huge_pages(array);
    Ok(())
}

#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "madvise has no safe wrapper for memory that a Vec owns")]
fn advise_huge_pages<T>(array: &mut Vec<T>) {
    let bytes = array.capacity() * size_of::<T>();
    if bytes < LARGE_ALLOCATION_BYTES {
        return;
    }
    // SAFETY: `sysconf` has no preconditions: it takes no pointer, and only reads a system
    // constant.
    let page_size = unsafe { libc::sysconf(libc::_SC_PAGESIZE) }.max(1) as usize;
    // Round the start down to a page boundary. Advising only part of the mapping would split it,
    // and `realloc` could then not grow it without copying.
    let page_offset = array.as_ptr().addr() % page_size;
    let start = array.as_mut_ptr().cast::<u8>().wrapping_sub(page_offset);
    // The result is ignored, because a failure only affects speed.
    // SAFETY: the range must be mapped, and the call must not modify memory. Every page of the
    // range overlaps the allocation of `array`, and `MADV_HUGEPAGE` preserves the contents.
    unsafe { libc::madvise(start.cast(), page_offset + bytes, libc::MADV_HUGEPAGE) };
}

#[cfg(not(target_os = "linux"))]
fn advise_huge_pages<T>(_: &mut Vec<T>) {}

/// Prefetches the cache line at `address`, which need not be valid. It has no effect except on
/// x86-64.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    #[expect(unsafe_code, reason = "stable Rust has no safe prefetch function")]
    // SAFETY: the CPU must support SSE, which is part of the x86-64 baseline. `address` has no
    // validity requirement, because a prefetch never faults.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
