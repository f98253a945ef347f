import io
import types

import numpy as np
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse

import featline

X = np.array([[0.5, 0], [0, 3]])


@pytest.mark.parametrize("name", ["a.svm.gz", "a.vw", "a.parquet", "a.arrow"])
def test_convert_round_trips(name, tmp_path, generate_rows):
    text = generate_rows(300)
    assert featline.convert(text, tmp_path / name).rows == 300
    converted, original = featline.load(tmp_path / name), featline.load(text)
    assert (converted.X[:, :50] != original.X).nnz == 0
    assert converted.y.tolist() == original.y.tolist()


def test_overwriting_a_file_requires_force(write_file):
    path = write_file(b"old")
    with pytest.raises(FileExistsError, match="force"):
        featline.convert(b"1 1:1\n", path)
    with pytest.raises(featline.OptionError, match="did you mean `force`"):
        featline.convert(b"1 1:1\n", path, forse=True)
    with pytest.warns(featline.DataWarning):
        assert featline.convert(b"1 1:1\n1 1:x\n", path, force=True, on_error="skip").skipped == 1


@pytest.mark.parametrize(
    ("y", "options", "expected"),
    [
        ([1, -1], {}, b"1 0:0.5\n-1 1:3\n"),
        (np.array([[1], [0]]), {}, b"1 0:0.5\n0 1:3\n"),
        (None, {"output_base": 1}, b"1:0.5\n2:3\n"),
        ([(1, 4), (2,)], {}, b"1,4 0:0.5\n2 1:3\n"),
        (scipy.sparse.csr_array([[1, 1], [0, 1]]), {}, b"0,1 0:0.5\n1 1:3\n"),
        ([1, 0], {"qid": [-4, 9]}, b"1 qid:-4 0:0.5\n0 qid:9 1:3\n"),
        ([1, 0], {"comments": ["a", None]}, b"1 0:0.5 # a\n0 1:3\n"),
        ([1, 0], {"weight": [2, 1], "weights_as": "cost"}, b"1 cost:2 0:0.5\n0 1:3\n"),
        ([1, 0], {"to": "libffm", "fields": [7, 8]}, b"1 7:0:0.5\n0 8:1:3\n"),
        (
            [1, 0],
            {"to": "vw", "feature_names": ["u|age", "n"], "tags": ["a", "b"]},
            b"1 'a |u age:0.5\n0 'b | n:3\n",
        ),
    ],
)
def test_arrays_are_written(y, options, expected):
    output = io.BytesIO()
    featline.write(X, y, output, **{"to": "svmlight"} | options)
    assert output.getvalue() == expected


@pytest.mark.parametrize(
    ("matrix", "y", "options"),
    [
        (X, [1], {}),
        (X, ["a", "b"], {}),
        (X, np.array([[1, 2], [3, 4]]), {}),
        (X, [1, 2], {"qid": [0.5, 1]}),
        (X, [1, 2], {"fields": [-1, 1]}),
        (X * 1j, [1, 2], {}),
        (np.array([[2**53 + 1]]), [1], {}),
        ([1, 2], [1, 2], {}),
    ],
)
def test_invalid_or_lossy_arrays_are_rejected(matrix, y, options, tmp_path):
    with pytest.raises((ValueError, TypeError)):
        featline.write(matrix, y, tmp_path / "out.svm", **options)
    assert not list(tmp_path.iterdir())


def mask_items(values, *masked_indices):
    array = np.ma.array(values)
    for index in masked_indices:
        array[index] = np.ma.masked
    return array


@pytest.mark.parametrize(
    ("matrix", "y", "options", "expected"),
    [
        (mask_items([[1, 9], [0, 3]], (0, 1)), [1, 2], {}, b"1 0:1 1:nan\n2 1:3\n"),
        (
            mask_items([[1, 2**60], [0, 3]], (0, 1)),
            [1, 2],
            {"non_finite": "drop"},
            b"1 0:1\n2 1:3\n",
        ),
        ([mask_items([1.0, 9], 1), [0, 3]], [1, 2], {}, b"1 0:1 1:nan\n2 1:3\n"),
        (X, mask_items([9, 2], 0), {}, b"nan 0:0.5\n2 1:3\n"),
        (X, mask_items([[9], [2]], 0), {}, b"nan 0:0.5\n2 1:3\n"),
        (X, mask_items([[1, 1], [0, 1]], (0, 1)), {}, b"0 0:0.5\n1 1:3\n"),
        (X, [mask_items([4, 9], 1), [2, 3]], {}, b"4 0:0.5\n2,3 1:3\n"),
        (
            X,
            [1, 2],
            {"weight": mask_items([9, 4], 0), "weights_as": "label"},
            b"1:1 0:0.5\n2:4 1:3\n",
        ),
        (X, [1, 2], {"qid": mask_items([-9, 4], 0)}, b"1 0:0.5\n2 qid:4 1:3\n"),
        (X, [(1, 2), (3,)], {"qid": mask_items([4, 9], 1)}, b"1,2 qid:4 0:0.5\n3 1:3\n"),
        (X, [1, 2], {"comments": mask_items(["a", "b"], 0)}, b"1 0:0.5\n2 1:3 # b\n"),
    ],
)
def test_masked_items_are_missing(matrix, y, options, expected):
    output = io.BytesIO()
    featline.write(matrix, y, output, to="svmlight", **options)
    assert output.getvalue() == expected


