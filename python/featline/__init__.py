"""Fast, strict loaders for SVMlight, LIBSVM, Vowpal Wabbit, libffm and MultiSlot data.

    >>> import featline
    >>> data = featline.load(b"1 1:0.5 3:2\\n-1 2:7\\n")
    >>> data.X.shape, data.y.tolist()
    ((2, 4), [1.0, -1.0])

`featline.xgboost`, `featline.torch` and `featline.spark` import their libraries on first use.
"""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from ._batches import Batches, batches
from ._dataset import Dataset, load
from ._dump_svmlight import dump_svmlight_file
from ._errors import DataWarning, Finding, OptionError, ParseError
from ._featline import VERSION as __version__
from ._featline import Vocabulary, murmur3
from ._hash import hash_feature
from ._lines import LineParser, parse_line
from ._load_svmlight import load_svmlight_file, load_svmlight_files
from ._option_types import ConvertOptions, ReadOptions, ScanOptions, WriteOptions
from ._options import describe_options
from ._reports import Findings, check, stats
from ._scan import Scan, scan
from ._write import Converted, convert, write

__all__ = [
    "Batches",
    "ConvertOptions",
    "Converted",
    "DataWarning",
    "Dataset",
    "Finding",
    "Findings",
    "LineParser",
    "OptionError",
    "ParseError",
    "ReadOptions",
    "Scan",
    "ScanOptions",
    "Vocabulary",
    "WriteOptions",
    "__version__",
    "batches",
    "check",
    "convert",
    "describe_options",
    "dump_svmlight_file",
    "hash_feature",
    "load",
    "load_svmlight_file",
    "load_svmlight_files",
    "murmur3",
    "parse_line",
    "scan",
    "stats",
    "write",
]

# A type checker must not see `__getattr__`, or it would accept every attribute name and call.
if TYPE_CHECKING:
    from . import spark as spark
    from . import torch as torch
    from . import xgboost as xgboost
else:

    def __getattr__(name: str) -> ModuleType:
        if name in ("spark", "torch", "xgboost"):
            return importlib.import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
