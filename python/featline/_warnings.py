"""Emits `DataWarning`s."""

import inspect
import warnings
from collections.abc import Callable
from typing import TypeAlias

from ._errors import DataWarning

WarningHandler: TypeAlias = Callable[[str], object]


def emit_warning(message: str | None) -> None:
    """Warn with `message`, unless it is None, at the first caller outside this package."""
    if message is None:
        return
    frame, stack_level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, stack_level = frame.f_back, stack_level + 1
    warnings.warn(message, DataWarning, stacklevel=stack_level)


def ignore_warning(message: str) -> None:
    """The `WarningHandler` of a pass whose invalid rows another pass reports."""


class TallyReporter:
    """Reports the invalid rows of one pass.

    The first are reported immediately, because the caller may never finish the pass. The total is
    reported at its end.
    """

    def __init__(self, on_warning: WarningHandler) -> None:
        self._on_warning = on_warning
        self._last_summary: str | None = None

    @property
    def has_reported(self) -> bool:
        return self._last_summary is not None

    def report_summary(self, summary: str | None, *, is_final: bool = False) -> None:
        if summary is None or summary == self._last_summary:
            return
        if is_final or not self.has_reported:
            self._last_summary = summary
            self._on_warning(summary)
