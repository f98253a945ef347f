"""Validates the arguments of the scikit-learn replacements, with scikit-learn's messages."""

import numpy as np

from ._errors import OptionError


def require_argument(is_valid: bool, name: str, expected: str, value: object) -> None:
    if not is_valid:
        raise OptionError(f"The {name!r} parameter must be {expected}. Got {value!r} instead.")


def is_boolean(value: object) -> bool:
    return isinstance(value, bool | np.bool_)