@pytest.mark.parametrize("name", ["a.svm", "a.parquet"])
def test_partial_qids_survive_a_round_trip(name, tmp_path):
    text = b"1 qid:7 1:1 # a\n2 qid:7 2:1\n3 cost:2 1:3 # c\n4 qid:8 3:1 # d\n5 1:1\n"
    data = featline.load(text, comments=True)
    columns = {"qid": data.qid, "weight": data.weight, "comments": data.comments}
    options = {"weights_as": "cost"} if name == "a.svm" else {}
    featline.write(data.X, data.y, tmp_path / name, **columns, **options)
    output = io.BytesIO()
    featline.convert(tmp_path / name, output, to="svmlight")
    assert output.getvalue() == text
    with pytest.raises(ValueError, match="label"):
        featline.write(data.X, data.y[:2], io.BytesIO(), to="svmlight", qid=data.qid)


def test_dump_writes_no_masked_value():
    for matrix, y in [(mask_items(X, (0, 0)), [1, 2]), (X, mask_items([1, 2], 0))]:
        with pytest.raises(ValueError, match="contains NaN"):
            featline.dump_svmlight_file(matrix, y, io.BytesIO())


INEXACT_INTEGER = 2**53 + 1
WRITERS = {
    "write": lambda matrix, y, output: featline.write(matrix, y, output, to="svmlight"),
    "dump": featline.dump_svmlight_file,
}


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
@pytest.mark.parametrize(
    ("matrix", "y", "message"),
    [
        (np.array([["02139", 1]], object), [1], "the string '02139'"),
        ([[1]], np.array([b"07"], object), "the string b'07'"),
        (pl.DataFrame({"a": [1], "zip": ["02139"]}), [1], "column 1 of X"),
        (pl.DataFrame({"a": [1], "day": pl.Series([1], dtype=pl.Date)}), [1], "column 1 of X"),
        (pa.table({"zip": pa.array([2139]).dictionary_encode()}), [1], "categorical"),
        ([[INEXACT_INTEGER, 0.5]], [1], "2\\^53"),
        ([[2**64 + 1]], [1], "2\\^53"),
        (scipy.sparse.csr_array(np.array([[-INEXACT_INTEGER]])), [1], "2\\^53"),
        (pl.DataFrame({"a": [INEXACT_INTEGER], "b": [0.5]}), [1], "2\\^53"),
        ([[1]], np.array([INEXACT_INTEGER]), "2\\^53"),
        ([[1], [1]], [INEXACT_INTEGER, 0.5], "2\\^53"),
        ([[1], [1]], pa.array([INEXACT_INTEGER, None]), "2\\^53"),
    ],
)
def test_strings_categories_and_large_integers_are_rejected(write, matrix, y, message):
    with pytest.raises(ValueError, match=message):
        write(matrix, y, io.BytesIO())


def test_pandas_columns_are_checked_individually():
    pandas = pytest.importorskip("pandas")
    for column in (
        ["02139"],
        pandas.Categorical(["02139"]),
        pandas.Categorical([7]),
        [INEXACT_INTEGER],
    ):
        with pytest.raises(ValueError, match="column 1 of X"):
            WRITERS["write"](pandas.DataFrame({"a": [0.5], "b": column}), [1], io.BytesIO())
    frame = pandas.DataFrame({"a": [0.5, 1e300], "b": pandas.array([2, None], "Int64")})
    WRITERS["write"](frame, pandas.Series([1, 2], dtype="category"), output := io.BytesIO())
    assert output.getvalue() == b"1 0:0.5 1:2\n2 0:1e+300 1:nan\n"


class ShortWriter:
    """Accepts at most `limit` bytes in each call."""

    def __init__(self, limit):
        self.limit, self.content = limit, b""

    def write(self, data):
        self.content += data[: self.limit]
        return len(data[: self.limit])


class RawShortWriter(ShortWriter, io.RawIOBase):
    pass


@pytest.mark.parametrize("writer_type", [ShortWriter, RawShortWriter])
@pytest.mark.parametrize(
    "write",
    [
        *WRITERS.values(),
        lambda matrix, y, output: featline.convert(b"1 1:1\n" * 9000, output, to="svmlight"),
        lambda matrix, y, output: featline.write(matrix, y, output, to="vw", compression="gzip"),
        lambda matrix, y, output: featline.write(matrix, y, output, to="parquet"),
    ],
)
def test_short_writes_lose_no_bytes(write, writer_type):
    write(X, [1, 2], expected := io.BytesIO())
    write(X, [1, 2], output := writer_type(3))
    assert output.content == expected.getvalue()
    with pytest.raises(BlockingIOError):
        write(X, [1, 2], writer_type(0))


def test_write_method_may_return_nothing():
    chunks = []
    WRITERS["write"](X, [1, 2], types.SimpleNamespace(write=chunks.append))
    assert b"".join(chunks) == b"1 0:0.5\n2 1:3\n"


def test_negative_qids_round_trip_through_parquet(tmp_path):
    featline.write(X, [1, 2], tmp_path / "a.parquet", qid=[-4, 9])
    assert featline.load(tmp_path / "a.parquet").qid.tolist() == [-4, 9]


@pytest.mark.parametrize("name", ["out.svm", "out.parquet"])
def test_duplicate_column_is_summed(name, tmp_path):
    matrix = scipy.sparse.csr_matrix(([1.0, 2.0, 4.0], [3, 1, 3], [0, 3]), shape=(1, 4))
    featline.write(matrix, [1], tmp_path / name)
    assert featline.load(tmp_path / name).X.toarray().tolist() == [[0, 2, 0, 5]]


def test_length_mismatch_error_has_both_lengths(tmp_path):
    with pytest.raises(ValueError, match=r"\b2 labels.*\b3 rows"):
        featline.write([[1], [2], [3]], [1, 0], tmp_path / "out.svm")


def test_error_names_the_unsafe_feature(tmp_path):
    with pytest.raises(ValueError, match="New York"):
        featline.write([[1, 2]], [1], tmp_path / "out.vw", feature_names=["a", "New York"])
