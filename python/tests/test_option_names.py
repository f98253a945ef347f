"""Each interface rejects the options that it would ignore, and suggests only those it accepts."""

import io

import pytest

import featline

TEXT = b"1 1:1 # note\n"

INTERFACES = {
    "load": lambda **options: featline.load(TEXT, **options),
    "batches": lambda **options: featline.batches(TEXT, **options),
    "scan": lambda **options: featline.scan(TEXT, **options),
    "stats": lambda **options: featline.stats(TEXT, **options),
    "convert": lambda **options: featline.convert(TEXT, io.BytesIO(), to="svmlight", **options),
    "parse_line": lambda **options: featline.parse_line(TEXT, **options),
    "DataIter": lambda **options: featline.xgboost.DataIter(TEXT, **options),
    "SparseDataset": lambda **options: featline.torch.SparseDataset(TEXT, **options),
}


def mark_heavy(*values):
    return pytest.param(*values, marks=pytest.mark.heavy)


@pytest.mark.parametrize(
    ("interface", "name", "expected"),
    [
        ("load", "nrows", None),
        ("scan", "nrows", None),
        ("stats", "nrows", None),
        ("convert", "nrows", None),
        ("parse_line", "progres", None),
        ("DataIter", "comment", None),
        ("load", "progres", "progress"),
        ("batches", "nrows", "rows"),
        ("DataIter", "nrows", "rows"),
        mark_heavy("SparseDataset", "progres", None),
        mark_heavy("SparseDataset", "shufle", "shuffle"),
    ],
)
def test_only_accepted_names_are_suggested(interface, name, expected):
    pattern = "describe_options" if expected is None else f"did you mean `{expected}`"
    with pytest.raises(featline.OptionError, match=pattern):
        INTERFACES[interface](**{name: 10})


@pytest.mark.parametrize(
    ("interface", "name"),
    [
        ("scan", "origins"),
        ("scan", "force"),
        ("convert", "origins"),
        ("DataIter", "origins"),
        ("DataIter", "comments"),
        mark_heavy("SparseDataset", "origins"),
        mark_heavy("SparseDataset", "comments"),
        mark_heavy("SparseDataset", "seed"),
    ],
)
def test_options_without_effect_are_rejected(interface, name):
    with pytest.raises(featline.OptionError, match=f"`{name}`"):
        INTERFACES[interface](**{name: True})
    INTERFACES[interface](**{name: None})


def test_write_does_not_override_signed_qids():
    with pytest.raises(featline.OptionError, match="signed_qids"):
        featline.write([[1]], [1], io.BytesIO(), to="svmlight", qid=[-4], signed_qids=False)
