"""Rebatches and shuffles rows without splitting a group.

A group is a query, an event, or a row that is in neither.
"""

import dataclasses
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Self, TypeAlias

import numpy as np

from ._batches import compute_group_sizes
from ._dataset import Dataset, has_scalar_labels
from ._matrix import Array

BatchEndFinder: TypeAlias = Callable[[Array, int], int]
"""Maps the row offsets of the buffered groups and a batch's first group to the batch's end.

The end is an exclusive group index. If it exceeds the buffer, the call is retried with more groups.
"""


@dataclasses.dataclass
class GroupedRows:
    """Flat columns on three levels: groups, their rows, and the items of each row's lists."""

    group_sizes: Array
    row_columns: dict[str, Array]
    """One value per row. For a list, the value is its length."""
    item_columns: dict[str, dict[str, Array]]
    """The columns of each list's items, by the name of the list."""

    @classmethod
    def from_dataset(cls, batch: Dataset) -> Self:
        weights = np.ones(len(batch)) if batch.weight is None else batch.weight
        row_columns = {"entries": np.diff(batch.X.indptr), "weights": weights}
        item_columns = {"entries": {"indices": batch.X.indices, "values": batch.X.data}}
        if has_scalar_labels(batch):
            row_columns["y"] = batch.y
        if batch.fields is not None:
            item_columns["entries"]["fields"] = batch.fields
        for name, column in batch.labels.items():
            if (parent := name.rpartition(".")[0]) in item_columns:
                item_columns[parent][name] = column
            elif column.dtype.kind == "i":  # The offsets of a list.
                row_columns[name], item_columns[name] = np.diff(column), {}
            else:
                row_columns[name] = column
        return cls(compute_group_sizes(batch), row_columns, item_columns)

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        return cls(
            np.concatenate([part.group_sizes for part in parts]),
            _concatenate_columns([part.row_columns for part in parts]),
            {
                name: _concatenate_columns([part.item_columns[name] for part in parts])
                for name in parts[0].item_columns
            },
        )

    @property
    def group_count(self) -> int:
        return len(self.group_sizes)

    def split_at(self, boundaries: Sequence[int]) -> list[Self]:
        """Return a view of the groups between each pair of the ascending `boundaries`."""
        row_boundaries = compute_offsets(self.group_sizes)[boundaries]
        item_boundaries = {
            name: compute_offsets(self.row_columns[name])[row_boundaries]
            for name in self.item_columns
        }
        return [
            self._select_subset(
                slice(boundaries[start], boundaries[end]),
                slice(row_boundaries[start], row_boundaries[end]),
                {name: slice(items[start], items[end]) for name, items in item_boundaries.items()},
            )
            for start, end in itertools.pairwise(range(len(boundaries)))
        ]

    def take_groups(self, group_indices: Array) -> Self:
        """Return a copy of the given groups, in that order."""
        rows = _expand_indices(self.group_sizes, group_indices)
        items = {name: _expand_indices(self.row_columns[name], rows) for name in self.item_columns}
        return self._select_subset(group_indices, rows, dict(items))

    def _select_subset(
        self, groups: Array | slice, rows: Array | slice, items: dict[str, Array | slice]
    ) -> Self:
        return type(self)(
            self.group_sizes[groups],
            {name: column[rows] for name, column in self.row_columns.items()},
            {
                parent: {name: column[items[parent]] for name, column in columns.items()}
                for parent, columns in self.item_columns.items()
            },
        )


def compute_offsets(lengths: Array) -> Array:
    """Return the cumulative sums of `lengths`, starting with 0."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def _concatenate_columns(parts: list[dict[str, Array]]) -> dict[str, Array]:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _expand_indices(lengths: Array, list_indices: Array) -> Array:
    """Return the flat item indices of the selected lists, given the `lengths` of all lists."""
    new_offsets = compute_offsets(lengths[list_indices])
    shifts = compute_offsets(lengths)[list_indices] - new_offsets[:-1]
    return np.asarray(np.repeat(shifts, lengths[list_indices]) + np.arange(new_offsets[-1]))


def rebatch_groups(parts: Iterable[GroupedRows], find_end: BatchEndFinder) -> Iterator[GroupedRows]:
    """Yield the groups of `parts` in the batches that `find_end` defines, then any remainder."""
    remainder: list[GroupedRows] = []
    for part in parts:
        buffer = GroupedRows.concatenate([*remainder, part])
        offsets, group_count = compute_offsets(buffer.group_sizes), buffer.group_count
        boundaries = [0]
        while boundaries[-1] < group_count:
            if (end := find_end(offsets, boundaries[-1])) > group_count:
                break
            boundaries.append(end)
        *complete_batches, tail = buffer.split_at([*boundaries, group_count])
        yield from complete_batches
        remainder = [tail] if tail.group_count else []
    yield from remainder
