"""VW parses featline's VW text output as the data that it was converted from.

A test converts an input to `out.vw`, and compares `parse_with_vw("out.vw")` with the input's rows.
"""

import pytest
from helpers import build_vw_cache, check_output, inspect_rows, list_entries, read_file, write_file
from vw_examples import EXAMPLES


@pytest.mark.parametrize("label_type", EXAMPLES)
@pytest.mark.parametrize("intermediate", ["out.vw", "in.cache", "in.parquet", "in.arrow"])
def test_every_label_type_round_trips_through_every_format(label_type, intermediate):
    flags, vw_flags, text = EXAMPLES[label_type]
    write_file("in.vw", text)
    check_output(f"convert in.vw {flags} -o {intermediate}")
    if intermediate != "out.vw":
        check_output(
            f"convert {intermediate} {flags if intermediate == 'in.cache' else ''} -o out.vw"
        )

    # Not every format preserves extra blank lines, so compare VW's rows and not its cache bytes.
    def parse_without_line_numbers(path):
        build_vw_cache(path, vw_flags)
        return [{**row, "line": 0} for row in inspect_rows(f"reference.cache {flags}")]

    assert parse_without_line_numbers("out.vw") == parse_without_line_numbers("in.vw")


def parse_with_vw(path, flags=""):
    build_vw_cache(path, flags)
    return inspect_rows("reference.cache")


@pytest.mark.parametrize(
    ("text", "flags", "vw_flags"),
    [
        ("1 0:1 7:0.5 262143:-2\n-1\n2 cost:3 4:1\n", "", ""),
        ("1 4000000000:2\n", "--allow large-index", "-b 32 --sparse_weights"),
        ("1 5:1 18000000000000000000:2\n", "--bits 18", ""),
        ("0,2 1:1\n 2:1\n", "--label multilabel", "--multilabel_oaa 3"),
    ],
)
def test_svmlight_keeps_its_indices(text, flags, vw_flags):
    write_file("in.svm", text)
    check_output(f"convert in.svm {flags} -o out.vw")
    assert list(map(list_entries, parse_with_vw("out.vw", vw_flags))) == [
        list_entries(row) for row in inspect_rows(f"in.svm {flags}")
    ]
    assert (
        check_output(f"convert in.svm {flags} --to vw-cache -o -")[20:]
        == read_file("reference.cache")[20:]
    )


@pytest.mark.parametrize(
    "flags", ["--drop names", "--ngram 2 -q ab --constant", "--sort-features", "--columns 3:99999"]
)
@pytest.mark.parametrize("seed", [0, 7])
def test_features_without_names_keep_their_indices(flags, seed):
    write_file("in.vw", EXAMPLES["simple"].text)
    check_output(f"convert in.vw {flags} --hash-seed {seed} -o out.vw")
    assert list(map(list_entries, parse_with_vw("out.vw", f"--hash_seed {seed}"))) == [
        list_entries(row)
        for row in inspect_rows(f"in.vw {flags.replace('--drop names', '')} --hash-seed {seed}")
    ]


@pytest.mark.parametrize(
    "number", [1e-7, 1e20, 1e-200, -1e-256, 5e-324, 1e256, -1e200, 1.2345678901234567e-25, 2e-38]
)
def test_vw_reads_an_extreme_number_as_its_nearest_f32(number):
    write_file("in.svm", f"1 1:{number!r}\n")
    check_output("convert in.svm -o out.vw")
    assert check_output("diff in.svm out.vw") == b""
    values = [float(value) for _, value in list_entries(parse_with_vw("out.vw")[0])]
    nearest = number * 1e300 if abs(number) > 1e39 else number
    assert values == ([] if abs(number) < 1e-46 else [pytest.approx(nearest, rel=1e-6, abs=0)])
