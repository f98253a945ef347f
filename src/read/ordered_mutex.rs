//! A mutex that tasks acquire in the order of their indices.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use crate::sync::lock;

#[derive(Default)]
pub(super) struct OrderedMutex<T> {
    state: Mutex<OrderedState<T>>,
    has_advanced: Condvar,
}

#[derive(Default)]
struct OrderedState<T> {
    /// The task that may acquire the value next.
    next_index: u64,
    value: T,
}

/// One task's right to acquire the mutex once. Dropping it unused, as a panic does, waits for the
/// earlier tasks and then unblocks the next.
pub(super) struct OrderedGuard<'m, T> {
    mutex: &'m OrderedMutex<T>,
    index: u64,
}

impl<T> OrderedMutex<T> {
    /// Every index from 0 on must be reserved exactly once, or the later tasks wait forever.
    pub fn reserve(&self, index: u64) -> OrderedGuard<'_, T> {
        OrderedGuard { mutex: self, index }
    }

    /// Acquires the value regardless of the order.
    pub fn run_unordered<R>(&self, action: impl FnOnce(&mut T) -> R) -> R {
        action(&mut lock(&self.state).value)
    }
}

impl<T> OrderedGuard<'_, T> {
    fn wait_for_earlier_tasks(&self) -> MutexGuard<'_, OrderedState<T>> {
        let state = lock(&self.mutex.state);
        let state =
            self.mutex.has_advanced.wait_while(state, |state| state.next_index != self.index);
        state.unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs `action` after those of all earlier tasks.
    pub fn run<R>(self, action: impl FnOnce(&mut T) -> R) -> R {
        action(&mut self.wait_for_earlier_tasks().value)
    }
}

impl<T> Drop for OrderedGuard<'_, T> {
    fn drop(&mut self) {
        self.wait_for_earlier_tasks().next_index += 1;
        self.mutex.has_advanced.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;

    /// Runs `task` for each index on a thread of its own, starting with the last.
    fn run_in_reverse(task: impl Fn(u64, OrderedGuard<Vec<u64>>) + Sync) -> Vec<u64> {
        let mutex = OrderedMutex::default();
        thread::scope(|scope| {
            let (mutex, task) = (&mutex, &task);
            let spawn = |index| scope.spawn(move || task(index, mutex.reserve(index)));
            let threads: Vec<_> = (0..6).rev().map(spawn).collect();
            threads.into_iter().for_each(|thread| _ = thread.join());
        });
        mutex.run_unordered(std::mem::take)
    }

    #[test]
    fn tasks_run_in_index_order() {
        let order = run_in_reverse(|index, guard| guard.run(|order| order.push(index)));
        assert_eq!(order, [0, 1, 2, 3, 4, 5]);
    }

    #[test]
    fn an_unused_guard_or_a_panic_does_not_block_later_tasks() {
        let order = run_in_reverse(|index, guard| match index {
            1 => drop(guard),
            3 => guard.run(|_| panic!("task 3 fails")),
            _ => guard.run(|order| order.push(index)),
        });
        assert_eq!(order, [0, 2, 4, 5]);
    }
}
