"""Functions that run featline and Vowpal Wabbit in the current directory.

`FEATLINE_BIN` is the path of the binary under test. An `arguments` parameter is a string that is
split by shell rules, without expansion. `**options` is passed to `subprocess.run`.
"""

import csv
import json
import os
import shlex
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
import vowpalwabbit

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("FEATLINE_BIN", ROOT / "target/debug/featline")).resolve()


def write_file(path, contents):
    Path(path).write_bytes(contents.encode() if isinstance(contents, str) else contents)


def read_file(path):
    return Path(path).read_bytes()


def list_files():
    return sorted(os.listdir())


def run_featline(arguments, **options):
    """Run featline and return the `CompletedProcess`. It may fail, but must not panic."""
    options.setdefault("stdout", subprocess.PIPE)
    result = subprocess.run(
        [BINARY, *shlex.split(arguments)],
        stderr=subprocess.PIPE,
        timeout=120,
        check=False,
        **options,
    )
    result.stderr = result.stderr.decode()
    assert "panicked" not in result.stderr
    return result


def check_output(arguments, **options):
    """Run featline, assert exit status 0, and return stdout as bytes."""
    result = run_featline(arguments, **options)
    assert result.returncode == 0, (result.stderr, result.stdout)
    return result.stdout


def expect_error(arguments, code, status=1, **options):
    """Run featline, assert that it fails with the error `code`, and return stderr.

    The exit status must be `status`, and the directory listing must not change.
    """
    files_before = list_files()
    result = run_featline(arguments, **options)
    assert result.returncode == status, result.stderr
    assert f"[{code}]" in result.stderr
    assert list_files() == files_before
    return result.stderr


def inspect_rows(arguments):
    output = check_output(f"inspect --all --json {arguments}")
    return [json.loads(line) for line in output.splitlines()]


def get_stats(arguments):
    return json.loads(check_output(f"stats --json {arguments}"))


def list_entries(row):
    """Return the sorted, nonzero (index, value) pairs of a row from `inspect_rows`."""
    namespaces = row.get("namespaces", [row])
    features = [feature for namespace in namespaces for feature in namespace["features"]]
    return sorted(
        (feature["index"], feature["value"]) for feature in features if feature["value"] != 0
    )


def run_vw(arguments):
    """Run VW, assert that it logs no error, and return its stdout and stderr."""
    # Fork, because VW can abort its process after an error and a new interpreter starts slowly.
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        child_pid = os.fork()
        if child_pid == 0:
            try:
                signal.alarm(20)
                os.dup2(log.fileno(), 1)
                os.dup2(log.fileno(), 2)
                vowpalwabbit.Workspace(arg_list=shlex.split(arguments)).finish()
                os._exit(0)
            except RuntimeError as error:
                os.write(2, str(error).encode())
            finally:
                os._exit(1)
        _, status = os.waitpid(child_pid, 0)
        log.seek(0)
        output = log.read()
    assert status == 0 and "[error]" not in output, output[-300:]
    return output


def get_vw_summary(arguments):
    """Run VW, and return the `name = value` lines of its summary as a dict."""
    lines = run_vw(arguments).splitlines()
    return dict(line.split(" = ", 1) for line in lines if " = " in line)


def build_vw_cache(path, flags=""):
    """Make VW write `reference.cache`, its exact parse of `path`, and return the contents."""
    test_only_flag = "" if "--eval" in flags else "-t"
    run_vw(f"-d {path} --cache_file reference.cache -k --strict_parse {test_only_flag} {flags}")
    return read_file("reference.cache")


def list_corpus_files(subdirectory):
    """Return a pytest parameter for each valid data file in the manifest of `subdirectory`."""
    if "FEATLINE_CORPUS" not in os.environ:
        return [pytest.param(None, marks=pytest.mark.skip(reason="FEATLINE_CORPUS is not set"))]
    directory = Path(os.environ["FEATLINE_CORPUS"]).resolve() / subdirectory
    with open(directory / "manifest.tsv") as manifest:
        manifest_rows = list(csv.DictReader(manifest, delimiter="\t"))
    return [
        pytest.param({**row, "path": directory / row["file"]}, id=row["file"])
        for row in manifest_rows
        if row.get("strict_ok") != "no" and row.get("dialect") not in ("invalid", "group-sizes")
    ]
