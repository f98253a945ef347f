"""An input together with its options."""

import contextlib
import copy
from collections.abc import Iterator, Mapping
from typing import Any, Self

from . import _featline
from ._options import parse_options, to_vocabulary
from ._progress import ProgressCallback, open_progress
from ._sources import Input, RegularFileSource, StreamSource, resolve_sources


class ReadSpec:
    """Specifies what to read and how. It can be pickled if its sources are paths or bytes.

    The caller must have validated the names in `options`.
    """

    def __init__(
        self, source: Input, options: Mapping[str, Any], progress: bool | ProgressCallback = False
    ) -> None:
        self.options, self._progress = dict(options), progress
        if options.get("vocabulary") is not None:
            # Read a vocabulary file only once, however many passes and workers there are.
            self.options["vocabulary"] = to_vocabulary(options["vocabulary"])
        self._parsed_options = parse_options(self.options)
        self.sources = resolve_sources(source, self._parsed_options)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_parsed_options": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _parsed_options=parse_options(state["options"]))

    @property
    def has_stream(self) -> bool:
        """Whether the input allows only one pass."""
        return any(isinstance(source, StreamSource) for source in self.sources)

    @property
    def is_sharded(self) -> bool:
        return any(self.options.get(name) is not None for name in ("shard", "byte_range"))

    def depends_on_earlier_rows(self) -> bool:
        """Return whether reading a part of the input requires parsing the rows before it."""
        names = ("holdout", "renumber_qids", "build_vocabulary")
        return any(map(self.options.get, names)) or bool(self.detect_metadata()["has_side_files"])

    def with_options(self, **options: Any) -> Self:
        """Return a copy in which `options` override the current ones."""
        spec = copy.copy(self)
        spec.options = self.options | options
        spec._parsed_options = parse_options(spec.options)
        return spec

    def detect_metadata(self) -> dict[str, Any]:
        """Return the fields of the library's `Detected`."""
        with self.open_request() as request:
            return _featline.detect(request)

    @contextlib.contextmanager
    def open_request(self) -> Iterator[_featline.Request]:
        """Yield the request for one pass over the input."""
        with open_progress(self._progress) as callback:
            callback = self._add_file_checks(callback)
            request = _featline.Request(self.sources, self._parsed_options, callback)
            try:
                yield request
            finally:
                for source in self.sources:
                    if isinstance(source, StreamSource):
                        source.release()

    def _add_file_checks(self, callback: ProgressCallback | None) -> ProgressCallback | None:
        """Wrap `callback` to detect changes to open files. Its last call follows the last block."""
        files = [source for source in self.sources if isinstance(source, RegularFileSource)]

        def report_and_check(done_bytes: int, total_bytes: int | None, row_count: int) -> None:
            if callback is not None:
                callback(done_bytes, total_bytes, row_count)
            for file in files:
                file.check_unchanged()

        return report_and_check if files else callback
