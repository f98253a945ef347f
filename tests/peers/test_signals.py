"""A signal terminates `convert` wherever it is blocked, and leaves no partial output.

For a new blocking call, add arguments that block in it to
`test_signal_terminates_a_blocked_conversion`.
"""

import contextlib
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from fault_injection import make_environment
from helpers import BINARY, list_files, read_file, write_file

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="requires Linux's /proc")

TEXT = b"1 |a x y z\n" * 100_000
TIMEOUT_SECONDS = 10
SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]
parametrize_signal = pytest.mark.parametrize(
    "signal_number", SIGNALS, ids=lambda number: number.name
)


@contextlib.contextmanager
def start_process(command, ignored_signal=None, **options):
    def set_dispositions():
        for number in SIGNALS:
            signal.signal(number, signal.SIG_IGN if number == ignored_signal else signal.SIG_DFL)

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(command, preexec_fn=set_dispositions, **pipes, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def make_command(arguments):
    return [BINARY, "convert", *shlex.split(arguments)]


def wait_until_blocked(process):
    """Wait until every thread has been asleep in several consecutive samples."""
    deadline, idle_samples = time.monotonic() + TIMEOUT_SECONDS, 0
    while idle_samples < 5:
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.01)
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            threads = Path(f"/proc/{process.pid}/task").glob("*/status")
            is_idle = all("State:\tS" in thread.read_text() for thread in threads)
            idle_samples = idle_samples + 1 if is_idle else 0


@parametrize_signal
@pytest.mark.parametrize("has_tmpfile", [True, False])
@pytest.mark.parametrize(
    ("arguments", "stdin_bytes"),
    [
        pytest.param("- -o out.vw", b"", id="detection"),
        pytest.param("- -o out.vw", TEXT, id="read"),
        pytest.param("fifo -o out.vw", b"", id="open input"),
        pytest.param("in.vw -o out.vw --holdout-output fifo", b"", id="open output"),
        pytest.param("in.vw -o - --holdout-output out.vw --save-vocabulary names", b"", id="write"),
    ],
)
def test_signal_terminates_a_blocked_conversion(arguments, stdin_bytes, has_tmpfile, signal_number):
    write_file("in.vw", TEXT)
    write_file("out.vw", "old")
    os.mkfifo("fifo")
    environment = None if has_tmpfile else make_environment(has_tmpfile=False)
    with start_process(make_command(f"{arguments} --to vw --force"), env=environment) as process:
        process.stdin.write(stdin_bytes)
        wait_until_blocked(process)
        if stdin_bytes:
            assert any(name.startswith(".featline-") for name in list_files()) != has_tmpfile
        process.send_signal(signal_number)
        assert process.wait(TIMEOUT_SECONDS) == -signal_number
    assert (list_files(), read_file("out.vw")) == (["fifo", "in.vw", "out.vw"], b"old")


@pytest.mark.parametrize("signal_number", [*SIGNALS, signal.SIGKILL])
def test_end_of_input_after_a_signal_commits_nothing(signal_number):
    with start_process(make_command("- -o out.vw")) as process:
        process.stdin.write(TEXT)
        process.send_signal(signal_number)
        process.stdin.close()
        assert process.wait(TIMEOUT_SECONDS) == -signal_number
    assert list_files() == []


@parametrize_signal
def test_ignored_signal_stays_ignored(signal_number):
    with start_process(make_command("- -o out.vw"), ignored_signal=signal_number) as process:
        process.stdin.write(TEXT)
        process.send_signal(signal_number)
        process.communicate(TEXT, TIMEOUT_SECONDS)
        assert process.returncode == 0
    assert read_file("out.vw") == TEXT * 2


@pytest.mark.skipif(not shutil.which("bash"), reason="requires bash")
def test_ctrl_c_stops_a_shell_loop():
    script = 'for name in a b; do "$0" convert - -o $name.vw; done'
    with start_process(["bash", "-c", script, BINARY], start_new_session=True) as shell:
        shell.stdin.write(TEXT)
        os.killpg(shell.pid, signal.SIGINT)
        shell.stdin.close()
        assert shell.wait(TIMEOUT_SECONDS) == -signal.SIGINT
    assert list_files() == []


def test_signal_between_renames_is_deferred():
    tracer = ["strace", "-qq", "-o", os.devnull]
    if not shutil.which("strace") or subprocess.run([*tracer, "true"], check=False).returncode:
        pytest.skip("requires strace")
    write_file("in.vw", "1 | x\n0 | y\n")
    command = make_command("in.vw --holdout-period 2 -o train.vw --holdout-output test.vw")
    with start_process([*tracer, "-e", "inject=/^rename:signal=TERM:when=1", *command]) as process:
        assert process.wait(TIMEOUT_SECONDS) == -signal.SIGTERM
    assert list_files() == ["in.vw", "test.vw", "train.vw"]
