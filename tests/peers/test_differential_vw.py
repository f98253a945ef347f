"""Differential test against Vowpal Wabbit, on generated and mutated files.

The two agree if they write the same cache, or if featline rejects a file for which VW logs a
warning or an error. Any other result must be a documented difference. `vw_cases.py` generates the
files, and `vw_differences.py` explains how to add a difference.
"""

import pytest
from differential import (
    UnexplainedDifferenceError,
    check_all_cases,
    generate_rngs,
    list_documented_differences,
)
from vw_cases import VW_FLAGS, Case, generate_case
from vw_differences import (
    LEARNER_DIAGNOSTIC_PATTERN,
    LEARNER_DIFFERENCE,
    NORMALIZERS,
    REJECTION_RULES,
    Rejection,
    crashes_learner,
    is_error,
)
from vw_readers import CRASH_DIAGNOSTIC, VwProcess, convert_with_featline

import featline


@pytest.fixture
def vw_process():
    process = VwProcess()
    yield process
    process.close()


def classify(case, vw_process):
    """Return the names of the differences that `case` contains, and the outcome if they agree."""
    actual, reference = convert_with_featline(case), vw_process.parse(case)
    parser_diagnostics = [
        message
        for message in reference.diagnostics
        if not LEARNER_DIAGNOSTIC_PATTERN.search(message)
    ]
    learner_differences = [LEARNER_DIFFERENCE] * (parser_diagnostics != reference.diagnostics)
    has_only_learner_diagnostics = learner_differences and not parser_diagnostics
    if actual == reference.cache and not parser_diagnostics:
        return ["same result", *learner_differences]
    for name, normalize in NORMALIZERS:
        if (normalized := normalize(case, actual)) != case:
            return [name, *classify(normalized, vw_process)]
    if is_error(actual) and parser_diagnostics:
        return ["featline rejects and VW logs a diagnostic"]
    if is_error(actual):
        rejection = Rejection.from_error(case, actual)
        for name, is_cause in REJECTION_RULES:
            if is_cause(rejection):
                return [name]
    elif learner_differences and reference.cache is None and case.label == "cs_ldf":
        # The `cs_ldf` learner crashes after its warning. The `cs` learner uses the same parser.
        return [LEARNER_DIFFERENCE, *classify(case._replace(label="cs"), vw_process)]
    elif reference.cache is None and (
        crashes_learner(case)
        if parser_diagnostics == [CRASH_DIAGNOSTIC]
        else has_only_learner_diagnostics
    ):
        return [LEARNER_DIFFERENCE]
    raise UnexplainedDifferenceError(f"{case}\nfeatline: {actual!r}\nVW: {reference}")


@pytest.mark.parametrize("label", VW_FLAGS)
def test_generated_files_match_or_differ_as_documented(vw_process, label):
    cases = (generate_case(rng, label) for rng in generate_rngs(label, 360, 1 / len(VW_FLAGS)))
    check_all_cases(cases, lambda case: classify(case, vw_process))


@pytest.mark.parametrize("text", [b"1 |a:2 x:\n", b"1 |a:2 x:\t\n", b"1 |a :3 :\n", b"1 |a x: \n"])
def test_colon_at_end_of_line_matches_vw(vw_process, text):
    assert "same result" in classify(Case(text, "simple", {}), vw_process)


def test_keyword_is_rejected_as_a_continuous_action(vw_process):
    case = Case(b"ca ca | x\n", "continuous", {})
    assert classify(case, vw_process) == ["featline rejects and VW logs a diagnostic"]


def test_every_difference_is_documented():
    names = {LEARNER_DIFFERENCE, *(name for name, _ in NORMALIZERS + REJECTION_RULES)}
    assert names <= list_documented_differences("vw.md")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"y:0.5", b"y:0.50000006"),
        (b"x:", b"z:"),
        (b"tag", b"tog"),
        (b"y:0.5", b"y:e5"),
        (b"1 2", b"1\t2"),
    ],
)
def test_injected_parser_bug_is_detected(vw_process, monkeypatch, old, new):
    convert = featline.convert

    def convert_with_bug(text, cache, **options):
        return convert(text.replace(old, new), cache, **options)

    case = Case(b"1 2 tag|a x:0.23 y:0.5\r \n", "simple", {})
    assert "same result" in classify(case, vw_process)
    monkeypatch.setattr(featline, "convert", convert_with_bug)
    with pytest.raises(UnexplainedDifferenceError):
        classify(case, vw_process)
