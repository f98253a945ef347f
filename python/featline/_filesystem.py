"""Lists files in any `pyarrow.fs` file system, and partitions them into byte ranges."""

import errno
import os
import posixpath
import re
import urllib.parse
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import pyarrow.fs

from . import _featline
from ._batches import Batches
from ._data_errors import create_changed_file_error
from ._glob import expand_glob, is_pattern, remove_aliases
from ._read_spec import ReadSpec
from ._sources import SeekableSource, Source

# The query contains pyarrow's settings, such as `region`.
_URI = re.compile(
    r"(?P<scheme>[a-zA-Z][a-zA-Z0-9+.-]+):(?=/)(?P<host>//[^/?]*|)(?P<path>[^?]*)(?P<query>.*)",
    re.DOTALL,
)
_SIDE_FILE_SUFFIXES = (".query", ".group", ".weight", ".init")
_COMPRESSION_SUFFIXES = (".gz", ".zst", ".zstd", ".bz2", ".xz")


class ListedFile(NamedTuple):
    filesystem: pyarrow.fs.FileSystem
    path: str
    size: int

    @property
    def is_local(self) -> bool:
        return type(self.filesystem) is pyarrow.fs.LocalFileSystem

    def create_source(self) -> Source:
        """Reading fails if the file no longer has `size`, on which the byte ranges depend."""
        if not self.is_local:
            return SeekableSource(self._open_file, self.path, 0, self.size)
        self._check_size(os.path.getsize(self.path))
        return self.path

    def _open_file(self) -> pyarrow.NativeFile:
        file = self.filesystem.open_input_file(self.path)
        self._check_size(file.size())
        return file

    def _check_size(self, size: int) -> None:
        if size != self.size:
            raise create_changed_file_error(self.path, self.size, size)


class Partition(NamedTuple):
    """The rows that start in `byte_range` of the concatenation of `files`."""

    files: list[ListedFile]
    byte_range: tuple[int, int]
    file_index: int
    """The number of input files before `files`."""

    def prepend_files(self, files: Sequence[ListedFile]) -> "Partition":
        """Return the same rows, with `files` as leading sources outside the byte range."""
        (start, end), size = self.byte_range, sum(file.size for file in files)
        return Partition([*files, *self.files], (size + start, size + end), 0)


def find_remote_side_file(files: Sequence[ListedFile]) -> str | None:
    """Return a LightGBM side file of a remote file. The library opens only local side files."""
    remote_files = [file for file in files if not file.is_local]
    candidates = {path for file in remote_files for path in _list_side_file_paths(file.path)}
    directories = {posixpath.dirname(file.path): file.filesystem for file in remote_files}
    for directory, filesystem in directories.items():
        for info in filesystem.get_file_info(pyarrow.fs.FileSelector(directory)):
            if info.path in candidates:
                return str(info.path)
    return None


def _list_side_file_paths(data_path: str) -> Iterator[str]:
    """Yield the paths at which the library would search for side files of `data_path`."""
    stem, extension = posixpath.splitext(data_path)
    for suffix in _SIDE_FILE_SUFFIXES:
        yield data_path + suffix
        if extension.lower() in _COMPRESSION_SUFFIXES:
            yield from (stem + suffix, stem + suffix + extension)


def list_locations(locations: Iterable[str], options: _featline.ParsedOptions) -> list[ListedFile]:
    """Return the data files at the given paths or URIs. A local path may be a glob."""
    files = []
    for location in locations:
        # Spark takes a URI's path literally, but `Path.as_uri` percent-encodes it.
        try:
            files += _list_location(location, str, options)
        except FileNotFoundError as error:
            if "%" not in location:
                raise
            try:
                files += _list_location(location, urllib.parse.unquote, options)
            except FileNotFoundError:
                raise error from None
    return files


def _list_location(
    location: str, decode_path: Callable[[str], str], options: _featline.ParsedOptions
) -> list[ListedFile]:
    if not (uri := _URI.fullmatch(location)):
        return _list_local_path(location, options)
    scheme = "s3" if uri["scheme"] == "s3a" else uri["scheme"]  # Hadoop's name for S3.
    if scheme == "file" and uri["host"] in ("", "//", "//localhost"):
        # In a local path, `?` is a wildcard.
        path = urllib.parse.quote(decode_path(uri["path"] + uri["query"]))
        return _list_local_path(pyarrow.fs.FileSystem.from_uri(f"file://{path}")[1], options)
    path = urllib.parse.quote(decode_path(uri["path"]))
    filesystem, path = pyarrow.fs.FileSystem.from_uri(f"{scheme}:{uri['host']}{path}{uri['query']}")
    return list_path(filesystem, path, options)


def _list_local_path(path: str, options: _featline.ParsedOptions) -> list[ListedFile]:
    filesystem = pyarrow.fs.LocalFileSystem()
    if is_pattern(path) and not os.path.exists(path):
        paths = map(os.path.abspath, expand_glob(path, options))
        return [ListedFile(filesystem, path, os.path.getsize(path)) for path in paths]
    root = os.path.abspath(path)
    files = {file.path: file for file in list_path(filesystem, root, options)}
    return [files[path] for path in remove_aliases(list(files), root)]


def list_path(
    filesystem: pyarrow.fs.FileSystem, path: str, options: _featline.ParsedOptions
) -> list[ListedFile]:
    """Return the file at `path`, or the data files below it if it is a directory."""
    root_info = filesystem.get_file_info(path)
    if root_info.type == pyarrow.fs.FileType.File:
        return [ListedFile(filesystem, path, root_info.size)]
    sizes = {
        posixpath.relpath(info.path, root_info.path): info.size
        for info in filesystem.get_file_info(pyarrow.fs.FileSelector(path, recursive=True))
        if info.type == pyarrow.fs.FileType.File
    }
    names = _featline.select_data_files(list(sizes), options)
    if not names:
        raise FileNotFoundError(errno.ENOENT, "The directory contains no data files", path)
    return [ListedFile(filesystem, posixpath.join(path, name), sizes[name]) for name in names]


def find_reference_index(files: Sequence[ListedFile]) -> int:
    """Return the index of the first file that has rows, or 0 if none has."""
    for index, file in enumerate(files):
        # The user's options are omitted, because a file without rows may not satisfy them.
        try:
            with Batches(ReadSpec(file.create_source(), {"threads": 1}), 1) as batches:
                if any(batches):
                    return index
        except ValueError:
            return index  # The file has content, which may be valid with the user's options.
    return 0


def partition_files(files: Sequence[ListedFile], partition_bytes: int) -> Iterator[Partition]:
    """Split large files and combine small ones into partitions of about `partition_bytes`."""
    pending_files: list[ListedFile] = []
    pending_bytes = 0
    for file_index, file in enumerate(files):
        if pending_files and pending_bytes + file.size > partition_bytes:
            yield Partition(pending_files, (0, pending_bytes), file_index - len(pending_files))
            pending_files, pending_bytes = [], 0
        if file.size <= partition_bytes:
            pending_files.append(file)
            pending_bytes += file.size
            continue
        count = -(-file.size // partition_bytes)
        for index in range(count):
            byte_range = file.size * index // count, file.size * (index + 1) // count
            yield Partition([file], byte_range, file_index)
    if pending_files:
        yield Partition(pending_files, (0, pending_bytes), len(files) - len(pending_files))
