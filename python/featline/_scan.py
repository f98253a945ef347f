"""Reads a dataset as a lazy stream of Arrow record batches."""

import contextlib
from collections.abc import Generator
from typing import Any, NamedTuple, Unpack

from . import _featline
from ._iteration import FailStopGenerator
from ._option_types import ScanOptions
from ._options import reject_unknown_options
from ._progress import ProgressCallback
from ._read_spec import ReadSpec
from ._sources import Input
from ._warnings import TallyReporter, WarningHandler, emit_warning


class _OpenReader(NamedTuple):
    exit_stack: contextlib.ExitStack
    reader: _featline.RecordBatchReader


class Scan:
    """An Arrow stream for pyarrow, Polars, DuckDB and others. Each use reads the input again."""

    __module__ = "featline"

    def __init__(self, spec: ReadSpec, on_warning: WarningHandler = emit_warning) -> None:
        self._spec, self._on_warning = spec, on_warning
        self._unused_readers: list[_OpenReader] = []
        if spec.has_stream:
            # Detecting the schema consumes the start of the stream, so the reader must be kept.
            self._unused_readers.append(self._open_reader())
            self._schema = self._unused_readers[0].reader.get_schema()
        else:
            with spec.with_options(threads=1).open_request() as request:
                self._schema = _featline.RecordBatchReader(request).get_schema()

    @property
    def columns(self) -> list[str]:
        """The column names."""
        return self._schema.get_column_names()

    def __arrow_c_schema__(self) -> object:
        return self._schema.export_schema()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._schema.export_stream(FailStopGenerator(self._read_batches()))

    def __reduce__(self) -> tuple[Any, ...]:
        return Scan, (self._spec,)

    def __repr__(self) -> str:
        first, *others = self._spec.sources
        name = "bytes" if isinstance(first, bytes) else "a file object"
        name = repr(first) if isinstance(first, str) else name
        suffix = f" and {len(others)} more" if others else ""
        return f"<featline.Scan of {name}{suffix}: {', '.join(self.columns)}>"

    def _open_reader(self) -> _OpenReader:
        exit_stack = contextlib.ExitStack()
        request = exit_stack.enter_context(self._spec.open_request())
        return _OpenReader(exit_stack, _featline.RecordBatchReader(request))

    def _read_batches(self) -> Generator[_featline.RecordBatch, None, None]:
        unused_readers = self._unused_readers
        exit_stack, reader = unused_readers.pop() if unused_readers else self._open_reader()
        reporter = TallyReporter(self._on_warning)
        with exit_stack:
            while (batch := reader.read_batch()) is not None:
                if not reporter.has_reported:
                    reporter.report_summary(reader.get_tally()["summary"])
                yield batch
            reporter.report_summary(reader.get_tally()["summary"], is_final=True)


def scan(
    source: Input, *, progress: bool | ProgressCallback = False, **options: Unpack[ScanOptions]
) -> Scan:
    """Open a dataset as Arrow record batches, which are parsed as they are consumed.

    The list columns `indices` and `values` hold each row's entries in file order. The arguments are
    those of `load`, and also `drop` and `binary_text`. For VW, `drop="names"` is faster.
    """
    reject_unknown_options(options, ScanOptions.__optional_keys__ | {"progress"})
    return Scan(ReadSpec(source, options, progress))
