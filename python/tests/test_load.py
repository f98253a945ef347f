import errno
import gzip
import io
import lzma
import os
import pickle
import re
import threading
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse

import featline

TEXT = b"1 1:0.5 3:2\n-1 2:7\n"
DENSE = [[0, 0.5, 0, 2], [0, 0, 7, 0]]


class MinimalReader:
    def __init__(self, stream):
        self.read = stream.read


def skip_first_line(stream):
    stream.readline()
    return stream


def write_directory(write_file):
    write_file(TEXT[12:], "days/day_10")
    write_file(b"1", "days/day_9.query")
    return Path(write_file(TEXT[:12], "days/day_9")).parent


SOURCE_FACTORIES = {
    "str": lambda write_file: write_file(TEXT),
    "Path": lambda write_file: Path(write_file(TEXT)),
    "bytes": lambda _: TEXT,
    "bytearray": lambda _: bytearray(TEXT),
    "compressed bytes": lambda _: lzma.compress(TEXT),
    "BytesIO": lambda _: skip_first_line(io.BytesIO(b"junk\n" + TEXT)),
    "open file": lambda write_file: skip_first_line(
        io.BufferedReader(io.FileIO(write_file(b"junk\n" + TEXT)))
    ),
    "GzipFile": lambda _: gzip.GzipFile(fileobj=io.BytesIO(gzip.compress(TEXT))),
    "minimal reader": lambda _: MinimalReader(io.BytesIO(TEXT)),
    "list": lambda write_file: [write_file(TEXT[:12]), io.BytesIO(TEXT[12:])],
    "directory": write_directory,
    "glob": lambda write_file: write_directory(write_file) / "day_*",
    "recursive glob": lambda write_file: write_directory(write_file).parent / "**",
    "path with brackets": lambda write_file: write_file(TEXT, "day[1].svm"),
}


@pytest.mark.parametrize("source_type", SOURCE_FACTORIES)
def test_every_source_type_returns_the_same_rows(source_type, write_file):
    data = featline.load(SOURCE_FACTORIES[source_type](write_file))
    assert (data.X.toarray().tolist(), data.y.tolist()) == (DENSE, [1, -1])
    batches = featline.batches(SOURCE_FACTORIES[source_type](write_file), rows=1, n_features=4)
    assert [batch.X.toarray()[0].tolist() for batch in batches] == DENSE


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_named_pipe_is_read(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_bytes, args=[TEXT]).start()
    assert featline.load(tmp_path / "pipe").X.toarray().tolist() == DENSE


def test_matrix_is_valid_and_wraps_the_parser_buffers():
    data = featline.load(TEXT)
    data.X.check_format(full_check=True)
    assert vars(data.X).keys() >= vars(scipy.sparse.csr_matrix(DENSE)).keys()
    arrays = data.X.data, data.X.indices, data.X.indptr, data.y
    assert [array.dtype for array in arrays] == [np.float32, np.int32, np.int32, np.float64]
    assert all(array.flags.writeable and not array.flags.owndata for array in arrays)
    assert featline.load(b"1 1:0.1\n", dtype=np.float64).X[0, 1] == 0.1
    assert featline.load(b"").X.shape == (0, 0)


@pytest.mark.parametrize("index", [2**31 - 1, 2**31, 2**40, 2**63 - 2])
def test_width_beyond_int32_uses_int64_indices(index):
    X = featline.load(b"1 %d:2\n" % index).X
    X.check_format(full_check=True)
    assert (X.shape, X.indices.tolist(), X.indptr.dtype) == ((1, index + 1), [index], np.int64)


def test_width_beyond_int64_suggests_hashing():
    with pytest.raises(featline.ParseError, match=r"`bits=18`.*`build_vocabulary`") as captured:
        featline.load(b"1 %d:2\n" % 2**63)
    assert captured.value.code == "index-beyond-width"
    assert featline.load(b"1 %d:2\n" % 2**63, bits=4).X.shape == (1, 16)


