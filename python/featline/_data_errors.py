"""Creates the data errors that Python detects, rather than the library."""

import dataclasses

from . import _featline
from ._errors import Finding, ParseError


def create_finding(
    code: str, detail: str, path: str | None = None, line: int | None = None
) -> Finding:
    """Return an error with the library's message and hint for `code`."""
    description = _featline.describe_error_code(code)
    assert description is not None, f"unknown error code {code!r}"
    message, hint = description
    return Finding(code, f"{message} ({detail})", hint, path, line, None if line is None else 1)


def create_changed_file_error(path: str | None, old_size: int, new_size: int) -> ParseError:
    message = f"the file changed while it was being read (from {old_size} to {new_size} bytes)"
    return ParseError(Finding("read", message, "read it again when its writer has finished", path))


def create_large_index_finding(index: str) -> Finding:
    """Return the error for an index that SciPy cannot represent. The library only warns of it."""
    finding = create_finding("large-index", f"index {index}")
    return dataclasses.replace(finding, code="index-beyond-width")
