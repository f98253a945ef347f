"""Converts array-likes to float arrays, and rejects values that the conversion would change."""

import numbers
from typing import Any

import numpy as np

from ._matrix import MAX_EXACT_INTEGER, Array


def to_floats(values: Any, name: str, *, missing: float = np.nan) -> Array:
    """Return `values` as float32 if that is their dtype, and otherwise as float64.

    Masked items become `missing`. `name` is the parameter name for error messages.
    """
    # A data frame converts its columns to one type, after which the original types are lost.
    columns = [
        to_floats(column, f"column {index} of {name}", missing=missing)
        for index, column in enumerate(_get_columns(values))
    ]
    array, mask = split_mask(values)
    if columns and array.dtype == object:
        return np.column_stack(columns)
    if mask is not None:
        array = np.where(mask, np.zeros((), array.dtype), array)
    _check_types(array, name)
    result = np.require(array, np.float32 if array.dtype == np.float32 else np.float64, ["C", "A"])
    if not columns and result.dtype == np.float64:
        _check_integers(array if isinstance(values, np.ndarray) else values, result, name)
    if mask is not None:
        result[mask] = missing
    return result


def split_mask(values: Any) -> tuple[Array, Array | None]:
    """Return `values` as an array, and its mask if any item is masked."""
    parts = values if isinstance(values, list | tuple) else [values]
    if not any(isinstance(part, np.ma.MaskedArray) for part in parts):
        return np.asarray(values), None
    array = np.ma.asarray(values)
    return np.asarray(array), np.ma.getmaskarray(array) if np.ma.is_masked(array) else None


def reject_categorical_columns(frame: Any, name: str) -> None:
    """Categories convert to their values, which are not magnitudes even if they are numbers."""
    for index, column in enumerate(_get_columns(frame)):
        column_type = str(column.dtype if hasattr(column, "dtype") else column.type)
        if column_type.startswith(("category", "dictionary")):
            raise ValueError(f"column {index} of {name} is categorical; encode it as numbers")


def _get_columns(frame: Any) -> list[Any]:
    """Return the columns of a pandas, Polars or pyarrow table, or [] for any other object."""
    if hasattr(frame, "iloc"):
        return [column for _, column in frame.items()] if frame.ndim == 2 else []
    if hasattr(frame, "iter_columns"):
        return list(frame.iter_columns())
    return list(frame.itercolumns()) if hasattr(frame, "itercolumns") else []


def _check_types(array: Array, name: str) -> None:
    if array.dtype.kind not in "biufO":
        raise ValueError(f"{name} must contain real numbers, got dtype {array.dtype}")
    # NumPy would parse a string such as "02139".
    for item in array.flat if array.dtype == object else ():
        if isinstance(item, str | bytes):
            raise ValueError(f"{name} must contain real numbers, got the string {item!r}")


def _check_integers(values: Any, floats: Array, name: str) -> None:
    """Reject the integers among `values` that may have been rounded in `floats`."""
    if isinstance(values, np.ndarray) and values.dtype.kind in "bf":
        return
    is_large = (floats >= MAX_EXACT_INTEGER) | (floats <= -MAX_EXACT_INTEGER)
    if not is_large.any():
        return
    # A list that also contains a float, or a column with nulls, converts to floats as a whole.
    for method in ("to_pylist", "to_list"):
        values = getattr(values, method)() if hasattr(values, method) else values
    for item in np.asarray(values, object)[is_large]:
        if isinstance(item, numbers.Integral) and abs(int(item)) > MAX_EXACT_INTEGER:
            raise ValueError(
                f"{name} contains {item}, but readers round integers beyond 2^53; "
                "cast it to float64 to accept the rounding"
            )
