"""Differential test against scikit-learn's `load_svmlight_file`, on generated and mutated files.

The two loaders must agree, or differ as documented in docs/formats/svmlight.md. A difference counts
as explained only if the loaders agree after its cause is removed from the case.

To add a difference, add a row to that page's table, and use the row's first cell as the name of a
`Rewrite`. If a regex is not enough, add a normalizer to `DIFFERENCES`. It takes
`(case, actual, reference)`, and returns the case without the cause, or None if it does not apply.
`actual` is featline's result or exception, and `reference` is scikit-learn's.
"""

import io
import re
from typing import NamedTuple

import numpy as np
import pytest
import sklearn.datasets
from differential import (
    BOM,
    UnexplainedDifferenceError,
    check_all_cases,
    generate_rngs,
    list_documented_differences,
    mutate,
)

import featline

EXTRA_TOKENS = (
    b"qid:7 qid:-7 qid:q7 qid: qid qidx:7 sid:1 cost:2 7 7: :7 1:2:3 a:1 1,2 1, cat #".split()
)


class Case(NamedTuple):
    text: bytes
    options: dict


def generate_case(rng):
    options = {
        "multilabel": rng.random() < 0.3,
        "query_id": rng.random() < 0.4,
        "zero_based": rng.choice([True, False, "auto"]),
        "dtype": rng.choice(["float32", "float64"]),
    }
    has_qids = rng.random() < (0.9 if options["query_id"] else 0.2)
    number_formats = rng.sample(["1", "{:.0f}", "{:.2f}", "{:.6f}", "{:g}", "{:e}", "{!r}"], 2)

    def generate_number():
        return rng.choice(number_formats).format(rng.gauss() * 10 ** rng.randint(-6, 6))

    def generate_line():
        classes = ",".join(str(rng.randrange(20)) for _ in range(rng.randrange(4)))
        tokens = [
            classes if options["multilabel"] else rng.choice(["+1", "-1", "0", generate_number()])
        ]
        tokens += [f"qid:{rng.randrange(99)}"] * has_qids
        min_index = 0 if options["zero_based"] else 1
        indices = range(min_index, rng.choice([50, 10**5, 2**31]))
        # Rows of 40 features exercise the SIMD kernel.
        row_indices = sorted(rng.sample(indices, rng.choice([0, 1, 2, 3, 5, 40])))
        tokens += [f"{index}:{generate_number()}" for index in row_indices]
        return " ".join(tokens) + rng.choice([""] * 6 + [" ", " # doc 4:9", "#é"])

    lines = [generate_line() for _ in range(rng.randint(1, 4))]
    lines.insert(
        rng.randint(0, len(lines)), rng.choice(["", "# 1 2:3", generate_line(), generate_line()])
    )
    text = "".join(line + "\n" for line in lines).encode()
    return Case(mutate(rng, text, EXTRA_TOKENS), options)


def try_load(loader, case):
    try:
        with np.errstate(over="ignore"):
            return loader.load_svmlight_file(io.BytesIO(case.text), **case.options)
    except (ValueError, OverflowError) as error:
        return error


def is_error(result):
    return isinstance(result, Exception)


def make_comparison_key(result):
    """Return a key under which NaNs are equal, 0.0 and -0.0 differ, and all errors are equal."""
    if is_error(result):
        return "rejected"
    X, y, *qids = result
    labels = y if isinstance(y, list) else y.tolist()
    arrays = [array.tolist() for array in (X.indptr, X.indices, X.data, *qids)]
    return repr((X.shape, X.dtype, labels, arrays))


def is_same_result(left, right):
    return make_comparison_key(left) == make_comparison_key(right)


class Rewrite(NamedTuple):
    """A documented difference whose cause matches `pattern`.

    If `codes` is set, featline rejects the text with one of these space-separated error codes, and
    scikit-learn parses the match like `replacement`. Otherwise featline parses it like
    `replacement`.
    """

    name: str
    pattern: bytes
    replacement: bytes
    codes: str = ""

    def normalize(self, case, actual, reference):
        normalized = case._replace(text=re.sub(self.pattern, self.replacement, case.text))
        if normalized == case:
            return None
        if not self.codes:
            return normalized if is_same_result(try_load(featline, normalized), actual) else None
        is_cause = get_error_code(actual) in self.codes.split() and re.search(
            self.pattern, get_error_text(case, actual)
        )
        is_same = is_same_result(try_load(sklearn.datasets, normalized), reference)
        return normalized if is_cause and is_same else None


