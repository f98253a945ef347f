"""featline's VW cache is byte-identical to VW's, and each program reads the other's.

Most tests run on every entry of `vw_examples.EXAMPLES`. `build_vw_cache` writes VW's cache to
`reference.cache`.
"""

import gzip
import re
import struct

import pytest
from helpers import (
    build_vw_cache,
    check_output,
    expect_error,
    get_vw_summary,
    inspect_rows,
    list_corpus_files,
    list_entries,
    read_file,
    write_file,
)
from vw_examples import EXAMPLES

parametrize_label_type = pytest.mark.parametrize("label_type", EXAMPLES)


# VW's only learner without labels needs dense weights, which are too large at 32 bits.
@pytest.mark.parametrize(
    ("label_type", "bits"),
    [(label_type, 18) for label_type in EXAMPLES]
    + [(label_type, 32) for label_type in EXAMPLES if label_type != "none"],
)
def test_cache_is_byte_identical_to_vw(label_type, bits):
    flags, vw_flags, text = EXAMPLES[label_type]
    write_file("in.vw", text)
    check_output(f"convert in.vw {flags} -b {bits} --block-bytes {bits * 5} -o actual.cache")
    sparse_flag = "--sparse_weights" if bits == 32 else ""
    assert read_file("actual.cache") == build_vw_cache(
        "in.vw", f"{vw_flags} -b {bits} {sparse_flag}"
    )


@pytest.mark.parametrize("flags", ["--hash all", "--hash_seed 7", "--sort_features", "-b 1"])
def test_cache_options_match_vw(flags):
    write_file("in.vw", EXAMPLES["simple"].text)
    check_output(f"convert in.vw {flags.replace('_', '-')} -o actual.cache")
    assert read_file("actual.cache") == build_vw_cache("in.vw", flags)


@parametrize_label_type
def test_vw_trains_the_same_model_from_cache_and_text(label_type):
    flags, vw_flags, text = EXAMPLES[label_type]
    write_file("in.vw", text)
    write_file("empty", "")
    check_output(f"convert in.vw {flags} -b 32 -o actual.cache")
    from_text = get_vw_summary(f"-d in.vw {vw_flags} -b 10 -f text.model")
    from_cache = get_vw_summary(
        f"-d empty --cache_file actual.cache {vw_flags} -b 10 -f cache.model"
    )
    assert from_cache["number of examples"] == from_text["number of examples"] != "0"
    assert read_file("cache.model") == read_file("text.model")


def make_comparison_key(row):
    return row["label"], row["tag"], row["event"], row["line"], list_entries(row)


@parametrize_label_type
def test_cache_written_by_vw_is_read(label_type):
    flags, vw_flags, text = EXAMPLES[label_type]
    write_file("in.vw", text)
    reference = build_vw_cache("in.vw", vw_flags)
    cached_rows = inspect_rows(f"reference.cache {flags}")
    assert list(map(make_comparison_key, cached_rows)) == list(
        map(make_comparison_key, inspect_rows(f"in.vw {flags}"))
    )
    assert (
        check_output(f"convert reference.cache {flags} --block-bytes 64 --to vw-cache -o -")
        == reference
    )


@parametrize_label_type
def test_label_type_of_a_cache_is_detected(label_type):
    flags, vw_flags, text = EXAMPLES[label_type]
    write_file("in.vw", text)
    build_vw_cache("in.vw", vw_flags)
    assert inspect_rows("reference.cache") == inspect_rows(f"reference.cache {flags}")


def test_cache_version_option_sets_the_header():
    write_file("in.vw", "1 | x\n")
    check_output("convert in.vw --cache-version 9.10.0 -o old.cache")
    assert read_file("old.cache")[:20] == b"\x07" + bytes(7) + b"9.10.0\0c\x12\0\0\0"
    assert check_output("diff in.vw old.cache") == b""


def test_end_of_file_terminates_an_event():
    write_file("in.vw", "0:1:0.5 | x\n| y\n")
    write_file("empty", "")
    check_output("convert in.vw in.vw --label cb_adf -o both.cache")
    assert get_vw_summary("-d empty --cache_file both.cache --cb_adf")["number of examples"] == "2"


def list_record_offsets(cache):
    record_offsets = [20]
    while record_offsets[-1] < len(cache):
        record_offsets.append(
            record_offsets[-1] + 8 + struct.unpack_from("<Q", cache, record_offsets[-1])[0]
        )
    return record_offsets


def test_truncated_cache_is_rejected_with_the_record_number():
    write_file("in.vw", EXAMPLES["multiclass"].text)
    cache = build_vw_cache("in.vw", "--oaa 3")
    record_offsets = list_record_offsets(cache)
    for size in sorted(set(range(17, len(cache), 9)) - set(record_offsets)):
        write_file("truncated.cache", cache[:size])
        record_number = max(1, sum(start < size for start in record_offsets))
        assert f"truncated.cache:{record_number}" in expect_error(
            "convert truncated.cache -o out.vw", "bad-cache"
        )


@pytest.mark.parametrize(
    "offset",
    [0, 7, 20, 27, 28, 29, 31, 38],
    ids=[
        "size",
        "huge-size",
        "tag-size",
        "huge-tag-size",
        "newline-flag",
        "namespace-count",
        "namespace-size",
        "huge-namespace-size",
    ],
)
def test_corrupt_record_is_rejected_with_the_record_number(offset):
    write_file("in.vw", "1 |a x:2 y\n" * 3)
    cache = bytearray(build_vw_cache("in.vw"))
    cache[list_record_offsets(cache)[1] + offset] ^= 0x44
    write_file("corrupt.cache", cache)
    assert "corrupt.cache:2" in expect_error("stats corrupt.cache", "bad-cache")


@pytest.mark.parametrize("manifest_row", list_corpus_files("vw"))
def test_corpus_cache_matches_vw(manifest_row):
    text = gzip.decompress(read_file(manifest_row["path"]))
    write_file("in.vw", text)
    flags = f"--label {manifest_row['label']} -b 32 "
    flags += " ".join(re.findall(r"--(?:hash|named_labels) \S+", manifest_row["vw_flags"]))
    flags = flags.replace("named_labels", "named-labels").replace("none", "simple")
    get_vw_summary(f"-d in.vw --cache_file reference.cache {manifest_row['vw_flags']}")
    reference = read_file("reference.cache")
    actual = check_output(f"convert in.vw {flags} --to vw-cache -o -")
    if re.search(rb"\d\.\d|\.\d|\de-?\d|:-?\d{8}", text):
        # VW does not round such numbers correctly.
        write_file("actual.cache", actual)
        assert check_output(f"diff actual.cache reference.cache {flags} --tolerance 1e-6") == b""
    else:
        assert actual == reference
    assert check_output(f"convert reference.cache {flags} --to vw-cache -o -") == reference
