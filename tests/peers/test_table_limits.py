"""A table's memory use and batch sizes depend on its data, not on the counts that it declares.

To test another count, set it to `HUGE` with `open_editor`, and pass the encoded file to
`assert_rejected`, which reads it with 512 MiB of address space.
"""

import functools
import itertools
import resource
import struct
import sys

import numpy as np
import parquet_editor
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import check_output, expect_error, get_stats, read_file, run_featline, write_file
from parquet_editor import ParquetEditor
from pyarrow import feather

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="requires RLIMIT_AS")

HUGE = 1 << 30
FRAME_MAGICS = [b"\x04\x22\x4d\x18", b"\x28\xb5\x2f\xfd"]  # LZ4 and zstd
TEXT = b"1 'first |a x:2 y\n0 'second |b z\n"


def limit_memory():
    resource.setrlimit(resource.RLIMIT_AS, (512 << 20, 512 << 20))


@pytest.fixture
def table():
    write_file("in.vw", TEXT)
    check_output("convert in.vw -o in.parquet")
    return pq.read_table("in.parquet")


def open_editor(table, data_page_version="1.0", **options):
    pq.write_table(table, "copy.parquet", data_page_version=data_page_version, **options)
    return ParquetEditor(read_file("copy.parquet"))


def assert_rejected(data, code="read"):
    write_file("corrupt", data)
    return expect_error("stats corrupt", code, preexec_fn=limit_memory)


def assert_rejected_or_intact(data, context):
    write_file("corrupt", data)
    result = run_featline("convert corrupt --to vw -o -", preexec_fn=limit_memory)
    is_rejected = result.returncode == 1 and "corrupt" in result.stderr
    assert is_rejected or (result.returncode, result.stdout) == (0, TEXT), (context, result.stderr)
    assert "out-of-memory" not in result.stderr, context


def generate_huge_varint_variants(encode):
    """Yield `encode(transform)` once per encoded number, with that number replaced by `HUGE`."""

    def replace_number(target_index, counter, number):
        return HUGE if next(counter) == target_index else number

    for target_index in itertools.count():
        counter = itertools.count()
        data = encode(functools.partial(replace_number, target_index, counter))
        if next(counter) <= target_index:
            return
        yield data


@pytest.mark.parametrize("page_version", ["1.0", "2.0"])
def test_huge_varint_in_a_page_header_is_rejected_or_ignored(table, page_version):
    editor = open_editor(table, data_page_version=page_version, write_statistics=["tag"])
    for index, data in enumerate(generate_huge_varint_variants(editor.encode)):
        assert_rejected_or_intact(data, index)


def test_huge_varint_in_the_footer_is_rejected_or_ignored(table):
    editor = open_editor(table, write_statistics=["tag"])
    variants = generate_huge_varint_variants(
        lambda transform: editor.encode(transform_footer=transform)
    )
    for index, data in enumerate(variants):
        assert_rejected_or_intact(data, index)


@pytest.mark.parametrize("column", ["label", "indices", "names"])
def test_huge_dictionary_is_rejected(table, column):
    editor = open_editor(table)
    editor.pages[column][0][0][parquet_editor.DICTIONARY_HEADER][1][
        parquet_editor.PAGE_VALUE_COUNT
    ][1] = HUGE
    assert f"{HUGE} values" in assert_rejected(editor.encode())


@pytest.mark.parametrize("codec", ["snappy", "gzip", "lz4", "brotli", "zstd"])
def test_huge_uncompressed_size_is_rejected(table, codec):
    editor = open_editor(table, compression=codec)
    editor.pages["values"][1][0][parquet_editor.UNCOMPRESSED_SIZE][1] = HUGE
    assert f"{HUGE} bytes" in assert_rejected(editor.encode())


def test_huge_size_in_both_page_header_and_snappy_preamble_is_rejected(table):
    editor = open_editor(table, compression="snappy")
    data = parquet_editor.encode_varint(HUGE) + editor.pages["values"][1][1][1:]
    editor.set_page_data("values", 1, data, HUGE)
    assert_rejected(editor.encode())


@pytest.mark.parametrize(
    ("encoding", "sequence_index"),
    [("DELTA_LENGTH_BYTE_ARRAY", 0), ("DELTA_BYTE_ARRAY", 0), ("DELTA_BYTE_ARRAY", 1)],
)
def test_huge_count_of_delta_encoded_lengths_is_rejected(table, encoding, sequence_index):
    options = {"compression": "none", "use_dictionary": False, "column_encoding": {"tag": encoding}}
    editor = open_editor(table, **options)
    # The block size, the number of miniblocks and the number of values.
    header = b"\x80\x01\x04\x02"
    parts = editor.pages["tag"][0][1].split(header)
    before, after = parts[: sequence_index + 1], parts[sequence_index + 1 :]
    huge_header = parquet_editor.encode_varint(HUGE) + b"\x01" + parquet_editor.encode_varint(HUGE)
    editor.set_page_data("tag", 0, header.join(before) + huge_header + header.join(after))
    assert_rejected(editor.encode())


