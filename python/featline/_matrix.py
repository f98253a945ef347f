"""Wraps the parser's arrays in SciPy matrices, without validating or copying them."""

import functools
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._data_errors import create_large_index_finding
from ._errors import ParseError

Array: TypeAlias = NDArray[Any]
Csr: TypeAlias = Any
"""A `scipy.sparse.csr_matrix` or `csr_array`. SciPy has no type annotations."""

INT32_MAX = 2**31 - 1
# float64 represents every integer up to this magnitude exactly.
MAX_EXACT_INTEGER = 2**53


@functools.cache
def _get_template(class_name: str) -> Csr:
    # Imported lazily, because the import takes longer than a run of the `featline` command.
    import scipy.sparse

    matrix = getattr(scipy.sparse, class_name)((1, 1))
    matrix.has_sorted_indices = True
    return matrix


def create_csr(
    values: Array, indices: Array, offsets: Array, width: int, class_name: str = "csr_matrix"
) -> Csr:
    """Return a matrix whose rows have sorted `indices`.

    This bypasses SciPy's constructor, which scans the arrays and may copy them.
    """
    if width >= 2**63:
        raise ParseError(create_large_index_finding(str(width - 1)))
    row_count = len(offsets) - 1
    if indices.itemsize != offsets.itemsize or max(row_count, width) > INT32_MAX:
        indices = indices.astype(np.int64, copy=False)
        offsets = offsets.astype(np.int64, copy=False)
    template = _get_template(class_name)
    matrix = object.__new__(type(template))
    matrix.__dict__.update(
        template.__dict__, data=values, indices=indices, indptr=offsets, _shape=(row_count, width)
    )
    return matrix
