import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

PROJECT_ROOT = Path(__file__).parents[2]


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "error::featline.DataWarning")


@pytest.fixture
def write_file(tmp_path):
    """A function that writes a file in `tmp_path` and returns its path."""

    def write(content, name="data.svm"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return str(path)

    return write


@pytest.fixture(scope="session")
def run_python():
    """A function that runs Python in the project root and returns its standard output."""

    def run(*arguments, expected_status=0):
        command = [sys.executable, *arguments]
        result = subprocess.run(command, cwd=PROJECT_ROOT, capture_output=True, timeout=600)
        assert result.returncode == expected_status, (result.stdout + result.stderr).decode()
        return result.stdout.decode()

    return run


@pytest.fixture(scope="session")
def generate_rows():
    """A function that returns SVMlight text in which row n has the label n."""

    def generate(row_count, query_size=None):
        rng = np.random.default_rng(0)
        lines = []
        for row in range(row_count):
            columns = np.unique(rng.integers(1, 50, rng.integers(1, 9)))
            qid = f" qid:{row // query_size}" if query_size else ""
            lines.append(f"{row}{qid}" + "".join(f" {column}:{row % 7}.5" for column in columns))
        return "\n".join([*lines, ""]).encode()

    return generate


@pytest.fixture(scope="session")
def generate_events():
    """A function that returns events of a shared line and two actions. Event n has the cost n."""
    return lambda event_count: b"".join(
        b"shared |u id%d\n|a x\n0:%d:0.5 |a y\n\n" % (event, event) for event in range(event_count)
    )
