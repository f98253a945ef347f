"""Sparse batches for PyTorch, partitioned among ranks and workers."""

import dataclasses
import functools
import operator
from collections.abc import Callable, Generator, Iterator
from typing import Any, Unpack

import numpy as np
import torch
import torch.distributed
import torch.utils.data
from torch import Tensor

from ._batches import Batches, measure_width, validate_row_count
from ._epoch import SharedEpoch
from ._errors import OptionError
from ._grouped_rows import BatchEndFinder, GroupedRows, compute_offsets, rebatch_groups
from ._iteration import FailStopGenerator
from ._matrix import MAX_EXACT_INTEGER, Array
from ._option_types import CommonOptions
from ._options import validate_option_names
from ._partition import GroupCounts, GroupRange, Worker, select_shard
from ._read_spec import ReadSpec
from ._sources import Input
from ._warnings import WarningHandler, emit_warning

__all__ = ["Batch", "SparseDataset", "SparseDatasetOptions"]

_PARAMETER_NAMES = {"rows", "shuffle", "seed", "buffer_rows", "even_batches", "rank", "world_size"}


class SparseDatasetOptions(CommonOptions):
    """The options of `featline.load`, except `shard`, `byte_range`, `origins` and `comments`."""


@dataclasses.dataclass
class Batch:
    """A batch of rows. Call an `EmbeddingBag` as `bag(batch.indices, batch.offsets, batch.values)`.

    Attributes:
        indices: The column of each entry.
        values: The value of each entry.
        indptr: The offset of each row's first entry, followed by the number of entries.
        width: The number of columns.
        y: The label of each row, if a label is one number. It has the dtype of `values`, or float64
            if float32 would round an integer label of this batch, such as 16777217.
        weight: The weight of each row.
        groups: The row count of each query or event. Any other row is a group of 1.
        fields: The libffm field or the slot of each entry.
        labels: NumPy arrays, as in `featline.Dataset.labels`.
    """

    indices: Tensor
    values: Tensor
    indptr: Tensor
    width: int
    y: Tensor | None
    weight: Tensor
    groups: Tensor
    fields: Tensor | None
    labels: dict[str, Array]
    _warnings: tuple[str, ...] = ()

    @property
    def offsets(self) -> Tensor:
        """The offset of each row's first entry."""
        return self.indptr[:-1]

    @functools.cached_property
    def X(self) -> Tensor:
        """The features as a sparse CSR tensor, which shares memory with this batch."""
        shape = len(self), self.width
        return torch.sparse_csr_tensor(
            self.indptr, self.indices, self.values, shape, check_invariants=False
        )

    def to(self, device: Any, *, non_blocking: bool = False) -> "Batch":
        """Return a batch whose tensors are on `device`."""
        return self._map_tensors(lambda tensor: tensor.to(device=device, non_blocking=non_blocking))

    def pin_memory(self) -> "Batch":
        """Return a batch with pinned tensors. A `DataLoader` with `pin_memory` calls this."""
        return self._map_tensors(Tensor.pin_memory)

    def _map_tensors(self, function: Callable[[Tensor], Tensor]) -> "Batch":
        fields = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        tensors = {name: function(item) for name, item in fields.items() if torch.is_tensor(item)}
        return dataclasses.replace(self, **tensors)

    def __len__(self) -> int:
        return len(self.weight)

    def __repr__(self) -> str:
        return (
            f"<featline.torch.Batch: {len(self):,} x {self.width:,}; {len(self.values):,} entries>"
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Unpickling runs in the main process, where the caller can catch a worker's warnings.
        self.__dict__.update(state, _warnings=())
        for message in state["_warnings"]:
            emit_warning(message)


class SparseDataset(torch.utils.data.IterableDataset):
    """An iterable of `Batch`es, for a `DataLoader` with `batch_size=None`.

    In each epoch, every row goes to exactly one worker of one rank. No query or event is split.

    Args:
        source: A path, a directory, a glob or bytes, or a list of them.
        rows: The batch size.
        shuffle: Whether to shuffle. The order depends on `seed` (default 0) and on `set_epoch`.
        buffer_rows: The number of rows that a worker reads and shuffles at a time.
        even_batches: Whether every rank gets the same number of batches, so that none blocks in a
            collective operation. This counts the rows first, and makes batches slightly smaller
            than `rows`. The default is True if there are several ranks.
        rank, world_size: By default those of `torch.distributed`, or else 0 and 1.
        **options: Those of `featline.load`, except `shard`, `byte_range`, `origins` and
            `comments`. Unless they determine the width, an extra pass measures it.
    """

    def __init__(
        self,
        source: Input,
        rows: int = 1024,
        *,
        shuffle: bool = False,
        seed: int | None = None,
        buffer_rows: int = 65_536,
        even_batches: bool | None = None,
        rank: int | None = None,
        world_size: int | None = None,
        **options: Unpack[SparseDatasetOptions],
    ) -> None:
        validate_option_names(options, SparseDatasetOptions.__optional_keys__ | _PARAMETER_NAMES)
        self._spec = ReadSpec(source, options)
        if not all(isinstance(item, str | bytes) for item in self._spec.sources):
            raise OptionError("`source` must be paths or bytes: workers cannot share an open file")
        if (rank is None) != (world_size is None) or not 0 <= (rank or 0) < (world_size or 1):
            raise OptionError(
                "`rank` and `world_size` must be set together, with 0 <= rank < world_size, "
                f"got {rank} and {world_size}"
            )
        self._explicit_rank = None if rank is None or world_size is None else (rank, world_size)
        self._inherited_rank: tuple[int, int] | None = None
        self._batch_size = validate_row_count(rows, "rows")
        self._buffer_rows = validate_row_count(buffer_rows, "buffer_rows")
        if seed is not None and not shuffle:
            raise OptionError("`seed` has no effect without `shuffle=True`")
        self._seed = (seed or 0) if shuffle else None
        self._epoch = SharedEpoch()
        self._even_batches = even_batches
        self._group_counts: GroupCounts | None = None
        counts = self._count_groups()
        self.width = measure_width(self._spec) if counts is None else counts.width
        """The number of columns."""

    def set_epoch(self, epoch: int) -> None:
        """Select the shuffle order of the next `iter(loader)`. All ranks must pass equal values."""
        if operator.index(epoch) < 0:
            raise OptionError(f"`epoch` must be at least 0, got {epoch}")
        self._epoch.set_number(operator.index(epoch))
        # If the process group was created after this object, each worker would repeat the count.
        self._count_groups()

    def __len__(self) -> int:
        """The number of batches per rank, which is known only with `even_batches`."""
        if (counts := self._count_groups()) is None:
            raise TypeError("the number of batches is known only with `even_batches`")
        rank_count = self._get_rank()[1]
        batch_count = counts.count_batches(self._batch_size, rank_count)
        if batch_count == 0 and counts.row_count > 0:
            raise ValueError(
                f"the data has too few rows, queries or events for {rank_count} ranks; "
                "`even_batches=False` allows a rank without batches"
            )
        return batch_count

    def __iter__(self) -> Iterator[Batch]:
        # A generator would read the epoch only at its first `next`.
        return FailStopGenerator(self._read_batches(self._epoch.start_pass()))

    def _read_batches(self, epoch: int) -> Generator[Batch, None, None]:
        info = torch.utils.data.get_worker_info()
        worker_index, worker_count = (0, 1) if info is None else (info.id, info.num_workers)
        worker = Worker(*self._get_rank(), worker_index, worker_count)
        ranges, find_batch_end = self._select_part(worker, self._create_rng(epoch, 0))

        pending_warnings: list[str] = []
        on_warning = emit_warning if info is None else pending_warnings.append
        buffers = self._read_buffers(ranges, on_warning, is_subprocess=info is not None)
        if (rng := self._create_rng(epoch, 1 + worker.rank, worker_index)) is not None:
            buffers = (rows.take_groups(rng.permutation(rows.group_count)) for rows in buffers)
        # Each batch is delayed by one step, so that the last one can include the final warnings.
        batch = None
        for rows in rebatch_groups(buffers, find_batch_end):
            if batch is not None:
                yield _attach_warnings(batch, pending_warnings)
            batch = _create_batch(rows, self.width)
        if batch is not None:
            yield _attach_warnings(batch, pending_warnings)
        for message in pending_warnings:
            emit_warning(message)

    def __getstate__(self) -> dict[str, Any]:
        # A spawned worker belongs to no process group.
        return self.__dict__ | {"_inherited_rank": _get_distributed_rank() or self._inherited_rank}

    def _get_rank(self) -> tuple[int, int]:
        """Return the rank and the number of ranks."""
        return self._explicit_rank or _get_distributed_rank() or self._inherited_rank or (0, 1)

    def _count_groups(self) -> GroupCounts | None:
        """Return the counts that even batches need, or None if batches need not be even."""
        is_even = self._get_rank()[1] > 1 if self._even_batches is None else self._even_batches
        if is_even and self._group_counts is None:
            self._group_counts = GroupCounts(self._spec)
        return self._group_counts if is_even else None

    def _create_rng(self, epoch: int, *stream: int) -> np.random.Generator | None:
        return None if self._seed is None else np.random.default_rng([self._seed, epoch, *stream])

    def _select_part(
        self, worker: Worker, rng: np.random.Generator | None
    ) -> tuple[list[GroupRange], BatchEndFinder]:
        """Return the groups that `worker` reads, and how it divides them into batches."""
        if rng is not None:
            worker = worker._replace(rank=int(rng.permutation(worker.rank_count)[worker.rank]))
        if (counts := self._count_groups()) is not None:
            return counts.select_batches(worker, len(self), rng)
        return [select_shard(self._spec, worker)], self._find_batch_end

    def _find_batch_end(self, row_offsets: Array, start: int) -> int:
        return int(row_offsets.searchsorted(row_offsets[start] + self._batch_size))

    def _read_buffers(
        self, ranges: list[GroupRange], on_warning: WarningHandler, *, is_subprocess: bool
    ) -> Iterator[GroupedRows]:
        for spec, start, stop in ranges:
            # The worker processes already occupy the cores.
            threads = spec.options.get("threads", 1 if is_subprocess else None)
            spec, group_offset = spec.with_options(origins=True, threads=threads), 0
            with Batches(spec, self._buffer_rows, self.width, on_warning) as reader:
                for batch in reader:
                    if batch.X.shape[1] > self.width:
                        raise ValueError(
                            f"the data has {batch.X.shape[1]} columns, "
                            f"but had {self.width} when the dataset was created"
                        )
                    rows = GroupedRows.from_dataset(batch)
                    count = rows.group_count
                    end = count if stop is None else min(stop - group_offset, count)
                    if start - group_offset < end:
                        yield rows.split_at([max(start - group_offset, 0), end])[0]
                    group_offset += count
                    if stop is not None and group_offset >= stop:
                        break


def _get_distributed_rank() -> tuple[int, int] | None:
    if torch.distributed.is_available() and torch.distributed.is_initialized():
        return torch.distributed.get_rank(), torch.distributed.get_world_size()
    return None


def _attach_warnings(batch: Batch, pending_warnings: list[str]) -> Batch:
    """Move `pending_warnings` into `batch`, and return it."""
    batch._warnings = tuple(pending_warnings)
    pending_warnings.clear()
    return batch


def _select_label_dtype(labels: Array, value_dtype: np.dtype[Any]) -> Any:
    """Return `value_dtype`, unless it would merge distinct classes."""
    integers = labels[(labels == np.trunc(labels)) & (np.abs(labels) <= MAX_EXACT_INTEGER)]
    return value_dtype if (integers.astype(value_dtype) == integers).all() else np.float64


def _copy_to_tensor(array: Array, dtype: Any = np.int64) -> Tensor:
    # A view would send its whole underlying buffer from the worker to the main process.
    return torch.from_numpy(array.astype(dtype))


def _create_batch(rows: GroupedRows, width: int) -> Batch:
    row_columns, item_columns = dict(rows.row_columns), dict(rows.item_columns)
    entries, row_lengths = item_columns.pop("entries"), row_columns.pop("entries")
    weights, y = row_columns.pop("weights"), row_columns.pop("y", None)
    dtype = entries["values"].dtype
    labels = {
        name: compute_offsets(column) if name in item_columns else column
        for name, column in row_columns.items()
    }
    for columns in item_columns.values():
        labels |= columns
    return Batch(
        indices=_copy_to_tensor(entries["indices"]),
        values=_copy_to_tensor(entries["values"], dtype),
        indptr=_copy_to_tensor(compute_offsets(row_lengths)),
        width=width,
        y=None if y is None else _copy_to_tensor(y, _select_label_dtype(y, dtype)),
        weight=_copy_to_tensor(weights, dtype),
        groups=_copy_to_tensor(rows.group_sizes),
        fields=_copy_to_tensor(entries["fields"]) if "fields" in entries else None,
        labels=labels,
    )
