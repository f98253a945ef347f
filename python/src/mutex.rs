//! Locking that ignores poisoning.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// PyO3 already reports the panic that poisoned `mutex`, so this does not panic again.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