ATTRIBUTE_CASES = [
    (b"1 qid:7 1:1\n0 qid:7 1:1\n1 qid:2 1:1\n", {}, "groups", [2, 1]),
    (b"1 qid:18446744073709551615 1:1\n", {}, "qid", [2**64 - 1]),
    (b"1 qid:-3 1:1\n", {"signed_qids": True}, "qid", [-3]),
    (b"1 qid:7 1:1\n0 1:1\n", {}, "qid", [7, None]),
    (b"1 sid:4 1:1\n", {}, "sid", [4]),
    (b"1 2 |a x\n1 |a x\n", {}, "weight", [2, 1]),
    (b"1 'a\xff |a x\n1 |a x\n", {}, "tags", ["a\udcff", ""]),
    (b"1 1:1 # first\n", {"comments": True}, "comments", ["first"]),
    (b"1 |a x y\n", {"build_vocabulary": True}, "feature_names", ["a|x", "a|y"]),
    (b"1 3:5:1 4:6:1\n", {}, "fields", [3, 4]),
    (b"3,1,2 1:1\n 1:1\n", {}, "y", [(3, 1, 2), ()]),
    (b"cat 1:1\n", {"label": "word"}, "y", ["cat"]),
    (b"b |a x\n", {"named_labels": ["a", "b"]}, "y", [2]),
    (b"1:0.5 2:1 |a x\n", {}, "y", None),
    (b"shared |u\n|a x\n0:3:0.5 |a y\n\n", {}, "events", [(0, 3, 1, 2, 1, 3, 0.5)]),
    (b"\n1 1:1\n", {"origins": True}, "origins", [(0, 2, 1)]),
    (b"2 3 4\n", {"format": "multislot", "schema": "a:u64"}, "schema", "a:u64"),
    *((TEXT, {}, name, None) for name in ("weight", "qid", "groups", "tags", "events")),
]


@pytest.mark.parametrize(("text", "options", "name", "expected"), ATTRIBUTE_CASES)
def test_attributes_are_equal_before_and_after_pickling(text, options, name, expected):
    data = featline.load(text, **options)
    for copy in (pickle.loads(pickle.dumps(data)), data):
        column = getattr(copy, name)
        assert (column.tolist() if isinstance(column, np.ndarray) else column) == expected


def test_missing_labels_are_nan():
    assert np.isnan(featline.load(b"|a x\n").y).tolist() == [True]
    assert np.isnan(featline.load(b"1:2\n", label="none").y).tolist() == [True]


def test_invalid_groups_raise_only_on_access():
    data = featline.load(b"1 qid:7 1:1\n1 qid:8 1:1\n1 qid:7 1:1\n")
    with pytest.raises(featline.ParseError, match="qid 7") as captured:
        _ = pickle.loads(pickle.dumps(data)).groups
    assert captured.value.code == "broken-groups"


def test_repr():
    assert repr(featline.load(b"1 2 't |a x\n")) == (
        "<featline.Dataset: 1 x 262,144; 1 float32 entries; format vw; label simple; "
        "with weight, tags>"
    )


def test_vocabulary_accepts_an_object_a_list_or_a_path(tmp_path):
    train = featline.load(b"1 |a x y\n", build_vocabulary=True)
    train.vocabulary.save(tmp_path / "names")
    for vocabulary in (train.vocabulary, train.feature_names, tmp_path / "names"):
        test = featline.load(b"1 |a y new\n", vocabulary=vocabulary)
        assert (test.X.toarray().tolist(), test.unknown_names) == ([[0, 1]], 1)
    with pytest.raises(featline.OptionError, match="bad-option"):
        featline.Vocabulary(["a", "a"])


