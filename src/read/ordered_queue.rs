//! Running numbered tasks on several threads, and taking their results in order.
//!
//! The calling thread takes the results, and runs a task itself whenever the next result is not
//! ready. A single-threaded read therefore needs no separate code path, and no thread is idle while
//! there is work.

use std::any::Any;
use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::task::Poll;
use std::time::Duration;

use crate::sync::lock;

/// How many tasks may be in flight per thread. This bounds memory, and absorbs uneven task sizes.
const TASKS_PER_THREAD: usize = 4;
/// How long the calling thread waits before it regains control, for example to report progress.
const POLL_TIMEOUT: Duration = Duration::from_millis(100);

/// The result of an attempt to run the next task.
pub(super) enum TaskStatus {
    /// With the task's index.
    Done(u64),
    /// The task's input has not arrived. Its producer must call [`OrderedQueue::notify`].
    Pending,
    /// No task remains. With the total number of tasks.
    End(u64),
}

/// Runs the next task, and leaves its result in the argument. That holds a recycled result, whose
/// buffers can be reused, or `None`.
pub(super) trait RunTask<T>: FnMut(&mut Option<T>) -> TaskStatus {}
impl<T, F: FnMut(&mut Option<T>) -> TaskStatus> RunTask<T> for F {}

pub(super) struct OrderedQueue<T> {
    state: Mutex<QueueState<T>>,
    has_changed: Condvar,
}

struct QueueState<T> {
    /// The results from `next_index` on, with gaps for the tasks that are still running.
    results: VecDeque<Option<T>>,
    next_index: u64,
    /// `None` until the end has been reached.
    task_count: Option<u64>,
    recycled: Vec<T>,
    /// How many more tasks may be running or waiting to be taken.
    free_slots: usize,
    /// Counts notifications, so that none is lost between running a task and waiting.
    generation: u64,
    waiter_count: usize,
    is_stopped: bool,
    panic: Option<Box<dyn Any + Send>>,
}

type StateGuard<'q, T> = MutexGuard<'q, QueueState<T>>;

impl<T> OrderedQueue<T> {
    pub fn new(thread_count: usize) -> Self {
        let state = QueueState {
            results: VecDeque::new(),
            next_index: 0,
            task_count: None,
            recycled: Vec::new(),
            free_slots: thread_count * TASKS_PER_THREAD,
            generation: 0,
            waiter_count: 0,
            is_stopped: false,
            panic: None,
        };
        OrderedQueue { state: Mutex::new(state), has_changed: Condvar::new() }
    }

    /// The next result in order, or `None` after the last. `Pending` after [`POLL_TIMEOUT`] without
    /// progress. Resumes the panic of any worker.
    pub fn poll_next(&self, mut run_task: impl RunTask<T>) -> Poll<Option<T>> {
        let mut state = lock(&self.state);
        loop {
            if let Some(panic) = state.panic.take() {
                drop(state);
                panic::resume_unwind(panic);
            } else if let Some(result) = state.results.front_mut().and_then(Option::take) {
                state.results.pop_front();
                state.next_index += 1;
                return Poll::Ready(Some(result));
            } else if state.task_count == Some(state.next_index) {
                return Poll::Ready(None);
            }
            let Some(relocked) = self.run_or_wait(state, &mut run_task) else {
                return Poll::Pending;
            };
            state = relocked;
        }
    }

    /// Frees the slot of a result that was taken, and makes its buffers available again.
    pub fn recycle(&self, result: T) {
        let mut state = lock(&self.state);
        state.recycled.push(result);
        state.free_slots += 1;
        self.notify_waiters(&mut state);
    }

    /// Runs tasks until none remains or the queue is stopped.
    pub fn run_worker(&self, mut run_task: impl RunTask<T>) {
        let result = panic::catch_unwind(AssertUnwindSafe(|| {
            let mut state = lock(&self.state);
            while !state.is_stopped && state.task_count.is_none() {
                state = self.run_or_wait(state, &mut run_task).unwrap_or_else(|| lock(&self.state));
            }
        }));
        if let Err(panic) = result {
            lock(&self.state).panic = Some(panic);
            self.stop();
        }
    }

    /// Makes the workers return after their current tasks.
    pub fn stop(&self) {
        lock(&self.state).is_stopped = true;
        self.notify();
    }

    pub fn notify(&self) {
        self.notify_waiters(&mut lock(&self.state));
    }

    fn notify_waiters(&self, state: &mut QueueState<T>) {
        state.generation += 1;
        // `notify_all` makes a system call even if no thread waits.
        if state.waiter_count > 0 {
            self.has_changed.notify_all();
        }
    }

