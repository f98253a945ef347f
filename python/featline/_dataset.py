"""Loads a whole dataset into memory."""

import copy
import itertools
from functools import cached_property
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _featline
from ._errors import Finding
from ._matrix import Array, Csr, create_csr
from ._option_types import Format, LabelType, ReadOptions
from ._options import validate_option_names
from ._progress import ProgressCallback
from ._read_spec import ReadSpec
from ._sources import Input
from ._warnings import emit_warning


class Dataset:
    """Labels and a sparse feature matrix, with the rows in file order.

    An attribute is None if no row has it. The arrays own the parser's buffers, without a copy.

    Attributes:
        X: The features, as a SciPy CSR matrix with sorted indices.
        weight: The weight of each row.
        fields: The libffm field or the slot of each entry of `X`.
        vocabulary: The vocabulary that was given or built.
        format: The format of the input.
        label: The name of the label type.
        schema: The slots, in the syntax of the option `schema`.
        files: The files that were read, in order.
        skipped: The number of invalid rows that were skipped.
        repaired: The number of rows that were repaired.
        unknown_names: The number of features dropped because they are not in the vocabulary.
        faults: The first 100 errors that were skipped or repaired.
    """

    __module__ = "featline"

    def __init__(self, parts: dict[str, Any]) -> None:
        detected, tally = parts["detected"], parts["tally"]
        arrays = parts.pop("values"), parts.pop("indices"), parts.pop("offsets")
        self.X: Csr = create_csr(*arrays, parts["width"])
        self.weight: NDArray[np.float64] | None = parts["weight"]
        self.fields: NDArray[np.uint32] | None = parts["fields"]
        self.vocabulary: _featline.Vocabulary | None = parts["vocabulary"]
        self.format: Format = detected["format"]
        self.label: LabelType = detected["label"]
        self.schema: str | None = detected["schema"]
        self.files: list[str] = detected["files"]
        self.skipped: int = tally["skipped"]
        self.repaired: int = tally["repaired"]
        self.unknown_names: int = tally["unknown_names"]
        self.faults: list[Finding] = tally["faults"]
        self._parts = parts

    @cached_property
    def labels(self) -> dict[str, Array]:
        """Every column of the label type, by name.

        A list column such as `costs` holds each row's offset into its child columns, such as
        `costs.action`. NaN represents null.
        """
        return {
            name: column if isinstance(column, np.ndarray) else np.array(column.tolist(), object)
            for name, column in self._parts["labels"].items()
        }

    @cached_property
    def y(self) -> Any:
        """The labels as float64, with NaN for an unlabelled row.

        Word labels are an array of strings, and multilabels a list of tuples. It is None for
        cost-sensitive and bandit labels; use `labels` and `events` for those.
        """
        labels = self.labels
        if has_scalar_labels(self) or self.label == "word":
            return next(iter(labels.values()))
        if self.label == "multilabel":
            return split_multilabels(labels)
        return None if labels else np.full(len(self), np.nan)

    @cached_property
    def qid(self) -> Array | None:
        """The qid of each row: uint64, or int64 with `signed_qids`. Missing qids are masked."""
        is_signed = self._parts["detected"]["has_signed_qids"]
        return _to_id_array(self._parts["qid"], np.int64 if is_signed else np.uint64)

    @cached_property
    def sid(self) -> Array | None:
        """The slack group of each row, as uint64. Missing ids are masked."""
        return _to_id_array(self._parts["sid"], np.uint64)

    @property
    def groups(self) -> NDArray[np.int64] | None:
        """The row count of each query.

        Raises `ParseError` if only some rows have a qid, or if a query's rows are not adjacent.
        """
        groups: NDArray[np.int64] | Exception | None = self._parts["groups"]
        if isinstance(groups, Exception):
            raise copy.copy(groups)
        return groups

    @cached_property
    def tags(self) -> list[str] | None:
        """The tag of each row, or the empty string."""
        return _to_strings(self._parts["tags"])

    @cached_property
    def comments(self) -> list[str] | None:
        """With the option `comments`, the comment of each row, or the empty string."""
        return _to_strings(self._parts["comments"])

    @cached_property
    def feature_names(self) -> list[str] | None:
        """The name of each column, if there is a vocabulary."""
        return _to_strings(self.vocabulary)

    @cached_property
    def events(self) -> Any:
        """A record array of the events, which are VW's multi-line examples.

        An event consists of the rows `start:stop`, and begins on `line`. `actions` is its number of
        actions, and `chosen` the index of the one that has a `cost` and a `probability`. An unknown
        value is -1 or NaN.
        """
        return _to_record_array(self._parts["events"])

    @cached_property
    def origins(self) -> Any:
        """With the option `origins`, a record array of each row's `file`, `line` and `offset`."""
        return _to_record_array(self._parts["origins"])

    def __len__(self) -> int:
        return int(self.X.shape[0])

    def __repr__(self) -> str:
        details = [
            f"{len(self):,} x {self.X.shape[1]:,}",
            f"{self.X.nnz:,} {self.X.dtype} entries",
            f"format {self.format}",
            f"label {self.label}",
        ]
        optional = ("weight", "qid", "sid", "tags", "comments", "fields", "events", "vocabulary")
        if present := [name for name in optional if self._parts[name] is not None]:
            details.append(f"with {', '.join(present)}")
        counts = {"skipped": self.skipped, "repaired": self.repaired}
        details += [f"{count:,} {name}" for name, count in counts.items() if count]
        return f"<featline.Dataset: {'; '.join(details)}>"


def has_scalar_labels(dataset: Dataset) -> bool:
    """Return whether the label type has one numeric target or class per row."""
    return bool(dataset._parts["is_plain"])


def split_multilabels(labels: dict[str, Array]) -> list[tuple[float, ...]]:
    """Return the classes of each row, from the columns of the label type `multilabel`."""
    classes, offsets = labels["classes.item"].tolist(), labels["classes"].tolist()
    return [tuple(classes[start:end]) for start, end in itertools.pairwise(offsets)]


def _to_id_array(column: tuple[Array, Array | None] | None, dtype: type) -> Array | None:
    if column is None:
        return None
    ids, mask = column
    return ids.view(dtype) if mask is None else np.ma.MaskedArray(ids.view(dtype), mask)


def _to_strings(texts: _featline.Texts | _featline.Vocabulary | None) -> list[str] | None:
    return None if texts is None else texts.tolist()


def _to_record_array(columns: dict[str, Array] | None) -> Any:
    if columns is None:
        return None
    fields = [(name, column.dtype) for name, column in columns.items()]
    return np.rec.fromarrays(columns.values(), fields)


def load(
    source: Input, *, progress: bool | ProgressCallback = False, **options: Unpack[ReadOptions]
) -> Dataset:
    """Load a dataset. Parsing uses all cores and releases the GIL.

    Args:
        source: A path, a directory, a glob, bytes or a binary file, or a list of them. The format,
            the label type and the compression are detected.
        progress: True shows a progress bar on standard error. A function is called about ten times
            a second with the bytes read, the total bytes or None, and the rows read.
        **options: The read options of `describe_options()`, such as `n_features=100` or
            `on_error="skip"`; and `dtype`, which is float32 (the default) or float64.

    Raises:
        ParseError: The data is invalid.
        OptionError: An option is invalid.
    """
    validate_option_names(options, ReadOptions.__optional_keys__ | {"progress"})
    with ReadSpec(source, options, progress).open_request() as request:
        parts = _featline.load(request)
    emit_warning(parts["tally"]["summary"])
    return Dataset(parts)
