"""Exception and warning types. The native module imports this module."""

import dataclasses
import errno
import os


@dataclasses.dataclass(frozen=True)
class Finding:
    """An error or a warning about the data. `line` and `column` start at 1."""

    code: str
    message: str
    hint: str = dataclasses.field(repr=False)
    path: str | None = None
    line: int | None = None
    column: int | None = None
    severity: str = "error"
    text: str = dataclasses.field(default="", repr=False)
    access_path: str | None = dataclasses.field(default=None, repr=False)

    def __str__(self) -> str:
        if self.path is not None:
            path = self.path if self.path.isprintable() else ascii(self.path)
            location = f"{path}:{self.line}:{self.column}: " if self.line else f"{path}: "
        else:
            location = f"line {self.line}, column {self.column}: " if self.line else ""
        return f"{location}{self.message} [{self.code}]"


class ParseError(ValueError):
    """Invalid data. It has the attributes of its `finding`, and its message ends with the hint."""

    __module__ = "featline"

    def __init__(self, finding: Finding | str) -> None:
        # PyTorch reconstructs a worker's exception from its message alone.
        if isinstance(finding, str):
            super().__init__(finding)
            finding = Finding("", finding, "")
        else:
            super().__init__(_format_with_hint(finding))
        self.finding = finding
        self.path = finding.path
        self.line = finding.line
        self.column = finding.column
        self.code = finding.code
        self.message = finding.message
        self.text = finding.text
        self.access_path = finding.access_path
        self.hint = finding.hint


class OptionError(ValueError, TypeError):
    """An option or argument has an invalid name, type or value."""

    __module__ = "featline"
    code = "bad-option"


class DataWarning(UserWarning):
    """Rows were skipped or repaired, or a batch is wider than the previous batches."""

    __module__ = "featline"


def _format_with_hint(finding: Finding) -> str:
    return f"{finding}\nhint: {finding.hint}"


def create_exception(finding: Finding, os_errno: int | None) -> Exception:
    """Return the exception for a library error."""
    if os_errno is not None:
        return OSError(os_errno, os.strerror(os_errno), finding.path)
    match finding.code:
        case "bad-option":
            return OptionError(str(finding))
        case "not-repeatable":
            return OptionError(_format_with_hint(finding))
        case "open":
            return FileNotFoundError(errno.ENOENT, finding.message, finding.path)
        case "output-exists":
            return FileExistsError(errno.EEXIST, finding.hint, finding.path)
        case "write":
            return OSError(str(finding))
        case "out-of-memory":
            return MemoryError(_format_with_hint(finding))
    return ParseError(finding)
