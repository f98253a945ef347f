"""Iterators on which a failure cannot be mistaken for the end of the data."""

import abc
from collections.abc import Generator, Iterator
from typing import TypeVar

T = TypeVar("T")


class FailStopIterator(Iterator[T]):
    """After an exception, `next` raises `RuntimeError`. A generator would raise `StopIteration`."""

    # Only the name: the exception's traceback would keep the reader and its threads alive.
    _exception_name: str | None = None

    def __next__(self) -> T:
        if self._exception_name is not None:
            raise RuntimeError(
                f"an earlier {self._exception_name} ended this iterator before the end of its "
                "input; create a new iterator"
            )
        try:
            return self._read_next()
        except StopIteration:
            raise
        except BaseException as error:
            self._exception_name = type(error).__name__
            self.close()
            raise

    @abc.abstractmethod
    def _read_next(self) -> T:
        """Return the next item, or raise `StopIteration`."""

    @abc.abstractmethod
    def close(self) -> None:
        """Stop reading."""


class FailStopGenerator(FailStopIterator[T]):
    """Adds the behaviour of `FailStopIterator` to a generator."""

    def __init__(self, generator: Generator[T, None, None]) -> None:
        self._generator = generator

    def _read_next(self) -> T:
        return next(self._generator)

    def close(self) -> None:
        self._generator.close()
