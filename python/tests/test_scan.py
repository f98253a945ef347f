import gzip
import io
import pickle
from pathlib import Path

import duckdb
import polars as pl
import pyarrow as pa
import pytest

import featline

LABEL_READERS = {
    "pyarrow": lambda scan: pa.table(scan)["label"].to_pylist(),
    "Polars": lambda scan: pl.DataFrame(scan)["label"].to_list(),
    "lazy Polars": lambda scan: pl.scan_arrow_c_stream(scan).collect()["label"].to_list(),
    "DuckDB": lambda scan: [row[0] for row in duckdb.sql("SELECT label FROM scan").fetchall()],
}
for_each_consumer = pytest.mark.parametrize(
    "read_labels", LABEL_READERS.values(), ids=LABEL_READERS
)


@for_each_consumer
def test_scan_can_be_opened_again(read_labels, write_file, generate_rows):
    path = write_file(generate_rows(5000))
    with Path(path).open("rb") as file:
        for source in (path, file, generate_rows(5000)):
            scan = featline.scan(source, block_bytes=1024, threads=2)
            assert read_labels(scan) == read_labels(scan) == list(range(5000))


@for_each_consumer
def test_second_scan_of_a_stream_is_an_error(read_labels, generate_rows):
    scan = featline.scan(gzip.GzipFile(fileobj=io.BytesIO(gzip.compress(generate_rows(5000)))))
    assert read_labels(scan) == list(range(5000))
    with pytest.raises(Exception, match="second time"):
        read_labels(scan)


@for_each_consumer
def test_error_is_located(read_labels, write_file):
    with pytest.raises(Exception, match=r"data\.svm:2:3: .*\[bad-value\]"):
        read_labels(featline.scan(write_file(b"1 1:1\n1 1:x\n")))


@for_each_consumer
def test_skipped_rows_emit_a_warning(read_labels):
    with pytest.warns(featline.DataWarning, match=r"\b1 row.*\[bad-value\]"):
        assert read_labels(featline.scan(b"1 1:1\n1 1:x\n", on_error="skip")) == [1]


def test_entries_keep_their_order_and_duplicates(write_file):
    scan = pickle.loads(
        pickle.dumps(featline.scan(write_file(b"1 't |a x:2 x\n"), dtype="float64"))
    )
    assert pa.schema(scan).field("values").type == pa.list_(pa.float64())
    row = pa.table(scan).select(["tag", "indices", "values", "names"]).to_pylist()[0]
    assert row == {"tag": "t", "indices": [55432] * 2, "values": [2, 1], "names": ["x", "x"]}
    assert "data.svm': label, " in repr(scan)
    assert pa.table(featline.scan(b"1 |a x\n", drop="names"))["names"].to_pylist() == [None]


def test_duckdb_joins_a_scan_with_itself(generate_rows):
    connection = duckdb.connect()
    connection.register("scan", featline.scan(generate_rows(3000), block_bytes=1024))
    query = "SELECT count(*) FROM scan lhs JOIN scan rhs ON lhs.label = rhs.label + 1"
    assert connection.sql(query).fetchall() == [(2999,)]


def test_signed_qids_keep_their_sign():
    scan = featline.scan(b"1 qid:-3 1:1\n", signed_qids=True)
    assert pa.table(scan)["qid"].to_pylist() == [-3]
