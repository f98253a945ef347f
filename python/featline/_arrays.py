"""Converts a matrix, labels and other columns to the arrays of `_featline.write_arrays`."""

import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np

from . import _featline
from ._matrix import Array, Csr
from ._numbers import reject_categorical_columns, split_mask, to_floats

_OPTIONAL_ARRAYS = (
    "fields",
    "labels",
    "label_offsets",
    "weights",
    "qids",
    "qid_mask",
    "tags",
    "comments",
    "names",
    "namespaces",
)


def is_sparse(matrix: Any) -> bool:
    import scipy.sparse

    return bool(scipy.sparse.issparse(matrix))


def to_csr(matrix: Any, name: str) -> Csr:
    """Convert a sparse or dense matrix. A CSR matrix is not copied."""
    import scipy.sparse

    if not is_sparse(matrix):
        reject_categorical_columns(matrix, name)
        matrix = to_floats(matrix, name)
    if matrix.ndim != 2:
        raise ValueError(f"expected a 2D array as {name}, got the shape {matrix.shape}")
    return matrix.tocsr() if is_sparse(matrix) else scipy.sparse.csr_array(matrix)


def to_float64_vector(values: Any, name: str, *, missing: float = np.nan) -> Array:
    """Masked items become `missing`."""
    array = to_floats(values, name, missing=missing).astype(np.float64, copy=False)
    return _require_vector(array, name)


def to_integer_vector(values: Any, name: str) -> Array:
    """The result keeps the integer dtype of `values`."""
    if np.ma.is_masked(values):
        raise ValueError(f"{name} must not have masked items")
    array = np.asarray(values)
    if array.dtype.kind not in "iu" and array.size:
        raise TypeError(f"{name} must be an array of integers, got dtype {array.dtype}")
    return _require_vector(array, name)


def to_texts(strings: Iterable[Any]) -> _featline.Texts:
    """None and masked items become empty strings."""
    return _featline.Texts(
        ["" if text is None or text is np.ma.masked else text for text in strings]
    )


def convert_matrix(matrix: Csr) -> dict[str, Any]:
    """Return the arrays of `matrix`, with None for every optional array."""
    return dict.fromkeys(_OPTIONAL_ARRAYS) | {
        "offsets": _view_as_unsigned(matrix.indptr),
        "indices": _view_as_unsigned(matrix.indices),
        "values": to_floats(matrix.data, "X"),
        "width": matrix.shape[1],
    }


def convert_indicator_matrix(indicator: Csr) -> dict[str, Any]:
    """Return label arrays in which each row's classes are its nonzero columns."""
    indicator = indicator.copy()
    indicator.sum_duplicates()
    indicator.eliminate_zeros()
    return {
        "labels": indicator.indices.astype(np.float64),
        "label_offsets": _view_as_unsigned(indicator.indptr),
    }


def convert_labels(y: Any) -> dict[str, Any]:
    """Convert one number per row, one list of classes per row, or an indicator matrix."""
    if isinstance(y, list | tuple) and y and isinstance(y[0], list | tuple | set | np.ndarray):
        rows = [[item for item in row if item is not np.ma.masked] for row in y]
        return {
            "labels": to_float64_vector(list(itertools.chain.from_iterable(rows)), "y"),
            "label_offsets": np.cumsum([0, *map(len, rows)], dtype=np.uint64),
        }
    if np.ndim(y) != 2:
        return {"labels": to_float64_vector(y, "y")}
    if np.shape(y)[1] == 1:
        column = to_floats(y.toarray() if is_sparse(y) else y, "y")
        return {"labels": to_float64_vector(column.ravel(), "y")}
    matrix = to_csr(y if is_sparse(y) else to_floats(y, "y", missing=0), "y")
    is_valid = np.isin(matrix.data, (0, 1))
    if not is_valid.all():
        value = matrix.data[is_valid.argmin()]
        raise ValueError(f"a 2D y must be an indicator matrix of 0 and 1, but contains {value}")
    return convert_indicator_matrix(matrix)


def convert_qids(qid: Any, row_count: int) -> tuple[Array, Array | None]:
    """Return an integer for each row, and the mask of the rows that have no qid, if any."""
    qids, mask = split_mask(qid)
    qids = to_integer_vector(qids, "qid")
    if len(qids) != row_count:
        raise ValueError(f"X has {row_count} rows, but qid has {len(qids)} items")
    return (qids, None) if mask is None else (np.where(mask, 0, qids), np.ascontiguousarray(mask))


def convert_fields(fields: Any) -> Array:
    integers = to_integer_vector(fields, "fields")
    result = integers.astype(np.uint32)
    if (is_invalid := result != integers).any():
        value = integers[is_invalid.argmax()]
        raise ValueError(f"fields must be between 0 and 2^32 - 1, got {value}")
    return result


def convert_feature_names(feature_names: Iterable[str]) -> dict[str, Any]:
    pairs = [name.split("|", 1) if "|" in name else ["", name] for name in feature_names]
    return {
        "namespaces": to_texts(namespace for namespace, _ in pairs),
        "names": to_texts(name for _, name in pairs),
    }


def _require_vector(array: Array, name: str) -> Array:
    if array.ndim != 1:
        raise ValueError(f"expected {name} of shape (n_samples,), got {array.shape}")
    return array


def _view_as_unsigned(integers: Array) -> Array:
    """Copies `integers` only if it is not contiguous and aligned."""
    return np.require(integers, None, ["C", "A"]).view(f"u{integers.itemsize}")
