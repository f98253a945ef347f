//! A queue, bounded in bytes, between one producer thread and non-blocking consumers.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, PoisonError};
use std::task::Poll;

use crate::sync::lock;

pub(super) struct Prefetched<T> {
    pub item: T,
    /// The memory that it holds, which counts towards the queue's capacity.
    pub memory_bytes: usize,
    /// The work that it offers to a consumer, which determines when consumers are notified.
    pub work_bytes: usize,
}

pub(super) struct PrefetchQueue<T> {
    state: Mutex<PrefetchState<T>>,
    has_capacity: Condvar,
    capacity_bytes: usize,
}

struct PrefetchState<T> {
    items: VecDeque<Prefetched<T>>,
    memory_bytes: usize,
    is_producer_waiting: bool,
    is_finished: bool,
    is_cancelled: bool,
}

impl<T> PrefetchQueue<T> {
    pub fn new(capacity_bytes: usize) -> Self {
        let state = PrefetchState {
            items: VecDeque::new(),
            memory_bytes: 0,
            is_producer_waiting: false,
            is_finished: false,
            is_cancelled: false,
        };
        PrefetchQueue { state: Mutex::new(state), has_capacity: Condvar::new(), capacity_bytes }
    }

    /// Pushes the results of `produce` until it returns `None` or the queue is cancelled. If
    /// `produce` `may_block`, consumers are notified of each item before the next is requested.
    pub fn run_producer(
        &self,
        mut produce: impl FnMut() -> Option<Prefetched<T>>,
        notify: impl Fn(),
        may_block: bool,
    ) {
        let mut unreported_bytes = 0;
        loop {
            let next = produce();
            let mut state = lock(&self.state);
            state.is_finished = next.is_none();
            if let Some(next) = next {
                unreported_bytes += next.work_bytes;
                state.memory_bytes += next.memory_bytes;
                state.items.push_back(next);
            }
            let (is_finished, is_full) =
                (state.is_finished, state.memory_bytes > self.capacity_bytes);
            drop(state);
            // Waking a thread costs this one time, and this one is usually the bottleneck.
            if is_finished || is_full || may_block || unreported_bytes >= self.capacity_bytes / 16 {
                unreported_bytes = 0;
                notify();
            }
            let mut state = lock(&self.state);
            while state.memory_bytes > self.capacity_bytes && !state.is_cancelled {
                state.is_producer_waiting = true;
                state = self.has_capacity.wait(state).unwrap_or_else(PoisonError::into_inner);
            }
            if is_finished || state.is_cancelled {
                return;
            }
        }
    }

    /// The next item, or `None` after the last.
    pub fn poll_next(&self) -> Poll<Option<T>> {
        let mut state = lock(&self.state);
        let Some(next) = state.items.pop_front() else {
            return if state.is_finished { Poll::Ready(None) } else { Poll::Pending };
        };
        state.memory_bytes -= next.memory_bytes;
        // Resuming at half the capacity lets the producer run for a while between waits.
        if state.memory_bytes <= self.capacity_bytes / 2
            && std::mem::take(&mut state.is_producer_waiting)
        {
            self.has_capacity.notify_one();
        }
        Poll::Ready(Some(next.item))
    }

    /// Makes `run_producer` return after its current item.
    pub fn cancel(&self) {
        lock(&self.state).is_cancelled = true;
        self.has_capacity.notify_one();
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::thread;

    use super::*;

    /// Produces `items`, each of which takes one byte.
    fn create_producer(
        mut items: impl Iterator<Item = u32>,
    ) -> impl FnMut() -> Option<Prefetched<u32>> {
        move || items.next().map(|item| Prefetched { item, memory_bytes: 1, work_bytes: 1 })
    }

    fn wait_for_next(queue: &PrefetchQueue<u32>) -> Option<u32> {
        loop {
            match queue.poll_next() {
                Poll::Ready(next) => return next,
                Poll::Pending => thread::yield_now(),
            }
        }
    }

    #[test]
    fn delivers_every_item_in_order_through_a_small_queue() {
        let queue = PrefetchQueue::new(4);
        assert_eq!(queue.poll_next(), Poll::Pending);
        thread::scope(|scope| {
            scope.spawn(|| queue.run_producer(create_producer(0..1000), || {}, false));
            assert!(std::iter::from_fn(|| wait_for_next(&queue)).eq(0..1000));
        });
    }

    #[test]
    fn producer_waits_at_the_capacity_until_it_is_cancelled() {
        let queue = PrefetchQueue::new(10);
        thread::scope(|scope| {
            scope.spawn(|| queue.run_producer(create_producer(0..), || {}, false));
            while !lock(&queue.state).is_producer_waiting {
                thread::yield_now();
            }
            queue.cancel();
        });
        assert_eq!(lock(&queue.state).items.len(), 11);
    }

    #[test]
    fn notifications_are_batched_unless_the_producer_may_block() {
        let count_notifications = |may_block| {
            let count = Cell::new(0);
            let notify = || count.set(count.get() + 1);
            PrefetchQueue::new(160).run_producer(create_producer(0..100), notify, may_block);
            count.get()
        };
        // One more notification reports the end.
        assert_eq!((count_notifications(false), count_notifications(true)), (10 + 1, 100 + 1));
    }
}
