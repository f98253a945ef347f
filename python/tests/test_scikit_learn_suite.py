"""scikit-learn's own tests, run against featline's functions."""

import pytest
import sklearn
from sklearn.datasets.tests import test_svmlight_format as suite
from sklearn.datasets.tests.test_svmlight_format import *  # noqa: F403

import featline


@pytest.fixture(autouse=True)
def use_featline(monkeypatch):
    for name in ("load_svmlight_file", "load_svmlight_files", "dump_svmlight_file"):
        monkeypatch.setattr(suite, name, getattr(featline, name))
    # `test_dump` requires this name in the header before it makes its other assertions.
    monkeypatch.setattr(
        "featline._dump_svmlight._GENERATOR_NAME", f"scikit-learn {sklearn.__version__}"
    )
