"""`LineParser` returns the same rows as `load`."""

import pytest

import featline

EVENT = ["shared |user a b:2", "0:1:0.5 |item x", "|item y:3"]
OPTIONS = {"format": "vw", "label": "cb_adf", "interactions": "ui"}


@pytest.mark.parametrize(
    "lines", [EVENT, "\n".join(EVENT), [line.encode() + b"\r\n" for line in EVENT]]
)
def test_event_has_the_entries_of_a_load(lines):
    matrix = featline.load("\n".join(EVENT).encode(), **OPTIONS).X
    rows = featline.LineParser(**OPTIONS).parse_event(lines)
    assert len(rows) == 3
    for row, expected in zip(rows, matrix, strict=True):
        features = [feature for namespace in row["namespaces"] for feature in namespace["features"]]
        entries = sorted((feature["index"], feature["value"]) for feature in features)
        assert entries == list(zip(expected.indices, expected.data, strict=True))


def test_line_without_its_event_is_an_error():
    with pytest.raises(featline.ParseError, match="parse_event"):
        featline.LineParser(**OPTIONS)(EVENT[1])


@pytest.mark.parametrize(("options", "name"), [({}, "format"), ({"format": "slots"}, "schema")])
def test_parser_without_sample_requires_format_and_schema(options, name):
    with pytest.raises(featline.OptionError, match=f"`{name}`"):
        featline.LineParser(**options)
