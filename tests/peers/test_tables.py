"""pyarrow, Polars and DuckDB read featline's tables, and featline reads or rejects edited tables.

A table is a Parquet or Arrow file. Use `convert_to_table` to test writing, and
`write_modified_table` to test reading a table whose columns another tool has replaced.
"""

import random
import re

import duckdb
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import (
    ROOT,
    check_output,
    expect_error,
    inspect_rows,
    list_corpus_files,
    read_file,
    run_featline,
    write_file,
)
from vw_examples import EXAMPLES

parametrize_table_path = pytest.mark.parametrize("path", ["out.parquet", "out.arrow"])


def open_table(path):
    return (
        pq.read_table(path)
        if path.endswith("parquet")
        else pa.ipc.open_file(read_file(path)).read_all()
    )


def save_table(table, path):
    if path.endswith("parquet"):
        return pq.write_table(table, path, row_group_size=2)
    with pa.ipc.new_file(path, table.schema) as file:
        file.write_table(table, max_chunksize=2)


def convert_to_table(text, flags="", path="out.parquet"):
    """Convert `text`, assert that all three tools read the same rows, and return the table."""
    write_file("in.txt", text)
    check_output(f"convert in.txt {flags} --force -o {path}")
    table = open_table(path)
    table.validate(full=True)
    frame = polars.read_parquet(path) if path.endswith("parquet") else polars.read_ipc(path)
    query = duckdb.read_parquet(path) if path.endswith("parquet") else duckdb.from_arrow(table)
    assert frame.to_dicts() == table.to_pylist()
    assert [
        dict(zip(query.columns, row, strict=True)) for row in query.fetchall()
    ] == frame.to_dicts()
    return table


def list_non_null_cells(table):
    return [
        {key: cell for key, cell in row.items() if cell is not None} for row in table.to_pylist()
    ]


@parametrize_table_path
def test_vw_table_preserves_namespaces_names_and_values(path):
    table = convert_to_table("1 2 'tag |a x:2 y\n|a z:3 |b x:red\n", path=path)
    indices = [
        [feature["index"] for namespace in row["namespaces"] for feature in namespace["features"]]
        for row in inspect_rows("in.txt")
    ]
    assert table.to_pydict() == {
        "label": [1, None],
        "initial": [0, 0],
        "weight": [2, 1],
        "qid": [None, None],
        "sid": [None, None],
        "tag": ["tag", None],
        "comment": [None, None],
        "event": [0, 0],
        "indices": indices,
        "values": [[2, 1], [3, 1]],
        "fields": [None, None],
        "namespaces": [["a", "a"], ["a", "b"]],
        "names": [["x", "y"], ["z", "x:red"]],
    }


@parametrize_table_path
def test_ids_keep_all_64_bits(path):
    large_id = 18000000000000000001
    assert list_non_null_cells(
        convert_to_table(f"1 qid:{large_id} {large_id}:16777217 # é\nnan\n", path=path)
    ) == [
        {
            "label": 1,
            "weight": 1,
            "qid": large_id,
            "comment": "é",
            "indices": [large_id],
            "values": [16777217],
        },
        {"weight": 1, "indices": [], "values": []},
    ]


@parametrize_table_path
@pytest.mark.parametrize("label_type", EXAMPLES)
def test_every_label_type_round_trips(label_type, path):
    flags, _, text = EXAMPLES[label_type]
    table = convert_to_table(text, f"{flags} --block-bytes 50", path)
    assert table["event"].to_pylist() == [row["event"] for row in inspect_rows(f"in.txt {flags}")]
    assert check_output(f"diff in.txt {path} {flags}") == b""
    # `save_table` writes batches of two rows, which split the events.
    save_table(table, "copy" + path)
    assert check_output(f"diff in.txt copy{path} {flags}") == b""


def test_duckdb_queries_nested_labels():
    convert_to_table("shared | a\n| b\n0:2:0.5 | c\n\n0:-1:0.25 | d\n")
    query = "select event, label.costs[1].cost / label.costs[1].prob from 'out.parquet'"
    assert duckdb.sql(query).fetchall() == [(0, None), (0, None), (0, 4), (1, -4)]


