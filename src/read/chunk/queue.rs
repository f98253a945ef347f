//! The chunks of all sources, in order.
//!
//! Without prefetch threads, the worker that requests a chunk splits it off. With N of them, each
//! opens, decodes and splits every Nth source, a bounded number of bytes ahead of the workers.

use std::collections::VecDeque;
use std::mem;
use std::sync::{Arc, Mutex};
use std::task::{Poll, ready};
use std::thread::{self, JoinHandle};

use super::boundary::SplitConfig;
use super::data::Chunk;
use super::iterator::{AssignedSource, ChunkIterator};
use crate::error::{Error, ErrorKind, Result};
use crate::read::prefetch::{PrefetchQueue, Prefetched};
use crate::sync::lock;

/// How far one prefetch thread may run ahead.
const PREFETCH_BYTES: usize = 8 << 20;
/// What even an empty chunk is assumed to cost.
const MIN_CHUNK_BYTES: usize = 4096;

pub(in crate::read) struct ChunkQueue<'a> {
    iterator: ChunkIterator<'a>,
    /// One for each prefetch thread.
    prefetch_queues: Vec<Arc<PrefetchQueue<Chunk<'a>>>>,
    /// Omits the threads that read a stream, since those can block indefinitely.
    joinable_threads: Vec<JoinHandle<()>>,
    /// Buffers that the prefetch threads can reuse.
    free_buffers: Arc<Mutex<Vec<Vec<u8>>>>,
    finished_source_count: usize,
    /// The number of chunks that have been returned.
    pub chunk_count: u64,
}

impl<'a> ChunkQueue<'a> {
    pub fn new(split: SplitConfig, sources: Vec<AssignedSource<'a>>) -> Self {
        ChunkQueue {
            iterator: ChunkIterator::new(split, sources.into()),
            prefetch_queues: Vec::new(),
            joinable_threads: Vec::new(),
            free_buffers: Arc::default(),
            finished_source_count: 0,
            chunk_count: 0,
        }
    }

    /// Replaces `chunk` by the next one and recycles its buffer. Returns `false` at the end.
    pub fn poll_next(&mut self, chunk: &mut Chunk<'a>) -> Poll<bool> {
        let next = match self.prefetch_queues.len() {
            0 => self.iterator.next_chunk(mem::take(&mut chunk.buffer)),
            count => ready!(self.prefetch_queues[self.finished_source_count % count].poll_next()),
        };
        let Some(next) = next else { return Poll::Ready(false) };
        self.finished_source_count += usize::from(next.info.is_last);
        self.chunk_count += 1;
        let used_buffer = mem::replace(chunk, next).buffer;
        if chunk.buffer.is_empty() {
            chunk.buffer = used_buffer;
        } else if !used_buffer.is_empty() {
            lock(&self.free_buffers).push(used_buffer);
        }
        Poll::Ready(true)
    }

    pub fn stop_prefetching(&mut self) {
        self.prefetch_queues.iter().for_each(|queue| queue.cancel());
        self.joinable_threads.drain(..).for_each(|thread| _ = thread.join());
    }
}

impl ChunkQueue<'static> {
    /// Distributes the sources over `thread_count` threads, which call `notify` when they have
    /// produced more chunks.
    pub fn start_prefetching(
        &mut self,
        thread_count: usize,
        notify: impl Fn() + Clone + Send + 'static,
    ) -> Result<()> {
        let mut assignments: Vec<_> = (0..thread_count).map(|_| VecDeque::new()).collect();
        for (index, source) in self.iterator.pending_sources.drain(..).enumerate() {
            assignments[index % thread_count].push_back(source);
        }
        for sources in assignments {
            let may_block = sources.iter().any(|source| source.part.size.is_none());
            let mut iterator = ChunkIterator::new(self.iterator.split.clone(), sources);
            let (free_buffers, notify) = (self.free_buffers.clone(), notify.clone());
            let produce = move || {
                let buffer = lock(&free_buffers).pop().unwrap_or_default();
                let chunk = iterator.next_chunk_catching_panic(buffer)?;
                Some(measure_chunk(chunk, iterator.split.chunk_bytes))
            };
            let queue = Arc::new(PrefetchQueue::new(PREFETCH_BYTES));
            self.prefetch_queues.push(queue.clone());
            let thread = thread::Builder::new()
                .name("featline-prefetch".into())
                .spawn(move || queue.run_producer(produce, notify, may_block))
                .map_err(|cause| Error::io(ErrorKind::OutOfMemory, cause))?;
            self.joinable_threads.extend((!may_block).then_some(thread));
        }
        Ok(())
    }
}

fn measure_chunk(chunk: Chunk, chunk_bytes: usize) -> Prefetched<Chunk> {
    let work_bytes = chunk.length.max(MIN_CHUNK_BYTES);
    // The size of decoded table rows is not measured, so this is an estimate.
    let table_bytes = if chunk.table_rows.is_some() { 8 * chunk_bytes } else { 0 };
    let memory_bytes = work_bytes.max(chunk.buffer.len()).max(table_bytes);
    Prefetched { item: chunk, memory_bytes, work_bytes }
}