def get_error_code(actual):
    return getattr(actual, "code", None)


def get_error_text(case, error):
    """Return the text that `error` quotes, or its whole line if that is escaped or truncated."""
    line = case.text.removeprefix(BOM).splitlines()[error.line - 1]
    quoted = error.text.encode(errors="replace")
    return quoted if quoted in line else line


def format_as_integer(match):
    number = float(match[0])
    return b"%d" % number if number < 1e15 and number.is_integer() else match[0]


FLOAT = rb"\d+(?:\.\d*)?(?:[eE][+-]?\d+)?"
FLOAT_INDEX = rb"(?<![^\s])" + FLOAT + rb"(?=:)|(?<=qid:)" + FLOAT + rb"(?![^\s#])"
BOM_CR_OR_HEADER = "A byte order mark, CR line ends, a header"
NUMBER_CODES = "bad-label bad-value bad-index bad-id multilabel looks-like-heading looks-like-csv"
REWRITES = [
    Rewrite(BOM_CR_OR_HEADER, b"(?m)^" + BOM, b""),
    Rewrite(BOM_CR_OR_HEADER, rb"\r(?!\n)", b"\n"),
    Rewrite("`1: 2`; a `qid` after a pair", rb"(?<=\d:)[ \t]+(?=[^\s:#]+(?![^\s#]))", b""),
    Rewrite(
        "`1: 2`; a `qid` after a pair",
        rb"(?m)^([ \t]*(?:[^\s#:]+[ \t]+)?)((?:\+?\d+:[^\s#]+[ \t]+)+)(qid:[^\s#]+)",
        rb"\1\3 \2",
    ),
    Rewrite("An index or qid such as `1.0` or `1e+05`", FLOAT_INDEX, format_as_integer),
    Rewrite("The labels `4, 9`", rb"(?<=\d),[ \t]+(?=[^\s:#]+(?![^\s#]))", b","),
    Rewrite("A NUL in a comment", rb"(#[^\r\n\0]*)\0", rb"\1", "not-text"),
    Rewrite("`1_0`", rb"(?<=[\d+-])_(?=\d)", b"", NUMBER_CODES),
    Rewrite("The index `-0`", rb"(?<![^\s])-(0+:)", rb"\1", "bad-index"),
    Rewrite("A vertical tab or a form feed", rb"[\v\f]", b" ", "not-text"),
    Rewrite(
        "`qidx:7`; an empty `qid:`", rb"qid[^\s:#]+:", b"qid:", "bad-index not-text looks-like-vw"
    ),
    Rewrite("`qidx:7`; an empty `qid:`", rb"qid:(?![^\s#])", b"qid:0", "bad-id"),
    Rewrite(
        "A control byte in a qid", rb"qid:[^\s#]*[\0-\x08\x0e-\x1f][^\s#]*", b"qid:0", "not-text"
    ),
]


def replace_overflow(case, actual, reference):
    if get_error_code(actual) == "too-large":
        number = actual.text.rpartition(":")[2].lstrip("+- \t")
    elif get_error_code(actual) in ("looks-like-csv", "looks-like-heading"):
        # An invalid label in a row without pairs may get these codes, which quote the line.
        number = max(re.findall(r"\d+e\d+", actual.text), key=float, default="0")
    else:
        return None
    dtype = case.options["dtype"] if ":" in actual.text else "float64"
    with np.errstate(over="ignore"):
        is_infinite = np.isinf(np.array(float(number)).astype(dtype))
    token_pattern = rb"(?<![\w.])" + re.escape(number.encode()) + rb"(?![\w.:])"
    normalized = case._replace(text=re.sub(token_pattern, b"inf", case.text))
    is_same = is_same_result(try_load(sklearn.datasets, normalized), reference)
    return normalized if is_infinite and is_same else None


def avoid_double_rounding(case, actual, reference):
    """Double rounding changes a result only if the f64 is the midpoint of two adjacent f32s."""
    if is_error(actual) or is_error(reference) or case.options["dtype"] != "float32":
        return None
    normalized = case._replace(options={**case.options, "dtype": "float64"})
    rounded_once, rounded_twice = actual[0].data, reference[0].data
    doubles = try_load(sklearn.datasets, normalized)[0].data
    if len(rounded_once) != len(rounded_twice):
        return None
    is_different = (rounded_once != rounded_twice) & ~np.isnan(doubles)
    rounded_once, rounded_twice = rounded_once[is_different], rounded_twice[is_different]
    is_midpoint = (rounded_once.astype(float) + rounded_twice) / 2 == doubles[is_different]
    is_adjacent = np.nextafter(rounded_twice, rounded_once) == rounded_once
    return normalized if is_different.any() and all(is_adjacent & is_midpoint) else None


