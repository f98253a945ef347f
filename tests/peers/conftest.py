"""Tests against peers: other tools that read or write the same formats.

The peers include Vowpal Wabbit, scikit-learn, XGBoost, pyarrow, Polars and DuckDB. This directory
also tests the file and signal handling of `featline convert`. `scripts/test` builds the binary and
the Python module, and then runs:

    PYTHONPATH=python FEATLINE_BIN=target/debug/featline pytest tests/peers

Each test runs in its own empty working directory, so use relative paths. `helpers.py` has the
functions that run featline and VW.
"""

import pytest

pytest.register_assert_rewrite("helpers")


@pytest.fixture(autouse=True)
def use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
