//! The threads of one read. There is no global pool, because that would hang after `fork`.

use std::sync::{Arc, Mutex};
use std::task::{Poll, ready};
use std::thread::{self, JoinHandle, Scope};

use super::chunk::ChunkQueue;
use super::encoder::EncodedBlock;
use super::ordered_queue::{OrderedQueue, TaskStatus};
use super::schedule::Schedule;
use super::skipped_lines::SkippedLines;
use super::task::{ChunkTask, SharedState};
use crate::block::Block;
use crate::error::{Error, Result};
use crate::number::Float;
use crate::sync::lock;
use crate::transform::Pipeline;

/// A pool with the lifetime that its threads need.
pub(super) enum Pool<'a, V> {
    /// The workers run in the background until the pool is stopped.
    Owned(WorkerPool<'static, V>),
    /// The input borrows the caller's memory, so workers can exist only within a thread scope.
    Borrowed(WorkerPool<'a, V>),
}

/// Evaluates `$body` for either variant of a [`Pool`].
macro_rules! with_pool {
    ($pool:expr, |$inner:ident| $body:expr) => {
        match $pool {
            Pool::Owned($inner) => $body,
            Pool::Borrowed($inner) => $body,
        }
    };
}

/// The finished task that the calling thread took last.
pub(super) struct CurrentTask<'p, V> {
    pub block: &'p mut Block<V>,
    pub text: &'p [u8],
    pub encoded: &'p mut EncodedBlock,
    skipped_lines: &'p SkippedLines<'p>,
    preceding_lines: u64,
}

impl<'p, V> CurrentTask<'p, V> {
    /// A function that returns the number of the source's lines before the block. In a shard, its
    /// first call reads the earlier part of the file.
    pub fn get_line_counter(&self) -> impl Fn() -> u64 + use<'p, V> {
        let (skipped_lines, preceding_lines) = (self.skipped_lines, self.preceding_lines);
        move || skipped_lines.count() + preceding_lines
    }
}

/// What else a finished task reports.
pub(super) struct TaskSummary {
    pub stored_bytes: u64,
    /// The error that ends the source after the task's block.
    pub error: Option<Error>,
}

impl<'a, V: Float> Pool<'a, V> {
    pub fn start(shared: Arc<SharedState<V>>, schedule: Schedule<'a>) -> Result<Self> {
        if schedule.is_borrowed() {
            return Ok(Pool::Borrowed(WorkerPool::new(shared, schedule)));
        }
        let prefetch_thread_count = schedule.prefetch_thread_count;
        let mut pool = WorkerPool::new(shared, schedule.into_owned());
        if prefetch_thread_count > 0 {
            let tasks = pool.worker.tasks.clone();
            lock(&pool.worker.chunks)
                .start_prefetching(prefetch_thread_count, move || tasks.notify())?;
        }
        // If the system cannot start a thread, the others do its work.
        for _ in 1..pool.worker_count {
            let worker = pool.worker.clone();
            pool.threads.extend(create_thread_builder().spawn(move || worker.run()));
        }
        Ok(Pool::Owned(pool))
    }

    /// Starts the workers of a borrowed input. They exit when the result is dropped.
    pub fn spawn_scoped_workers<'scope>(
        &self,
        scope: &'scope Scope<'scope, '_>,
    ) -> Option<StopOnDrop<'a, V>>
    where
        'a: 'scope,
    {
        let Pool::Borrowed(pool) = self else { return None };
        for _ in 1..pool.worker_count {
            let worker = pool.worker.clone();
            _ = create_thread_builder().spawn_scoped(scope, move || worker.run());
        }
        Some(StopOnDrop(pool.worker.tasks.clone()))
    }

    /// Recycles the current task, and makes the next one current. `None` after the last.
    pub fn poll_next(&mut self) -> Poll<Option<TaskSummary>> {
        with_pool!(self, |pool| pool.poll_next())
    }

    #[inline]
    pub fn get_current(&mut self) -> Option<CurrentTask<'_, V>> {
        with_pool!(self, |pool| pool.get_current())
    }

    pub fn stop(&mut self) {
        with_pool!(self, |pool| pool.stop())
    }
}

