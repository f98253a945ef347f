"""Every read option takes effect or is rejected, on the command line and in Python.

The cases are the rows of `tests/option_cases.tsv`, whose header describes the columns. Add a new
operation to `FUNCTIONS` or `COMMANDS`, under the name that the last column uses for it.
"""

import csv
import io
import os
import re
import shlex
import warnings

import pyarrow
import pytest
from helpers import ROOT, run_featline, write_file

import featline

with open(ROOT / "tests/option_cases.tsv") as table:
    lines = (line for line in table if not line.startswith("#"))
    CASES = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def describe_dataset(data):
    names = ["labels", "weight", "qid", "tags", "comments", "origins", "events", "format"]
    return data.X.shape, str(data.X), [getattr(data, name) for name in names]


def convert_to_json(**options):
    output = io.BytesIO()
    featline.convert("input", output, to="jsonl", **options)
    return output.getvalue()


def parse_first_line(**options):
    with open("input/data", "rb") as file:
        text = file.read()
    return featline.LineParser(text, **options)(text.splitlines()[0])


def call_with_input(function, describe=repr):
    return lambda **options: describe(function("input", **options))


FUNCTIONS = [
    ("load", call_with_input(featline.load, describe_dataset)),
    ("load", call_with_input(featline.batches, lambda items: list(map(describe_dataset, items)))),
    ("stats", call_with_input(featline.stats)),
    ("check", call_with_input(featline.check)),
    ("convert", call_with_input(featline.scan, lambda scan: pyarrow.table(scan).to_pylist())),
    ("convert", convert_to_json),
    ("line", parse_first_line),
]
COMMANDS = [
    ("stats", "stats --json input"),
    ("check", "check input"),
    ("rows", "inspect --all --json input"),
    ("names", "names input"),
    ("diff", "diff input reversed"),
    ("convert", "convert input --to jsonl -o -"),
]


def call_function(function, settings):
    """Return the result or the error as text, or None if an option is rejected."""
    options = {}
    for name, value in settings:
        options[name] = [options[name], value] if name in options else value
    options = {
        name: {"true": True, "false": False}.get(str(value), value)
        for name, value in options.items()
    }
    with warnings.catch_warnings(action="ignore"):
        try:
            return repr(function(**options))
        except featline.OptionError:
            return None
        except (ValueError, OSError, pyarrow.ArrowException) as error:
            return str(error)


def run_command(command, settings):
    """Return the output, or None if an option is rejected."""
    flags = [f"--{name}" + ("" if value == "true" else f"={value}") for name, value in settings]
    result = run_featline(f"{command} {shlex.join(flags)}")
    return None if "[bad-option]" in result.stderr else (result.stdout, result.stderr)


def write_files(notation):
    first, *second_file = re.split(r" (\S+)= ", notation)
    text = first.replace(" / ", "\n").encode() + b"\n"
    text = bytes.fromhex(first.removeprefix("hex:")) if first.startswith("hex:") else text
    os.mkdir("input")
    write_file("input/data", text)
    write_file("reversed", b"\n".join(reversed(text.splitlines())))
    write_file("VOCABULARY", "featline vocabulary 1 1\na\n")
    if second_file:
        write_file(f"input/{second_file[0]}", second_file[1] + "\n")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["option"])
@pytest.mark.parametrize(("call", "targets"), [(call_function, FUNCTIONS), (run_command, COMMANDS)])
def test_option_takes_effect_or_is_rejected(case, call, targets):
    write_files(case["input"])
    other_settings = [
        (*setting.split("="), "true")[:2] for setting in case["other options"].split()
    ]
    for operation, target in targets:
        result = call(target, [*other_settings, (case["option"], case["value"])])
        is_satisfied = operation in case["already satisfied in"].split()
        assert result is None or is_satisfied or result != call(target, other_settings), operation
        assert result is not None or operation not in ("load", "check")
