//! Locking without poisoning.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Ignores poisoning: a worker's panic is resumed on the calling thread, so it needs no second one.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
