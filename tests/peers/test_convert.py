"""What `convert` writes, preserves and rejects for each target format.

A new optional column needs an entry in `SOURCES`. For exact output, add `(input, flags, expected)`
to `test_output_text_matches_expected`, where `/` stands for a newline.
"""

import pytest
from helpers import (
    check_output,
    expect_error,
    inspect_rows,
    list_entries,
    read_file,
    run_featline,
    write_file,
)
from vw_examples import EXAMPLES

TARGETS = ["svmlight", "vw", "libffm", "multislot", "slots", "vw-cache", "parquet", "arrow"]
TABLE_TARGETS = "parquet arrow"
# name: (text, flags, the `--drop` part that line 2 contains, targets that can store that part)
SOURCES = {
    "basic": ("1 1:0.5 3:2\n-1 2:1\n", "", None, ""),
    "names": ("1 |a x:0.5 |b y\n-1 | z\n", "", None, ""),
    "qids": ("1 1:1\n1 qid:3 1:1\n", "", "qids", f"svmlight {TABLE_TARGETS}"),
    "comments": ("1 1:1\n1 1:1 # why\n", "", "comments", f"svmlight {TABLE_TARGETS}"),
    "costs": ("1 1:1\n1 cost:2 1:1\n", "", "weights", f"svmlight vw vw-cache {TABLE_TARGETS}"),
    "weights": ("1 | x\n1 2 | x\n", "", "weights", f"vw vw-cache {TABLE_TARGETS}"),
    "initial": ("1 | x\n1 1 2 | x\n", "", "initial", f"vw vw-cache {TABLE_TARGETS}"),
    "tags": ("1 | x\n1 'tag | x\n", "", "tags", f"vw vw-cache {TABLE_TARGETS}"),
    "fields": ("\n1 0:1:2 5:3:1\n", "", "fields", f"libffm {TABLE_TARGETS}"),
    "events": (
        "\n1 | x\n2 | y\n\n1 | z\n",
        "--multiline",
        "events",
        f"vw vw-cache {TABLE_TARGETS}",
    ),
    "labels": ("\n1:2:0.5 | x\n", "--label cb", "labels", f"vw vw-cache {TABLE_TARGETS}"),
}


def parse_slot_entries(line, has_counts):
    """Return the sorted (id, value) pairs of a line with the slots `label`, `ids` and `values`."""
    numbers = [float(token.split(b":")[-1]) for token in line.split()][1 + has_counts :]
    half = len(numbers) // 2
    return sorted(zip(numbers[has_counts:half], numbers[half + has_counts :], strict=True))


def read_entries(path, target):
    if target in ("multislot", "slots"):
        lines = read_file(path).splitlines()
        return [parse_slot_entries(line, has_counts=target == "multislot") for line in lines]
    return [list_entries(row) for row in inspect_rows(f"{path} --format {target}")]


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("source", SOURCES)
def test_part_is_preserved_or_error_names_its_drop_option(source, target):
    text, flags, part, supporting_targets = SOURCES[source]
    write_file("in", text)
    command = f"convert in {flags} --to {target} -o out"
    if part and target not in supporting_targets.split():
        message = expect_error(command, "cannot-hold")
        assert f"`drop={part}`" in message
        assert "in:2" in message
        check_output(f"{command} --drop {part}")
    else:
        check_output(command)
        if target == "libffm" and part != "fields":
            assert all(
                b".field: missing" in line
                for line in run_featline("diff in out").stdout.splitlines()
            )
        elif target not in ("multislot", "slots"):
            assert check_output(f"diff in out {flags}") == b""
    assert read_entries("out", target) == [list_entries(row) for row in inspect_rows(f"in {flags}")]


MULTISLOT_FLAGS = "--format multislot --schema click:label,dense:f32:2,word:u64"


@pytest.mark.parametrize(
    ("text", "flags", "expected"),
    [
        ("1 |a x x", "--to svmlight", "1 55432:2"),
        ("1 1:16777217 2:1700000001", "--to svmlight", "1 1:16777217 2:1700000001"),
        ("1 1:16777217 2:0.1", "--to svmlight --dtype f32", "1 1:16777216 2:0.1"),
        ("+1.0 3:1.50 0:-0 1:1e-3", "--to svmlight", "1 0:-0 1:0.001 3:1.5"),
        ("1 1:0.12345 2:98765 3:-inf", "--to svmlight --precision 2", "1 1:0.12 2:99000 3:-inf"),
        ("1 |a x:0.12345", "--to vw --precision 3", "1 |a x:0.123"),
        ("1 0:1 4:2", "--to svmlight --index-base 0 --output-base 1 --omit-ones", "1 1 5:2"),
        ("1 1:1 4:2", "--to svmlight --index-base 1 --columns 3:", "1 3:2"),
        ("1 1:1 1:2", "--to svmlight", "1 1:1 1:2"),
        ("1 1:1 1:2", "--to svmlight --duplicates sum", "1 1:3"),
        ("1 1:1 1:2", "--to vw --duplicates last", "1 | 1:2"),
        ("1 1:x 2:2", "--to svmlight --on-error repair", "1 1:0 2:2"),
        ("1 1:1/1 x/0 2:2", "--to svmlight --on-error skip", "1 1:1/0 2:2"),
        ("0,4 1:1/ 7:1", "--to svmlight --label multilabel --header", "2 8 5/0,4 1:1/ 7:1"),
        ("1:1/7:1", "--to svmlight --label none --header", "2 8/1:1/7:1"),
        ("1 2 | 3", "--to svmlight --weights-as cost", "1 cost:2 3:1"),
        ("| 3", "--to svmlight", "nan 3:1"),
        ("dog | 3", "--to svmlight --label multiclass --named-labels cat,dog", "2 3:1"),
        ("dog 3:1", "--to svmlight --label word", "dog 3:1"),
        ("1 qid:-4 3:1", "--to svmlight --signed-qids", "1 qid:-4 3:1"),
        ("1:2 3:1", "--to vw --label weighted", "1 2 | 3"),
        ("1 |a:2 x y:0.25", "--to vw", "1 |a x:2 y:0.5"),
        ("1 |a x |b y", "--to vw --build-vocabulary", "1 | 0 1"),
        ("1 |a x |b y", "--to libffm --build-vocabulary --namespaces b,a", "1 1:0:1 0:1:1"),
        ("1 0:1:1 2:1:2", "--to svmlight --drop fields", "1 1:3"),
        ("1 1 2 0.5 2 2 7 9", f"{MULTISLOT_FLAGS} --to multislot", "1 1 2 0.5 2.0 2 7 9"),
        ("1 1 1 0.5 1 7", f"{MULTISLOT_FLAGS} --to slots", "click:1 dense:0.5 word:7"),
        ("1 1 1 0.5 1 7", f"{MULTISLOT_FLAGS} --to hash-slots", "1:click 0.5:dense 7:word"),
        ("1 1 1 0.5 1 7", f"{MULTISLOT_FLAGS} --to libffm", "1 1:0:0.5 2:9:1"),
        ("1 1 1 0.5 1 7", f"{MULTISLOT_FLAGS} --to vw --drop fields", "1 | 0:0.5 9"),
    ],
)
def test_output_text_matches_expected(text, flags, expected):
    write_file("in", text.replace("/", "\n"))
    actual = check_output(f"convert in {flags} -o -")
    assert actual.decode() == expected.replace("/", "\n") + "\n"


