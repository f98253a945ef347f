"""The output of `convert`: atomic replacement, overwrite protection, write errors and streams.

Every test starts with `TEXT` in `in.svm`. `expect_error` also asserts that no file is left behind,
and `fault_injection.make_environment` makes system calls fail.
"""

import bz2
import errno
import gzip
import lzma
import os
import resource
import shutil
import signal
import socket
import subprocess
import sys
import tempfile

import pyarrow as pa
import pytest
from fault_injection import make_environment
from helpers import (
    BINARY,
    check_output,
    expect_error,
    list_files,
    read_file,
    run_featline,
    write_file,
)

TEXT = "".join(f"{row % 2} {row}:{row}.5\n" for row in range(2000)).encode()
parametrize_suffix = pytest.mark.parametrize(
    "suffix", ["svm", "svm.gz", "cache", "parquet", "arrow", "npz"]
)
requires_linux = pytest.mark.skipif(sys.platform != "linux", reason="requires Linux")


@pytest.fixture(autouse=True)
def write_input(use_temporary_directory):
    write_file("in.svm", TEXT)


def decompress_zstd(compressed):
    return pa.input_stream(pa.py_buffer(compressed), compression="zstd").read()


@pytest.mark.parametrize("text", [TEXT, b""], ids=["several blocks", "empty"])
@pytest.mark.parametrize(
    ("suffix", "decompress"),
    [
        ("gz", gzip.decompress),
        ("bz2", bz2.decompress),
        ("xz", lzma.decompress),
        ("zst", decompress_zstd),
    ],
)
def test_compressed_output_is_readable_by_other_decoders(suffix, decompress, text):
    write_file("in.svm", text)
    check_output(f"convert in.svm --block-bytes 1000 -o out.svm.{suffix}")
    assert read_file(f"out.svm.{suffix}")
    assert decompress(read_file(f"out.svm.{suffix}")) == text


def test_only_force_replaces_a_file():
    write_file("old.svm", "old")
    os.chmod("old.svm", 0o640)
    assert "force" in expect_error("convert in.svm -o old.svm", "output-exists", status=2)
    for flag in ["--holdout-output", "--save-vocabulary"]:
        expect_error(f"convert in.svm -o new.svm {flag} old.svm", "output-exists", status=2)
    assert read_file("old.svm") == b"old"
    os.symlink("old.svm", "link.svm")
    check_output("convert in.svm --force -o link.svm")
    assert (read_file("old.svm"), os.stat("old.svm").st_mode & 0o777) == (TEXT, 0o640)


def test_new_file_permissions_follow_the_umask():
    check_output("convert in.svm -o out.svm", umask=0o027)
    assert os.stat("out.svm").st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    "arguments",
    [
        "in.svm -o in.svm",
        "in.svm -o ./soft.svm",
        "soft.svm -o in.svm",
        "in.svm -o hard.svm",
        ". -o in.svm",
        "- -o in.svm",
        "in.svm -o out.svm --holdout-output in.svm",
        "in.svm -o out.svm --save-vocabulary in.svm",
    ],
)
def test_input_is_never_replaced(arguments):
    os.symlink("in.svm", "soft.svm")
    os.link("in.svm", "hard.svm")
    with open("in.svm") as stdin:
        expect_error(
            f"convert {arguments} --force --precision 1", "output-exists", status=2, stdin=stdin
        )
    assert read_file("in.svm") == TEXT


@pytest.mark.parametrize("second_path", ["out.svm", "directory/../out.svm", "here/out.svm"])
def test_two_outputs_cannot_resolve_to_the_same_file(second_path):
    os.mkdir("directory")
    os.symlink(".", "here")
    expect_error(
        f"convert in.svm --force -o out.svm --holdout-output {second_path}", "bad-option", status=2
    )


@parametrize_suffix
def test_late_parse_error_preserves_the_existing_file(suffix):
    write_file("in.svm", TEXT + b"1 x\n")
    write_file(f"out.{suffix}", "old")
    command = f"convert in.svm --block-bytes 500 --force -o out.{suffix}"
    assert "in.svm:2001" in expect_error(command, "bad-pair")
    assert read_file(f"out.{suffix}") == b"old"