@pytest.mark.parametrize(
    ("options", "expected_indices"),
    [
        ({"columns": [1, range(3, 4)]}, [1, 3]),
        ({"columns": slice(2, None)}, [3, 2]),
        ({"index_base": np.int64(1), "n_features": None, "require_sorted": np.True_}, [0, 2, 1]),
        ({"shard": (0, 1), "dtype": "f64"}, [1, 3, 2]),
        ({"byte_range": (12, 99)}, [2]),
        ({"byte_range": range(12)}, [1, 3]),
    ],
)
def test_options_accept_python_values(options, expected_indices):
    assert featline.load(TEXT, **options).X.indices.tolist() == expected_indices


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_feature": 4}, "did you mean `n_features`"),
        ({"dtyp": "f64"}, "did you mean `dtype`"),
        ({"on_eror": None}, "did you mean `on_error`"),
        ({"force": True}, "does not apply"),
        ({"on_error": "ignore"}, "fail.*skip.*repair"),
        ({"bits": [4, 5]}, "`bits` must be a single value"),
        ({"threads": -1}, "`threads`"),
        ({"columns": range(0, 4, 2)}, "step"),
        ({"dtype": int}, "float32 or float64"),
    ],
)
def test_invalid_options_have_specific_messages(options, message):
    with pytest.raises(featline.OptionError, match=message):
        featline.load(TEXT, **options)


def test_every_option_is_described():
    assert re.search(r"on_error: fail, skip, repair\n    \w", featline.describe_options())


def test_parse_error_is_located_and_pickles(write_file):
    path = write_file(b"1 1:2\n0 1:7b\n")
    with pytest.raises(ValueError, match=r"data\.svm:2:3: .*\nhint: ") as captured:
        featline.load(path)
    error = pickle.loads(pickle.dumps(captured.value))
    assert (type(error), str(error)) == (featline.ParseError, str(captured.value))
    assert (error.path, error.line, error.column, error.code) == (path, 2, 3, "bad-value")


@pytest.mark.parametrize("name", ["missing.svm", "*.svm", "."])
def test_missing_input_raises_file_not_found(name, tmp_path):
    with pytest.raises(FileNotFoundError) as captured:
        featline.load(tmp_path / name)
    assert captured.value.errno == errno.ENOENT


@pytest.mark.parametrize(
    "source", [io.StringIO(), MinimalReader(io.StringIO("1")), 3, None, [], {"a"}]
)
def test_unsupported_sources_raise_type_error(source):
    with pytest.raises(TypeError):
        featline.load(source)


@pytest.mark.parametrize("read", [featline.load, featline.stats, featline.check])
def test_exception_from_a_file_object_propagates(read):
    class FailingReader:
        def read(self, size):
            raise ConnectionResetError("connection reset")

    with pytest.raises(ConnectionResetError, match="connection reset"):
        read(FailingReader())


def test_stream_can_be_rewound_after_an_error(generate_rows):
    stream = gzip.GzipFile(fileobj=io.BytesIO(gzip.compress(b"1 1:x\n" + generate_rows(50_000))))
    with pytest.raises(featline.ParseError):
        featline.load(stream)
    stream.seek(0)
    with pytest.warns(featline.DataWarning):
        assert len(featline.load(stream, on_error="skip")) == 50_000


@pytest.mark.parametrize(("on_error", "expected_counts"), [("skip", (1, 0)), ("repair", (0, 1))])
def test_invalid_rows_are_counted_and_emit_a_warning(on_error, expected_counts):
    with pytest.warns(featline.DataWarning, match=r"\b1 row.*line 1.*\[bad-value\]") as captured:
        data = featline.load(b"1 1:x\n" + TEXT, on_error=on_error)
    assert (data.skipped, data.repaired, data.faults[0].code) == (*expected_counts, "bad-value")
    assert captured[0].filename == __file__


def test_progress_ends_at_the_total(capsys):
    reports = []
    featline.load(TEXT, progress=lambda *report: reports.append(report))
    assert reports[-1] == (len(TEXT), len(TEXT), 2)
    featline.load(TEXT, progress=True)
    assert capsys.readouterr().err.split("\r")[-1].startswith("100% [####")


def test_64_bit_ids_of_different_slots_load_into_different_columns():
    matrix = featline.load(b"click:1 user:%d item:%d\n" % (2**64 - 1, 2**64 - 1)).X
    assert matrix.data.tolist() == [1, 1]


def test_libffm_fields_that_share_a_column_keep_their_entries():
    data = featline.load(b"0 0:1:1 1:1:2\n")
    assert (data.fields.tolist(), data.X.data.tolist()) == ([0, 1], [1, 2])
    assert not data.X.has_canonical_format
    assert data.X.toarray().tolist() == [[0, 3]]
