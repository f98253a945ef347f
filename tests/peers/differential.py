"""Shared code of the differential tests: seeded mutation, and classification of the results.

`FEATLINE_CASES` is the number of files per peer, and `FEATLINE_SEED` is the random seed.
`pytest -s` prints how many cases fall into each classification. To add a mutation, extend one of
the lists below or `mutations` in `mutate_once`.
"""

import os
import random
import re
from collections import Counter

from helpers import ROOT

EDGE_CASE_NUMBERS = b"""
    0 -0 +0 00 007 +1 -1 1. .5 -.5 +.5 1.e2 1E2 1e+2 1e-2 1e02 1.000 0.23 1,5 1_0 1x 1f 1d2 0x10
    0x1p2 . - + e e5 1e 1e+ -e 1e1.5 1.2.3 --1 1-2 nan NaN -nan nan(1) inf -inf +Infinity infinit
    nancy info 1e38 3.4028235e38 3.4028236e38 1e39 1e-38 1e-45 1e-46 1e256 1e308 1e309 1e-200
    5e-324 1e-400 0e39 0e999 1e99999999999 16777217 1.0000000596046447755 9007199254740993
    2147483647 2147483648 4294967295 4294967296 9223372036854775807 9223372036854775808
    18446744073709551615 18446744073709551616 0000000000000000000000001
    12345.0000000000000000000000000000000000001 \xd9\xa3 \xe2\x88\x921
""".split()
SEPARATORS = [b"", b"  ", b"\t", b" \t", b"\r", b"\n", b"\r\n", b"\v", b"\f", b"\xc2\xa0"]
LINE_TERMINATORS = [b"", b"\r", b"\r\n", b"\r\r\n", b" \n", b"\t\n", b"\n ", b"\n\n", b"\n \n"]
SYNTAX_BYTES = b" \t\r\n::||##,,''..--++__eE0019x\0"
BOM = b"\xef\xbb\xbf"


def mutate_once(rng, text, extra_tokens):
    """Return `text` with one random mutation. `extra_tokens` are format-specific replacements."""

    def replace_match(pattern, choices):
        start, end = rng.choice([match.span() for match in re.finditer(pattern, text)] or [(0, 0)])
        return text[:start] + rng.choice(choices) + text[end:]

    byte = bytes([rng.choice(SYNTAX_BYTES) if rng.random() < 0.8 else rng.randrange(256)])
    # Most bytes belong to features, so bias the offset towards the label at the start of a line.
    line_starts = [0, *(newline.end() for newline in re.finditer(b"\n", text[:-1]))]
    offset = rng.choice([rng.randint(0, len(text)), rng.choice(line_starts) + rng.randrange(20)])
    mutations = [
        (4, lambda: text[:offset] + byte + text[offset:]),
        (3, lambda: text[:offset] + text[offset + 1 :]),
        (3, lambda: text[:offset] + byte + text[offset + 1 :]),
        (1, lambda: text[:offset]),
        (6, lambda: replace_match(rb"-?[\d.]+", EDGE_CASE_NUMBERS)),
        (2, lambda: replace_match(rb"[^\s|]+", [*extra_tokens, *text.split()[:9]])),
        (2, lambda: replace_match(rb" ", SEPARATORS)),
        (1, lambda: replace_match(rb"(?<=[:|,])|(?=[:|,])", SEPARATORS)),
        (1, lambda: replace_match(rb"\n", LINE_TERMINATORS)),
        (1, lambda: replace_match(rb"(?m)^.*\n", [b"", *text.splitlines(keepends=True)])),
        (0.3, lambda: replace_match(rb"(?m)^", [BOM])),
        (0.3, lambda: text.replace(b"\n", rng.choice([b"\r", b"\r\n"]))),
    ]
    weights, functions = zip(*mutations, strict=True)
    return rng.choices(functions, weights)[0]()


def mutate(rng, text, extra_tokens):
    """Apply zero to two mutations. With more, one error would mask the others."""
    for _ in range(rng.choice([0, 1, 1, 1, 1, 1, 2, 2])):
        text = mutate_once(rng, text, extra_tokens)
    return text


def generate_rngs(name, default_case_count, fraction=1.0):
    """Yield a seeded `Random` per case. `fraction` scales the number of cases."""
    case_count = int(os.environ.get("FEATLINE_CASES", default_case_count))
    seed = os.environ.get("FEATLINE_SEED", "0")
    for index in range(max(1, round(case_count * fraction))):
        yield random.Random(f"{name} {seed} {index}")


class UnexplainedDifferenceError(Exception):
    """featline and the peer disagree, and no documented difference accounts for it."""


def list_documented_differences(page):
    """Return the first cell of each row in the "Differences from" table of docs/formats/`page`."""
    section = (ROOT / "docs/formats" / page).read_text().split("\n## Differences from ")[1]
    return set(re.findall(r"(?m)^\| (.+?) \| ", section))


def check_all_cases(cases, classify):
    """Assert that `classify` explains every case, and report the ten shortest failures."""
    counts, unexplained = Counter(), []
    for case in cases:
        counts["cases"] += 1
        try:
            counts.update(set(classify(case)))
        except UnexplainedDifferenceError as error:
            unexplained.append(str(error))
    print("", *(f"{count:8} {name}" for name, count in counts.most_common()), sep="\n")
    shortest = "\n\n".join(sorted(unexplained, key=len)[:10])
    assert not unexplained, f"{len(unexplained)} of {counts['cases']} disagree:\n\n{shortest}"
