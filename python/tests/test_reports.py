import math
import pickle

import pytest
from sklearn.utils import murmurhash3_32

import featline


def test_stats():
    stats = featline.stats(b"1 1:0.5 3:2\n-1 2:7\n")
    assert (stats["format"], stats["rows"], stats["value_sum"]) == ("svmlight", 2, 9.5)
    assert featline.stats(b"1 1:1e308 2:1e308\n")["value_sum"] == math.inf
    with pytest.warns(featline.DataWarning):
        assert featline.stats(b"1 1:x\n1 1:1\n", on_error="skip")["skipped"] == 1


def test_check_counts_findings_beyond_max_findings():
    findings = pickle.loads(pickle.dumps(featline.check(b"1 1:x\n0 2:y\n1 3:1", max_findings=1)))
    assert [(finding.line, finding.severity, finding.code) for finding in findings] == [
        (1, "error", "bad-value"),
        (3, "warning", "no-final-newline"),
    ]
    assert (findings.errors, findings.warnings, findings.counts["bad-value"]) == (2, 1, 2)
    assert f"line 1, column 3: {findings[0].message} [bad-value]" in repr(findings)
    assert not featline.check(b"1 1:1\n")


def test_parse_line():
    row = featline.parse_line("1 'a |user age:0.1")
    assert (row["label"]["value"], row["tag"]) == (1, "a")
    feature = {"name": "age", "index": featline.hash_feature("age", "user"), "value": 0.1}
    assert row["namespaces"] == [{"name": "user", "features": [feature]}]
    assert featline.parse_line(b"1 qid:3 4:5 # note\n")["features"] == [{"index": 4, "value": 5}]
    assert [featline.parse_line(line) for line in ("", "# note")] == [None, None]
    with pytest.raises(featline.ParseError, match="several-lines"):
        featline.parse_line("1 1:1\n1 1:1")


def test_line_parser_keeps_its_options_when_pickled():
    parser = pickle.loads(pickle.dumps(featline.LineParser(format="vw", bits=4)))
    assert parser("|a x")["namespaces"][0]["features"][0]["index"] == 55432 % 16


@pytest.mark.parametrize("options", [{}, {"bits": 32}, {"hash": "all", "hash_seed": 5}])
@pytest.mark.parametrize(("namespace", "name"), [("a", "x"), ("", "12"), ("ü", "é")])
def test_hash_feature_returns_the_same_column_as_load(namespace, name, options):
    indices = featline.load(f"1 |{namespace} {name}\n".encode(), **options).X.indices
    assert indices.tolist() == [featline.hash_feature(name, namespace, **options)]


@pytest.mark.parametrize(("name", "value"), [("bits", 0), ("bits", 33), ("hash", "none")])
def test_hash_feature_rejects_invalid_options(name, value):
    with pytest.raises(featline.OptionError, match=f"`{name}`"):
        featline.hash_feature("x", **{name: value})


def test_murmur3_matches_scikit_learn():
    assert featline.murmur3("héllo", 7) == murmurhash3_32("héllo", 7, positive=True)


def test_check_reports_an_index_that_load_rejects():
    text = b"1 18000000000000000000:1\n"
    with pytest.raises(featline.ParseError, match="index-beyond-width"):
        featline.load(text)
    assert featline.check(text).counts == {"large-index": 1, "index-beyond-width": 1}
    assert featline.check(text, bits=18).errors == 0
