"""Hashes single feature names."""

import functools

from . import _featline
from ._option_types import HashMode
from ._options import parse_options

_DEFAULT_BITS, _DEFAULT_MODE, _DEFAULT_SEED = _featline.get_hash_defaults()


def hash_feature(
    name: str | bytes,
    namespace: str | bytes = "",
    *,
    bits: int = _DEFAULT_BITS,
    hash: HashMode = _DEFAULT_MODE,
    hash_seed: int = _DEFAULT_SEED,
) -> int:
    """Return the column of a Vowpal Wabbit feature. The keywords are options of `load`."""
    return _get_hasher(bits, hash, hash_seed).compute_column(namespace, name)


# Validating the options costs much more than hashing a name.
@functools.lru_cache(typed=True)
def _get_hasher(bits: int, mode: HashMode, seed: int) -> _featline.FeatureHasher:
    options = parse_options({"bits": bits, "hash": mode, "hash_seed": seed})
    return _featline.FeatureHasher(options, mode, seed)
