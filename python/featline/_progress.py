"""The `progress` parameter, and a progress bar that works in terminals and in notebooks."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator
from typing import TypeAlias

ProgressCallback: TypeAlias = Callable[[int, int | None, int], object]
"""Called with the bytes read, the total bytes or None, and the rows read."""

_BAR_WIDTH = 24


@contextlib.contextmanager
def open_progress(progress: bool | ProgressCallback) -> Iterator[ProgressCallback | None]:
    """Yield the callback for one pass over the input."""
    if callable(progress):
        yield progress
    elif progress:
        with contextlib.closing(_ProgressBar()) as bar:
            yield bar
    else:
        yield None


class _ProgressBar:
    """Redraws one line on standard error."""

    def __init__(self) -> None:
        self._start_time = time.monotonic()
        self._line_length = 0

    def __call__(self, done_bytes: int, total_bytes: int | None, row_count: int) -> None:
        megabytes = done_bytes / 1e6
        speed = megabytes / max(time.monotonic() - self._start_time, 1e-6)
        line = f"{megabytes:,.1f} MB, {row_count:,} rows, {speed:,.0f} MB/s"
        if total_bytes:
            fraction = min(done_bytes / total_bytes, 1)
            line = f"{fraction:4.0%} [{'#' * int(fraction * _BAR_WIDTH):<{_BAR_WIDTH}}] {line}"
        print(f"\r{line:<{self._line_length}}", end="", file=sys.stderr, flush=True)
        self._line_length = len(line)

    def close(self) -> None:
        if self._line_length:
            print(file=sys.stderr)
