"""Reads a dataset in batches of rows."""

import contextlib
import operator
from collections.abc import Generator
from typing import Self, Unpack

import numpy as np

from . import _featline
from ._dataset import Dataset
from ._errors import OptionError, ParseError
from ._iteration import FailStopIterator
from ._matrix import Array
from ._option_types import ReadOptions
from ._options import validate_option_names
from ._progress import ProgressCallback
from ._read_spec import ReadSpec
from ._sources import Input
from ._warnings import TallyReporter, WarningHandler, emit_warning, ignore_warning

DEFAULT_BATCH_SIZE = 65_536
_PREPASS_BATCH_SIZE = 8192


class Batches(FailStopIterator[Dataset]):
    """An iterator of `Dataset`s. Its threads stop when it is exhausted, closed or dropped.

    After any exception it is closed, and `next` raises `RuntimeError`.

    Attributes:
        width: The number of columns of the batches.
        skipped: The number of rows skipped so far.
        repaired: The number of rows repaired so far.
        vocabulary: After the last batch, the vocabulary that was given or built.
    """

    __module__ = "featline"

    def __init__(
        self,
        spec: ReadSpec,
        rows: int,
        width: int = 0,
        on_warning: WarningHandler = emit_warning,
    ) -> None:
        self.width, self.skipped, self.repaired = width, 0, 0
        self.vocabulary: _featline.Vocabulary | None = None
        self._spec, self._batch_size = spec, validate_row_count(rows, "rows")
        self._reporter = TallyReporter(on_warning)
        self._exit_stack = contextlib.ExitStack()
        request = self._exit_stack.enter_context(spec.open_request())
        self._reader: _featline.BatchReader | None
        self._reader = _featline.BatchReader(request, self._batch_size)

    def _read_next(self) -> Dataset:
        if self._reader is None:
            raise StopIteration
        parts = self._reader.read_batch()
        tally = self._reader.get_tally() if parts is None else parts["tally"]
        self.skipped, self.repaired = tally["skipped"], tally["repaired"]
        self._reporter.report_summary(tally["summary"], is_final=parts is None)
        if parts is None:
            self.vocabulary = self._reader.get_vocabulary()
            self.close()
            raise StopIteration
        self.width = parts["width"] = max(self.width, parts["width"])
        return Dataset(parts)

    def close(self) -> None:
        """Stop reading."""
        self._reader = None
        self._exit_stack.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        state = "closed" if self._reader is None else "open"
        return f"<featline.Batches: {self._batch_size:,} x {self.width:,}; {state}>"


class _StreamBatches(Batches):
    """Warns once if the width grows, since the width of a stream cannot be measured in advance."""

    _has_warned = False

    def _read_next(self) -> Dataset:
        previous_width, batch = self.width, super()._read_next()
        if 0 < previous_width < self.width and not self._has_warned:
            self._has_warned = True
            option = "vocabulary" if self._spec.options.get("build_vocabulary") else "n_features"
            emit_warning(
                f"this batch has {self.width} columns, but the previous one had {previous_width}; "
                f"set `{option}` so that all batches of a stream have the same width"
            )
        return batch


def batches(
    source: Input,
    rows: int = DEFAULT_BATCH_SIZE,
    *,
    progress: bool | ProgressCallback = False,
    **options: Unpack[ReadOptions],
) -> Batches:
    """Read a dataset in batches of `rows` rows, in bounded memory.

    A batch is extended to the end of its last query or event, and the last batch may be smaller.
    All batches have the same width. Unless `n_features`, hashing, a vocabulary or a header
    determines it, an extra pass over the whole input measures it. A stream cannot be read twice, so
    its batches may grow wider, with a warning.

    The other arguments are those of `load`. `shard=(i, n)` reads part i of n.
    """
    validate_option_names(options, ReadOptions.__optional_keys__ | {"rows", "progress"})
    spec = ReadSpec(source, options, progress)
    if spec.has_stream:
        return _StreamBatches(spec, rows)
    return Batches(spec, rows, measure_width(spec))


def validate_row_count(value: int, parameter_name: str) -> int:
    """Return `value` as a positive `int`."""
    if operator.index(value) < 1:
        raise OptionError(f"`{parameter_name}` must be at least 1, got {value}")
    return operator.index(value)


def run_prepass(spec: ReadSpec) -> Generator[Dataset, None, None]:
    """Yield batches with `origins`. Warnings are left to the pass that returns the rows."""
    spec = spec.with_options(origins=True)
    with Batches(spec, _PREPASS_BATCH_SIZE, on_warning=ignore_warning) as reader:
        yield from reader


def measure_width(spec: ReadSpec) -> int:
    """Return the width of the whole input, even if `spec` selects only a part of it."""
    width: int | None = spec.detect_metadata()["width"]
    if width is not None:
        return width
    width = 0
    try:
        for batch in run_prepass(spec.with_options(shard=None, byte_range=None)):
            width = batch.X.shape[1]
    except ParseError:
        # An unsharded read raises the same error later, after returning the rows before it.
        if spec.is_sharded:
            raise
    return width


def compute_group_sizes(batch: Dataset) -> Array:
    """Return the row count of each group: an event, a query, or a row that is in neither.

    `batch` must have `origins`.
    """
    if batch.events is not None:
        return np.asarray(batch.events.stop - batch.events.start)
    if batch.qid is None:
        return np.ones(len(batch), np.int64)
    qids, files = batch.qid, batch.origins.file
    continues_query = np.ma.filled(qids[1:] == qids[:-1], False) & (files[1:] == files[:-1])
    return np.diff(np.flatnonzero(np.concatenate([[True], ~continues_query, [True]])))