@pytest.mark.parametrize(
    ("text", "flags", "code"),
    [
        ("1 1:nan", "--to vw", "cannot-hold"),
        ("1 1:nan", "--to vw-cache", "cannot-hold"),
        ("1 1:1e39", "--to vw-cache", "too-large"),
        ("1e39 1:1", "--to vw-cache", "cannot-hold"),
        ("1 4294967296:1", "--to vw", "cannot-hold"),
        ("1 4294967296:1", "--to vw-cache", "cannot-hold"),
        ("1 18446744073709551615:1", "--to svmlight --index-base 0 --output-base 1", "cannot-hold"),
        ("0.5,1 1:1", "--to vw --label multilabel", "cannot-hold"),
        ("0.5 1:1\n1 1:1", "--to svmlight --header", "cannot-hold"),
        ("1 'save_x | x", "--to vw", "unsafe-text"),
        ("1 'save_x | x", "--to vw-cache", "unsafe-text"),
        ("1 |a x", "--to vw --hash all --drop names", "cannot-hold"),
        ("1 1:1 1:2", "--to npz", "repeated-index"),
        ("1 1:1 1:2", "--to parquet --duplicates error", "repeated-index"),
        ("1 2:1 1:2", "--to vw --require-sorted", "unsorted"),
    ],
)
def test_unwritable_row_is_rejected_with_its_location(text, flags, code):
    write_file("in", text + "\n")
    assert "in:1" in expect_error(f"convert in {flags} -o out", code)


@pytest.mark.parametrize(
    "flags",
    [
        "-o out.txt",
        "-o out.svm --precision 0",
        "-o out.parquet --precision 3",
        "-o out.vw --output-base 1",
        "-o out.vw --header",
        "-o out.vw --omit-ones",
        "-o out.vw --weights-as label",
        "-o out.svm --cache-version 9.10.0",
        "-o out.npz.gz",
        "-o out.parquet.gz",
        "-o out.parquet.zst",
        "-o out.cache --cache-version ''",
        "-o out.svm --holdout test --holdout-output test.svm",
    ],
)
def test_inapplicable_option_is_rejected(flags):
    write_file("in", "1 1:1\n")
    expect_error(f"convert in {flags}", "bad-option", status=2)


@pytest.mark.parametrize("source", [*EXAMPLES, *SOURCES])
def test_jsonl_output_equals_inspect_json(source):
    text, flags = EXAMPLES[source][::-2] if source in EXAMPLES else SOURCES[source][:2]
    write_file("in", text)
    check_output(f"convert in {flags} --block-bytes 40 -o out.jsonl")
    assert read_file("out.jsonl") == check_output(f"inspect in {flags} --all --json")


def test_text_output_preserves_invalid_utf8():
    for target, text in [("vw", b"1 '\xff |\xe9 caf\xe9\n"), ("svmlight", b"1 1:1 # caf\xe9\n")]:
        assert check_output(f"convert - --to {target} -o -", input=text) == text


def test_holdout_output_uses_the_training_vocabulary():
    write_file("in.vw", "1 |a x y\n0 |a y new\n1 |b x\n")
    check_output(
        "convert in.vw -o train.svm --holdout-period 2 --holdout-output test.svm"
        " --save-vocabulary names"
    )
    assert read_file("names") == b"featline vocabulary 1 3\na|x\na|y\nb|x\n"
    assert (read_file("train.svm"), read_file("test.svm")) == (b"1 0:1 1:1\n1 2:1\n", b"0 1:1\n")
    assert check_output("convert in.vw --vocabulary names --to svmlight -o -").count(b":") == 4


def test_two_pass_conversion_rejects_a_pipe():
    for flags in ["--header", "--holdout-output test.svm"]:
        expect_error(f"convert - {flags} -o out.svm", "not-repeatable", status=2, input=b"1 1:1\n")
