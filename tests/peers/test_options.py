"""Options have the same meaning for caches, tables and conversions as for text, or are rejected.

These tests check the result of specific combinations. `test_unused_options.py` checks that no
option is silently ignored.
"""

import gzip
import json

import numpy as np
import pytest
from helpers import (
    check_output,
    expect_error,
    get_stats,
    inspect_rows,
    list_entries,
    read_file,
    run_featline,
    write_file,
)

NAMED_FEATURES_TEXT = "1 |user age:3 :7 |page sport\n-1 |use x |page news\n"


def convert_sample(output_path, flags=""):
    write_file("in.vw", NAMED_FEATURES_TEXT)
    check_output(f"convert in.vw {flags} -o {output_path}")
    return output_path


@pytest.mark.parametrize("flags", ["", "--constant", "--interactions up"])
def test_table_has_the_same_feature_names_as_its_text(flags):
    table = convert_sample("in.parquet", flags)
    assert check_output(f"names {table}") == check_output(f"names in.vw {flags}")
    check_output(f"convert in.vw {flags} --save-vocabulary names.txt -o text.svm")
    check_output(f"convert {table} --vocabulary names.txt -o table.svm")
    assert read_file("table.svm") == read_file("text.svm")


@pytest.mark.parametrize(
    ("name", "write_flags", "read_flags"),
    [
        ("in.cache", "", "--namespaces user"),
        ("in.cache", "", "--build-vocabulary"),
        ("in.parquet", "--drop names", "--keep u"),
        ("in.parquet", "--drop names", "--build-vocabulary"),
        ("in.parquet", "--build-vocabulary", "--build-vocabulary"),
    ],
)
def test_option_that_requires_names_is_rejected_without_them(name, write_flags, read_flags):
    assert "names" in expect_error(
        f"stats {convert_sample(name, write_flags)} {read_flags}", "bad-option", 2
    )


def test_non_finite_applies_to_a_cache():
    write_file("in.vw", "1 | 1:inf 2:3\n1 | 3:1\n")
    check_output("convert in.vw -o in.cache")
    assert list_entries(inspect_rows("in.cache --non-finite drop")[0]) == [(2, 3)]
    assert get_stats("in.cache --non-finite zero")["value_sum"] == 4
    assert "in.cache:1" in expect_error("stats in.cache --non-finite error", "not-finite")
    assert get_stats("in.cache --non-finite error --on-error skip")["skipped"] == 1


@pytest.mark.parametrize("part", ["events", "labels"])
def test_drop_that_would_make_a_table_unreadable_is_rejected(part):
    write_file("in.vw", "0:1:0.5 | a\n| b\n\n0:1:0.5 | c\n")
    expect_error(f"convert in.vw --label cb_adf --drop {part} -o out.parquet", "bad-option", 2)


def test_header_counts_only_rows_that_are_not_skipped():
    write_file("in.svm", "1 1:1\n0 2:1 2:3\n1 1:1e39\n")
    check_output("convert in.svm --on-error skip --dtype f32 --header -o out.svm")
    assert read_file("out.svm") == b"1 3 2\n1 1:1\n"


def test_holdout_split_counts_each_skipped_row_once():
    write_file("in.svm", "1 1:1\n0 2:1 2:3\n1 1:x\n0 1:4\n")
    holdout_flags = "--holdout-period 2 --holdout-output test.svm"
    assert (
        "skipped 2 rows"
        in run_featline(f"convert in.svm --on-error skip {holdout_flags} -o train.svm").stderr
    )
    assert (read_file("train.svm"), read_file("test.svm")) == (b"1 1:1\n", b"0 1:4\n")


@pytest.mark.parametrize("flags", ["--bits 8", "--build-vocabulary", "--columns 2:9"])
def test_require_sorted_checks_the_original_indices(flags):
    write_file("in.svm", "1 3:1 4:1 5:1 6:1\n1 1:1 2:1 3:1\n")
    check_output(f"check in.svm --require-sorted {flags}")
    write_file("in.svm", "1 1:1 5:1 3:1\n")
    finding = json.loads(run_featline(f"check in.svm --json --require-sorted {flags}").stdout)
    assert (finding["code"], finding["column"]) == ("unsorted", 11)


def test_columns_option_selects_matrix_columns_of_slots():
    write_file("in.slots", "1 1 2 0.5 0.25 1 1\n")
    flags = "in.slots --format multislot --schema y:label,dense:f32:2,ids:u64 --columns 3"
    assert check_output(f"convert {flags} --drop fields --to svmlight -o -") == b"1 3:1\n"
    assert (get_stats(flags)["entries"], get_stats(flags)["value_sum"]) == (1, 1)


def test_signed_qids_keep_their_sign():
    write_file("in.svm", "1 qid:-5 1:1\n")
    assert inspect_rows("in.svm --signed-qids")[0]["qid"] == -5
    check_output("convert in.svm --signed-qids -o out.npz")
    assert np.load("out.npz")["qid"].tolist() == [-5]


def test_shard_of_compressed_input_is_independent_of_the_output_format():
    write_file(
        "in.svm.gz", gzip.compress("".join(f"{label} 1:1\n" for label in range(900)).encode())
    )
    shard = "in.svm.gz --shard 1/2 --block-bytes 64"
    for name in ("out.svm", "out.svm.gz", "out.parquet"):
        check_output(f"convert {shard} -o {name}")
        assert get_stats(name)["label_sum"] == get_stats(shard)["label_sum"]


@pytest.mark.parametrize(
    ("command", "code", "status"),
    [
        ("stats in.svm --holdout-after 1", "bad-option", 2),
        ("diff in.svm in.svm --duplicates last", "bad-option", 2),
        ("convert in.svm --save-vocabulary - -o out.svm", "bad-option", 2),
        ("stats in.svm --label multiclass", "bad-class", 1),
    ],
)
def test_input_or_option_that_would_be_ignored_is_rejected(command, code, status):
    write_file("in.svm", "4294967295 1:1\n")
    expect_error(command, code, status)
