"""Replacements for scikit-learn's `load_svmlight_file` and `load_svmlight_files`."""

import bz2
import contextlib
import dataclasses
import gzip
import numbers
import os
import re
import sys
from collections.abc import Iterable
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from . import _featline
from ._dataset import split_multilabels
from ._errors import Finding, ParseError
from ._matrix import INT32_MAX, MAX_EXACT_INTEGER, Array, create_csr
from ._read_spec import ReadSpec
from ._sklearn_arguments import is_boolean, require_argument
from ._sources import (
    Readable,
    Source,
    StreamSource,
    create_file_source,
    create_path_source,
    get_file_name,
)

FileArgument: TypeAlias = str | os.PathLike[str] | int | Readable

_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open}


def load_svmlight_file(
    f: FileArgument,
    *,
    n_features: int | None = None,
    dtype: DTypeLike = np.float64,
    multilabel: bool = False,
    zero_based: bool | Literal["auto"] = "auto",
    query_id: bool = False,
    offset: int = 0,
    length: int = -1,
) -> tuple[Any, ...]:
    """Load an SVMlight or LIBSVM file, like `sklearn.datasets.load_svmlight_file`.

    Args:
        f: A path, a file descriptor or a binary file. It may be compressed.
        n_features: The width of X. By default it is the largest column plus one.
        dtype: The type of the values of X. An integer type truncates fractions. A value outside
            the type's range, or an integer of magnitude 2^53 or more, is an error.
        multilabel: Whether each row has a list of labels. If so, y is a list of tuples.
        zero_based: Whether indices start at 0. With "auto" they start at 1 unless one is 0.
        query_id: Whether to return each row's qid too.
        offset, length: Read only the rows that start after byte `offset` and no later than byte
            `offset + length`. This requires `n_features`.

    Returns:
        `(X, y)` or `(X, y, query_id)`, where X is a CSR matrix.
    """
    require_argument(_is_file(f), "f", "a path, a file descriptor or a binary file", f)
    return tuple(
        load_svmlight_files(
            [f],
            n_features=n_features,
            dtype=dtype,
            multilabel=multilabel,
            zero_based=zero_based,
            query_id=query_id,
            offset=offset,
            length=length,
        )
    )


def load_svmlight_files(
    files: Iterable[FileArgument],
    *,
    n_features: int | None = None,
    dtype: DTypeLike = np.float64,
    multilabel: bool = False,
    zero_based: bool | Literal["auto"] = "auto",
    query_id: bool = False,
    offset: int = 0,
    length: int = -1,
) -> list[Any]:
    """Load several files with the same width and index base. See `load_svmlight_file`.

    Returns:
        `[X1, y1, X2, y2, ...]`, or with `query_id`, `[X1, y1, q1, X2, y2, q2, ...]`.
    """
    is_list = isinstance(files, Iterable) and not (_is_file(files) or isinstance(files, bytes))
    files = list(files) if is_list else []
    require_argument(
        bool(files) and all(map(_is_file, files)), "files", "a list of 1 or more files", files
    )
    is_valid_width = n_features is None or (_is_integer(n_features) and n_features >= 1)
    require_argument(is_valid_width, "n_features", "an int of 1 or more, or None", n_features)
    require_argument(is_boolean(multilabel), "multilabel", "a bool", multilabel)
    require_argument(is_boolean(query_id), "query_id", "a bool", query_id)
    detects_base = isinstance(zero_based, str) and zero_based == "auto"
    require_argument(
        detects_base or is_boolean(zero_based), "zero_based", "a bool or 'auto'", zero_based
    )
    require_argument(_is_integer(offset) and offset >= 0, "offset", "an int of 0 or more", offset)
    require_argument(_is_integer(length), "length", "an int", length)
    if offset > 0 or length > 0:
        detects_base = False
        if n_features is None:
            raise ValueError("n_features is required when offset or length is specified.")

    dtype = np.dtype(dtype)
    options = {
        "format": "svmlight",
        "label": "multilabel" if multilabel else "simple",
        "dtype": np.float32 if dtype == np.float32 else np.float64,
        "index_base": 0 if zero_based else 1,
        "require_sorted": True,
        "side_files": False,
        "origins": dtype not in (np.float32, np.float64),  # To locate an error of `_cast_values`.
        # Without `query_id`, scikit-learn accepts any token as a qid.
        "signed_qids" if query_id else "named_queries": True,
    }
    datasets = [_load_file(file, options, dtype, int(offset), int(length)) for file in files]

    width = max(parts["width"] for parts in datasets)
    if width - bool(zero_based) > INT32_MAX:
        raise OverflowError(
            f"the input needs {width} columns, but indices are limited to 2^31 - 1; "
            "use `featline.load`"
        )
    if detects_base and all(map(_may_be_one_based, datasets)):
        width -= 1
        for parts in datasets:
            parts["indices"] -= 1
    if n_features is not None and n_features < width:
        raise ValueError(
            f"n_features was set to {n_features}, but input file contains {width} features"
        )

    result: list[Any] = []
    for parts in datasets:
        arrays = parts["values"], parts["indices"], parts["offsets"]
        result.append(create_csr(*arrays, int(n_features or max(width, 1)), _get_csr_class_name()))
        labels = parts["labels"]
        result.append(_sort_multilabels(labels) if multilabel else labels["value"])
        if query_id:
            result.append(_get_query_ids(parts))
    return result


def _is_integer(value: object) -> bool:
    return isinstance(value, int | numbers.Integral)


def _is_file(file: Any) -> bool:
    is_open = hasattr(file, "read") or (isinstance(file, int) and file >= 0)
    return is_open or isinstance(file, str | os.PathLike)


