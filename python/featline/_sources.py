"""Converts the `source` argument to the source types that the native module reads."""

import io
import os
import stat
import threading
from collections.abc import Callable, Iterable
from typing import Any, Protocol, TypeAlias

from . import _featline
from ._data_errors import create_changed_file_error
from ._errors import OptionError
from ._glob import expand_glob, is_pattern


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


class SeekableSource:
    """`size` bytes of a seekable file, from offset `start`. Threads and passes may share it."""

    def __init__(self, open_file: Callable[[], Any], name: str | None, start: int, size: int):
        self._open_file, self._name, self._start, self._size = open_file, name, start, size
        self._file: Any = None
        self._lock = threading.Lock()

    def acquire(self) -> tuple[str | None, int]:
        """Return the name and the size. The native module calls this before each pass."""
        return self._name, self._size

    def read_at(self, offset: int, size: int) -> bytes:
        with self._lock:
            if self._file is None:
                self._file = self._open_file()
            self._file.seek(self._start + offset)
            data: bytes = self._file.read(max(0, min(size, self._size - offset)))
            # Leave the file position at the end, regardless of which thread reads last.
            self._file.seek(self._start + self._size)
        return data


class RegularFileSource(SeekableSource):
    """The rest of an open regular file. A read fails if the file has changed since `status`."""

    def __init__(self, file: Any, status: os.stat_result) -> None:
        start = file.tell()
        super().__init__(lambda: file, get_file_name(file), start, status.st_size - start)
        self._file, self._status = file, status

    def read_at(self, offset: int, size: int) -> bytes:
        data = super().read_at(offset, size)
        self.check_unchanged()
        return data

    def check_unchanged(self) -> None:
        if self._file.closed:
            return
        original, current = self._status, os.fstat(self._file.fileno())
        if (original.st_size, original.st_mtime_ns) != (current.st_size, current.st_mtime_ns):
            raise create_changed_file_error(self._name, original.st_size, current.st_size)


class StreamSource:
    """A file that can be read only once, sequentially. A library thread prefetches from it."""

    def __init__(self, file: Any, name: str | None) -> None:
        self._file, self._name = file, name
        self._read = getattr(file, "read1", file.read)
        self._may_block = not (hasattr(file, "seekable") and file.seekable())
        self._lock = threading.Lock()
        self._owner_pid: int | None = None
        self._is_released = False

    def acquire(self) -> tuple[str | None, None]:
        """Return the name, and None as the size. The native module calls this before each pass."""
        if self._owner_pid is not None:
            raise OptionError(
                f"{self._name or 'the input'} is a stream, and cannot be read a second time; "
                "pass a path or bytes"
            )
        self._owner_pid = os.getpid()
        return self._name, None

    def read_at(self, _offset: int, size: int) -> bytes:
        with self._lock:
            if self._is_released:
                return b""
            try:
                data: bytes = self._read(size)
            except io.UnsupportedOperation:  # The file inherits `read1` without implementing it.
                self._read = self._file.read
                data = self._read(size)
            if not isinstance(data, bytes | bytearray):
                raise TypeError(
                    f"`read` must return bytes, got {type(data).__name__}; "
                    "open the file in binary mode"
                )
            # After a short read the buffer is empty, so it can be bypassed. Python aborts at exit
            # if a thread is blocked inside a `BufferedReader`.
            if self._may_block and len(data) < size and type(self._file) is io.BufferedReader:
                self._read = self._file.raw.read
            return data

    def release(self) -> None:
        """Stop prefetching, so that the caller may rewind and reuse the file."""
        self._is_released = True
        if not self._may_block and self._owner_pid == os.getpid():
            with self._lock:  # Waits for a read that is in progress.
                pass


Source: TypeAlias = str | bytes | SeekableSource | StreamSource
SingleInput: TypeAlias = Source | os.PathLike[str] | bytearray | memoryview | Readable
Input: TypeAlias = SingleInput | Iterable[SingleInput]


def resolve_sources(source: Input, options: _featline.ParsedOptions) -> list[Source]:
    """Flatten lists, expand globs and wrap file objects."""
    if isinstance(source, str | os.PathLike):
        return _resolve_path(os.fsdecode(source), options)
    if isinstance(source, bytes | bytearray | memoryview):
        return [bytes(source)]
    if isinstance(source, SeekableSource | StreamSource):
        return [source]
    if hasattr(source, "read"):
        return [create_file_source(source)]
    if not isinstance(source, Iterable) or isinstance(source, set | frozenset | dict):
        raise TypeError(
            "`source` must be a path, bytes, a binary file or a list of them, "
            f"got {type(source).__name__}"
        )
    sources = [resolved for item in source for resolved in resolve_sources(item, options)]
    if not sources:
        raise OptionError("`source` must not be an empty list")
    return sources


def get_file_name(file: Any) -> str | None:
    name = getattr(file, "name", None)
    return name if isinstance(name, str) and name else None


def create_file_source(file: Any) -> Source:
    """Return a source that starts at the current position of `file`."""
    if isinstance(file, io.TextIOBase):
        raise TypeError("the file is open in text mode; open it in binary mode, with 'rb'")
    if type(file) is io.BytesIO:
        return file.read()
    # Only `FileIO` counts as seekable: a decompressor seeks by restarting from the beginning.
    raw_file = file.raw if type(file) in (io.BufferedReader, io.BufferedRandom) else file
    if type(raw_file) is io.FileIO and file.seekable():
        file.flush()
        start, status = file.tell(), os.fstat(file.fileno())
        if stat.S_ISREG(status.st_mode) and start < status.st_size:
            return RegularFileSource(file, status)
    return StreamSource(file, get_file_name(file))


def create_path_source(path: str) -> Source:
    # A pipe is read through Python, so that Ctrl-C can interrupt the wait for its first bytes.
    if stat.S_ISFIFO(os.stat(path).st_mode):
        return StreamSource(_LazyPipe(path), path)
    return path


class _LazyPipe:
    """Opens a named pipe on first use, because its writer may be blocked on an earlier pipe."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._file: io.FileIO | None = None

    def read(self, size: int) -> bytes:
        self._file = self._file or io.FileIO(self._path)
        return self._file.read(size)

    def __del__(self) -> None:
        if self._file is not None:
            self._file.close()


def _resolve_path(path: str, options: _featline.ParsedOptions) -> list[Source]:
    """Treat `path` as a glob only if no file has that name."""
    try:
        return [create_path_source(path)]
    except OSError:
        if not is_pattern(path):
            raise
    return list(expand_glob(path, options))