def test_metadata_records_the_version_and_options():
    flags = "--bits 20 --hash all -q ab -q ba --leave-duplicate-interactions"
    expected = {
        b"featline.version": b"1",
        b"featline.format": b"vw",
        b"featline.label": b"simple",
        b"featline.label_type": b"simple",
        b"featline.names": b"true",
        b"featline.bits": b"20",
        b"featline.n_features": b"1048576",
        b"featline.hash": b"all",
        b"featline.interactions": b"ab\nba",
        b"featline.leave_duplicate_interactions": b"true",
    }
    for path in ["out.arrow", "out.parquet"]:
        assert convert_to_table("1 |a x |b y\n", flags, path).schema.metadata == expected
    duckdb_metadata = duckdb.sql(
        "select key, value from parquet_kv_metadata('out.parquet')"
    ).fetchall()
    assert expected.items() <= dict(duckdb_metadata).items()


def test_names_can_be_dropped():
    row = list_non_null_cells(convert_to_table("1 |a x\n", "--drop names --dtype f32"))[0]
    assert (row["indices"], "names" in row) == ([55432], False)
    assert check_output("convert out.parquet --to svmlight -o -") == b"1 55432:1\n"


@pytest.mark.parametrize(("flags", "codec"), [("", "SNAPPY"), ("--compression zstd", "ZSTD")])
def test_parquet_pages_are_compressed(flags, codec):
    convert_to_table("1 1:1\n", flags)
    assert pq.read_metadata("out.parquet").row_group(0).column(0).compression == codec


@parametrize_table_path
def test_table_may_have_no_rows(path):
    assert convert_to_table("", path=path).num_rows == 0
    assert inspect_rows(path) == []


@parametrize_table_path
@pytest.mark.parametrize(
    "line", [b"1 |a caf\xe9", b"1 |\xe9 x", b"1 '\xe9 | x", b"1 |a x:\xe9", b"1 |a \xc3 \xa9"]
)
def test_invalid_utf8_requires_binary_text(line, path):
    text = b"1 |a x\n" + line + b"\n"
    write_file("in.txt", text)
    assert "in.txt:2" in expect_error(f"convert in.txt -o {path}", "not-utf8")
    assert convert_to_table(text, "--binary-text", path).schema.field("tag").type == pa.binary()
    assert check_output(f"convert {path} --to vw -o -") == text


def write_modified_table(text, flags="", **columns):
    """Convert `text`, replace the cells of `columns`, and write `modified.parquet`."""
    table = convert_to_table(text, flags)
    for name, cells in columns.items():
        field = table.schema.field(name)
        cells = cells if isinstance(cells, pa.Array) else pa.array(cells, field.type)
        table = table.set_column(table.schema.get_field_index(name), name, cells)
    save_table(table, "modified.parquet")


@pytest.mark.parametrize(
    ("columns", "escaped"),
    [
        ({"names": [["New York"]]}, "1 |a New%20York"),
        ({"names": [["rock|pop"]]}, "1 |a rock%7Cpop"),
        ({"names": [["50%\toff"]]}, "1 |a 50%25%09off"),
        ({"names": [["x\n1 | y"]]}, "1 |a x%0A1%20%7C%20y"),
        ({"names": [["x\r"]]}, "1 |a x%0D"),
        ({"names": [["city:New York"]]}, "1 |a city:New%20York"),
        ({"namespaces": [["a:2"]]}, "1 |a%3A2 x"),
        ({"namespaces": [[" a"]]}, "1 |%20a x"),
        ({"tag": ["save_x"]}, "1 '%73ave_x |a x"),
        ({"tag": ["a b|c"]}, "1 'a%20b%7Cc |a x"),
    ],
)
def test_unsafe_text_is_rejected_or_escaped(columns, escaped):
    write_modified_table("1 |a x\n", **columns)
    assert "escape" in expect_error("convert modified.parquet -o out.vw", "unsafe-text")
    assert check_output("convert modified.parquet --escape --to vw -o -").decode() == escaped + "\n"


def test_newline_in_a_comment_is_rejected_or_escaped():
    write_modified_table("1 1:1 # x\n", comment=["x\n2 2:2"])
    expect_error("convert modified.parquet -o out.svm", "unsafe-text")
    assert (
        check_output("convert modified.parquet --escape --to svmlight -o -")
        == b"1 1:1 # x%0A2 2:2\n"
    )


