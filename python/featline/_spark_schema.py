"""Converts the Arrow schema and columns of a scan to the types that Spark supports."""

from typing import Any

import pyarrow as pa
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from ._matrix import INT32_MAX


def create_spark_schema(
    arrow_schema: pa.Schema, width: int | None, options: dict[str, Any]
) -> StructType:
    """The metadata of the column `indices` contains the settings of `to_vectors`."""
    has_slots = b"featline.schema" in arrow_schema.metadata
    column_types = {field.name: _to_signed_type(field.type) for field in arrow_schema}
    if width is not None and width <= INT32_MAX and not has_slots:
        column_types["indices"] = pa.list_(pa.int32())
    schema = from_arrow_schema(pa.schema(column_types))
    is_hashed = b"featline.bits" in arrow_schema.metadata
    dialect = arrow_schema.metadata[b"featline.format"]
    default_duplicates = "error" if dialect == b"svmlight" and not is_hashed else "sum"
    schema["indices"].metadata = {
        "duplicates": options.get("duplicates", default_duplicates),
        "drops_zeros": dialect == b"vw" and not options.get("keep_zeros"),
        "are_columns": not has_slots,
    } | ({} if width is None else {"width": str(width)})
    return schema


def view_as_signed(column: pa.Array) -> pa.Array:
    """Reinterpret uint64 as int64, because Spark has no unsigned 64-bit type."""
    if column.type == pa.uint64():
        return column.view(pa.int64())
    if column.type == pa.list_(pa.uint64()):
        return column.view(pa.list_(pa.int64()))
    return column


def _to_signed_type(data_type: pa.DataType) -> pa.DataType:
    if pa.types.is_list(data_type):
        return pa.list_(_to_signed_type(data_type.value_type))
    if pa.types.is_struct(data_type):
        return pa.struct([(field.name, _to_signed_type(field.type)) for field in data_type])
    return pa.int64() if pa.types.is_unsigned_integer(data_type) else data_type
