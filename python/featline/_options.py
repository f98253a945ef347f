"""Validates keyword options, and converts them to the strings that the library parses."""

import difflib
import os
import re
import textwrap
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np

from . import _featline
from ._errors import OptionError


class OptionInfo(NamedTuple):
    """One row of the library's option tables. A boolean has no `placeholder` and no `choices`."""

    name: str
    is_write_option: bool
    placeholder: str | None
    """The syntax of the value, such as `N` or `START:END`."""
    choices: list[str]
    aliases: list[str]
    """Synonyms of `choices`."""
    is_repeatable: bool
    help: str


OPTION_TABLE = {fields["name"]: OptionInfo(**fields) for fields in _featline.describe_options()}

_DEFAULT_OPTIONS = _featline.ParsedOptions([], [], None, None)
_PAIR_PLACEHOLDER = re.compile(r"\w+(?P<separator>\W)\w+")
_VALUE_TYPES = [
    ("f32", np.float32, _featline.ValueType.F32),
    ("f64", np.float64, _featline.ValueType.F64),
]


def describe_options() -> str:
    """Return the name, the accepted values and the help text of every read and write option."""
    return "\n".join(map(_describe_option, OPTION_TABLE.values()))


def _describe_option(option: OptionInfo) -> str:
    values = option.placeholder or ", ".join(option.choices) or "True or False"
    heading = f"{option.name}: {values}{', or a list of them' if option.is_repeatable else ''}"
    return f"{heading}\n{textwrap.indent(textwrap.fill(option.help, 88), '    ')}"


def validate_option_names(options: Mapping[str, Any], accepted_names: Collection[str]) -> None:
    """Reject every option that is not in `accepted_names`."""
    reject_unknown_options(options, accepted_names)
    reject_unsupported_options(options, [name for name in options if name not in accepted_names])


def reject_unknown_options(options: Mapping[str, Any], suggested_names: Collection[str]) -> None:
    """Reject a name that is neither a library option nor one of `suggested_names`.

    The error suggests the closest of `suggested_names`, which may include the caller's parameters.
    """
    for name in options:
        if name in OPTION_TABLE or name in suggested_names:
            continue
        if matches := difflib.get_close_matches(name, suggested_names, n=1):
            raise OptionError(f"unknown option `{name}`; did you mean `{matches[0]}`?")
        raise OptionError(f"unknown option `{name}`; see `featline.describe_options()`")


def reject_unsupported_options(options: Mapping[str, Any], names: Collection[str]) -> None:
    """Reject each option in `names`, unless its value is None or False."""
    for name, value in options.items():
        if name in names and value is not None and value is not False:
            raise OptionError(f"the option `{name}` does not apply here, got {value!r}")


def parse_options(options: Mapping[str, Any]) -> _featline.ParsedOptions:
    """Parse options whose names have been validated. None selects an option's default."""
    if not options:
        return _DEFAULT_OPTIONS
    read_options: list[tuple[str, str]] = []
    write_options: list[tuple[str, str]] = []
    vocabulary = value_type = None
    for name, value in options.items():
        if value is None:
            continue
        if name == "dtype":
            value_type = _to_value_type(value)
        elif name == "vocabulary":
            vocabulary = to_vocabulary(value)
        else:
            option = OPTION_TABLE[name]
            pairs = write_options if option.is_write_option else read_options
            pairs += [(name, text) for text in _format_values(option, value)]
    return _featline.ParsedOptions(read_options, write_options, vocabulary, value_type)


def to_vocabulary(value: Any) -> _featline.Vocabulary:
    if isinstance(value, _featline.Vocabulary):
        return value
    if isinstance(value, str | os.PathLike):
        return _featline.Vocabulary.open(value)
    if isinstance(value, list | tuple | np.ndarray):
        return _featline.Vocabulary(list(value))
    raise OptionError(
        f"`vocabulary` must be a Vocabulary, a path or a list of names, got {type(value).__name__}"
    )


def _to_value_type(dtype: Any) -> _featline.ValueType:
    for alias, numpy_type, value_type in _VALUE_TYPES:
        try:
            if (isinstance(dtype, str) and dtype == alias) or np.dtype(dtype) == numpy_type:
                return value_type
        except TypeError:
            continue
    raise OptionError(f"`dtype` must be float32 or float64, got {dtype!r}")


def _format_values(option: OptionInfo, value: Any) -> list[str]:
    """Return the argument of each call of the library's `set`."""
    if isinstance(value, set | frozenset):
        raise OptionError(f"`{option.name}` must be a list, not a set, whose order is undefined")
    if not isinstance(value, list | tuple | np.ndarray):
        return [_format_value(option.name, value)]
    texts = [_format_value(option.name, item) for item in value]
    if option.is_repeatable:
        return texts
    if pair := _PAIR_PLACEHOLDER.fullmatch(option.placeholder or ""):
        return [pair["separator"].join(texts)]
    raise OptionError(f"`{option.name}` must be a single value, got {value!r}")


def _format_value(name: str, value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, range | slice):
        if value.step not in (None, 1):
            raise OptionError(f"a range in `{name}` must have step 1, got {value!r}")
        return f"{value.start or 0}:{'' if value.stop is None else value.stop}"
    if isinstance(value, bytes | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, str | int | float | np.number):
        return str(value)
    raise OptionError(f"`{name}` does not accept the type {type(value).__name__}, got {value!r}")