@pytest.mark.parametrize("name", ["zip:1234", "city:nancy", "a:b|c", "a:-", "x\1y"])
def test_name_with_delimiters_round_trips_as_one_feature(name):
    write_modified_table("1 |a x y\n", names=[[name, "y"]])
    check_output("convert modified.parquet --allow feature-as-value -o out.vw")
    assert check_output("diff modified.parquet out.vw --allow feature-as-value") == b""


@pytest.mark.parametrize(
    "columns",
    [
        {"values": [[1.0], [1.0]]},
        {"values": [[1.0], None]},
        {"values": [[1.0], [1.0, None]]},
        {"indices": [[1], [None, 2]]},
        {"names": [["x"], ["x"]]},
        {"fields": [None, [1, 2]]},
    ],
)
def test_inconsistent_list_columns_are_rejected_with_the_row_number(columns):
    write_modified_table("1 | x\n1 | x y\n", **columns)
    assert "modified.parquet:2" in expect_error("stats modified.parquet", "bad-table")


def test_label_with_reordered_struct_fields_is_rejected():
    label = convert_to_table("1:1:0.5 | x\n", "--label cb")["label"].combine_chunks()
    cost = label.type.field("costs").type.value_type
    swapped = pa.list_(pa.struct([cost.field(name) for name in ["action", "prob", "cost"]]))
    label_fields = [
        field.with_type(swapped) if field.name == "costs" else field for field in label.type
    ]
    write_modified_table(
        "1:1:0.5 | x\n", "--label cb", label=pa.array(label.to_pylist(), pa.struct(label_fields))
    )
    assert "`label`" in expect_error("stats modified.parquet", "bad-table")


@parametrize_table_path
@pytest.mark.parametrize(
    ("modify", "message"),
    [
        (lambda table: pa.table({"a": [1]}), "no featline metadata"),
        (lambda table: table.drop_columns("event"), "`event`"),
        (lambda table: table.set_column(0, "label", pa.array(["x"])), "`label`"),
        (lambda table: table.replace_schema_metadata({"featline.version": "2"}), "version 2"),
    ],
)
def test_table_with_an_unsupported_schema_is_rejected(path, modify, message):
    save_table(modify(convert_to_table("1 1:1\n")), path)
    assert message in expect_error(f"stats {path}", "bad-table")


@parametrize_table_path
def test_truncated_or_corrupt_table_never_crashes(path):
    check_output(f"convert {ROOT}/samples/clicks.vw -o {path}")
    original, rng = read_file(path), random.Random(1)
    for size in [12, len(original) // 2, len(original) - 1]:
        write_file(path, original[:size])
        assert path in expect_error(f"stats {path}", "read")
    for _ in range(40):
        offset = rng.randrange(8, len(original))
        write_file(
            path,
            original[:offset]
            + bytes([original[offset] ^ 1 << rng.randrange(8)])
            + original[offset + 1 :],
        )
        result = run_featline(f"convert {path} --to jsonl -o -")
        assert result.returncode == 0 or (result.returncode, path in result.stderr) == (1, True), (
            offset
        )


def assert_round_trip(path, flags, target):
    check_output(f"convert {path} {flags} --binary-text -o out.parquet")
    check_output(f"convert out.parquet --to {target} -o out.txt")
    assert check_output(f"diff {path} out.txt {flags}") == b""


@pytest.mark.parametrize("manifest_row", list_corpus_files("vw"))
def test_vw_corpus_round_trips_through_parquet(manifest_row):
    named_labels_flag = re.search(r"--named_labels \S+|$", manifest_row["vw_flags"])[0].replace(
        "_", "-"
    )
    assert_round_trip(
        manifest_row["path"], f"--label {manifest_row['label']} {named_labels_flag}", "vw"
    )


@pytest.mark.parametrize("manifest_row", list_corpus_files("sparse"))
def test_sparse_corpus_round_trips_through_parquet(manifest_row):
    flags, target = {
        "multilabel": ("--label multilabel", "svmlight"),
        "xc": ("--label multilabel", "svmlight"),
        "unlabelled": ("--label none", "svmlight"),
        "index-only": ("--bare-indices", "svmlight"),
        "libffm": ("", "libffm"),
        "slot:value": ("", "slots"),
        "multislot": ("--format multislot --schema 0:label,1:f32:13,2..27:u64", "multislot"),
    }.get(manifest_row["dialect"], ("", "svmlight"))
    assert_round_trip(manifest_row["path"], flags, target)
