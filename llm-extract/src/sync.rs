//! Locks a mutex without a panic.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Ignores poisoning. Each update under our locks is one step, so a panic cannot leave it half made.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
