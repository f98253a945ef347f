"""A data source for Spark 4, and a conversion of its rows to MLlib vectors.

featline.spark.register(spark)
frame = spark.read.format("featline").option("bits", 20).load("s3://bucket/parts/")
"""

import json
import os
import sys
from collections.abc import Iterator, Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.accumulators import AccumulatorParam
from pyspark.sql import SparkSession
from pyspark.sql.datasource import DataSource, DataSourceReader, InputPartition
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import StructType

from ._errors import OptionError
from ._filesystem import (
    ListedFile,
    Partition,
    find_reference_index,
    find_remote_side_file,
    list_locations,
    partition_files,
)
from ._option_types import ScanOptions
from ._options import (
    OPTION_TABLE,
    parse_options,
    reject_unknown_options,
    reject_unsupported_options,
)
from ._read_spec import ReadSpec
from ._scan import Scan
from ._spark_schema import create_spark_schema, view_as_signed
from ._spark_vectors import to_vectors
from ._warnings import emit_warning, ignore_warning

__all__ = ["FeatlineSource", "register", "to_vectors"]

# Each partition sets its own byte range.
_UNSUPPORTED_OPTIONS = {"shard", "byte_range"}
_PARAMETER_NAMES = {"path", "paths", "partition_bytes"}
_SUGGESTED_NAMES = (ScanOptions.__optional_keys__ - _UNSUPPORTED_OPTIONS) | _PARAMETER_NAMES
# The bounds of the default `partition_bytes`.
_MIN_PARTITION_BYTES, _MAX_PARTITION_BYTES = 4 << 20, 128 << 20
# A request to an object store has a high latency, regardless of its size.
_REMOTE_BLOCK_BYTES = 2 << 20
# The low bits of an event id number the event within its partition; the high bits, the partition.
_EVENT_INDEX_BITS = 36


def register(spark: SparkSession) -> None:
    """Register the format "featline" in the session `spark`."""
    # Spark Connect has neither a context nor accumulators.
    context = getattr(spark, "sparkContext", None)
    attributes = {
        "cores": context.defaultParallelism if context else 1,
        "faults": context.accumulator([], _WarningAccumulator(os.getpid())) if context else None,
    }
    spark.dataSource.register(type("FeatlineSource", (FeatlineSource,), attributes))


class _WarningAccumulator(AccumulatorParam):
    """Collects the warnings of tasks, and emits them in the driver process."""

    def __init__(self, driver_pid: int) -> None:
        self._driver_pid = driver_pid

    def zero(self, _: list[str]) -> list[str]:
        return []

    def addInPlace(self, messages: list[str], new_messages: list[str]) -> list[str]:
        if os.getpid() != self._driver_pid:
            return messages + new_messages
        for message in new_messages:
            try:
                emit_warning(message)
            except Warning as warning:  # Propagating it would only kill Spark's accumulator thread.
                print(f"{type(warning).__name__}: {warning}", file=sys.stderr)
        return messages


class FeatlineSource(DataSource):
    """Reads any format as the columns of `featline.scan`, partitioned by byte ranges.

    Its options are `partition_bytes` and those of `featline.scan`, as strings. Pass several values
    as a JSON list. With a user-specified schema, only the columns of that schema are transferred.
    """

    cores = 1
    """The default parallelism of the session. `register` sets it."""
    faults: Any = None
    """The accumulator for warnings about invalid rows. `register` sets it."""

    @classmethod
    def name(cls) -> str:
        return "featline"

    def schema(self) -> StructType:
        return _PartitionReader(self.options, self.cores, self.faults).schema

    def reader(self, schema: StructType) -> DataSourceReader:
        reader = _PartitionReader(self.options, self.cores, self.faults)
        reader.select_columns(schema)
        return reader