    /// Runs a task if a slot is free, and otherwise waits for a change. `None` after a timeout.
    fn run_or_wait<'q>(
        &'q self,
        mut state: StateGuard<'q, T>,
        run_task: &mut impl RunTask<T>,
    ) -> Option<StateGuard<'q, T>> {
        let generation = state.generation;
        if state.free_slots > 0 && state.task_count.is_none() {
            state.free_slots -= 1;
            let mut result = state.recycled.pop();
            drop(state);
            let status = run_task(&mut result);
            state = lock(&self.state);
            match status {
                TaskStatus::Done(index) => {
                    let position = (index - state.next_index) as usize;
                    let length = state.results.len().max(position + 1);
                    state.results.resize_with(length, || None);
                    state.results[position] = result;
                    self.notify_waiters(&mut state);
                }
                TaskStatus::End(task_count) => {
                    state.task_count = Some(task_count);
                    self.notify_waiters(&mut state);
                }
                TaskStatus::Pending => {
                    state.recycled.extend(result);
                    state.free_slots += 1;
                }
            }
        }
        // This returns at once if the task above, or any other thread, has changed the state.
        state.waiter_count += 1;
        let is_unchanged = |state: &mut QueueState<T>| state.generation == generation;
        let wait_result = self.has_changed.wait_timeout_while(state, POLL_TIMEOUT, is_unchanged);
        let (mut state, timeout) = wait_result.unwrap_or_else(PoisonError::into_inner);
        state.waiter_count -= 1;
        (!timeout.timed_out()).then_some(state)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU64, Ordering};
    use std::thread;

    use super::*;

    /// The result of each of `task_count` tasks is its index.
    fn create_tasks(counter: &AtomicU64, task_count: u64) -> impl RunTask<u64> + Copy + Send {
        move |result: &mut Option<u64>| match counter.fetch_add(1, Ordering::SeqCst) {
            index if index >= task_count => TaskStatus::End(task_count),
            index => {
                // Uneven durations make tasks finish out of order.
                (0..index % 5).for_each(|_| thread::yield_now());
                *result = Some(index);
                TaskStatus::Done(index)
            }
        }
    }

    fn take_all(queue: &OrderedQueue<u64>, run_task: impl RunTask<u64> + Copy) -> Vec<u64> {
        let mut results = Vec::new();
        loop {
            match queue.poll_next(run_task) {
                Poll::Ready(Some(result)) => {
                    results.push(result);
                    queue.recycle(result);
                }
                Poll::Ready(None) => return results,
                Poll::Pending => {}
            }
        }
    }

    #[test]
    fn results_are_in_order_for_any_thread_count() {
        for thread_count in [1, 2, 5] {
            let (queue, counter) = (OrderedQueue::new(thread_count), AtomicU64::new(0));
            let run_task = create_tasks(&counter, 500);
            let results = thread::scope(|scope| {
                (1..thread_count).for_each(|_| {
                    _ = scope.spawn(|| queue.run_worker(create_tasks(&counter, 500)))
                });
                take_all(&queue, run_task)
            });
            assert!(results.into_iter().eq(0..500), "{thread_count} threads");
        }
    }

    #[test]
    fn a_worker_runs_a_bounded_number_of_tasks_ahead_until_it_is_stopped() {
        let (queue, counter) = (OrderedQueue::new(2), AtomicU64::new(0));
        thread::scope(|scope| {
            scope.spawn(|| queue.run_worker(create_tasks(&counter, u64::MAX)));
            while lock(&queue.state).waiter_count == 0 {
                thread::yield_now();
            }
            queue.stop();
        });
        assert_eq!(counter.into_inner(), 2 * TASKS_PER_THREAD as u64);
    }

    #[test]
    fn pending_input_times_out_without_losing_a_slot() {
        let queue = OrderedQueue::<u64>::new(1);
        assert_eq!(queue.poll_next(|_: &mut _| TaskStatus::Pending), Poll::Pending);
        assert_eq!(lock(&queue.state).free_slots, TASKS_PER_THREAD);
    }

    #[test]
    fn a_notification_during_a_task_is_not_lost() {
        let (queue, mut attempt_count) = (OrderedQueue::<u64>::new(1), 0);
        let result = queue.poll_next(|_: &mut _| {
            attempt_count += 1;
            queue.notify();
            if attempt_count == 1 { TaskStatus::Pending } else { TaskStatus::End(0) }
        });
        assert_eq!(result, Poll::Ready(None));
    }

    #[test]
    #[should_panic(expected = "the task fails")]
    fn the_panic_of_a_worker_reaches_the_caller() {
        let queue = OrderedQueue::<u64>::new(2);
        queue.run_worker(|_: &mut _| panic!("the task fails"));
        _ = queue.poll_next(|_: &mut _| TaskStatus::Pending);
    }
}
