"""The benchmarks that run in Python: `python python_benchmarks.py FUNCTION FILE [ARGUMENT...]`.

Prints the numbers that FUNCTION returns. Each function imports its own dependencies, so that a
missing library disables only the benchmarks that use it.
"""

import os
import re
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

Numbers = tuple[float, ...]


def measure_min_time(
    operation: Callable[[], Any], count_rows: Callable[[Any], int] | None = None
) -> Numbers:
    """Return the minimum time of `operation` in seconds, and its row count if `count_rows` is set.

    Repeats at least five times and for at least 0.5 s, but starts no run after 4 s.
    """
    times: list[float] = []
    row_count: Numbers = ()
    while (len(times) < 5 or sum(times) < 0.5) and sum(times) < 4:
        start = time.perf_counter()
        result = operation()
        times.append(time.perf_counter() - start)
        row_count = (count_rows(result),) if count_rows else ()
        del result
    return min(times), *row_count


def time_load(path: str) -> Numbers:
    import featline

    return measure_min_time(lambda: featline.load(path), len)


def time_load_svmlight_file(path: str) -> Numbers:
    import featline

    return measure_min_time(lambda: featline.load_svmlight_file(path), lambda pair: len(pair[1]))


def time_scikit_learn(path: str) -> Numbers:
    from sklearn.datasets import load_svmlight_file

    return measure_min_time(lambda: load_svmlight_file(path), lambda pair: len(pair[1]))


def time_scikit_learn_dump(path: str, output: str) -> Numbers:
    from sklearn.datasets import dump_svmlight_file

    import featline

    data = featline.load(path, dtype="float64")
    return measure_min_time(lambda: dump_svmlight_file(data.X, data.y, output))


def time_xgboost(path: str) -> Numbers:
    from xgboost import DMatrix

    warnings.simplefilter("ignore")  # XGBoost has deprecated its text loader.
    return measure_min_time(lambda: DMatrix(f"{path}?format=libsvm"), DMatrix.num_row)


def time_vw(path: str, *flags: str) -> Numbers:
    from vowpalwabbit import Workspace

    return measure_min_time(lambda: Workspace(arg_list=["--quiet", "-d", path, *flags]).finish())


def time_spark(path: str, source: str) -> Numbers:
    from pyspark.sql import SparkSession

    from featline.spark import register

    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    builder = SparkSession.builder.master("local[2]").config("spark.ui.enabled", False)
    session = builder.config("spark.ui.showConsoleProgress", False).getOrCreate()
    register(session)

    def run_aggregation() -> Any:
        return session.read.format(source).load(path).selectExpr("count(*)", "sum(label)").first()

    run_aggregation()  # Starts the Python workers and warms up the JVM.
    return measure_min_time(run_aggregation, lambda row: row[0])


def measure_peak_memory(path: str, function: str, copy_count: str) -> Numbers:
    """Return the increase in peak resident memory and the result size, in bytes. Linux only."""
    import scipy.sparse  # noqa: F401  # Imported early to exclude it from the increase.

    import featline

    def read_status_bytes(field: str) -> int:
        status = Path("/proc/self/status").read_text()
        return 1024 * int(re.findall(rf"{field}:\s*(\d+)", status)[0])

    paths = [path] * int(copy_count)
    initial_rss = read_status_bytes("VmRSS")
    arrays: list[Any] = []
    if function == "load":
        data = featline.load(paths)
        arrays = [data.X.data, data.X.indices, data.X.indptr, *data.labels.values()]
    elif function == "batches":
        sum(map(len, featline.batches(paths, rows=8192)))
    elif function == "convert":
        featline.convert(paths, os.devnull, to="parquet")
    else:
        getattr(featline, function)(paths)
    return read_status_bytes("VmHWM") - initial_rss, sum(array.nbytes for array in arrays)


if __name__ == "__main__":
    print(*globals()[sys.argv[1]](*sys.argv[2:]))
