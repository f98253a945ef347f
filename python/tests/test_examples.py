import doctest
import re
from pathlib import Path

import pytest

import featline

PROJECT_ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("name", "expected_output"),
    [
        ("train_sklearn", "accuracy: 1.0\nweights: (3, 5)"),
        ("query_arrow", "[(-1.0, 3.0), (1.0, 2.0), (None, 1.0)]\n[('visit-1',), ('visit-4',)]"),
        ("train_xgboost", "predictions: [1.0, 1.0, 2.0, 2.0, 3.0, 3.0]"),
        pytest.param("train_torch", "loss: 0.0", marks=pytest.mark.heavy),
        pytest.param("train_spark", "rows of class 2: 2\naccuracy: 1.0", marks=pytest.mark.heavy),
    ],
)
def test_example_output(name, expected_output, run_python):
    assert run_python(f"python/examples/{name}.py").splitlines() == expected_output.splitlines()


@pytest.mark.parametrize("path", ["docs/python.md", "docs/integrations.md"])
def test_doctests_in_the_docs(path, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "samples").symlink_to(PROJECT_ROOT / "samples")
    run_doctests(re.sub(r"(?m)^```", "\n", (PROJECT_ROOT / path).read_text()), path)


def test_doctests_in_the_package_docstring():
    run_doctests(featline.__doc__, "featline")


def run_doctests(text, name):
    test = doctest.DocTestParser().get_doctest(text, {}, name, None, 0)
    result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert result.attempted > 0 and result.failed == 0
