"""Validation and statistics of a dataset."""

import json
from collections.abc import Iterable
from typing import Any, Unpack

from . import _featline
from ._data_errors import create_large_index_finding
from ._errors import Finding
from ._option_types import ReadOptions
from ._options import validate_option_names
from ._progress import ProgressCallback
from ._read_spec import ReadSpec
from ._sources import Input
from ._warnings import emit_warning

# JSON has no such numbers, so the native module writes them as strings.
_NON_FINITE_STRINGS = ("NaN", "inf", "-inf")


class Findings(list[Finding]):
    """The findings of `check`, in file order. The totals include those beyond `max_findings`.

    Attributes:
        errors: The number of errors. If it is 0, `load` succeeds with the same options.
        warnings: The number of warnings, which mark valid lines that are probably mistakes.
        counts: The number of findings for each code.
        rows: The number of rows, valid or not.
    """

    __module__ = "featline"

    def __init__(
        self,
        findings: Iterable[Finding],
        errors: int,
        warnings: int,
        counts: dict[str, int],
        rows: int,
    ) -> None:
        super().__init__(findings)
        self.errors, self.warnings, self.counts, self.rows = errors, warnings, counts, rows

    def __repr__(self) -> str:
        totals = f"errors {self.errors:,}; warnings {self.warnings:,}; rows {self.rows:,}"
        preview = "".join(f"\n  {finding}" for finding in self[:10])
        return f"<featline.Findings: {totals}{preview}>"


def check(
    source: Input,
    *,
    max_findings: int | None = 1000,
    progress: bool | ProgressCallback = False,
    **options: Unpack[ReadOptions],
) -> Findings:
    """Count all errors and warnings, and return the first `max_findings` for each code.

    The other arguments are those of `load`.
    """
    validate_option_names(options, ReadOptions.__optional_keys__ | {"progress"})
    max_per_code = 2**64 - 1 if max_findings is None else max_findings
    with ReadSpec(source, options, progress).open_request() as request:
        findings = Findings(**_featline.check(request, max_per_code))
    # The library loads such an index, but `load` cannot pass it to SciPy.
    if "large-index" in findings.counts:
        error = create_large_index_finding("2^63 - 1 or more")
        findings.extend([error][:max_per_code])
        findings.errors += 1
        findings.counts[error.code] = findings.counts.get(error.code, 0) + 1
    return findings


def stats(
    source: Input, *, progress: bool | ProgressCallback = False, **options: Unpack[ReadOptions]
) -> dict[str, Any]:
    """Return the dict that `featline stats --json` prints. Duplicate indices are not merged.

    The arguments are those of `load`, but `dtype` defaults to float64.
    """
    validate_option_names(options, ReadOptions.__optional_keys__ | {"progress"})
    with ReadSpec(source, options, progress).open_request() as request:
        json_text, tally = _featline.compute_stats(request)
    emit_warning(tally["summary"])
    result: dict[str, Any] = json.loads(json_text, object_hook=_parse_non_finite_values)
    return result


def _parse_non_finite_values(record: dict[str, Any]) -> dict[str, Any]:
    return {
        key: float(value) if value in _NON_FINITE_STRINGS else value
        for key, value in record.items()
    }
