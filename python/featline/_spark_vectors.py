"""Converts the rows of the Spark data source to MLlib sparse vectors."""

import functools
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, functions
from pyspark.sql.pandas.types import to_arrow_type
from pyspark.sql.types import StructField, StructType

from ._errors import OptionError
from ._matrix import INT32_MAX, Array
from ._spark_metadata import restore_metadata


def to_vectors(
    frame: DataFrame, n_features: int | None = None, column: str = "features"
) -> DataFrame:
    """Replace `indices` and `values` by a column of MLlib vectors, equal to the rows of `load`.

    The other per-entry columns are dropped. Unless `n_features` or the read options determine the
    width, a Spark job measures it first.
    """
    # MLlib is slow to import, and every worker of the data source imports this module.
    from pyspark.ml.linalg import VectorUDT

    frame = restore_metadata(frame)
    metadata = frame.schema["indices"].metadata
    if not metadata["are_columns"]:
        raise OptionError("`indices` contains ids within slots; read with `drop` set to `fields`")
    duplicates = metadata["duplicates"]
    if duplicates == "keep":
        raise OptionError("vectors require `duplicates` to be `error`, `sum` or `last`, got `keep`")
    width = n_features
    if width is None:
        width = int(metadata.get("width", 0)) or _measure_width(frame)
    if not 0 < width <= INT32_MAX:
        raise OptionError(
            f"the width must be between 1 and 2^31 - 1, got {width}; "
            "set `n_features`, or read with `bits` to hash the indices"
        )

    frame = frame.drop("fields", "namespaces", "names", column)
    kept_fields = [field for field in frame.schema if field.name not in ("indices", "values")]
    schema = StructType([*kept_fields, StructField(column, VectorUDT())])
    vector_type = to_arrow_type(VectorUDT())
    convert = functools.partial(
        _convert_batches,
        vector_type=vector_type,
        column=column,
        width=width,
        duplicates=duplicates,
        drops_zeros=metadata.get("drops_zeros", False),
    )
    return frame.mapInArrow(convert, schema)


def _measure_width(frame: DataFrame) -> int:
    max_index = frame.agg(functions.max(functions.array_max("indices"))).first()[0]
    return int(max_index or 0) + 1


def _convert_batches(
    batches: Iterator[pa.RecordBatch],
    vector_type: pa.StructType,
    column: str,
    width: int,
    duplicates: str,
    drops_zeros: bool,
) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        indices, values = (batch[name].flatten().to_numpy() for name in ("indices", "values"))
        if len(indices) and not 0 <= indices.min() <= indices.max() < width:
            raise ValueError(
                f"indices must be between 0 and {width - 1}, got {indices.min()} to "
                f"{indices.max()}; increase `n_features`"
            )
        row_indices = np.repeat(np.arange(len(batch)), batch["indices"].value_lengths().to_numpy())
        flat_indices = row_indices * width + indices
        if drops_zeros:  # Before duplicates are merged, as in `load`.
            flat_indices, values = flat_indices[values != 0], values[values != 0]
        flat_indices, values = _merge_duplicates(flat_indices, values, duplicates)
        offsets = pa.array(flat_indices.searchsorted(np.arange(len(batch) + 1) * width), pa.int32())
        columns = (flat_indices % width).astype(np.int32)
        children = [
            np.zeros(len(batch), np.int8),  # MLlib's type tag for a sparse vector.
            np.full(len(batch), width, np.int32),
            pa.ListArray.from_arrays(offsets, columns, vector_type[2].type),
            pa.ListArray.from_arrays(offsets, values.astype(np.float64), vector_type[3].type),
        ]
        vectors = pa.StructArray.from_arrays(children, fields=list(vector_type))
        yield batch.drop_columns(["indices", "values"]).append_column(column, vectors)


def _merge_duplicates(flat_indices: Array, values: Array, duplicates: str) -> tuple[Array, Array]:
    """Return the entries sorted by flat index, with each flat index once."""
    if (flat_indices[1:] > flat_indices[:-1]).all():
        return flat_indices, values
    order = np.argsort(flat_indices, kind="stable")
    flat_indices, values = flat_indices[order], values[order]
    starts = np.flatnonzero(np.diff(flat_indices, prepend=-1))
    if duplicates == "sum":
        return flat_indices[starts], np.add.reduceat(values, starts)
    if duplicates == "error" and len(starts) < len(flat_indices):
        raise ValueError(
            "a row has a duplicate index; read with `duplicates` set to `sum` or `last`"
        )
    return flat_indices[starts], values[np.append(starts[1:], len(flat_indices)) - 1]
