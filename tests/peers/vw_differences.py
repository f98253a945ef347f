"""Narrow recognizers for the differences from VW that docs/formats/vw.md documents.

To add a difference, add a row to that page's table, and use the row's first cell as its name in one
of these lists:

- `NORMALIZERS`, if featline accepts the input. A normalizer takes `(case, actual)`, where `actual`
  is featline's cache or error, and returns the case without the cause, or unchanged.
- `REJECTION_RULES`, if featline rejects input that VW accepts silently. A rule takes a `Rejection`,
  and returns whether the difference explains it.
"""

import re
import struct
from decimal import Decimal
from itertools import takewhile
from typing import NamedTuple

import numpy as np
from differential import BOM
from vw_readers import convert_with_featline

import featline


def is_error(actual):
    return isinstance(actual, featline.ParseError)


def make_comparison_key(actual):
    return actual.code if is_error(actual) else actual


def make_normalizer(pattern, replacement):
    """Return a normalizer that replaces `pattern`, provided that featline's result is unchanged."""

    def normalize(case, actual):
        normalized = case._replace(text=re.sub(pattern, replacement, case.text))
        if normalized == case:
            return case
        normalized_key = make_comparison_key(convert_with_featline(normalized))
        return normalized if normalized_key == make_comparison_key(actual) else case

    return normalize


def force_correct_rounding(case, actual):
    """Rewrite numbers with `e+`, which VW passes to the correctly rounding C library parser."""
    number_pattern = rb"(?<![^\s:,\xbf])(-?(?:\d+\.?\d*|\.\d+))(?:[eE](-?\d+))?(?![^\s:,|])"
    for match in [] if is_error(actual) else reversed(list(re.finditer(number_pattern, case.text))):
        if re.fullmatch(rb"-?\d{1,7}|0\.5|1e2", match[0]):
            continue
        digits, exponent = match[1].decode(), max(-999, int(match[2] or 0))
        if exponent < 0:
            digits, exponent = f"{Decimal(f'{digits}e{exponent}'):f}", 0
        rewritten = f"{digits}e+{exponent}".encode()
        text = case.text[: match.start()] + rewritten + case.text[match.end() :]
        # A name or tag that looks like a number changes featline's result, and is not rewritten.
        if convert_with_featline(case._replace(text=text)) == actual:
            case = case._replace(text=text)
    return case


def resolve_double_rounding(case, actual):
    """Rewrite a label whose f64 is the midpoint of two f32s as the exact value of that f64."""

    def expand_midpoint(match):
        double = float(match[0])
        is_midpoint = struct.unpack("<Q", struct.pack("<d", double))[0] % 2**29 == 2**28
        return f"{Decimal(double):f}e+0".encode() if is_midpoint else match[0]

    def rewrite_label_section(match):
        return re.sub(rb"\d+\.?\d{15,}e\+0", expand_midpoint, match[0])

    return make_normalizer(rb"(?m)^[^|\n]+", rewrite_label_section)(case, actual)


# Each returns an input for which featline's result is the same. VW must then agree on that input.
NORMALIZERS = [
    ("CR line ends, UTF-16", make_normalizer(rb"\r(?!\n)", b"\n")),
    ("A line of spaces", make_normalizer(rb"(?m)^(?:\xef\xbb\xbf)?[ \t]+(?:\r?\n|\Z)", b"\n")),
    (
        "`\\|a:2` at the end of a line",
        make_normalizer(rb"(?m)(\|[^ \t|:\n]+: *[^\s|]*[^\s|:])(?=\r?$)", rb"\1 "),
    ),
    ("`x:` and spaces at the end of a line", make_normalizer(rb"(?m): +(?=\r?$)", b":")),
    ("A number that ends the file", make_normalizer(rb"(?<=[\d.])\Z", b" ")),
    ("Numbers", force_correct_rounding),
    ("Numbers in labels", resolve_double_rounding),
]

NUMBER = r"(?ai:[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|inf(?:inity)?))"
# Text that VW parses as a number and featline does not: VW's float pattern, in which every part may
# be empty, and the hexadecimal floats of the C parser.
PSEUDO_NUMBER = rf"(?!{NUMBER}(?![^ |]))(?:-?\d*\.?\d*(?:[eE]-?\d*)?|[+-]?0[xX][\w.+-]+)"
NUMBER_WITH_SUFFIX = rf"(?!{NUMBER}$){NUMBER}.+"
MALFORMED_NUMBER = f"{PSEUDO_NUMBER}|{NUMBER_WITH_SUFFIX}"


