"""scikit-learn, XGBoost, SciPy and NumPy read featline's SVMlight and `.npz` output.

A test converts a file, loads the output with the peer, and compares the arrays. The fixture
`reference` provides a random `in.svm`.
"""

import numpy as np
import pytest
import scipy.sparse
import xgboost
from helpers import ROOT, check_output, expect_error, read_file, write_file
from sklearn.datasets import dump_svmlight_file, load_svmlight_file


@pytest.fixture
def reference():
    """Write `in.svm`, and return its (matrix, labels, qids) as scikit-learn loads them."""
    rng = np.random.default_rng(1)
    matrix = scipy.sparse.random_array((60, 40), density=0.2, format="csr", rng=rng)
    matrix.data *= 10.0 ** rng.integers(-30, 30, matrix.nnz) * rng.choice([-1, 1], matrix.nnz)
    qids = np.repeat([4, 9, 2**40], 20)
    dump_svmlight_file(matrix, rng.integers(0, 3, 60), "in.svm", query_id=qids)
    return load_svmlight_file("in.svm", query_id=True, zero_based=True)


@pytest.mark.parametrize("base", [0, 1])
@pytest.mark.parametrize("name", ["out.svm", "out.svm.gz", "out.svm.bz2"])
def test_scikit_learn_reads_bit_identical_values(reference, base, name):
    check_output(f"convert in.svm --index-base 0 --output-base {base} --block-bytes 200 -o {name}")
    matrix, labels, qids = load_svmlight_file(name, query_id=True, zero_based=base == 0)
    assert (matrix != reference[0]).nnz == 0
    assert (labels.tolist(), qids.tolist()) == (reference[1].tolist(), reference[2].tolist())


def test_scikit_learn_reads_multilabel_rows_from_vw():
    write_file("in.vw", "0,2 | 5 3:2 5\n| 1\n1 |\n")
    check_output("convert in.vw --label multilabel -o out.svm")
    matrix, labels = load_svmlight_file("out.svm", multilabel=True, zero_based=True)
    assert labels == [(0, 2), (), (1,)]
    assert matrix.toarray().tolist() == [[0, 0, 0, 2, 0, 2], [0, 1, 0, 0, 0, 0], [0] * 6]


def test_scikit_learn_reads_comments_and_missing_labels():
    write_file("in.svm", "1 2:1 # a # b:1\nnan 1:inf\n")
    check_output("convert in.svm -o out.svm")
    matrix, labels = load_svmlight_file("out.svm", zero_based=True)
    np.testing.assert_array_equal(labels, [1, np.nan])
    assert matrix.toarray().tolist() == [[0, 0, 1], [0, np.inf, 0]]


@pytest.mark.filterwarnings("ignore:.*deprecated")
@pytest.mark.parametrize(
    ("name", "text", "flags"),
    [
        ("in.vw", "1 | 1:2\n0 0.5 | 0 2:3\n1 | 2\n", "--weights-as label"),
        ("in.svm", "1 1:2\n0 cost:0.5 0:1 2:3\n1 2:1\n", "--weights-as label"),
        ("in.svm", "1:1 1:2\n0:0.5 0:1 2:3\n1:1 2:1\n", "--label weighted"),
    ],
)
def test_xgboost_reads_weights(name, text, flags):
    write_file(name, text)
    check_output(f"convert {name} {flags} -o out.svm")
    dmatrix = xgboost.DMatrix("out.svm?format=libsvm")
    assert dmatrix.get_weight().tolist() == [1, 0.5, 1]
    assert dmatrix.get_label().tolist() == [1, 0, 1]
    assert dmatrix.get_data().toarray().tolist() == [[0, 2, 0], [1, 0, 3], [0, 0, 1]]


@pytest.mark.filterwarnings("ignore:.*deprecated")
def test_xgboost_reads_queries(reference):
    check_output("convert in.svm -o out.svm")
    dmatrix = xgboost.DMatrix("out.svm?format=libsvm")
    assert dmatrix.get_group().tolist() == [20, 20, 20]
    np.testing.assert_allclose(dmatrix.get_data().toarray(), reference[0].toarray(), rtol=1e-5)


