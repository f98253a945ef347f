import gzip
import inspect
import io
import os
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
import sklearn.datasets

import featline


@pytest.mark.parametrize(
    "name", ["load_svmlight_file", "load_svmlight_files", "dump_svmlight_file"]
)
def test_signatures_match_scikit_learn(name):
    def get_parameters(module):
        parameters = inspect.signature(getattr(module, name)).parameters.values()
        return [(parameter.name, parameter.kind, parameter.default) for parameter in parameters]

    assert get_parameters(featline) == get_parameters(sklearn.datasets)


@pytest.mark.parametrize(
    ("texts", "options"),
    [
        ([b""], {}),
        ([b"1\n"], {"zero_based": False}),
        ([b"1 1:0 3:nan\n", b"2 5:1 # note\n"], {}),
        ([b"1 1:1\n", b"2\n"], {}),
        ([b"1 1:2.7 2:-3.9\n"], {"dtype": np.int32}),
        ([b"1 1:0.1\n"], {"dtype": np.float16, "n_features": 7}),
        ([b"3,1,1 1:1\n2:1\n"], {"multilabel": True}),
        ([b"1 qid:-3 1:1\n"], {"query_id": True}),
        ([b"1 1:1\n"], {"query_id": True}),
        ([b"1 qid:abc 1:1\n1 2:1\n"], {}),
        ([b"1 2147483647:1\n"], {"zero_based": False}),
    ],
)
@pytest.mark.parametrize("interface", ["spmatrix", "sparray"])
def test_results_match_scikit_learn(texts, options, interface):
    with sklearn.config_context(sparse_interface=interface):
        actual_items, expected_items = (
            module.load_svmlight_files([io.BytesIO(text) for text in texts], **options)
            for module in (featline, sklearn.datasets)
        )
    for actual, expected in zip(actual_items, expected_items, strict=True):
        assert (type(actual), getattr(actual, "dtype", 0)) == (
            type(expected),
            getattr(expected, "dtype", 0),
        )
        if scipy.sparse.issparse(actual):
            assert (actual.shape, actual.indices.dtype) == (expected.shape, np.int32)
            actual, expected = ([X.data, X.indices, X.indptr] for X in (actual, expected))
        np.testing.assert_equal(actual, expected)


@pytest.mark.parametrize(
    ("text", "options", "error_type", "pattern"),
    [
        (b"1 -1:1\n", {}, ValueError, "Invalid index"),
        (b"1 0:1\n", {"zero_based": False}, ValueError, "Invalid index"),
        (b"1 2:1 1:1\n", {}, ValueError, "sorted and unique"),
        (b"1 1:1 1:1\n", {}, ValueError, "sorted and unique"),
        (b"1 5:1\n", {"n_features": 2}, ValueError, "n_features was set to 2, but .* 5 features"),
        (b"1 1:1\n", {"length": 3}, ValueError, "n_features is required"),
        (b"1 1:x\n", {}, ValueError, None),
        (b"1 cost:2 1:1\n", {}, ValueError, None),
        (b"1 2147483648:1\n", {}, OverflowError, None),
        (b"1 99999999999999999999:1\n", {}, OverflowError, None),
        (b"1 qid:9223372036854775808 1:1\n", {"query_id": True}, OverflowError, None),
        (b"1 qid:-9223372036854775809 1:1\n", {"query_id": True}, OverflowError, None),
        (gzip.compress(b"1 1:1\n" * 99)[:-9], {}, EOFError, None),
        *(
            (b"", {name: value}, error_type, name)
            for name, value in [("n_features", 0), ("zero_based", "no"), ("offset", -1)]
            for error_type in (ValueError, TypeError)
        ),
    ],
)
def test_exceptions_match_scikit_learn(text, options, error_type, pattern, write_file):
    path = write_file(text, "a.gz" if error_type is EOFError else "a")
    for module in (sklearn.datasets, featline):
        with pytest.raises(error_type, match=pattern):
            module.load_svmlight_file(path, **options)


@pytest.mark.parametrize(
    ("value", "dtype"),
    [
        (b"90071992547409931", np.int64),
        (b"-9007199254740993", np.int64),
        (b"9007199254740993", np.uint64),
        (b"2147483648", np.int32),
        (b"128", np.int8),
        (b"-1", np.uint8),
        (b"nan", np.int64),
        (b"70000", np.float16),
    ],
)
@pytest.mark.parametrize("offset", [0, 2])
def test_value_that_dtype_would_change_is_a_located_error(value, dtype, offset, write_file):
    path = write_file(b"0 1:1\n\n0\n0 1:%s 2:1\n" % value)
    with pytest.raises(featline.ParseError) as captured:
        featline.load_svmlight_file(path, dtype=dtype, n_features=3, offset=offset)
    error = captured.value
    assert (error.code, error.path, error.line, error.column) == ("too-large", path, 4, 1)


def test_large_integers_and_qids_are_exact():
    text = b"0 qid:90071992547409931 1:9007199254740991 2:-9007199254740991\n"
    X, _, qid = featline.load_svmlight_file(io.BytesIO(text), dtype=np.int64, query_id=True)
    assert (X.data.tolist(), qid.tolist()) == ([2**53 - 1, 1 - 2**53], [90071992547409931])