def test_error_in_one_output_discards_all_outputs():
    write_file("in.svm", "1 1:1\n1 qid:1 1:1\n")
    outputs = "-o a.svm --holdout-output b.vw --save-vocabulary names"
    expect_error(f"convert in.svm --holdout-after 0 {outputs}", "cannot-hold")


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)


@parametrize_suffix
def test_file_size_limit_error_leaves_no_output(suffix):
    command = f"convert in.svm -o out.{suffix}"
    assert f"out.{suffix}" in expect_error(command, "write", status=2, preexec_fn=limit_file_size)


@requires_linux
@pytest.mark.parametrize("target", ["svmlight", "parquet", "arrow", "npz"])
def test_full_device_is_a_write_error(target):
    with open("/dev/full", "wb") as full:
        expect_error(f"convert in.svm --to {target} -o -", "write", status=2, stdout=full)


def test_missing_output_directory_is_a_write_error():
    assert "none/out.svm" in expect_error("convert in.svm -o none/out.svm", "write", status=2)


@pytest.mark.parametrize("function", ["fsync", "close"])
@pytest.mark.parametrize("has_tmpfile", [True, False])
@pytest.mark.parametrize("failing_call", [1, 2, 3])
def test_deferred_write_error_preserves_all_existing_files(function, has_tmpfile, failing_call):
    write_file("in.vw", "1 | x\n" * 20)
    outputs = ["train.vw", "test.vw", "names.txt"]
    for name in outputs:
        write_file(name, "old")
    command = "convert in.vw --force -o {} --holdout-output {} --save-vocabulary {}".format(
        *outputs
    )
    environment = make_environment(has_tmpfile=has_tmpfile, **{function: failing_call})
    assert "No space left" in expect_error(command, "write", status=2, env=environment)
    assert [read_file(name) for name in outputs] == [b"old"] * 3


def test_file_system_without_fsync_is_writable():
    check_output("convert in.svm -o out.svm", env=make_environment(fsync=1, error=errno.EINVAL))
    assert read_file("out.svm") == TEXT


@pytest.fixture
def broken_pipe():
    """The write end of a pipe that has no reader."""
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize(
    "outputs",
    [
        "-o train.svm --holdout-output /dev/fd/{pipe}",
        "-o - --holdout-output train.svm",
        "-o /dev/stdout --holdout-output train.svm",
        "-o - --save-vocabulary train.svm",
        "-o /dev/fd/{pipe}",
    ],
)
def test_broken_pipe_is_an_error_unless_stdout_is_the_only_output(outputs, broken_pipe):
    write_file("in.vw", "1 | x\n" * 20)
    write_file("train.svm", "old")
    command = f"convert in.vw --to svmlight --force {outputs.format(pipe=broken_pipe)}"
    message = expect_error(command, "write", status=2, stdout=broken_pipe, pass_fds=[broken_pipe])
    assert "Broken pipe" in message
    assert read_file("train.svm") == b"old"


@pytest.mark.parametrize("output", ["-", "/dev/stdout"])
@pytest.mark.parametrize("target", ["svmlight", "parquet", "arrow", "npz"])
def test_broken_pipe_is_silent_if_stdout_is_the_only_output(output, target, broken_pipe):
    result = run_featline(f"convert in.svm --to {target} -o {output}", stdout=broken_pipe)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("flags", ["", "--force"])
@pytest.mark.parametrize("operator", [">", ">>"])
@pytest.mark.parametrize(
    ("path", "descriptor"),
    [
        ("/dev/stdout", 1),
        ("/dev/stderr", 2),
        ("/dev/fd/7", 7),
        ("link", 1),
        pytest.param("/proc/self/fd/7", 7, marks=requires_linux),
        pytest.param("/proc/thread-self/fd/1", 1, marks=requires_linux),
    ],
)
def test_descriptor_path_is_written_in_place(path, descriptor, operator, flags):
    os.symlink("/dev/stdout", "link")
    write_file("out", "old\n")
    command = f'"$0" convert in.svm --to svmlight {flags} -o {path}'
    script = f"{{ echo a >&{descriptor}; {command}; echo b >&{descriptor}; }}"
    subprocess.run(["sh", "-ec", f"{script} {descriptor}{operator}out", BINARY], check=True)
    assert read_file("out") == (b"old\n" if operator == ">>" else b"") + b"a\n" + TEXT + b"b\n"


