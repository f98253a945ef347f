"""File listing and partitioning for the Spark data source, through `pyarrow.fs`."""

import gzip
import os

import pyarrow.fs
import pytest

import featline
from featline._filesystem import (
    find_reference_index,
    find_remote_side_file,
    list_locations,
    list_path,
    partition_files,
)
from featline._options import parse_options
from featline._read_spec import ReadSpec


@pytest.mark.parametrize("partition_bytes", [300, 5000, 10**6])
def test_partitions_contain_each_row_once(partition_bytes, write_file, tmp_path, generate_rows):
    lines = generate_rows(400).splitlines(keepends=True)
    write_file(b"".join(lines[:100]), "data/day_9/a")
    write_file(b"", "data/day_9/b")
    write_file(gzip.compress(b"".join(lines[100:200])), "data/day_10/a")
    write_file(b"".join(lines[200:]), "data/day_10.svm")
    for name in ("_SUCCESS", ".hidden/a", "day_10.svm.query", "notes.md"):
        write_file(b"junk", f"data/{name}")
    filesystem = pyarrow.fs.SubTreeFileSystem(str(tmp_path), pyarrow.fs.LocalFileSystem())
    labels = []
    for partition in partition_files(
        list_path(filesystem, "data", parse_options({"exclude": "*.md"})), partition_bytes
    ):
        sources = [listed_file.create_source() for listed_file in partition.files]
        labels += featline.load(sources, byte_range=partition.byte_range).y.tolist()
    assert labels == list(range(400))


def list_names(location, root):
    listed_files = list_locations([location], parse_options({}))
    return [os.path.relpath(listed_file.path, root) for listed_file in listed_files]


@pytest.mark.parametrize(
    ("location", "expected"),
    [
        ("file://{root}/sp ace", ["sp ace/a"]),
        ("file://{root}/sp%20ace", ["sp ace/a"]),
        ("file://{root}/t=00%3A00", ["t=00%3A00/a"]),
        ("file://{root}/t=00:00", ["t=00:00/a"]),
        ("file://{root}/*.svm", ["#é.svm", "b.svm"]),
        ("file:{root}/?.svm", ["b.svm"]),
        ("file://localhost{root}/#é.svm", ["#é.svm"]),
    ],
)
def test_file_uris_are_literal_paths_or_globs(location, expected, write_file, tmp_path):
    for name in ("sp ace/a", "t=00%3A00/a", "t=00:00/a", "#é.svm", "b.svm"):
        write_file(b"1 1:1\n", name)
    assert list_names(location.format(root=tmp_path), tmp_path) == expected


@pytest.mark.parametrize("path", ["sp ace", "t=00%3A00", "a#b"])
def test_path_of_a_remote_uri_is_literal(path):
    # pyarrow's `mock` file system is in memory, and empty.
    with pytest.raises(FileNotFoundError, match=path):
        list_locations([f"mock:///{path}"], parse_options({}))


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links")
@pytest.mark.parametrize("suffix", ["", "/*"])
def test_symlinks_add_no_files(suffix, write_file, tmp_path):
    write_file(b"1 1:1\n", "day1/a")
    (tmp_path / "current").symlink_to("day1")
    assert list_names(f"{tmp_path}{suffix}", tmp_path) == ["day1/a"]


def test_reference_is_the_first_file_with_rows(write_file, tmp_path):
    for index, content in enumerate([b"", gzip.compress(b""), b"# note\n"]):
        write_file(content, str(index))
    for index, content in enumerate([b"", b"1 |a x\n", b"1 |a y\n"], 3):
        featline.convert(content, tmp_path / f"{index}.parquet")
    assert find_reference_index(list_locations([str(tmp_path)], parse_options({}))) == 4


@pytest.mark.parametrize("is_local", [True, False])
def test_file_must_keep_its_listed_size(is_local, write_file, tmp_path):
    filesystem = pyarrow.fs.LocalFileSystem()
    filesystem = filesystem if is_local else pyarrow.fs.SubTreeFileSystem("/", filesystem)
    [listed_file] = list_path(filesystem, write_file(b"1 1:78"), parse_options({}))
    write_file(b"1 1:789\n")
    with pytest.raises(featline.ParseError, match="from 6 to 8 bytes"):
        featline.load(listed_file.create_source())


@pytest.mark.parametrize(
    ("data_name", "side_file_name", "is_side_file"),
    [
        ("a.svm", "a.svm.query", True),
        ("a.svm", "a.weight", False),
        ("a.svm.gz", "a.svm.gz.init", True),
        ("a.svm.gz", "a.svm.weight", True),
        ("a.svm.gz", "a.svm.weight.gz", True),
        ("a.svm.gz", "a.svm.position", False),
    ],
)
def test_remote_side_files_match_the_library(
    data_name, side_file_name, is_side_file, write_file, tmp_path
):
    path = write_file(b"1 1:1\n", f"data/{data_name}")
    write_file(b"1\n", f"data/{side_file_name}")
    assert ReadSpec(path, {}).detect_metadata()["has_side_files"] == is_side_file
    filesystem = pyarrow.fs.SubTreeFileSystem(str(tmp_path), pyarrow.fs.LocalFileSystem())
    side_file = find_remote_side_file(list_path(filesystem, "data", parse_options({})))
    assert side_file == (f"data/{side_file_name}" if is_side_file else None)