def test_missing_qid_is_an_error():
    with pytest.raises(ValueError, match=r"row 1 .* has no qid"):
        featline.load_svmlight_file(io.BytesIO(b"1 qid:1 1:1\n1 1:1\n"), query_id=True)


@pytest.mark.parametrize("name", ["a.svm", "a.svm.gz"])
@pytest.mark.parametrize("length", [1, 5, 12, 13, 30])
def test_adjacent_chunks_contain_each_row_once(name, length, write_file):
    text = b"0 qid:1 1:1\n\n# note\n1 qid:1 1:1 2:2 3:3\n2 qid:1 2:1\n3 qid:2"
    path = write_file(gzip.compress(text) if name.endswith("gz") else text, name)
    chunks = [
        featline.load_svmlight_file(path, n_features=4, offset=offset, length=length)[1]
        for offset in range(0, len(text), length)
    ]
    assert np.concatenate(chunks).tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("offset", [0, 3, 5, 6, 11])
def test_error_in_a_chunk_has_the_absolute_line_number(offset, write_file):
    path = write_file(b"1 1:1\n1 1:1\n1 1:x\n")
    with pytest.raises(featline.ParseError, match=r"data\.svm:3:3"):
        featline.load_svmlight_file(path, n_features=2, offset=offset, length=99)


def test_open_file_is_left_open_at_its_end(write_file, generate_rows):
    with Path(write_file(generate_rows(30_000))).open("rb") as file:
        assert len(featline.load_svmlight_file(file)[1]) == 30_000
        assert file.read() == b""


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_dump_round_trips_exactly(dtype, monkeypatch):
    monkeypatch.setattr("featline._dump_svmlight._CHUNK_ENTRY_COUNT", 7)
    rng = np.random.default_rng(0)
    X = (rng.normal(size=(60, 3)) * (rng.random((60, 3)) < 0.5)).astype(dtype)
    y, qid, output = rng.normal(size=60), rng.integers(-9, 9, 60), io.BytesIO()
    featline.dump_svmlight_file(X, y, output, query_id=qid, zero_based=False, comment="note")
    assert output.getvalue().startswith(b"# Generated by dump_svmlight_file from featline")
    loaded = sklearn.datasets.load_svmlight_file(io.BytesIO(output.getvalue()), query_id=True)
    np.testing.assert_equal([loaded[0].toarray(), *loaded[1:]], [X, y, qid])


def test_dump_preserves_a_row_without_labels_or_entries():
    output = io.BytesIO()
    featline.dump_svmlight_file([[0, 0], [0, 1]], [[0, 0], [1, 0]], output, multilabel=True)
    X, y = featline.load_svmlight_file(io.BytesIO(output.getvalue()), multilabel=True)
    assert (X.toarray().tolist(), y) == ([[0, 0], [0, 1]], [(), (0,)])


@pytest.mark.parametrize(
    ("X", "y", "options", "error_type"),
    [
        ([[np.nan]], [1], {}, ValueError),
        ([[1]], [np.inf], {}, ValueError),
        ([[1]], ["a"], {}, ValueError),
        (np.zeros((0, 2)), [], {}, ValueError),
        ([[1]], [1], {"query_id": [1, 2]}, ValueError),
        ([[1]], [1], {"query_id": [1.5]}, TypeError),
        ([[1]], [1], {"zero_based": "auto"}, TypeError),
    ],
)
def test_dump_rejects_the_same_input_as_scikit_learn(X, y, options, error_type):
    for module in (sklearn.datasets, featline):
        with pytest.raises(error_type):
            module.dump_svmlight_file(X, y, io.BytesIO(), **options)


@pytest.mark.skipif("FEATLINE_CORPUS" not in os.environ, reason="FEATLINE_CORPUS is not set")
@pytest.mark.parametrize("multilabel", [False, True])
def test_real_files_load_as_in_scikit_learn(multilabel):
    compared_count = 0
    for path in sorted(Path(os.environ["FEATLINE_CORPUS"], "sparse").glob("*.gz")):
        try:
            expected_items = sklearn.datasets.load_svmlight_file(
                path, multilabel=multilabel, query_id=True
            )
        except (ValueError, OverflowError):
            continue
        actual_items = featline.load_svmlight_file(path, multilabel=multilabel, query_id=True)
        np.testing.assert_equal(
            *(
                [X.shape, X.data, X.indices, X.indptr, *rest]
                for X, *rest in (actual_items, expected_items)
            ),
            path.name,
        )
        compared_count += 1
    assert compared_count > 0


def test_side_files_are_ignored_as_in_scikit_learn(write_file):
    path = write_file(b"1 1:1\n0 1:2\n", "train.svm")
    write_file(b"2\n3\n", "train.svm.weight")
    assert featline.load_svmlight_file(path)[1].tolist() == [1, 0]
    assert featline.load(path).weight.tolist() == [2, 3]