@requires_linux
def test_descriptor_of_another_process_is_appended_to():
    write_file("out", "old\n")
    with open("out", "ab") as file:
        check_output(
            f"convert in.svm --to svmlight --force -o /proc/{os.getpid()}/fd/{file.fileno()}"
        )
    assert read_file("out") == b"old\n" + TEXT


def test_one_socket_can_be_stdin_and_stdout():
    parent, child = socket.socketpair()
    with parent, child:
        parent.sendall(b"1 1:1\n")
        parent.shutdown(socket.SHUT_WR)
        check_output("convert - --to svmlight -o /dev/stdout", stdin=child, stdout=child)
        assert parent.recv(100) == b"1 1:1\n"


@pytest.mark.parametrize("input_path", ["in.svm", "-"])
@pytest.mark.parametrize("output", ["-", "/dev/stdout"])
def test_stdout_redirected_to_an_input_is_rejected(input_path, output):
    with open("in.svm") as stdin, open("in.svm", "a") as stdout:
        command = f"convert {input_path} --to svmlight --force -o {output}"
        assert "is an input" in expect_error(
            command, "output-exists", 2, stdin=stdin, stdout=stdout
        )
    assert read_file("in.svm") == TEXT


@requires_linux
def test_fifo_that_is_also_an_input_is_rejected():
    os.mkfifo("fifo")
    with open("fifo", "r+b", buffering=0) as fifo:
        fifo.write(b"1 1:1\n")
        command = "convert fifo --format svmlight --label simple --to svmlight -o fifo"
        expect_error(command, "output-exists", status=2)


@pytest.mark.parametrize(
    "outputs",
    [
        "-o - --holdout-output out",
        "-o out --holdout-output /dev/stdout",
        "-o - --holdout-output /dev/stdout",
    ],
)
def test_stdout_cannot_share_a_file_with_another_output(outputs):
    with open("out", "w") as stdout:
        expect_error(
            f"convert in.svm --to svmlight --force {outputs}", "bad-option", 2, stdout=stdout
        )


@pytest.mark.parametrize("descriptor", range(3, 8))
def test_descriptor_that_was_not_inherited_is_an_error(descriptor):
    result = run_featline(
        f"convert in.svm --to svmlight -o out --holdout-output /dev/fd/{descriptor}"
    )
    assert (result.returncode, list_files()) == (2, ["in.svm"])


def test_force_follows_a_chain_of_dangling_symlinks():
    os.mkdir("directory")
    os.symlink("directory/link", "out.svm")
    os.symlink("target", "directory/link")
    expect_error("convert in.svm -o out.svm", "output-exists", status=2)
    command = "convert in.svm --to svmlight --force -o out.svm"
    expect_error(f"{command} --holdout-output directory/target", "bad-option", status=2)
    check_output(command)
    assert os.path.islink("out.svm") and os.path.islink("directory/link")
    assert read_file("directory/target") == TEXT


@pytest.mark.parametrize("link_target", ["out.svm", "missing/out.svm"])
def test_unresolvable_symlink_is_not_replaced(link_target):
    os.symlink(link_target, "out.svm")
    expect_error("convert in.svm --force -o out.svm", "write", status=2)
    assert os.readlink("out.svm") == link_target


@pytest.mark.skipif(os.geteuid() != 0, reason="creating another user's file needs root")
@pytest.mark.parametrize(
    ("user", "groups", "expected"),
    [
        (0, [], (1001, 1002, 0o664)),
        (1003, [1002], (1003, 1002, 0o664)),
        (1003, [], (1003, 1003, 0o644)),
    ],
    ids=["root", "group member", "not a member"],
)
def test_force_keeps_the_owner_and_group_where_permitted(user, groups, expected):
    # Other users cannot enter pytest's directories.
    with tempfile.TemporaryDirectory() as directory:
        os.chmod(directory, 0o777)
        binary, output = shutil.copy(BINARY, directory), f"{directory}/out.svm"
        write_file(output, "old")
        os.chown(output, 1001, 1002)
        os.chmod(output, 0o664)
        command = [binary, "convert", "-", "--force", "-o", output]
        subprocess.run(command, input=TEXT, user=user, group=user, extra_groups=groups, check=True)
        status = os.stat(output)
    assert (status.st_uid, status.st_gid, status.st_mode & 0o777) == expected