def ignore_partial_qids(case, actual, reference):
    if (
        "has no qid" not in str(actual)
        or is_error(reference)
        or not 0 < len(reference[2]) < len(reference[1])
    ):
        return None
    return case._replace(options={**case.options, "query_id": False})


def replace_nan_class(case, actual, reference):
    nan_pattern = rb"(?i)(?<![^\s,])[+-]?nan(?![^\s,#])"
    if get_error_code(actual) not in ("bad-label-shape", "looks-like-csv", "looks-like-heading"):
        return None
    is_cause = case.options["multilabel"] and re.search(nan_pattern, get_error_text(case, actual))
    return case._replace(text=re.sub(nan_pattern, b"0", case.text)) if is_cause else None


def remove_header(case, actual, reference):
    header = re.match(rb"[ \t]*(\d+)[ \t]+(\d+)([ \t]+\d+)?[ \t]*(\r?\n|$)", case.text)
    if (
        not header
        or is_error(actual)
        or actual[0].shape != (int(header[1]), max(1, int(header[2])))
    ):
        return None
    return case._replace(text=case.text[header.end() :])


ACCEPTED_EXTENSIONS = [
    (rewrite.name, rewrite.normalize) for rewrite in REWRITES if not rewrite.codes
]
DIFFERENCES = [
    *((rewrite.name, rewrite.normalize) for rewrite in REWRITES),
    (BOM_CR_OR_HEADER, remove_header),
    ("A number too large for its type", replace_overflow),
    ("Values", avoid_double_rounding),
    ("A qid on only some rows", ignore_partial_qids),
    ("`nan` in a set of labels", replace_nan_class),
]


def classify(case):
    """Return the names of the differences that `case` contains, followed by the final outcome."""
    actual, reference = try_load(featline, case), try_load(sklearn.datasets, case)
    is_equal = is_same_result(actual, reference)
    if is_equal and not is_error(actual):
        return ["same result"]
    # Even if both reject the text, scikit-learn's only reason may be syntax that featline accepts.
    for name, normalize in ACCEPTED_EXTENSIONS if is_equal else DIFFERENCES:
        if (normalized := normalize(case, actual, reference)) not in (None, case):
            return [name, *classify(normalized)]
    if is_equal:
        # They may also reject different lines, so compare featline's line on its own.
        lines, line_number = case.text.splitlines(), getattr(actual, "line", None)
        if line_number and len(lines) > 1:
            return classify(case._replace(text=lines[line_number - 1]))
        return ["both reject"]
    actual, reference = (
        repr(result) if is_error(result) else make_comparison_key(result)
        for result in (actual, reference)
    )
    raise UnexplainedDifferenceError(f"{case}\nfeatline: {actual}\nscikit-learn: {reference}")


def test_generated_files_match_or_differ_as_documented():
    check_all_cases(map(generate_case, generate_rngs("svmlight", 1500)), classify)


@pytest.mark.parametrize("text", [b"1 qid:7\f3:4\n", b"1 qid:7\v3:4\n"])
def test_ignored_qid_does_not_consume_the_next_pair(text):
    assert "same result" in classify(Case(text, {"dtype": "float64"}))


def test_every_difference_is_documented():
    assert {name for name, _ in DIFFERENCES} <= list_documented_differences("svmlight.md")


@pytest.mark.parametrize(("old", "new"), [(b"0.5", b"0.50000006"), (b"3:", b"4:"), (b"3:", b"3_")])
def test_injected_parser_bug_is_detected(monkeypatch, old, new):
    load = featline.load_svmlight_file

    def load_with_bug(file, **options):
        return load(io.BytesIO(file.read().replace(old, new)), **options)

    case = Case(BOM + b"1 1: 2 3:0.5\r0 1:1\n", {"dtype": "float32"})
    assert "same result" in classify(case)
    monkeypatch.setattr(featline, "load_svmlight_file", load_with_bug)
    with pytest.raises(UnexplainedDifferenceError):
        classify(case)
