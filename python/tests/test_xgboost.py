import numpy as np
import pytest
import xgboost

import featline
from featline.xgboost import DataIter

MATRIX_TYPES = [xgboost.QuantileDMatrix, xgboost.ExtMemQuantileDMatrix]


def create_matrix(matrix_type, text, tmp_path, **options):
    prefix = tmp_path / "cache" if matrix_type is xgboost.ExtMemQuantileDMatrix else None
    return matrix_type(DataIter(text, cache_prefix=prefix, **options), nthread=1)


@pytest.mark.parametrize("matrix_type", MATRIX_TYPES)
def test_batches_train_the_same_model_as_a_load(matrix_type, tmp_path, generate_rows):
    text = generate_rows(300) + b"5 cost:2 70:1\n"
    data = featline.load(text)
    loaded = xgboost.QuantileDMatrix(data.X, data.y, weight=data.weight, nthread=1)
    batched = create_matrix(matrix_type, text, tmp_path, rows=64)
    assert batched.get_weight().tolist() == data.weight.tolist()
    predictions = [
        xgboost.train({"nthread": 1, "max_depth": 2}, matrix, 3).inplace_predict(data.X)
        for matrix in (loaded, batched)
    ]
    np.testing.assert_allclose(*predictions, rtol=1e-4)


@pytest.mark.parametrize("matrix_type", MATRIX_TYPES)
def test_queries_become_groups_with_a_weight_each(matrix_type, tmp_path):
    queries = [(9, 1, 2), (2**32 + 9, 3, 3), (1, 1, 2), (2**64 - 1, 2, 4)]
    text = b"".join(
        b"%d qid:%d cost:%d 1:%d\n" % (row % 2, qid, weight, row)
        for qid, weight, row_count in queries
        for row in range(row_count)
    )
    matrix = create_matrix(matrix_type, text, tmp_path, rows=4)
    assert matrix.get_group().tolist() == [2, 3, 2, 4]
    assert matrix.get_weight().tolist() == [1, 3, 1, 2]
    booster = xgboost.train({"objective": "rank:ndcg", "nthread": 1}, matrix, 2)
    assert booster.num_boosted_rounds() == 2


@pytest.mark.parametrize("rows", [1, 100])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"1 qid:7 1:1\n1 qid:8 1:1\n1 qid:7 1:1\n", r"qid 7.*\[broken-groups\]"),
        (b"1 qid:7 1:1\n1 1:1\n", r"\[broken-groups\]"),
        (b"1 qid:7 cost:2 1:1\n1 qid:7 1:1\n", "one weight per query"),
        (b"1,2,3 1:1\n", "the type `multilabel`"),
    ],
)
def test_data_that_xgboost_would_misread_is_rejected(text, message, rows):
    with pytest.raises(ValueError, match=message):
        DataIter(text, rows)


@pytest.mark.parametrize("matrix_type", MATRIX_TYPES)
@pytest.mark.parametrize("as_table", [False, True])
def test_initial_predictions_become_base_margins(matrix_type, as_table, tmp_path):
    source = b"1 |a x\n0 |a y\n1 1 0.5 |a x\n0 1 -2 |a y\n1 |a x\n"
    if as_table:
        featline.convert(source, source := tmp_path / "data.parquet", bits=4)
    matrix = create_matrix(matrix_type, source, tmp_path, rows=2, bits=4)
    assert matrix.get_base_margin().tolist() == [0, 0, 0.5, -2, 0]


def test_init_side_file_becomes_base_margins(write_file):
    write_file(b"0.5\n-2\n", "data.svm.init")
    matrix = xgboost.QuantileDMatrix(DataIter(write_file(b"1 1:1\n0 1:2\n")))
    assert matrix.get_base_margin().tolist() == [0.5, -2]


def test_rows_without_initial_predictions_keep_the_base_score():
    assert xgboost.QuantileDMatrix(DataIter(b"1 |a x\n", bits=4)).get_base_margin().size == 0


def test_skipped_rows_emit_one_warning():
    with pytest.warns(featline.DataWarning) as captured:
        matrix = xgboost.QuantileDMatrix(DataIter(b"1 1:1\n1 1:x\n", on_error="skip"))
    assert (matrix.num_row(), len(captured)) == (1, 1)
