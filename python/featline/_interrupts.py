"""Propagates Ctrl-C through a C library that calls back into Python.

ctypes prints and discards an exception that leaves a callback, and XGBoost catches only
`Exception`. It would misread a `KeyboardInterrupt` as the end of the data, or as another batch.
"""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from typing import Any


class DeferredInterrupt:
    """Stores an exception such as `KeyboardInterrupt` until the C call has returned."""

    def __init__(self) -> None:
        self._is_deferring = False
        self._original_handler: Callable[..., Any] | None = None
        self._exception: BaseException | None = None

    def start_deferring(self) -> None:
        self._is_deferring = True
        handler = signal.getsignal(signal.SIGINT)
        # A signal that arrives in C is handled on entering the callback, outside any `try` block.
        is_main_thread = threading.current_thread() is threading.main_thread()
        if is_main_thread and callable(handler) and self._original_handler is None:
            self._original_handler = handler
            signal.signal(signal.SIGINT, self._handle_signal)

    def stop_deferring(self) -> None:
        """Restore the signal handler, and raise the stored exception if there is one."""
        if self._original_handler is not None:
            signal.signal(signal.SIGINT, self._original_handler)
        exception = self._exception
        self._is_deferring, self._original_handler, self._exception = False, None, None
        if exception is not None:
            raise exception from None

    @contextlib.contextmanager
    def convert_to_exception(self) -> Iterator[None]:
        """Within a callback, report an interrupt as an `Exception`, on which the library stops."""
        try:
            yield
        except BaseException as error:
            if isinstance(error, Exception) or not self._is_deferring:
                raise
            self._exception = error
        if self._exception is not None:
            raise InterruptedError

    def _handle_signal(self, *arguments: Any) -> None:
        assert self._original_handler is not None
        try:
            self._original_handler(*arguments)
        except BaseException as error:
            self._exception = error