def test_row_that_exceeds_memory_is_an_error(table):
    editor = open_editor(table, compression="none")
    # Run-length encoded repetition levels: one 0, and then only 1s.
    levels = b"\x02\x00" + parquet_editor.encode_varint((HUGE - 1) << 1) + b"\x01"
    editor.set_page_data("values", 1, (struct.pack("<I", len(levels)) + levels) * 2)
    editor.pages["values"][1][0][parquet_editor.DATA_HEADER][1][parquet_editor.PAGE_VALUE_COUNT][
        1
    ] = HUGE
    assert_rejected(editor.encode())
    editor.chunks["values"][parquet_editor.VALUE_COUNT][1] = HUGE
    assert_rejected(editor.encode(), "out-of-memory")


@pytest.mark.parametrize("row_count", [0, 1, 3])
def test_incorrect_row_count_is_rejected(table, row_count):
    editor = open_editor(table)
    editor.footer[parquet_editor.FILE_ROW_COUNT][1] = row_count
    assert_rejected(editor.encode())
    editor.row_group[parquet_editor.GROUP_ROW_COUNT][1] = row_count
    assert_rejected(editor.encode())


def test_extra_fixed_size_column_is_not_decoded(table):
    table = table.append_column("extra", pa.nulls(2, pa.binary(12345)))
    editor = open_editor(table)
    data = editor.encode(transform_footer=lambda number: HUGE if number == 12345 else number)
    assert_rejected_or_intact(data, "type_length")


@pytest.mark.parametrize("compression", ["uncompressed", "lz4", "zstd"])
def test_huge_length_in_an_arrow_file_is_rejected_or_ignored(table, compression):
    feather.write_feather(table, "copy.arrow", compression=compression)
    data = read_file("copy.arrow")
    reader = pa.ipc.MessageReader.open_stream(data[8:])
    _schema, batch = reader.read_next_message(), reader.read_next_message()
    body_start = data.index(batch.body.to_pybytes())
    body = range(body_start, body_start + batch.body.size)
    for offset in range(data.index(batch.metadata.to_pybytes()), len(data) - 16, 8):
        # A length is a small 64-bit integer. In the body, one precedes each compressed frame.
        number, following = struct.unpack_from("<q4s", data, offset)
        if 0 < number < len(data) and (offset not in body or following in FRAME_MAGICS):
            corrupt = data[:offset] + struct.pack("<q", HUGE) + data[offset + 8 :]
            assert_rejected_or_intact(corrupt, offset)


def make_table(row_lengths):
    """Return an SVMlight table whose entries are all `1:1`."""
    write_file("in.svm", "1 1:1\n")
    check_output("convert in.svm --force -o in.parquet")
    table = pq.read_table("in.parquet").take(np.zeros(len(row_lengths), int))
    offsets = np.cumsum([0, *row_lengths], dtype=np.int32)
    for name in ["indices", "values"]:
        items = pa.repeat(table[name][0][0], offsets[-1])
        column = pa.ListArray.from_arrays(offsets, items)
        table = table.set_column(table.schema.get_field_index(name), name, column)
    return table


def count_batch_entries(path):
    """Return the number of entries in each batch of the file's conversion to Arrow."""
    check_output(f"convert {path} --force -o out.arrow")
    file = pa.ipc.open_file(pa.memory_map("out.arrow"))
    batches = map(file.get_batch, range(file.num_record_batches))
    return [len(batch["indices"].flatten()) for batch in batches]


@pytest.mark.parametrize("codec", ["snappy", "gzip", "lz4", "brotli", "zstd"])
def test_maximum_compression_ratio_is_accepted(table, codec):
    comments = pa.array(["x" * (20 << 20), None])
    table = table.set_column(table.schema.get_field_index("comment"), "comment", comments)
    pq.write_table(table, "copy.parquet", compression=codec, write_statistics=False)
    assert get_stats("copy.parquet")["rows"] == 2


@pytest.mark.parametrize("page_version", ["1.0", "2.0"])
@pytest.mark.parametrize("row_group_size", [30_000, None], ids=["two row groups", "one row group"])
@pytest.mark.parametrize("long_rows_start", [0, 30_000], ids=["long first", "long last"])
def test_skewed_rows_yield_batches_of_bounded_size(long_rows_start, row_group_size, page_version):
    row_lengths = [1] * 30_000
    row_lengths[long_rows_start:long_rows_start] = [20_000] * 100
    table = make_table(row_lengths)
    pq.write_table(table, "skewed.parquet", row_group_size, data_page_version=page_version)
    entry_counts = count_batch_entries("skewed.parquet")
    assert sum(entry_counts) == sum(row_lengths)
    assert len(entry_counts) < 100 and max(entry_counts) < 400_000


def test_long_repeated_strings_yield_batches_of_bounded_size():
    table = make_table([1] * 300)
    comments = pa.repeat("x" * 100_000, 300)
    table = table.set_column(table.schema.get_field_index("comment"), "comment", comments)
    pq.write_table(table, "comments.parquet")
    assert max(count_batch_entries("comments.parquet")) < 20


def test_many_small_files_are_coalesced_into_few_batches(tmp_path):
    (tmp_path / "parts").mkdir()
    for index in range(3000):
        write_file(f"parts/{index}.svm", f"{index} 1:1\n")
    assert len(count_batch_entries("parts")) <= 3
    assert len(read_file("out.arrow")) < 3000 * 100
    assert feather.read_table("out.arrow")["label"].to_pylist() == list(range(3000))
