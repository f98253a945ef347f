"""A conversion writes output that reads back as the same data, or fails with the reason.

For a value that a target would change, add `(input line, target)` to
`test_value_that_the_target_would_change_is_rejected`.
"""

import os

import pytest
from helpers import check_output, expect_error, get_stats, inspect_rows, read_file, write_file


def write_vocabulary(name, feature):
    write_file(name, f"featline vocabulary 1 1\na|{feature}\n")


@pytest.mark.parametrize(
    ("first_flags", "second_flags", "option"),
    [
        ("--build-vocabulary", "--build-vocabulary", "build_vocabulary"),
        ("--vocabulary cat.txt", "--vocabulary dog.txt", "vocabulary_hash"),
        ("", "--hash-seed 1", "hash_seed"),
        ("", "--ngram 2", "ngram"),
        ("-q aa", "-q aaa", "interactions"),
    ],
)
def test_tables_with_different_index_options_are_not_read_together(
    first_flags, second_flags, option
):
    os.mkdir("parts")
    for name, flags in [("cat", first_flags), ("dog", second_flags)]:
        write_vocabulary(f"{name}.txt", name)
        write_file(f"{name}.vw", f"1 |a {name}\n")
        check_output(f"convert {name}.vw {flags} -o parts/{name}.parquet")
    assert f"`{option}`" in expect_error("stats parts", "mixed-formats")
    size = os.path.getsize("parts/cat.parquet")
    assert "dog.parquet" in expect_error(
        f"stats parts --byte-range {size}:{10 * size}", "mixed-formats"
    )
    assert get_stats("parts/dog.parquet")["rows"] == 1


def test_table_converted_from_a_table_keeps_its_vocabulary_metadata():
    for name in ["cat", "dog"]:
        write_file(f"{name}.vw", f"1 |a {name}\n")
        check_output(f"convert {name}.vw --build-vocabulary -o {name}.arrow")
        check_output(f"convert {name}.arrow -o {name}.parquet")
    assert "`build_vocabulary`" in expect_error("stats cat.parquet dog.parquet", "mixed-formats")


@pytest.mark.parametrize("suffix", ["parquet", "arrow", "cache"])
@pytest.mark.parametrize("empty_name", ["a", "z"])
def test_empty_part_is_compatible_with_any_other(suffix, empty_name):
    os.mkdir("parts")
    write_file("empty.txt", "")
    write_file("rows.vw", "shared |u a\n0:1:0.5 |a x\n\n")
    check_output(f"convert empty.txt -o parts/{empty_name}.{suffix}")
    check_output(f"convert rows.vw -o parts/m.{suffix}")
    write_file("parts/0-bytes", "")
    actual = get_stats("parts")
    assert (actual["rows"], actual["label"]) == (2, "cb_adf")


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("16777217 |a x", "vw-cache"),
        ("1 16777217 |a x", "vw-cache"),
        ("1:16777217 2:1 |a x", "vw-cache"),
        ("1 |a x:16777217", "vw-cache"),
        ("1 |a x:1e-300", "vw-cache"),
        ("1e-300 |a x", "vw-cache"),
        (f"1 1:0.{'0' * 60}1", "vw-cache"),
        ("1 300000:1", "vw"),
        ("1 1:2 # doc", "libffm"),
        ("1 0:1 5:2", "multislot"),
        ("1 3:1e-7 5:2", "multislot"),
        ("click:1 user:0", "multislot"),
    ],
)
def test_value_that_the_target_would_change_is_rejected(text, target):
    write_file("in.txt", text + "\n")
    assert "in.txt:1:1" in expect_error(f"convert in.txt --to {target} -o out", "cannot-hold")
    check_output("convert in.txt -o in.parquet")
    expect_error(f"convert in.parquet --to {target} -o out", "cannot-hold")


