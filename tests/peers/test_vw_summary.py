"""Statistics and holdout splits, compared with the summary that VW prints.

To compare another statistic, map its JSON key to VW's summary line in `summary_names`. To test
another split, add it to the `split` parameter without the `--holdout_` prefix.
"""

import pytest
from helpers import get_stats, get_vw_summary, inspect_rows, write_file
from vw_examples import EXAMPLES


@pytest.mark.parametrize(
    "label_type", ["simple", "multiclass", "named", "cs", "cs_ldf", "cb", "cb_adf"]
)
def test_statistics_match_vw(label_type):
    flags, vw_flags, text = EXAMPLES[label_type]
    write_file("in.vw", text)
    actual, reference = get_stats(f"in.vw {flags}"), get_vw_summary(f"-d in.vw {vw_flags}")
    summary_names = {
        "examples": "number of examples",
        "weighted_example_sum": "weighted example sum",
        "weighted_label_sum": "weighted label sum",
    }
    # The `cs_ldf` and `cb` learners also count features that they add or copy.
    if label_type not in ("cs_ldf", "cb"):
        summary_names["total_features"] = "total feature number"
    assert {key: actual[key] for key in summary_names} == {
        key: float(reference[name]) for key, name in summary_names.items()
    }


# Example i has weight 2^i, or 2^i features, so VW's total is a bit mask of the training examples.
# `extra_blank_lines` lists the examples that an additional blank line follows.
def make_lines(extra_blank_lines):
    return "".join(
        f"1 {2**index} 't{index} | x\n" + "\n" * extra_blank_lines.count(index)
        for index in range(12)
    )


def make_events(extra_blank_lines):
    return "".join(
        f"0:1:0.5 't{index} |{' x' * 2**index}\n\n" + "\n" * extra_blank_lines.count(index)
        for index in range(12)
    )


@pytest.mark.parametrize(
    "extra_blank_lines", [[], [0, 4, 4, 8]], ids=["default", "extra blank lines"]
)
@pytest.mark.parametrize("split", ["period 10", "period 3", "period 2", "after 1", "after 7"])
@pytest.mark.parametrize("make_text", [make_lines, make_events])
def test_holdout_split_matches_vw(make_text, split, extra_blank_lines):
    write_file("in.vw", make_text(extra_blank_lines))
    label, learner, total_name = {
        make_lines: ("simple", "", "weighted example sum"),
        make_events: ("cb_adf", "--cb_adf --noconstant", "total feature number"),
    }[make_text]
    summary = get_vw_summary(f"-d in.vw -c --passes 2 --holdout_{split} {learner}")
    trained_mask = int(float(summary[total_name])) // int(summary["passes used"])
    flags = f"--label {label} --holdout-{split}"
    train, test = (
        [int(row["tag"][1:]) for row in inspect_rows(f"in.vw {flags} --holdout {side}")]
        for side in ["train", "test"]
    )
    assert train == [index for index in range(12) if trained_mask >> index & 1]
    assert sorted(train + test) == list(range(12))
