"""VW's feature options yield the indices and values that VW's `--audit` prints.

To add a case, add a line of VW flags to `VW_FLAG_CASES`. `translate_flags` converts them to
featline's flags.
"""

import random
import re

import pytest
from helpers import (
    check_output,
    get_stats,
    get_vw_summary,
    inspect_rows,
    list_entries,
    run_vw,
    write_file,
)


def generate_text(line_count=30):
    rng = random.Random(1)

    def generate_feature():
        name = rng.choice(["x", "y", "word", "7", "300000", "-3", "é", ""])
        values = [":2", ":-1", ":0.5", ":0", ":red"]
        return name + rng.choice(values + [""] * 6 * bool(name))

    def generate_namespace():
        name = rng.choice(["", "a", "a", "ab:2", "b", "b", "c", "d", "5", "é"])
        return " ".join([f"|{name}", *(generate_feature() for _ in range(rng.randrange(5)))])

    def generate_line():
        return " ".join(["1", *(generate_namespace() for _ in range(rng.randint(1, 5)))])

    return "".join(generate_line() + "\n" for _ in range(line_count))


def translate_flags(vw_flags):
    # The generated text has scales without features, and no row with all of `abcd`.
    translated = re.sub(r"(?<=[a-z])_", "-", vw_flags) + " --allow feature-as-scale,no-match"
    return (
        translated.replace("--noconstant", "")
        if "--noconstant" in vw_flags
        else translated + " --constant"
    )


def get_audit_entries(flags):
    """Return the sorted (index, value) pairs that VW prints for each row of `in.vw`."""
    audited_rows = []
    for line in run_vw(f"-d in.vw -t --audit --quiet --sparse_weights {flags}").splitlines():
        if line.startswith("\t"):
            features = [feature.rsplit(":", 3) for feature in line.split("\t")[1:]]
            audited_rows[-1] += [(int(index), float(value)) for _, index, value, _ in features]
        elif line == "0":
            audited_rows.append([])
    return [sorted(row) for row in audited_rows]


VW_FLAG_CASES = r"""
--noconstant
--hash all
--hash strings --hash_seed 5
--hash all --hash_seed 4000000000 -b 24
-b 3
-b 32
--ignore a
--ignore ' b' --ignore 5
--ignore '\xc3'
--keep ac
--sort_features
--sort_features -b 2
--sort_features -b 1 --hash_seed 3
--sort_features -q aa -q ab
--ngram 2
--ngram 4 -b 32
--ngram a3 --ngram b2
--ngram 2 --ngram a3
--ngram a3 --ngram 2
--ngram 3 --skips 1
--ngram 4 --skips 2 --noconstant
--ngram 3 --skips a2
--ngram 2 --ignore a -q bb -q bc
-q ab
-q ba
-q aa
-q ' a'
-q 'a\xc3'
-q 'a\x80'
-q ba -q ab
-q ba -q ab --leave_duplicate_interactions
-q ab -q ab --leave_duplicate_interactions
-q aa -q ab --permutations
-q ab -q ba --permutations
-q ab -b 32 --hash all --hash_seed 9
--cubic abc
--cubic cab
--cubic aba
--cubic baa --cubic aab
--cubic aaa
--cubic aaa --cubic bab --permutations
--cubic aba --leave_duplicate_interactions
--cubic aba --cubic baa --leave_duplicate_interactions
--interactions abcd
--interactions baba
--interactions aaaa --interactions cb
--interactions abab --permutations
-q ::
-q :: --permutations
-q :: --leave_duplicate_interactions
-q b:
-q :b
-q b: -q :c
-q :: -q ba
-q b: -q :b
--cubic 5::
--cubic b:b --cubic b:: --leave_duplicate_interactions
-q :: --ignore b
-q :: --ngram a2
--cubic :::
--cubic ::: --permutations
--cubic ::: --leave_duplicate_interactions
--cubic b::
--cubic :b:
--cubic ::b
--cubic c:a
--cubic :b: --leave_duplicate_interactions
--cubic ::: --cubic abc
--interactions ::::
--interactions b:::
--interactions :c:a
""".strip().splitlines()


@pytest.mark.parametrize("flags", VW_FLAG_CASES)
def test_features_match_vw_audit(flags):
    write_file("in.vw", generate_text())
    reference = get_audit_entries(flags)
    assert [
        list_entries(row) for row in inspect_rows(f"in.vw {translate_flags(flags)}")
    ] == reference


def test_multithreaded_conversion_sums_duplicates_like_vw_audit():
    write_file("in.vw", generate_text())
    flags = "-b 8 --ngram 2 -q :: --cubic abc"
    sums = []
    for row in get_audit_entries(flags):
        sums.append({index: 0 for index, _ in row})
        for index, value in row:
            sums[-1][index] += value
    check_output(f"convert in.vw {translate_flags(flags)} --threads 3 --block-bytes 99 -o out.svm")
    assert [list_entries(row) for row in inspect_rows("out.svm")] == [
        [entry for entry in row.items() if entry[1] != 0] for row in sums
    ]


@pytest.mark.parametrize(
    "flags", ["", "--noconstant", "--ngram 3 --skips 1", "-q aa --cubic abc", "-q :: --ignore c"]
)
def test_total_features_matches_vw(flags):
    write_file("in.vw", generate_text())
    actual = get_stats(f"in.vw {translate_flags(flags)}")
    feature_count = actual["entries" if "--noconstant" in flags else "total_features"]
    assert feature_count == int(get_vw_summary(f"-d in.vw {flags}")["total feature number"])


@pytest.mark.parametrize("flags", ["-q ua", "-q aa --cubic uua", "-q :: --ngram 2"])
def test_shared_line_interacts_with_each_action(flags):
    write_file("in.vw", "shared |u p q:2 |a s\n|a x:3 y\n|a z\n\n|a x\n|u r |a y\n\n")
    lines = run_vw(f"-d in.vw -t --audit --quiet --cb_adf -b 24 {flags}").splitlines()
    audits = [line.split("\t")[1:] for line in lines if line.startswith("\t")]
    interactions = [
        [feature.rsplit(":", 3) for feature in line if "*" in feature] for line in audits
    ]
    reference = [
        sorted((int(feature[1]), float(feature[2])) for feature in line) for line in interactions
    ]

    def list_interactions(row):
        features = [feature for namespace in row["namespaces"] for feature in namespace["features"]]
        return sorted(
            (feature["index"], feature["value"]) for feature in features if "*" in feature["name"]
        )

    shared, *actions = inspect_rows(f"in.vw --label cb_adf -b 24 {flags}")
    assert list_interactions(shared) == []
    assert [list_interactions(row) for row in actions] == reference
