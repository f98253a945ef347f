"""Expands a glob into data files."""

import errno
import glob
import os
import re
from collections.abc import Sequence

from . import _featline

_WILDCARD = re.compile(r"[*?[]")


def is_pattern(path: str) -> bool:
    return _WILDCARD.search(path) is not None


def expand_glob(pattern: str, options: _featline.ParsedOptions) -> list[str]:
    """Return each file that `pattern` matches once, filtered and ordered as in a directory."""
    prefix = _WILDCARD.split(pattern)[0]
    root = os.path.dirname(prefix)
    relative_pattern = pattern[len(prefix) - len(os.path.basename(prefix)) :]
    names = set(glob.glob(relative_pattern, root_dir=root or None, recursive=True))
    paths = _select_data_files(root, names, options)
    directories = [path for path in paths if os.path.isdir(path)]
    file_paths = set(paths).difference(directories)
    # With `**`, a directory's files are among the matches already.
    if directories and "**" not in relative_pattern:
        # A link inside one directory may lead to another match, so the files must be known here.
        file_paths.update(_featline.detect(_featline.Request(directories, options, None))["files"])
    if not file_paths:
        raise FileNotFoundError(errno.ENOENT, "No data file matches", pattern)
    names = {path.removeprefix(os.path.join(root, "")) for path in file_paths}
    return remove_aliases(_select_data_files(root, names, options), root)


def _select_data_files(root: str, names: set[str], options: _featline.ParsedOptions) -> list[str]:
    return [os.path.join(root, name) for name in _featline.select_data_files(list(names), options)]


def remove_aliases(paths: Sequence[str], root: str) -> list[str]:
    """Keep one path to each file: the path without symbolic links below `root`, or else the first.

    Each of `paths` must start with `root`.
    """
    prefix, real_root = os.path.join(root, ""), os.path.realpath(root)
    paths_by_target: dict[str, str] = {}
    for path in paths:
        real_path = os.path.realpath(path)
        is_direct = real_path == os.path.normpath(
            os.path.join(real_root, path.removeprefix(prefix))
        )
        if is_direct or real_path not in paths_by_target:
            paths_by_target[real_path] = path
    kept_paths = set(paths_by_target.values())
    return [path for path in paths if path in kept_paths]