class Rejection(NamedTuple):
    """featline's error, with its line and its event. `line_index` indexes `event_lines`."""

    label: str
    code: str
    quoted_text: str
    line: str
    event_lines: list[str]
    line_index: int

    @classmethod
    def from_error(cls, case, error):
        lines = [line.removeprefix(BOM).decode(errors="replace") for line in case.text.splitlines()]
        start = end = error_index = error.line - 1
        while start > 0 and lines[start - 1]:
            start -= 1
        while end < len(lines) and lines[end]:
            end += 1
        code, quoted_text = error.code, error.text
        if code in ("looks-like-heading", "looks-like-csv") and "|" not in lines[error_index]:
            # These codes are heuristics for an invalid label, and quote the whole line.
            malformed = (
                token
                for token in split_label(lines[error_index])
                if re.fullmatch(MALFORMED_NUMBER, token)
            )
            code, quoted_text = "bad-label", next(malformed, quoted_text)
        return cls(
            case.label, code, quoted_text, lines[error_index], lines[start:end], error_index - start
        )

    def matches_quote(self, codes, pattern):
        # The quoted text may be escaped or truncated, so compare only the part before that.
        is_in_line = re.split(r"[\\…]", self.quoted_text)[0] in self.line
        return is_in_line and self.code in codes.split() and re.fullmatch(pattern, self.quoted_text)


def split_label(line):
    """Return the tokens of the label section of `line`, without the tag."""
    section = line.split("|")[0].split("\t", 1)[-1]
    return [
        token for token in re.sub(r"(?<![^ ])'[^ ]* *$|[^ ]+$", "", section).split(" ") if token
    ]


def split_nonempty(text, separators=":"):
    return [part for part in re.split(f"[{separators}]", text) if part]


def list_magnitudes(text):
    """Return the absolute value of each number in `text`, except for infinity literals."""
    tokens = split_nonempty(text, " \t:,|")
    return [
        abs(float(token))
        for token in tokens
        if re.fullmatch(NUMBER, token) and "i" not in token.lower()
    ]


def is_too_large(rejection):
    if rejection.code == "cannot-hold":
        return max(list_magnitudes(" ".join(split_label(rejection.line))), default=0) > F32_MAX
    if rejection.code not in ("too-large", "bad-weight"):
        return False
    if not (magnitudes := list_magnitudes(rejection.quoted_text)):
        return False
    scales = list_magnitudes(" ".join(re.findall(r"\|[^ \t:|]+(: *[^ \t|]+)", rejection.line)))
    return magnitudes[-1] * max([1, *scales]) > F32_MAX


def is_zero_times_infinity(rejection):
    if not rejection.matches_quote("not-finite", rf"[^:]*: *{NUMBER}"):
        return False
    scales = re.findall(rf"\|[^ \t:|]+: *({NUMBER})", rejection.line)
    with np.errstate(all="ignore"):
        return np.isnan(np.float32(scales) * np.float32(rejection.quoted_text.split(":")[1])).any()


def has_control_byte(rejection):
    """Return whether a control byte is in a label, a line without `|` or a number.

    It may also be in the name of a feature whose value is not a valid f32.
    """
    control = "[\0-\x08\x0b-\x1f]"
    is_quoted = rejection.matches_quote("not-text", r".*(\\0|\\u\{1?[0-9a-f]\}|…).*")
    context_pattern = (
        rf"^[^|]*{control}|:[ \t]*[-+.\w]*{control}|{control}[^ :|]*: *{PSEUDO_NUMBER}(?![^ \t|])"
    )
    values = " ".join(re.findall(rf"{control}[^ :|]*: *([^ \t|]+)", rejection.line))
    has_overflow = max(list_magnitudes(values), default=0) > F32_MAX
    return is_quoted and (has_overflow or re.search(context_pattern, rejection.line))


def is_class_above_u32(rejection):
    return rejection.matches_quote("bad-class", r"\+?\d+") and int(rejection.quoted_text) >= 2**32


def is_malformed_label(rejection):
    tokens = split_label(rejection.line)
    shape_codes = ("extra-label-word", "bad-label-shape")
    if rejection.label == "continuous" and rejection.code in shape_codes:
        shape = r"(ca( P(:P){0,2})?|pdf( P:P:P)*|chosen_action P)"
        actual_shape = " ".join(
            token
            if token in ("ca", "pdf", "chosen_action")
            else ":".join("P" * len(split_nonempty(token)))
            for token in tokens
        )
        return not re.fullmatch(rf"(?=ca){shape}( {shape})*", actual_shape)
    if rejection.label.startswith("cb") and rejection.code in ("bad-label", *shape_codes):
        return ["shared"] in map(split_nonempty, tokens) and tokens != ["shared"]
    return False


def is_invalid_distribution(rejection):
    tokens = split_label(rejection.line)
    if rejection.code == "bad-probability" and rejection.label == "continuous" and "pdf" in tokens:
        parts = takewhile(lambda token: ":" in token, tokens[tokens.index("pdf") + 1 :])
        segments = [map(float, split_nonempty(part)) for part in parts]
        return not abs(sum((end - start) * height for start, end, height in segments) - 1) <= 1e-4
    return (
        rejection.matches_quote("bad-probability", NUMBER)
        and not 0 <= float(rejection.quoted_text) <= 1
    )


def list_roles(rejection):
    """Return the role of each line of the event: 0 for shared, 1 for an action, 2 for a slot."""

    def get_role(tokens):
        token = "".join(tokens[1:2] if rejection.label in ("ccb", "slates") else tokens[:1])
        return {"shared": 0, "***shared***": 0, "slot": 2}.get(token.strip(":"), 1)

    return [get_role(split_label(line)) for line in rejection.event_lines]


