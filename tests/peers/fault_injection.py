"""Fault injection for file system calls, through the LD_PRELOAD library `fault_injection.c`.

Pass the result of `make_environment` as `env` when running featline.
"""

import errno
import functools
import os
import platform
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest


@functools.cache
def build_library():
    """Return the directory that holds `faults.so`. The cache keeps it alive until exit."""
    if platform.libc_ver()[0] != "glibc" or not shutil.which("cc"):
        pytest.skip("fault injection needs glibc and a C compiler")
    directory = tempfile.TemporaryDirectory()
    source, library = Path(__file__).with_suffix(".c"), f"{directory.name}/faults.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source], check=True)
    return directory


def make_environment(*, fsync=0, close=0, error=errno.ENOSPC, has_tmpfile=True):
    """Make call number `fsync` or `close` on a written file fail with `error`, counting from 1."""
    return os.environ | {
        "LD_PRELOAD": f"{build_library().name}/faults.so",
        "FAULT_FSYNC": str(fsync),
        "FAULT_CLOSE": str(close),
        "FAULT_ERRNO": str(error),
        "FAULT_NO_TMPFILE": str(int(not has_tmpfile)),
    }
