"""An open file that changes during a read is an error, and is never truncated to its old size."""

import gzip
import os
from pathlib import Path

import pyarrow as pa
import pytest

import featline

ROW = b"1 1:1\n"


def append_digit(path):
    with open(path, "ab") as output:
        output.write(b"9\n")


def rewrite_with_same_size(path):
    status = os.stat(path)
    Path(path).write_bytes(Path(path).read_bytes().replace(b"1", b"2"))
    # Timestamps may be too coarse to differ within one test.
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns + 10**9))


@pytest.mark.parametrize("row_count", [3, 50_000])
@pytest.mark.parametrize("modify_file", [append_digit, rewrite_with_same_size])
def test_change_between_batches_is_a_read_error(modify_file, row_count, write_file):
    path = write_file(ROW * row_count + b"1 1:78")
    with open(path, "rb") as file:
        batches = featline.batches(file, rows=2, n_features=2, threads=1, block_bytes=4096)
        next(batches)
        modify_file(path)
        with pytest.raises(featline.ParseError, match=r"data\.svm: the file changed.*\[read\]"):
            list(batches)


@pytest.mark.parametrize("encode", [bytes, gzip.compress])
def test_change_during_convert_leaves_no_output(encode, write_file, tmp_path):
    path = write_file(encode(ROW + b"1 1:78"))
    with open(path, "rb") as file, pytest.raises(featline.ParseError, match="file changed"):
        featline.convert(file, tmp_path / "out.svm", progress=lambda *_: append_digit(path))
    assert not (tmp_path / "out.svm").exists()


def test_change_before_a_scan_is_opened_is_an_error(write_file):
    path = write_file(b"1 1:78")
    with open(path, "rb") as file:
        scan = featline.scan(file)
        append_digit(path)
        with pytest.raises(pa.ArrowException, match="file changed"):
            pa.table(scan)


@pytest.mark.skipif(os.name != "posix", reason="replaces an open file")
def test_open_file_is_read_completely_after_its_path_is_replaced(write_file):
    path = write_file(ROW * 50_000)
    with open(path, "rb") as file:
        batches = featline.batches(file, rows=1000, n_features=2)
        os.replace(write_file(b"2 1:2\n", "new.svm"), path)
        assert sum(batch.y.sum() for batch in batches) == 50_000
