"""The keyword options of each function, for type checkers and editors.

`python/tests/test_option_types.py` compares these types with the library's option tables.
"""

import os
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np
from numpy.typing import NDArray

from ._featline import Vocabulary

Format: TypeAlias = Literal[
    "svmlight",
    "libsvm",
    "vw",
    "libffm",
    "multislot",
    "slots",
    "hash-slots",
    "vw-cache",
    "parquet",
    "arrow",
    "npz",
    "jsonl",
]
LabelType: TypeAlias = Literal[
    "simple",
    "weighted",
    "multiclass",
    "multilabel",
    "word",
    "cs",
    "cs_ldf",
    "cb",
    "cb_adf",
    "cb_eval",
    "ccb",
    "slates",
    "continuous",
    "none",
]
HashMode: TypeAlias = Literal["strings", "all"]
RowPart: TypeAlias = Literal[
    "labels", "weights", "initial", "qids", "tags", "comments", "fields", "events", "names"
]
ValueDType: TypeAlias = (
    Literal["float32", "float64", "f32", "f64"]
    | type[np.float32 | np.float64 | float]
    | np.dtype[np.float32 | np.float64]
)
Integer: TypeAlias = int | np.integer[Any]
FilePath: TypeAlias = str | os.PathLike[str]
Strings: TypeAlias = str | Sequence[str]
ColumnSelector: TypeAlias = str | Integer | range | slice


class CommonOptions(TypedDict, total=False):
    """The read options that every function accepts. None selects an option's default."""

    dtype: ValueDType | None

    format: Format | None
    label: LabelType | None
    named_labels: Strings | Sequence[str | Integer] | None
    multiline: bool | None
    schema: str | None
    bare_indices: bool | None
    named_queries: bool | None
    signed_qids: bool | None
    renumber_qids: bool | None
    side_files: bool | None

    duplicates: Literal["error", "sum", "last", "keep"] | None
    require_sorted: bool | None
    overflow: Literal["error", "clamp"] | None
    non_finite: Literal["keep", "error", "zero", "drop"] | None
    missing_values: Strings | float | Sequence[str | float] | None
    keep_zeros: bool | None

    index_base: Integer | None
    field_columns: Literal["separate", "shared"] | None
    n_features: Integer | None
    columns: Strings | ColumnSelector | Sequence[ColumnSelector] | NDArray[np.integer[Any]] | None
    bits: Integer | None
    hash: HashMode | None
    hash_seed: Integer | None
    build_vocabulary: bool | None
    vocabulary: Vocabulary | FilePath | Sequence[str] | NDArray[Any] | None

    constant: bool | None
    namespaces: Strings | None
    ignore: Strings | None
    keep: Strings | None
    sort_features: bool | None
    ngram: Strings | Integer | Sequence[str | Integer] | None
    skips: Strings | Integer | Sequence[str | Integer] | None
    interactions: Strings | None
    permutations: bool | None
    leave_duplicate_interactions: bool | None

    exclude: Strings | None
    holdout: Literal["train", "test"] | None
    holdout_period: Integer | None
    holdout_after: Integer | None

    allow: Strings | None
    on_error: Literal["fail", "skip", "repair"] | None
    max_errors: float | None
    max_line_bytes: Integer | None
    max_unit_bytes: Integer | None
    max_event_rows: Integer | None
    max_row_features: Integer | None
    max_window_bytes: Integer | None

    threads: Integer | None
    kernel: Literal["avx512", "avx2", "neon", "portable"] | None
    block_bytes: Integer | None


class ShardedOptions(CommonOptions, total=False):
    """Adds the options that select a part of the input."""

    shard: tuple[Integer, Integer] | None
    byte_range: tuple[Integer, Integer] | range | None


class _CommentOptions(TypedDict, total=False):
    # Separate from `WriteOptions`, because `write` has a parameter with this name.
    comments: bool | None


class _RecordBatchOptions(TypedDict, total=False):
    drop: RowPart | Sequence[RowPart] | None
    binary_text: bool | None


class ReadOptions(ShardedOptions, _CommentOptions, total=False):
    """The options of `load`, `batches`, `stats`, `check`, `parse_line` and `LineParser`."""

    origins: bool | None


class ScanOptions(ShardedOptions, _CommentOptions, _RecordBatchOptions):
    """The options of `scan`."""


class WriteOptions(ShardedOptions, _RecordBatchOptions, total=False):
    """The options of `write`."""

    to: Format | None
    compression: Literal["none", "gzip", "zstd", "bzip2", "xz"] | None
    force: bool | None
    precision: Integer | None
    escape: bool | None
    output_base: Integer | None
    weights_as: Literal["cost", "label"] | None
    omit_ones: bool | None
    header: bool | None
    cache_version: str | None
    holdout_output: FilePath | None
    save_vocabulary: FilePath | None


class ConvertOptions(WriteOptions, _CommentOptions):
    """The options of `convert`."""