def _load_file(
    file: Any, options: dict[str, Any], dtype: np.dtype[Any], offset: int, length: int
) -> dict[str, Any]:
    with contextlib.ExitStack() as stack:
        source: Source
        if isinstance(file, int):
            file = stack.enter_context(open(file, "rb", closefd=False))
        if offset > 0 or length > 0:
            if not hasattr(file, "read"):
                opener = _OPENERS.get(os.path.splitext(file)[1], open)
                file = stack.enter_context(opener(file, "rb"))
            source = StreamSource(_LineRangeReader(file, offset, length), get_file_name(file))
        elif hasattr(file, "read"):
            source = create_file_source(file)
        else:
            source = create_path_source(os.fsdecode(file))
        try:
            with ReadSpec(source, options).open_request() as request:
                parts = _featline.load(request)
            parts["values"] = _cast_values(parts, dtype)
        except ParseError as error:
            skipped_line_count = _count_lines_through(file, offset) if offset > 0 else 0
            raise _to_sklearn_exception(error, skipped_line_count) from None
    if parts["weight"] is not None or parts["sid"] is not None:
        raise ValueError(f"{_get_source_name(parts)} has `cost:` or `sid:`; use `featline.load`")
    return parts


def _cast_values(parts: dict[str, Any], dtype: np.dtype[Any]) -> Array:
    """Return the parsed floats as `dtype`. NumPy alone would wrap or saturate them silently."""
    values: Array = parts["values"]
    if values.dtype == dtype:
        return values
    with np.errstate(all="ignore"):
        result = values.astype(dtype)
    if dtype.kind in "iu":
        # 2^53 itself may be the rounded 2^53 + 1.
        limit, integers = MAX_EXACT_INTEGER - 1, np.trunc(values)
        min_value, max_value = max(np.iinfo(dtype).min, -limit), min(np.iinfo(dtype).max, limit)
        is_invalid = ~((min_value <= integers) & (integers <= max_value))
        reason = f"is outside the range that loads exactly as {dtype}, {min_value} to {max_value}"
    elif dtype.kind in "fc":
        is_invalid, reason = np.isinf(result) & np.isfinite(values), f"overflows {dtype}"
    else:
        return result
    if not is_invalid.any():
        return result
    entry = is_invalid.argmax()
    line = int(parts["origins"]["line"][parts["offsets"].searchsorted(entry, "right") - 1])
    message, path = f"the value {values[entry]:.15g} {reason}", parts["detected"]["files"][0]
    hint = "set `dtype` to float64, which rounds it"
    raise ParseError(Finding("too-large", message, hint, path or None, line, 1))


class _LineRangeReader:
    """The lines of a file that start after byte `offset`, and within `length` bytes of it."""

    def __init__(self, file: Any, offset: int, length: int) -> None:
        self._file = file
        if offset > 0:
            file.seek(offset)
            file.readline()
        self._remaining_bytes = offset + length + 1 - file.tell() if length > 0 else sys.maxsize
        self._is_within_line = False

    def seekable(self) -> bool:
        return True

    def read(self, size: int) -> bytes:
        data: bytes = b""
        if self._remaining_bytes > 0:
            data = self._file.read(min(size, self._remaining_bytes))
        elif self._is_within_line:
            data = self._file.readline(size)
        self._remaining_bytes -= len(data)
        self._is_within_line = data[-1:] != b"\n"
        return data


def _count_lines_through(file: Any, offset: int) -> int:
    """Return the number of lines that start at or before byte `offset`."""
    file.seek(0)
    chunks = iter(lambda: file.read(min(1 << 20, offset - file.tell())), b"")
    return 1 + sum(int(chunk.count(b"\n")) for chunk in chunks)


def _to_sklearn_exception(error: ParseError, skipped_line_count: int) -> Exception:
    """Return an exception of scikit-learn's type, with the phrase that its callers match."""
    prefix = {
        "index-below-base": "Invalid index",
        "bad-index": "Invalid index",
        "unsorted": "Feature indices should be sorted and unique",
        "repeated-index": "Feature indices should be sorted and unique",
    }.get(error.code)
    finding = dataclasses.replace(
        error.finding,
        line=error.line and error.line + skipped_line_count,
        message=f"{prefix}: {error.message}" if prefix else error.message,
        hint=error.hint.replace("; set `", "; with `featline.load`, set `"),
    )
    if error.code == "read":
        return (EOFError if isinstance(error.__cause__, EOFError) else OSError)(str(finding))
    if error.code in ("bad-index", "bad-id") and re.match(r"(qid:-?|)\+?\d{19}", error.text):
        return OverflowError(str(finding))
    return ParseError(finding)


def _may_be_one_based(parts: dict[str, Any]) -> bool:
    has_header = parts["detected"]["width"] is not None
    return not has_header and len(parts["indices"]) > 0 and parts["indices"].min() > 0


def _get_csr_class_name() -> str:
    # If scikit-learn has not been imported, its configuration has the defaults.
    config = sys.modules["sklearn"].get_config() if "sklearn" in sys.modules else {}
    return "csr_array" if config.get("sparse_interface") == "sparray" else "csr_matrix"


def _sort_multilabels(labels: dict[str, Array]) -> list[tuple[float, ...]]:
    return [tuple(sorted(classes)) for classes in split_multilabels(labels)]


def _get_query_ids(parts: dict[str, Any]) -> Array:
    ids, mask = parts["qid"] or (np.empty(0, np.uint64), None)
    if mask is not None:
        raise ValueError(
            f"row {mask.argmax()} of {_get_source_name(parts)} has no qid, but others do"
        )
    return np.asarray(ids.view(np.int64))


def _get_source_name(parts: dict[str, Any]) -> str:
    return str(parts["detected"]["files"][0] or "the input")