def is_out_of_order(rejection):
    *before, role = list_roles(rejection)[: rejection.line_index + 1]
    if rejection.code == "event-order":
        return before and (role == 0 or role < before[-1])
    return rejection.code == "no-action" and 1 not in list_roles(rejection)


def has_invalid_cost_count(rejection):
    tokens = split_label(rejection.line)
    if rejection.label == "cb_adf" and rejection.code == "missing-cost":
        return any(len(split_nonempty(token)) == 1 and token != "shared" for token in tokens)
    if rejection.label == "cb_adf" and rejection.code == "several-costs":
        return (
            sum(":" in token for line in rejection.event_lines for token in split_label(line)) > 1
        )
    is_bare_slot = rejection.code == "missing-cost" and tokens == ["slates", "slot"]
    return is_bare_slot and len(split_label(rejection.event_lines[0])) == 3


def references_unknown_action(rejection):
    if rejection.code != "no-such-action":
        return False
    lists = " ".join(split_label(rejection.line)[2:])
    action_ids = [int(split_nonempty(entry)[0]) for entry in split_nonempty(lists, " ,")]
    return max(action_ids) >= list_roles(rejection).count(1 if rejection.label == "ccb" else 2)


def make_quote_rule(codes, pattern):
    return lambda rejection: rejection.matches_quote(codes, pattern)


def make_line_rule(code, pattern):
    return lambda rejection: rejection.code == code and re.match(pattern, rejection.line, re.ASCII)


F32_MAX = 3.4028235e38
LABEL_NUMBER_CODES = "bad-label bad-weight multilabel bad-label-shape"
LABEL_MISMATCH = "A label that does not fit its type; a probability above 1"
# Input that featline rejects and VW accepts without a diagnostic.
REJECTION_RULES = [
    ("`x:e5`, `x:-`, `x:0x10`", make_quote_rule("ambiguous-value", rf"[^:]*: *{PSEUDO_NUMBER}")),
    ("`x:e5`, `x:-`, `x:0x10`", make_quote_rule(LABEL_NUMBER_CODES, PSEUDO_NUMBER)),
    ("`\\|a: x`, `\\|a:e5`", make_quote_rule("bad-scale", rf"\|[^:]+:({PSEUDO_NUMBER})?(\|.*)?")),
    ("A number too large for f32", is_too_large),
    ("`\\|a:inf x:0`", is_zero_times_infinity),
    ("`1<TAB>\\|a x`", make_line_rule("tab-in-label", r"[ \t]*[^|\t ][^|\t]*\t")),
    (
        "`1 3:0.5 7:1`",
        make_line_rule("missing-bar", rf"(?!.*\|)(.*[ \t'])?\+?\d+:({NUMBER}|(?i:nan))( |#|$)"),
    ),
    ("A control byte in a label or a number, or in a line without `\\|`", has_control_byte),
    (
        "`1x` as a label; `1.5` or `-2` as a class",
        make_quote_rule(LABEL_NUMBER_CODES, NUMBER_WITH_SUFFIX),
    ),
    (
        "`1x` as a label; `1.5` or `-2` as a class",
        make_quote_rule("bad-class", r"-\d+|[+-]?\d+\D.*"),
    ),
    ("A NUL byte", make_line_rule("not-text", ".*\0")),
    ("A class from 2^32 on", is_class_above_u32),
    (
        "A weight that is negative or infinite",
        make_quote_rule("bad-weight", rf"(?=-|\+?[iI]){NUMBER}"),
    ),
    (LABEL_MISMATCH, is_malformed_label),
    (LABEL_MISMATCH, is_invalid_distribution),
    ("An event that is out of order or has no action", is_out_of_order),
    ("An event with a missing or second cost, or an unknown action", has_invalid_cost_count),
    ("An event with a missing or second cost, or an unknown action", references_unknown_action),
]


LEARNER_DIFFERENCE = "What only a learner refuses, such as class 4 with `--oaa 3`"
LEARNER_DIAGNOSTIC_PATTERN = re.compile(
    r"NAN prediction|update is NAN|The features have too much magnitude"
    r"|csoaa predicted an invalid class|label \d+ is not in"
    r"|ldf example has|make_single_prediction|can not use a test label for evaluation"
    r"|number of actions \d+ must be greater than or equal to the number of slots"
)


def crashes_learner(case):
    """Return whether a `ccb` or `slates` case crashes VW's learner.

    It does if an event has no shared line, or a slates slot has no action or a huge action index.
    """
    text = case.text.replace(BOM, b"").decode(errors="replace").replace("\r\n", "\n")
    for event in re.findall(r"(?:.+\n?)+", text) if case.label in ("ccb", "slates") else []:
        labels = [split_label(line)[1:] for line in split_nonempty(event, "\n")]
        if labels[0][0] != "shared":
            return True
        if case.label == "slates":
            slots_with_actions = {int(label[1]) for label in labels if label[0] == "action"}
            slots = [" ".join(label) for label in labels if label[0] == "slot"]
            if len(slots_with_actions) < len(slots) or re.search(r"[ ,]\d{6,}:", "".join(slots)):
                return True
    return False
