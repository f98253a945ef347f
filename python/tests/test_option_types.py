"""The option types match the library's option tables, and mypy enforces them."""

import io
import re
import typing
from collections.abc import Sequence
from typing import Literal

import pytest

import featline
from featline import _option_types
from featline._options import OPTION_TABLE

TYPES_PATH = "python/featline/_option_types.py"
ANNOTATIONS_BY_PLACEHOLDER = {
    None: "bool",
    "N": "Integer",
    "NUMBER": "float",
    "TEXT": "str",
    "FILE": "FilePath",
    "I/N": "tuple[Integer, Integer]",
    "START:END": "tuple[Integer, Integer] | range",
}
# These options also accept Python objects that are converted to text, such as paths and ranges.
OPEN_PLACEHOLDERS = {"TEXT", "FILE"}


def derive_annotation(option):
    if option.choices:
        item = f"Literal{option.choices + option.aliases}"
    else:
        item = ANNOTATIONS_BY_PLACEHOLDER.get(option.placeholder)
        assert item, f"add a type for the placeholder {option.placeholder} to {__file__}"
    return f"{item} | Sequence[{item}] | None" if option.is_repeatable else f"{item} | None"


def find_type_mismatch(option):
    """Return instructions for the developer, or None if the type of `option` is correct."""
    annotation = derive_annotation(option)
    owner = featline.WriteOptions if option.is_write_option else featline.ReadOptions
    actual = typing.get_type_hints(owner).get(option.name)
    if actual is None:
        class_name = "WriteOptions" if option.is_write_option else "CommonOptions"
        return f"add `{option.name}: {annotation}` to {class_name} in {TYPES_PATH}"
    expected = eval(annotation, vars(_option_types) | {"Literal": Literal, "Sequence": Sequence})
    if option.placeholder in OPEN_PLACEHOLDERS:
        is_match = set(typing.get_args(expected)) <= set(typing.get_args(actual))
    else:
        is_match = set(typing.get_args(expected)) == set(typing.get_args(actual))
    return None if is_match else f"change `{option.name}` to `{annotation}` in {TYPES_PATH}"


@pytest.mark.parametrize("option", OPTION_TABLE.values(), ids=OPTION_TABLE)
def test_type_matches_the_option_table(option):
    if instructions := find_type_mismatch(option):
        pytest.fail(instructions)


def test_new_option_or_choice_produces_instructions():
    new_option = OPTION_TABLE["bits"]._replace(name="max_depth")
    assert "add `max_depth: Integer | None` to CommonOptions" in find_type_mismatch(new_option)
    new_choice = OPTION_TABLE["holdout"]._replace(choices=["train", "test", "validation"])
    assert "Literal['train', 'test', 'validation']" in find_type_mismatch(new_choice)


def test_types_have_no_unknown_options():
    names = featline.ReadOptions.__optional_keys__ | featline.ConvertOptions.__optional_keys__
    unknown_names = names - {"dtype", *OPTION_TABLE}
    assert not unknown_names, f"remove {sorted(unknown_names)} from {TYPES_PATH}"


def get_sample_value(option):
    """Return a value that differs from the default."""
    return option.choices[-1] if option.choices else "1" if option.placeholder else True


@pytest.mark.parametrize(
    "name", sorted(OPTION_TABLE.keys() - featline.ScanOptions.__optional_keys__)
)
def test_options_missing_from_scan_options_are_rejected_by_the_library(name):
    with pytest.raises(featline.OptionError, match=rf"`{name}`.*\[bad-option\]"):
        featline.scan(b"1 1:1\n", **{name: get_sample_value(OPTION_TABLE[name])})


def test_options_missing_from_convert_options_are_rejected_by_the_library():
    assert OPTION_TABLE.keys() - featline.ConvertOptions.__optional_keys__ == {"origins"}
    with pytest.raises(featline.OptionError, match=r"`origins`.*\[bad-option\]"):
        featline.convert(b"1 1:1\n", io.BytesIO(), to="svmlight", origins=True)


CALL_TEMPLATES = [
    "featline.load(path, {})",
    "featline.batches(path, {})",
    "featline.stats(path, {})",
    "featline.check(path, {})",
    "featline.scan(path, {})",
    "featline.convert(path, path, {})",
    "featline.write([[1]], [1], path, {})",
    "featline.parse_line('', {})",
    "featline.LineParser({})",
    "featline.hash_feature('x', {})",
    "featline.xgboost.DataIter(path, {})",
    "featline.torch.SparseDataset(path, {})",
]
# Maps each statement to the code of its expected mypy error, or to None if it is valid.
EXPECTED_MYPY_ERRORS = {
    template.format(arguments): code
    for template in CALL_TEMPLATES
    for arguments, code in [
        ("bits=3, hash='all'", None),
        ("bitz=3", "call-arg"),
        ("bits='x'", "arg-type"),
        ("hash='none'", "arg-type"),
    ]
} | {
    "featline.load(path, n_features=np.int64(9), columns=[3, range(9)], shard=(0, 4))": None,
    "featline.load(path, dtype=np.float64, interactions=['ab'], ngram=2, bits=None)": None,
    "featline.load(path, format=featline.load(path).format, dtype='float32')": None,
    "featline.load(path, **featline.ReadOptions(on_error='skip', max_errors=10))": None,
    "featline.scan(path, drop=['names', 'tags'])": None,
    "featline.convert(path, path, to='libsvm', save_vocabulary=path, comments=True)": None,
    "featline.load(path, dtype='int32')": "arg-type",
    "featline.load(path, force=True)": "call-arg",
    "featline.scan(path, origins=True)": "call-arg",
    "featline.scan(path, drop=['name'])": "list-item",
    "featline.xgboost.DataIter(path, comments=True)": "call-arg",
    "featline.torch.SparseDataset(path, shard=(0, 2))": "call-arg",
    "featline.lod(path)": "attr-defined",
}


def test_mypy_reports_exactly_the_invalid_calls(run_python, write_file):
    lines = ["import pathlib, numpy as np, featline; path = pathlib.Path()", *EXPECTED_MYPY_ERRORS]
    script = write_file("\n".join(lines).encode(), "calls.py")
    output = run_python("-m", "mypy", script, expected_status=1)
    errors = re.findall(r"(?m)calls\.py:(\d+): error: .*\[([\w-]+)\]$", output)
    actual = {lines[int(line_number) - 1]: code for line_number, code in errors}
    assert actual == {call: code for call, code in EXPECTED_MYPY_ERRORS.items() if code}


def test_examples_pass_mypy(run_python):
    assert run_python("-m", "mypy", "python/examples").startswith("Success")
