"""Restores the column metadata that a user's `.schema(...)` has removed."""

from pyspark.sql import DataFrame

from ._errors import OptionError


def restore_metadata(frame: DataFrame) -> DataFrame:
    """Return `frame` with the `indices` metadata and `values` type that the source infers."""
    if "are_columns" in frame.schema["indices"].metadata:
        return frame
    options = _find_read_options(frame, "indices")
    if options is None:
        raise OptionError(
            "the column `indices` has no featline metadata, so its width and meaning are unknown; "
            "choose columns with `select` instead of `schema`, or after an expression restore it "
            'with `withMetadata("indices", original.schema["indices"].metadata)`'
        )
    inferred = frame.sparkSession.read.format("featline").options(**options).load().schema
    if _find_read_options(frame, "values") == options:
        # Duplicates are summed in this type.
        frame = frame.withColumn("values", frame["values"].cast(inferred["values"].dataType))
    return frame.withMetadata("indices", inferred["indices"].metadata)


def _find_read_options(frame: DataFrame, column: str) -> dict[str, str] | None:
    """Return the options of the featline read from which `column` comes unchanged, if known."""
    # PySpark has no public access to the logical plan, and Spark Connect has none at all.
    java_frame = getattr(frame.select(column), "_jdf", None)
    if java_frame is None:
        return None
    plan = java_frame.queryExecution().analyzed()
    attribute, leaves = plan.output().head(), plan.collectLeaves()
    for leaf in map(leaves.apply, range(leaves.size())):
        is_source = leaf.nodeName() == "DataSourceV2Relation" and leaf.table().name() == "featline"
        if is_source and leaf.outputSet().contains(attribute):
            return dict(leaf.options().asCaseSensitiveMap())
    return None
