"""Signals, forks, imports and the command. Each test runs in a subprocess."""

import gzip
import json
import os
import subprocess
import sys

import pytest

requires_posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and fork")


def test_no_optional_library_is_imported(run_python):
    script = "import featline, sys; featline.load_svmlight_file('samples/flowers.svm'); "
    modules = run_python("-c", script + "print(*sys.modules)").split()
    assert {"sklearn", "pyarrow", "xgboost", "torch", "pyspark", "pandas"}.isdisjoint(modules)


def test_command_runs(run_python):
    assert (
        json.loads(run_python("-m", "featline", "stats", "--json", "samples/clicks.vw"))["rows"]
        == 5
    )
    command = [sys.executable, "-m", "featline", "check", "-"]
    assert subprocess.run(command, input=b"1 1:x\n", capture_output=True).returncode == 1


# Reading a billion rows takes long. The timer thread can send SIGINT only if the GIL is released.
INTERRUPT_SCRIPT = """
import os, signal, threading, time, featline, pyarrow

signal.signal(signal.SIGINT, signal.default_int_handler)
text, blocked_pipe = [b"1 |a b c d e f g h\\n" * 100_000] * 10_000, os.pipe()[0]
scan = featline.scan(text, holdout='test', holdout_period=10**6)
pyarrow.table(featline.scan(b'1 1:1'))
threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    try:
        {}
    finally:
        time.sleep(0.01)
except KeyboardInterrupt:
    print("interrupted")
"""


@requires_posix
@pytest.mark.parametrize(
    "statement",
    [
        "featline.load(text, holdout='test', holdout_period=10**6)",
        "featline.stats(text)",
        "featline.check(text)",
        "featline.convert(text, os.devnull, to='svmlight')",
        "next(featline.batches(text, holdout='test', holdout_period=10**6))",
        "pyarrow.table(scan)",
        "featline.load(f'/dev/fd/{blocked_pipe}')",
        "featline.load([text[0], open(blocked_pipe, 'rb')])",
    ],
)
def test_ctrl_c_interrupts_each_operation(statement, run_python):
    assert run_python("-c", INTERRUPT_SCRIPT.format(statement)) == "interrupted\n"


FORK_SCRIPT = """
import gzip, os, sys, featline

text = b"1 1:1 2:2\\n" * 500_000
batches = featline.batches([gzip.compress(text), text], rows=1000, threads=2)
row_count = len(next(batches))
if os.fork() == 0:
    try:
        next(batches)
    except RuntimeError:
        sys.exit(0 if len(featline.load(text, threads=2)) == 500_000 else 1)
    sys.exit(1)
print(os.wait()[1], row_count + sum(map(len, batches)))
"""


@requires_posix
def test_forked_child_needs_a_new_reader_and_does_not_affect_its_parent(run_python):
    assert run_python("-c", FORK_SCRIPT) == "0 1000000\n"


def test_unfinished_readers_do_not_block_exit(run_python, write_file, generate_rows):
    script = """
import gzip, sys, featline
readers = [
    featline.batches(source, rows=1, n_features=50, threads=2, block_bytes=512)
    for source in (sys.argv[1], open(sys.argv[1], "rb"), gzip.open(sys.argv[1]))
]
print([len(next(reader)) for reader in readers])
"""
    assert (
        run_python("-c", script, write_file(gzip.compress(generate_rows(20_000)))) == "[1, 1, 1]\n"
    )
