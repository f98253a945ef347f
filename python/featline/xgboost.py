"""Trains XGBoost from batches, without holding the whole text or matrix in memory."""

import os
from collections.abc import Callable
from typing import Any, Unpack

import numpy as np
import xgboost

from ._batches import DEFAULT_BATCH_SIZE, Batches, measure_width, validate_row_count
from ._data_errors import create_finding
from ._dataset import Dataset, has_scalar_labels
from ._errors import OptionError, ParseError
from ._interrupts import DeferredInterrupt
from ._matrix import INT32_MAX, Array
from ._option_types import ShardedOptions
from ._options import validate_option_names
from ._progress import ProgressCallback
from ._read_spec import ReadSpec
from ._sources import Input
from ._warnings import ignore_warning

__all__ = ["DataIter", "DataIterOptions"]


class DataIterOptions(ShardedOptions):
    """The options of `DataIter`: those of `featline.load`, except `origins` and `comments`."""


class DataIter(xgboost.DataIter):
    """A data source for `QuantileDMatrix`, or with `cache_prefix` for `ExtMemQuantileDMatrix`.

    XGBoost receives the labels, any weights, and any queries as consecutively numbered groups. It
    has one weight per group, so the rows of a query must have equal weights. The label column
    `initial` becomes `base_margin`, unless it is 0 in every row.

    The constructor reads the input once, to measure its width and to reject data that XGBoost does
    not support. The other arguments are those of `featline.batches`, except `origins` and
    `comments`.
    """

    def __init__(
        self,
        source: Input,
        rows: int = DEFAULT_BATCH_SIZE,
        *,
        cache_prefix: str | os.PathLike[str] | None = None,
        progress: bool | ProgressCallback = False,
        **options: Unpack[DataIterOptions],
    ) -> None:
        super().__init__(cache_prefix=None if cache_prefix is None else os.fspath(cache_prefix))
        parameter_names = {"rows", "cache_prefix", "progress"}
        validate_option_names(options, DataIterOptions.__optional_keys__ | parameter_names)
        self._spec = ReadSpec(source, options, progress)
        self._batch_size = validate_row_count(rows, "rows")
        if self._spec.has_stream:
            raise OptionError("`source` must not be a stream, because XGBoost reads it repeatedly")
        self._has_weights = self._has_margins = False
        self._width = self._validate_input()
        self._reader: Batches | None = None
        self._query_count = 0
        self._interrupt = DeferredInterrupt()

    def get_callbacks(self, *args: Any, **kwargs: Any) -> Any:
        """XGBoost calls this just before its C library starts to iterate."""
        callbacks = super().get_callbacks(*args, **kwargs)
        self._interrupt.start_deferring()
        return callbacks

    def reraise(self) -> None:
        """XGBoost calls this when its C library has returned."""
        try:
            super().reraise()
        finally:
            self._interrupt.stop_deferring()

    def reset(self) -> None:
        """Restart at the first batch."""
        self._reader, self._query_count = None, 0

    def next(self, input_data: Callable[..., None]) -> bool:
        """Pass the next batch to `input_data`. Return False at the end of the data."""
        with self._interrupt.convert_to_exception():
            return self._pass_batch(input_data)

    def _pass_batch(self, input_data: Callable[..., None]) -> bool:
        if self._reader is None:
            self._reader = Batches(self._spec, self._batch_size, self._width, ignore_warning)
        batch = next(self._reader, None)
        if batch is None:
            return False
        arguments = {} if batch.label == "none" else {"label": batch.y}
        if self._has_weights:
            arguments["weight"] = _compute_weights(batch)
        if self._has_margins:
            arguments["base_margin"] = batch.labels["initial"]
        if (groups := batch.groups) is not None:
            qids = np.arange(self._query_count, self._query_count + len(groups), dtype=np.uint32)
            arguments["qid"] = np.repeat(qids, groups)
            self._query_count += len(groups)
        input_data(data=batch.X, **arguments)
        return True

    def _validate_input(self) -> int:
        """Validate every batch and return the width. Only this pass warns of invalid rows."""
        query_validator, spec = _QueryValidator(), self._spec
        with Batches(spec.with_options(origins=True), self._batch_size) as reader:
            for batch in reader:
                if not has_scalar_labels(batch) and batch.label != "none":
                    raise ValueError(
                        f"XGBoost requires one number as a label, got the type `{batch.label}`"
                    )
                query_validator.validate_batch(batch)
                _compute_weights(batch)  # Raises if the weights differ within a query.
                self._has_weights |= batch.weight is not None
                # The column defaults to 0, and a margin of 0 would override `base_score`.
                self._has_margins |= bool(np.any(batch.labels.get("initial", 0)))
        width = max(reader.width, measure_width(spec)) if spec.is_sharded else reader.width
        if width > INT32_MAX:
            raise ValueError(
                f"XGBoost supports at most 2^31 - 1 columns, got {width}; "
                "set `bits` to hash the indices"
            )
        return width


class _QueryValidator:
    """Applies the rules of `Dataset.groups` across batches."""

    def __init__(self) -> None:
        self._has_qids: bool | None = None
        self._seen_queries: set[tuple[int, int]] = set()

    def validate_batch(self, batch: Dataset) -> None:
        groups = batch.groups
        if self._has_qids not in (None, groups is not None):
            raise _create_group_error(batch, 0, "only some rows have a qid")
        self._has_qids = groups is not None
        if groups is None or batch.qid is None:
            return
        starts = np.cumsum(groups) - groups
        files, qids = batch.origins.file[starts].tolist(), batch.qid[starts].tolist()
        for row, file, qid in zip(starts, files, qids, strict=True):
            if (file, qid) in self._seen_queries:
                raise _create_group_error(batch, row, f"qid {qid} also occurs in earlier rows")
            self._seen_queries.add((file, qid))


def _create_group_error(batch: Dataset, row: int, detail: str) -> ParseError:
    origin = batch.origins[row]
    path, line = batch.files[origin.file] or None, int(origin.line) if origin.line > 0 else None
    return ParseError(create_finding("broken-groups", detail, path, line))


def _compute_weights(batch: Dataset) -> Array:
    """Return one weight per query, or per row if there are no queries."""
    row_weights = np.ones(len(batch)) if batch.weight is None else batch.weight
    if batch.groups is None or batch.qid is None:
        return row_weights
    query_weights: Array = row_weights[np.cumsum(batch.groups) - batch.groups]
    is_different = np.repeat(query_weights, batch.groups) != row_weights
    if is_different.any():
        raise ValueError(
            "XGBoost requires one weight per query, but the rows of qid "
            f"{batch.qid[is_different.argmax()]} have different weights"
        )
    return query_weights