def test_ordinary_rounding_and_explicit_widths_are_accepted():
    write_file("in.vw", "0.1 |a x:0.123456789123 y:3.43597384e+10 z:0 w:1e-30\n16777217 |a x\n")
    check_output("convert in.vw --byte-range 0:1 -o first.cache")
    check_output("convert in.vw --allow lost-precision -o both.cache")
    assert inspect_rows("both.cache")[1]["label"]["value"] == 16777216
    write_file("in.svm", "1 300000:1\n")
    for flags in ["--n-features 1048576", "--allow large-index"]:
        assert check_output(f"convert in.svm {flags} --to vw -o -") == b"1 | 300000\n"


def test_multislot_ids_and_values_stay_aligned():
    write_file("in.svm", "1 0:3 2:0 5:2\n0\n")
    check_output("convert in.svm --index-base 0 --output-base 1 -o out.multislot")
    assert read_file("out.multislot") == b"1 1 2 1 6 2 3.0 2.0\n1 0 1 0 1 0\n"
    schema = "label:label,ids:u64,values:f32:2"
    assert inspect_rows(f"out.multislot --format multislot --schema {schema}")[1]["features"] == []


def test_output_base_requires_index_base_for_integer_indices():
    write_file("in.svm", "1 1:5\n")
    command = "convert in.svm --to svmlight -o - --output-base 1"
    assert "`index_base`" in expect_error(command, "bad-option", 2)
    assert check_output(f"{command} --index-base 1") == b"1 1:5\n"
    assert check_output(f"{command} --index-base 0") == b"1 2:5\n"
    check_output("convert in.svm -o in.parquet")
    expect_error(command.replace("in.svm", "in.parquet"), "bad-option", 2)


@pytest.mark.parametrize(
    ("text", "version"), [("1 |a x", "8.11.0"), ("ca 1:2:0.5 |a x", "9.1.0"), ("1 |a x", "new")]
)
def test_cache_version_with_a_different_layout_is_rejected(text, version):
    write_file("in.vw", text + "\n")
    expect_error(f"convert in.vw --cache-version {version} -o out.cache", "bad-option", 2)


def test_cache_with_an_old_version_string_and_the_current_layout_is_read():
    write_file("in.vw", "1 |a x\n")
    check_output("convert in.vw --cache-version 9.11.0 -o out.cache")
    write_file("out.cache", read_file("out.cache").replace(b"9.11.0", b"8.11.0"))
    check_output("diff in.vw out.cache")


def test_initial_scores_are_preserved_by_conversion():
    write_file("in.svm", "1 1:1\n0 2:1\n")
    write_file("in.svm.init", "0.5\n0\n")
    check_output("convert in.svm -o out.parquet")
    assert [row["label"]["initial"] for row in inspect_rows("out.parquet")] == [0.5, 0]
    assert check_output("convert out.parquet --to vw -o -") == b"1 1 0.5 | 1\n0 | 2\n"
    assert "`drop=initial`" in expect_error("convert in.svm -o out.svm", "cannot-hold")


def test_one_error_lists_every_part_to_drop():
    write_file("in.vw", "1 'a |n x\n1 2 |n y\n1 1 0.5 |n z\n")
    assert "`drop=tags,weights,initial`" in expect_error("convert in.vw -o out.svm", "cannot-hold")


def test_unsafe_text_error_quotes_the_text():
    write_file("in.svm", "1 qid:New|York 1:1\n")
    command = "convert in.svm --format svmlight --named-queries --drop qids -o out.vw"
    assert "a tag: `New|York`" in expect_error(command, "unsafe-text")


@pytest.mark.parametrize("name", ["names.txt", "in.svm.weight"])
def test_force_does_not_replace_a_vocabulary_or_side_file_that_is_being_read(name):
    write_file("in.svm", "1 1:1\n")
    write_file("in.svm.weight", "1\n")
    write_file("names.txt", "featline vocabulary 1 1\n1\n")
    before = read_file(name)
    command = f"convert in.svm --vocabulary names.txt --force --to jsonl -o {name}"
    assert "`force`" not in expect_error(command, "output-exists", 2)
    assert read_file(name) == before
