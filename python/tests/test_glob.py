"""A glob reads each file once."""

import os
from pathlib import Path

import pytest

import featline

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs symbolic links")


@pytest.fixture(autouse=True)
def day_directories(write_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_file(b"1 1:1\n", "day1/a.svm")
    write_file(b"2 1:1\n", "day2/a.svm")


@pytest.mark.parametrize("pattern", ["*", "*/", "*/*.svm", "**/*.svm", "**", "./*", "{root}/*"])
@pytest.mark.parametrize(
    ("link", "target"),
    [
        ("latest", "day1"),
        ("current", "day2"),
        ("latest.svm", "day1/a.svm"),
        ("current/a.svm", "../day2/a.svm"),
        ("day1/b.svm", "a.svm"),
    ],
)
def test_symlinks_add_no_rows(pattern, link, target, tmp_path):
    Path(link).parent.mkdir(exist_ok=True)
    Path(link).symlink_to(target)
    data = featline.load(pattern.format(root=tmp_path))
    assert data.y.tolist() == [1, 2]
    assert [os.path.relpath(path) for path in data.files] == ["day1/a.svm", "day2/a.svm"]


def test_file_matched_only_through_symlinks_is_read_once():
    for link in ("link1", "link2"):
        Path(link).symlink_to("day2")
    assert featline.load("link*").y.tolist() == [2]


def test_explicit_duplicates_and_hard_links_are_read():
    os.link("day1/a.svm", "day1/b.svm")
    assert featline.load(["day1/*", "day1/a*"]).y.tolist() == [1, 1, 1]
