"""Parses single lines and events."""

from collections.abc import Iterable
from typing import Any, Unpack

from . import _featline
from ._option_types import ReadOptions
from ._options import parse_options, validate_option_names


class LineParser:
    """Parses lines with one set of options. Threads may share it.

    The format, the label type and the schema are detected from the sample lines in `like`, unless
    options specify them. Without `like`, `format` is required.
    """

    __module__ = "featline"

    def __init__(self, like: str | bytes = b"", **options: Unpack[ReadOptions]) -> None:
        validate_option_names(options, ReadOptions.__optional_keys__)
        self._sample, self._options = like, options
        self._parser = _featline.LineParser(parse_options(options), like)

    def __call__(self, line: str | bytes) -> dict[str, Any] | None:
        """Parse a line, as `parse_line` does."""
        return self._parser.parse_line(line)

    def parse_event(self, lines: str | bytes | Iterable[str | bytes]) -> list[dict[str, Any]]:
        """Parse one event into the rows that `load` would return, as the dicts of `parse_line`.

        `lines` is the event's text, or its lines with or without their newlines. Features of the
        shared line take part in the interactions of each later line.
        """
        if not isinstance(lines, str | bytes):
            lines = b"\n".join(
                _encode_line(line).removesuffix(b"\n").removesuffix(b"\r") for line in lines
            )
        return self._parser.parse_event(lines)

    def __getstate__(self) -> tuple[str | bytes, ReadOptions]:
        return self._sample, self._options

    def __setstate__(self, state: tuple[str | bytes, ReadOptions]) -> None:
        sample, options = state
        LineParser.__init__(self, sample, **options)

    def __repr__(self) -> str:
        return f"<featline.LineParser: {self._options}>"


def _encode_line(line: str | bytes) -> bytes:
    return line.encode(errors="surrogateescape") if isinstance(line, str) else line


def parse_line(line: str | bytes, **options: Unpack[ReadOptions]) -> dict[str, Any] | None:
    """Parse one line into the dict that `featline inspect --json` prints.

    Returns None for a blank line or a comment. The options are those of `load`, but `dtype`
    defaults to float64. Detection sees only this line.
    """
    return LineParser(line or b"\n", **options)(line)