class _PartitionReader(DataSourceReader):
    def __init__(
        self, spark_options: Mapping[str, str], core_count: int, warning_accumulator: Any
    ) -> None:
        self._warning_accumulator = warning_accumulator
        options = {name: _decode_option(name, text) for name, text in spark_options.items()}
        reject_unknown_options(options, _SUGGESTED_NAMES)
        reject_unsupported_options(options, _UNSUPPORTED_OPTIONS)
        locations = json.loads(options.pop("paths", "[]"))
        locations += [options.pop("path")] if "path" in options else []
        partition_bytes = options.pop("partition_bytes", None)
        if not locations:
            raise OptionError("`load` requires at least one path")
        if partition_bytes is not None and int(partition_bytes) < 1:
            raise OptionError(f"`partition_bytes` must be at least 1, got {partition_bytes}")
        files = self._files = list_locations(locations, parse_options(options))
        options.pop("exclude", None)  # The listing has applied it.
        if partition_bytes is None:
            bytes_per_core = sum(file.size for file in files) // core_count + 1
            partition_bytes = min(max(bytes_per_core, _MIN_PARTITION_BYTES), _MAX_PARTITION_BYTES)
        self._partitions = list(partition_files(files, int(partition_bytes)))

        reference_index = find_reference_index(files)
        self._reference_file = files[reference_index]
        driver_options = {"threads": 1} | options | {"duplicates": None}
        spec = _create_read_spec(files[reference_index:], driver_options)
        # With a byte range, the library also rejects the options that a partition cannot apply.
        detected = spec.with_options(byte_range=(0, 0)).detect_metadata()
        arrow_schema = pa.schema(Scan(spec))
        self._options = spec.options | {name: detected[name] for name in ("format", "schema")}
        # A scan never merges VW's features, so for VW `duplicates` applies only to `to_vectors`.
        if arrow_schema.metadata[b"featline.format"] != b"vw":
            self._options["duplicates"] = options.get("duplicates")
        self._label_type = detected["label"]
        applies_side_files = options.get("side_files", detected["format"] == "svmlight")
        if applies_side_files and (side_file := find_remote_side_file(files)):
            raise OptionError(
                f"the side file {side_file} can be applied only from a local path; "
                "set `side_files=false` to ignore it"
            )
        # Holdout, side files and renumbering count from the first file.
        self._context_files = files if spec.depends_on_earlier_rows() else None
        self.schema = create_spark_schema(arrow_schema, detected["width"], options)

    def select_columns(self, schema: StructType) -> None:
        if unknown := set(schema.names) - set(self.schema.names):
            raise OptionError(f"unknown column `{min(unknown)}`; expected {self.schema.names}")
        if self._options.get("comments") and "comment" not in schema.names:
            raise OptionError("`comments` has no effect if the schema has no column `comment`")
        self.schema = schema

    def partitions(self) -> list[InputPartition]:
        self._check_shared_qids()
        return [InputPartition(item) for item in enumerate(self._partitions)]

    def _check_shared_qids(self) -> None:
        """Scan ranking files once on the driver, because no partition sees all of their qids."""
        options = self._options | {"threads": None}
        is_resolved = options.get("renumber_qids") or "shared-qid" in str(options.get("allow"))
        if is_resolved or "qid" not in self.schema.names or len(self._files) == 1:
            return
        scan = Scan(_create_read_spec(self._files, options), ignore_warning)
        for index, batch in enumerate(pa.RecordBatchReader.from_stream(scan)):
            if index == 0 and batch["qid"].null_count == batch.num_rows:
                return

    def __getstate__(self) -> dict[str, Any]:
        # The state is sent to every task, and a task needs only its own partition.
        driver_only = ("_partitions", "_files")
        return {name: value for name, value in self.__dict__.items() if name not in driver_only}

    def read(self, partition: InputPartition) -> Iterator[pa.RecordBatch]:
        partition_index, file_partition = partition.value
        spec = self._create_partition_spec(file_partition)
        schema, warnings = to_arrow_schema(self.schema), list[str]()
        for batch in pa.RecordBatchReader.from_stream(Scan(spec, warnings.append)):
            columns = []
            for field in schema:
                column = view_as_signed(batch[field.name]).cast(field.type)
                if field.name == "event":
                    column = pc.add_checked(column, partition_index << _EVENT_INDEX_BITS)
                columns.append(column)
            yield pa.RecordBatch.from_arrays(columns, schema=schema)
        # The last warning has the totals.
        if warnings and self._warning_accumulator is not None:
            self._warning_accumulator.add(warnings[-1:])
        elif warnings:
            emit_warning(warnings[-1])

    def _create_partition_spec(self, partition: Partition) -> ReadSpec:
        # The library checks each source that it reads against the first source.
        if self._context_files is not None:
            partition = partition.prepend_files(self._context_files[: partition.file_index])
        elif self._reference_file not in partition.files:
            partition = partition.prepend_files([self._reference_file])
        options = self._options | {"byte_range": partition.byte_range}
        spec = _create_read_spec(partition.files, options)
        # After a short reference file, detection also samples this partition, and may find another
        # label type. `label` is set only then, because it also disables the check of each file.
        if spec.detect_metadata()["label"] != self._label_type:
            return spec.with_options(label=self._label_type)
        return spec


def _decode_option(name: str, text: str) -> Any:
    """Convert JSON lists and booleans, since Spark passes every option as a string."""
    if name not in OPTION_TABLE:
        return text
    if OPTION_TABLE[name].is_repeatable:
        return json.loads(text) if text.startswith('["') else text
    return json.loads(text) if text in ("true", "false") else text


def _create_read_spec(files: list[ListedFile], options: dict[str, Any]) -> ReadSpec:
    is_local = all(file.is_local for file in files)
    defaults = {} if is_local else {"block_bytes": _REMOTE_BLOCK_BYTES}
    return ReadSpec([file.create_source() for file in files], defaults | options)
