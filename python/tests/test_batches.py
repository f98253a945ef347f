import gzip
import io
import re

import pytest
import scipy.sparse

import featline

GROWING_WIDTH_TEXT = b"1 1:1\n2 5:1\n3 2:1\n"


def open_stream(text):
    return gzip.GzipFile(fileobj=io.BytesIO(gzip.compress(text)))


def test_batches_of_all_shards_equal_a_load(write_file, generate_rows):
    path = write_file(generate_rows(5000, query_size=7))
    batches = [
        batch
        for shard in range(3)
        for batch in featline.batches(path, rows=100, shard=(shard, 3), block_bytes=4096)
    ]
    assert (scipy.sparse.vstack([batch.X for batch in batches]) != featline.load(path).X).nnz == 0
    assert all(batch.y[0] % 7 == 0 for batch in batches)


def test_all_batches_have_the_same_width():
    assert [batch.X.shape for batch in featline.batches(GROWING_WIDTH_TEXT, rows=1)] == [(1, 6)] * 3


def test_width_warning_for_a_stream_names_n_features():
    with pytest.warns(featline.DataWarning, match="n_features"):
        assert [
            batch.X.shape[1] for batch in featline.batches(open_stream(GROWING_WIDTH_TEXT), 1)
        ] == [2, 6, 6]


def test_rows_before_an_error_are_returned():
    batches = featline.batches(GROWING_WIDTH_TEXT + b"4 1:x\n", rows=2)
    assert [len(next(batches)), len(next(batches))] == [2, 1]
    with pytest.raises(featline.ParseError) as captured:
        next(batches)
    assert (captured.value.code, captured.value.line) == ("bad-value", 4)
    assert repr(batches) == "<featline.Batches: 2 x 6; closed>"
    with pytest.raises(RuntimeError, match="an earlier ParseError"):
        next(batches)


def test_batches_share_one_list_of_files(write_file):
    # A copy for each batch would make reading many small files quadratic.
    first, *others = featline.batches(
        [write_file(b"1 1:1\n", f"{index}.svm") for index in range(3)], 1
    )
    assert len(first.files) == 3
    assert [batch.files is first.files for batch in others] == [True, True]


def test_last_warning_has_the_total(generate_rows):
    text = b"1 1:x\n" + generate_rows(2000) + b"1 1:x\n"
    with pytest.warns(featline.DataWarning) as captured:
        batches = featline.batches(text, rows=10, on_error="skip", block_bytes=512)
        assert sum(map(len, batches)) == 2000
    assert [re.findall(r"\d+", str(warning.message))[0] for warning in captured] == ["1", "2"]
    assert batches.skipped == 2


def test_built_vocabulary_is_available_after_the_last_batch():
    batches = featline.batches(b"1 |a x\n1 |a y\n", rows=1, build_vocabulary=True)
    assert [batch.X.toarray().tolist() for batch in batches] == [[[1, 0]], [[0, 1]]]
    assert batches.vocabulary.tolist() == ["a|x", "a|y"]


def test_batch_size_must_be_positive():
    with pytest.raises(featline.OptionError, match="`rows`"):
        featline.batches(GROWING_WIDTH_TEXT, rows=0)
