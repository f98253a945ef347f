"""Writes a dataset, from another input or from arrays."""

import dataclasses
import errno
import io
import numbers
import os
from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeAlias, Unpack

import numpy as np

from . import _arrays, _featline
from ._errors import OptionError
from ._option_types import ConvertOptions, Format, WriteOptions
from ._options import parse_options, reject_unknown_options
from ._progress import ProgressCallback, open_progress
from ._read_spec import ReadSpec
from ._sources import Input
from ._warnings import emit_warning


class Writable(Protocol):
    def write(self, data: bytes, /) -> object: ...


Output: TypeAlias = str | os.PathLike[str] | Writable


@dataclasses.dataclass(frozen=True)
class Converted:
    """The result of `convert` or `write`.

    Attributes:
        format: The format of the output.
        rows: The number of rows in the output.
        held_out_rows: The number of rows in `holdout_output`.
        skipped, repaired, unknown_names, vocabulary: As in `Dataset`.
    """

    format: Format
    rows: int
    held_out_rows: int
    skipped: int
    repaired: int
    unknown_names: int
    vocabulary: _featline.Vocabulary | None


def convert(
    source: Input,
    output: Output,
    *,
    progress: bool | ProgressCallback = False,
    **options: Unpack[ConvertOptions],
) -> Converted:
    """Convert a dataset to another format, one block at a time.

    `output` is a path, whose suffixes select the format and the compression, or a binary file,
    which requires `to`. A path is written atomically, and an existing file is replaced only with
    `force`. The other arguments are those of `load`, and the write options.
    """
    reject_unknown_options(options, ConvertOptions.__optional_keys__ | {"progress"})
    with ReadSpec(source, options, progress).open_request() as request:
        return _finish_conversion(_featline.convert(request, _to_destination(output)))


def write(
    X: Any,
    y: Any,
    output: Output,
    *,
    weight: Any = None,
    qid: Any = None,
    fields: Any = None,
    tags: Sequence[str | None] | None = None,
    comments: Sequence[str | None] | None = None,
    feature_names: Sequence[str] | None = None,
    progress: bool | ProgressCallback = False,
    **options: Unpack[WriteOptions],
) -> Converted:
    """Write a matrix and its labels in any format. `output` and the options are as in `convert`.

    A masked item is missing: NaN in `X` and `y`, no class in a list of labels, the weight 1, and
    no qid, tag or comment.

    Args:
        X: A sparse or dense matrix.
        y: One number per row, one list of classes per row, an indicator matrix, or None.
        weight, qid, tags, comments: One item per row.
        fields: The libffm field of each entry of a CSR matrix.
        feature_names: For VW, the `name` or `namespace|name` of each column.
    """
    reject_unknown_options(options, WriteOptions.__optional_keys__ | {"progress"})
    arrays = _arrays.convert_matrix(_arrays.to_csr(X, "X"))
    if y is not None:
        arrays |= _arrays.convert_labels(y)
    if weight is not None:
        arrays["weights"] = _arrays.to_float64_vector(weight, "weight", missing=1)
    if qid is not None:
        qid, arrays["qid_mask"] = _arrays.convert_qids(qid, len(arrays["offsets"]) - 1)
        arrays["qids"] = qid.astype(np.uint64)
        if (qid < 0).any():
            if options.get("signed_qids") not in (None, True):
                raise OptionError(f"`qid` contains {qid.min()}, which requires `signed_qids=True`")
            options["signed_qids"] = True
    if fields is not None:
        arrays["fields"] = _arrays.convert_fields(fields)
    for name, strings in (("tags", tags), ("comments", comments)):
        arrays[name] = None if strings is None else _arrays.to_texts(strings)
    if feature_names is not None:
        arrays |= _arrays.convert_feature_names(feature_names)
    parsed_options, destination = parse_options(options), _to_destination(output)
    with open_progress(progress) as callback:
        result = _featline.write_arrays(arrays, destination, parsed_options, callback)
    return _finish_conversion(result)


def create_write_callback(file: Writable) -> Callable[[bytes], object]:
    """Return a function that writes all of its bytes to `file`, retrying after short writes."""

    def write_all(data: bytes) -> None:
        offset, size = 0, len(data)
        while offset < len(data):
            count = file.write(data[offset : offset + size])
            # Many objects return no count. From a raw file, None means that it would block.
            if isinstance(count, bool) or not isinstance(count, numbers.Integral):
                count = 0 if isinstance(file, io.RawIOBase) else size
            if int(count) <= 0:
                message = f"`write` accepted none of the remaining {len(data) - offset} bytes"
                raise BlockingIOError(errno.EAGAIN, message)
            offset += min(int(count), size)
            # Passing the whole remainder each time would copy a quadratic number of bytes.
            size = max(2 * int(count), io.DEFAULT_BUFFER_SIZE)

    return write_all


def _to_destination(output: Output) -> str | Callable[[bytes], object]:
    if isinstance(output, str | os.PathLike):
        return os.fsdecode(output)
    if isinstance(output, io.TextIOBase) or not hasattr(output, "write"):
        raise TypeError(f"`output` must be a path or a binary file, got {type(output).__name__}")
    return create_write_callback(output)


def _finish_conversion(result: dict[str, Any]) -> Converted:
    emit_warning(result["tally"]["summary"])
    values = result | result["tally"]
    return Converted(*(values[field.name] for field in dataclasses.fields(Converted)))