@pytest.mark.parametrize(("flags", "dtype"), [("", np.float64), ("--dtype f32", np.float32)])
def test_scipy_reads_npz(reference, flags, dtype):
    check_output(f"convert in.svm {flags} --block-bytes 200 -o out.npz")
    matrix, members = scipy.sparse.load_npz("out.npz"), np.load("out.npz")
    matrix.check_format()
    assert (matrix.format, matrix.dtype) == ("csr", dtype)
    assert (matrix != reference[0].astype(dtype)).nnz == 0
    assert (members["y"].tolist(), members["qid"].tolist()) == (
        reference[1].tolist(),
        reference[2].tolist(),
    )


@pytest.mark.parametrize("index", [2**31 - 1, 2**31, 2**32 - 1, 2**32, 2**63 - 2])
def test_scipy_reads_64_bit_indices(index):
    write_file("in.svm", f"1 0:1 {index}:2\n")
    check_output("convert in.svm -o out.npz")
    matrix = scipy.sparse.load_npz("out.npz")
    assert (matrix.shape, matrix.indices.tolist()) == ((1, index + 1), [0, index])


def test_index_beyond_int64_is_rejected_for_npz():
    write_file("in.svm", "1 18000000000000000000:1\n")
    assert "`bits=" in expect_error("convert in.svm -o out.npz", "cannot-hold")


def load_extra_arrays(arguments):
    """Convert to `.npz`, and return the arrays that are not part of the CSR matrix."""
    check_output(f"convert {arguments} --force -o out.npz")
    matrix_keys = {"format", "shape", "indptr", "indices", "data"}
    return {
        name: array.tolist()
        for name, array in np.load("out.npz").items()
        if name not in matrix_keys
    }


def test_numpy_reads_labels_and_metadata_from_npz():
    clicks = load_extra_arrays(f"{ROOT}/samples/clicks.vw")
    np.testing.assert_array_equal(clicks["y"], [1, -1, -1, 1, np.nan])
    assert clicks["weight"] == [1, 1, 2, 1, 1]
    assert bytes(clicks["tag_bytes"][slice(*clicks["tag_offsets"][1:3])]) == b"visit-2"

    write_file("in.svm", "0,2 qid:18000000000000000000 1:1 # é\n1 2:1\n")
    assert load_extra_arrays("in.svm --label multilabel") == {
        "qid": [18000000000000000000, 0],
        "has_qid": [True, False],
        "comment_offsets": [0, 2, 2],
        "comment_bytes": list("é".encode()),
        "label.classes": [0, 2, 3],
        "label.classes.item": [0, 2, 1],
    }

    write_file("in.vw", "shared | a\n| b\n0:2:0.5 | c\n\n| d\n")
    bandit = load_extra_arrays("in.vw")
    assert bandit["event_offsets"] == [0, 3, 4]
    assert (bandit["label.costs"], bandit["label.costs.prob"]) == ([0, 0, 0, 1, 1], [0.5])

    write_file("in.ffm", "1 4:7:1 2:3:1\n")
    assert load_extra_arrays("in.ffm") == {"y": [1], "fields": [2, 4]}


def test_holdout_outputs_have_the_same_width():
    write_file("in.svm", "2 1:1\n0 9:1\n0 4:1\n")
    command = "convert in.svm --holdout-period 2"
    check_output(f"{command} -o train.npz --holdout-output test.npz")
    shapes = [scipy.sparse.load_npz(f"{side}.npz").shape for side in ["train", "test"]]
    assert shapes == [(2, 10), (1, 10)]
    check_output(f"{command} --header -o train.svm --holdout-output test.svm")
    assert [read_file("train.svm"), read_file("test.svm")] == [
        b"2 10 3\n2 1:1\n0 4:1\n",
        b"1 10 3\n0 9:1\n",
    ]
