"""A table is readable after another tool has rewritten it with any codec or encoding.

A test rewrites the fixture `table`, and asserts that the copy converts back to `TEXT`. Use
`ParquetEditor` for layouts that no installed writer produces.
"""

import duckdb
import parquet_editor
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import check_output, expect_error, read_file, write_file
from parquet_editor import ParquetEditor
from pyarrow import feather

TEXT = "".join(
    f"{row % 2} 'row{row} |a " + " ".join(f"x{row * index}" for index in range(row % 7 + 1)) + "\n"
    for row in range(500)
).encode()
CODECS = ["none", "snappy", "gzip", "lz4", "brotli", "zstd"]


@pytest.fixture
def table():
    write_file("in.vw", TEXT)
    check_output("convert in.vw -o in.parquet")
    return pq.read_table("in.parquet")


def convert_to_text(path):
    return check_output(f"convert {path} --to vw -o -")


@pytest.mark.parametrize("compression", [None, "zstd"], ids=["default", "zstd"])
def test_compressed_feather_is_read(table, compression):
    feather.write_feather(table, "copy.feather", compression=compression, chunksize=200)
    assert convert_to_text("copy.feather") == TEXT


@pytest.mark.parametrize("page_version", ["1.0", "2.0"])
@pytest.mark.parametrize("codec", CODECS)
def test_every_parquet_codec_is_read(table, codec, page_version):
    page_options = {"data_page_size": 500, "write_batch_size": 50, "write_page_checksum": True}
    pq.write_table(
        table,
        "copy.parquet",
        200,
        compression=codec,
        data_page_version=page_version,
        **page_options,
    )
    assert convert_to_text("copy.parquet") == TEXT


@pytest.mark.parametrize("page_version", ["1.0", "2.0"])
@pytest.mark.parametrize("encoding", ["DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY"])
def test_delta_encoded_strings_are_read(table, encoding, page_version):
    encodings = dict.fromkeys(["tag", "comment", "names.list.element"], encoding)
    options = {"use_dictionary": False, "column_encoding": encodings}
    pq.write_table(table, "copy.parquet", data_page_version=page_version, **options)
    assert convert_to_text("copy.parquet") == TEXT


@pytest.mark.parametrize("codec", CODECS[1:])
@pytest.mark.parametrize("writer", ["duckdb", "polars"])
def test_other_parquet_writers_are_read(table, writer, codec):
    metadata = {key.decode(): value.decode() for key, value in table.schema.metadata.items()}
    if writer == "polars":
        # Polars would declare large lists, which are not in the schema.
        metadata["ARROW:schema"] = pq.read_metadata("in.parquet").metadata[b"ARROW:schema"].decode()
        polars.from_arrow(table).write_parquet("copy.parquet", compression=codec, metadata=metadata)
    else:
        options = f"compression {codec}, parquet_version v2, kv_metadata {metadata}"
        duckdb.sql(f"copy (from 'in.parquet') to 'copy.parquet' ({options})")
    assert convert_to_text("copy.parquet") == TEXT


def compress_hadoop_lz4(data):
    """Compress `data` in Hadoop's LZ4 framing, as two frames of two blocks each."""
    middle, framed = len(data) // 2, b""
    for frame in filter(None, [data[:middle], data[middle:]]):
        framed += len(frame).to_bytes(4, "big")
        for part in filter(None, [frame[:10], frame[10:]]):
            block = pa.compress(part, "lz4_raw", asbytes=True)
            framed += len(block).to_bytes(4, "big") + block
    return framed


@pytest.mark.parametrize(
    "compress",
    [compress_hadoop_lz4, lambda data: pa.compress(data, "lz4_raw", asbytes=True)],
    ids=["framed", "unframed"],
)
def test_deprecated_lz4_codec_is_read(table, compress):
    pq.write_table(table, "copy.parquet", compression="none", data_page_version="1.0")
    editor = ParquetEditor(read_file("copy.parquet"))
    for column, pages in editor.pages.items():
        editor.chunks[column][parquet_editor.CODEC][1] = 5
        for index, (_, data) in enumerate(pages):
            editor.set_page_data(column, index, compress(data), len(data))
    write_file("copy.parquet", editor.encode())
    assert convert_to_text("copy.parquet") == TEXT


@pytest.mark.parametrize("codec", CODECS)
def test_page_header_fields_may_have_any_order(table, codec):
    pq.write_table(table, "copy.parquet", compression=codec)
    editor = ParquetEditor(read_file("copy.parquet"))
    for pages in editor.pages.values():
        for page in pages:
            page[0] = dict(reversed(page[0].items()))
    write_file("copy.parquet", editor.encode())
    assert convert_to_text("copy.parquet") == TEXT


@pytest.mark.parametrize("page_index", [0, 1], ids=["dictionary", "data"])
def test_page_checksums_are_verified(table, page_index):
    pq.write_table(table, "copy.parquet", compression="none", write_page_checksum=True)
    editor = ParquetEditor(read_file("copy.parquet"))
    data = editor.pages["label"][page_index][1]
    editor.set_page_data("label", page_index, data[:-1] + bytes([data[-1] ^ 1]))
    write_file("copy.parquet", editor.encode())
    assert "checksum" in expect_error("stats copy.parquet", "read")


@pytest.mark.parametrize("suffix", ["arrow", "parquet"])
def test_part_with_only_empty_batches_is_skipped(table, suffix, tmp_path):
    # The metadata of an empty part may differ from that of the other parts.
    schema = table.schema.with_metadata(table.schema.metadata | {b"featline.hash_seed": b"5"})
    empty = pa.RecordBatch.from_pylist([], schema)
    (tmp_path / "parts").mkdir()
    open_writer = pa.ipc.new_file if suffix == "arrow" else pq.ParquetWriter
    with open_writer(f"parts/0.{suffix}", schema) as writer:
        writer.write_batch(empty)
    with open_writer(f"parts/1.{suffix}", table.schema) as writer:
        writer.write_batch(pa.RecordBatch.from_pylist([], table.schema))
        writer.write_table(table)
    assert convert_to_text("parts") == TEXT
