"""With 512 MiB of address space, featline succeeds or reports an error, but never aborts.

An entry of `CASES` is `name: (function that returns the input, flags)`, and runs with every entry
of `COMMANDS`.
"""

import resource
import sys

import pytest
from helpers import run_featline, write_file

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")

COMMANDS = [
    "stats",
    "check",
    "convert -o out.npz --force",
    "convert -o out.parquet --force",
    "convert --to jsonl -o /dev/null",
]


def run_with_memory_limit(arguments):
    def set_limit():
        resource.setrlimit(resource.RLIMIT_AS, (512 << 20, 512 << 20))

    result = run_featline(arguments, preexec_fn=set_limit)
    return result.returncode, result.stderr + result.stdout[:1000].decode()


def make_event_with_interactions():
    shared = " ".join(f"s{number}" for number in range(1000))
    return f"shared |s {shared}\n0:1:0.5 |a x\n" + "|a y\n" * 9999


CASES = {
    "rows of an event": (lambda: "|\n" * 10_000_000, "--label cb_adf"),
    "interactions of an event": (make_event_with_interactions, "-q sa"),
    "features of a row": (lambda: "1 |a" + " x" * 50_000_000 + "\n", ""),
    "classes of a label": (lambda: "1," * 30_000_000 + "1 1:1\n", "--label multilabel"),
}


@pytest.mark.parametrize("case", CASES)
def test_large_example_does_not_abort(case):
    make_text, flags = CASES[case]
    write_file("in.txt", make_text())
    for command in COMMANDS:
        status, output = run_with_memory_limit(f"{command} in.txt {flags}")
        is_reported = "[out-of-memory]" in output or "[too-many-rows]" in output
        assert status == 0 or (status == 1 and is_reported), (command, status, output)


@pytest.mark.parametrize("suffix", ["svm", "svm.gz"])
def test_thread_count_is_reduced_to_fit_the_limit(suffix):
    write_file("rows.txt", "1 1:1 2:0.5 3:7\n" * 100_000)
    assert run_featline(f"convert rows.txt -o in.{suffix}").returncode == 0
    inputs = f"in.{suffix} " * 3
    for command in ["stats", "convert -o out.npz --force"]:
        status, output = run_with_memory_limit(
            f"{command} {inputs} --threads 64 --block-bytes 4096"
        )
        assert status == 0, (command, output)