pub(super) struct StopOnDrop<'a, V>(Arc<OrderedQueue<ChunkTask<'a, V>>>);

impl<V> Drop for StopOnDrop<'_, V> {
    fn drop(&mut self) {
        self.0.stop();
    }
}

fn create_thread_builder() -> thread::Builder {
    thread::Builder::new().name("featline".into())
}

/// What a thread needs in order to run tasks.
#[derive(Clone)]
struct Worker<'a, V> {
    shared: Arc<SharedState<V>>,
    chunks: Arc<Mutex<ChunkQueue<'a>>>,
    tasks: Arc<OrderedQueue<ChunkTask<'a, V>>>,
}

impl<'a, V: Float> Worker<'a, V> {
    fn create_pipeline(&self) -> Pipeline<V> {
        Pipeline::new(&self.shared.config, self.shared.projection)
    }

    fn run(&self) {
        let mut pipeline = self.create_pipeline();
        self.tasks.run_worker(|task: &mut _| self.run_next_task(task, &mut pipeline));
    }

    fn run_next_task(
        &self,
        task: &mut Option<ChunkTask<'a, V>>,
        pipeline: &mut Pipeline<V>,
    ) -> TaskStatus {
        let task = task.get_or_insert_with(|| self.shared.create_task());
        let mut chunks = lock(&self.chunks);
        let index = match chunks.poll_next(&mut task.chunk) {
            Poll::Ready(true) => chunks.chunk_count - 1,
            Poll::Ready(false) => return TaskStatus::End(chunks.chunk_count),
            Poll::Pending => return TaskStatus::Pending,
        };
        drop(chunks);
        self.shared.run_task(index, task, pipeline);
        TaskStatus::Done(index)
    }
}

pub(super) struct WorkerPool<'a, V> {
    /// The calling thread is a worker too.
    worker: Worker<'a, V>,
    pipeline: Pipeline<V>,
    worker_count: usize,
    threads: Vec<JoinHandle<()>>,
    current: Option<ChunkTask<'a, V>>,
    /// Of the current task's source.
    skipped_lines: SkippedLines<'a>,
}

impl<'a, V: Float> WorkerPool<'a, V> {
    fn new(shared: Arc<SharedState<V>>, schedule: Schedule<'a>) -> Self {
        let Schedule { split, sources, worker_count, .. } = schedule;
        let chunks = Arc::new(Mutex::new(ChunkQueue::new(split, sources)));
        let worker = Worker { shared, chunks, tasks: Arc::new(OrderedQueue::new(worker_count)) };
        WorkerPool {
            pipeline: worker.create_pipeline(),
            worker,
            worker_count,
            threads: Vec::new(),
            current: None,
            skipped_lines: SkippedLines::default(),
        }
    }

    fn poll_next(&mut self) -> Poll<Option<TaskSummary>> {
        let WorkerPool { worker, pipeline, current, .. } = self;
        if let Some(task) = current.take() {
            worker.tasks.recycle(task);
        }
        let next =
            ready!(worker.tasks.poll_next(|task: &mut _| worker.run_next_task(task, pipeline)));
        Poll::Ready(next.map(|task| {
            let task = current.insert(task);
            worker.shared.ensure_position(task);
            if task.chunk.info.is_first {
                self.skipped_lines = SkippedLines::before(&task.chunk);
            }
            TaskSummary {
                stored_bytes: task.chunk.info.stored_bytes,
                error: task.chunk.error.take(),
            }
        }))
    }

    #[inline]
    fn get_current(&mut self) -> Option<CurrentTask<'_, V>> {
        let ChunkTask { chunk, block, encoded, preceding_lines } = self.current.as_mut()?;
        let (skipped_lines, preceding_lines) = (&self.skipped_lines, preceding_lines.unwrap_or(0));
        Some(CurrentTask { block, text: chunk.get_text(), encoded, skipped_lines, preceding_lines })
    }
}

impl<V> WorkerPool<'_, V> {
    fn stop(&mut self) {
        self.worker.tasks.stop();
        self.threads.drain(..).for_each(|thread| _ = thread.join());
        lock(&self.worker.chunks).stop_prefetching();
    }
}

impl<V> Drop for WorkerPool<'_, V> {
    fn drop(&mut self) {
        self.stop();
    }
}
