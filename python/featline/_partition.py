"""Partitions a dataset among ranks, and each rank's part among its workers.

A rank's part never depends on any rank's worker count, and its division among workers never
depends on the epoch. A group is a query, an event, or a row that is in neither.
"""

import collections
import itertools
import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ._batches import compute_group_sizes, run_prepass
from ._matrix import Array
from ._read_spec import ReadSpec

# A worker parses and skips up to one chunk, to find where its part starts.
_CHUNK_BYTES = 8 << 20
_MAX_CHUNKS = 4096


class GroupRange(NamedTuple):
    """The groups `start:stop` of the rows that `spec` reads."""

    spec: ReadSpec
    start: int = 0
    stop: int | None = None


class Worker(NamedTuple):
    """One worker of one rank."""

    rank: int
    rank_count: int
    worker_index: int
    worker_count: int

    def select_range(self, items_per_rank: int) -> range:
        """Return this worker's items, if they are numbered consecutively across all ranks."""
        start, stop = (
            self.rank * items_per_rank + items_per_rank * index // self.worker_count
            for index in (self.worker_index, self.worker_index + 1)
        )
        return range(start, stop)


def select_shard(spec: ReadSpec, worker: Worker) -> GroupRange:
    """Return the worker's part as a byte range, which requires no counting pass."""
    shard_count = worker.rank_count * worker.worker_count
    if shard_count == 1:
        return GroupRange(spec)
    shard_index = worker.rank * worker.worker_count + worker.worker_index
    shard = spec.with_options(shard=(shard_index, shard_count))
    # Shards split compressed files into blocks if they outnumber the sources, and all ranks must
    # agree on that. Empty sources make it depend on the rank count alone.
    if 1 < worker.rank_count <= (file_count := len(spec.detect_metadata()["files"])):
        shard.sources = [*spec.sources, *[b""] * (shard_count - file_count)]
    return GroupRange(shard)


class _ChunkSlice(NamedTuple):
    """The groups `start:stop` of one chunk."""

    chunk: int
    start: int
    stop: int


class GroupCounts:
    """The number of groups in each chunk of an input. Counting takes one pass."""

    def __init__(self, spec: ReadSpec) -> None:
        self._spec, self._file_sizes = spec, _get_file_sizes(spec)
        self._byte_ranges = _split_into_chunks(spec, sum(self._file_sizes))
        self._group_counts = [0] * len(self._byte_ranges)
        self.row_count = self.width = 0
        for chunk in range(len(self._byte_ranges)):
            for batch in run_prepass(self._get_chunk_spec(chunk)):
                self._group_counts[chunk] += len(compute_group_sizes(batch))
                self.row_count += len(batch)
                self.width = max(self.width, batch.X.shape[1])

    def count_batches(self, batch_size: int, rank_count: int) -> int:
        """Return the batch count per rank: none empty, and at most `batch_size` rows on average."""
        batch_count = -(-self.row_count // (batch_size * rank_count))
        return min(batch_count, sum(self._group_counts) // rank_count)

    def select_batches(
        self, worker: Worker, batch_count: int, rng: np.random.Generator | None
    ) -> tuple[list[GroupRange], "FixedBatchEnds"]:
        """Return the worker's part, if each rank gets `batch_count` batches.

        `rng` shuffles the chunks, and must be in the same state in every worker.
        """
        if _get_file_sizes(self._spec) != self._file_sizes:
            raise ValueError("the files have changed since `even_batches` counted their rows")
        total_groups = sum(self._group_counts)
        total_batches = max(batch_count * worker.rank_count, 1)

        def find_first_group(batch: int) -> int:
            return total_groups * batch // total_batches

        chunks = [_ChunkSlice(chunk, 0, count) for chunk, count in enumerate(self._group_counts)]
        sort_keys = np.arange(len(chunks)) if rng is None else rng.permutation(len(chunks))
        chunks.sort(key=lambda item: int(sort_keys[item.chunk]))
        rank_start = find_first_group(worker.rank * batch_count)
        rank_stop = find_first_group((worker.rank + 1) * batch_count)
        rank_slices = sorted(_select_groups(chunks, rank_start, rank_stop))

        batches = worker.select_range(batch_count)
        boundaries = [find_first_group(batch) - rank_start for batch in (*batches, batches.stop)]
        slices = list(_select_groups(rank_slices, boundaries[0], boundaries[-1]))
        slices.sort(key=lambda item: int(sort_keys[item.chunk]))
        ranges = [
            GroupRange(
                self._get_chunk_spec(chunk),
                start,
                None if stop == self._group_counts[chunk] else stop,
            )
            for chunk, start, stop in slices
        ]
        return ranges, FixedBatchEnds(end - start for start, end in itertools.pairwise(boundaries))

    def _get_chunk_spec(self, chunk: int) -> ReadSpec:
        return self._spec.with_options(byte_range=self._byte_ranges[chunk])


class FixedBatchEnds:
    """A `BatchEndFinder` for batches with the given numbers of groups."""

    def __init__(self, group_counts: Iterator[int]) -> None:
        self._group_counts = collections.deque(group_counts)

    def __call__(self, offsets: Array, start: int) -> int:
        end = start + self._group_counts[0]
        if end < len(offsets):
            self._group_counts.popleft()
        return end


def _select_groups(slices: Sequence[_ChunkSlice], start: int, stop: int) -> Iterator[_ChunkSlice]:
    """Yield the groups `start:stop` of the concatenated `slices`."""
    offset, last_group = 0, sum(item.stop - item.start for item in slices) - 1
    for item in slices:
        count = item.stop - item.start
        first, end = max(start - offset, 0), min(stop - offset, count)
        if first < end:
            yield _ChunkSlice(item.chunk, item.start + first, item.start + end)
        elif count == 0 and start <= min(offset, last_group) < stop:
            yield item  # A chunk without groups is read too, to report its invalid rows.
        offset += count


def _get_file_sizes(spec: ReadSpec) -> list[int]:
    return [os.path.getsize(path) for path in spec.detect_metadata()["files"] if path]


def _split_into_chunks(spec: ReadSpec, total_bytes: int) -> list[tuple[int, int] | None]:
    has_only_paths = all(isinstance(source, str) for source in spec.sources)
    # If rows depend on earlier ones, each chunk would parse the rows before it again.
    if spec.depends_on_earlier_rows() or not has_only_paths:
        return [None]
    chunk_bytes = max(_CHUNK_BYTES, total_bytes // _MAX_CHUNKS)
    return [(start, start + chunk_bytes) for start in range(0, max(total_bytes, 1), chunk_bytes)]
