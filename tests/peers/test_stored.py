"""Backward compatibility: files written by an earlier release must still be readable.

Never regenerate or edit a file in `stored/`. For a new version of the table format, add a directory
with its tables and, under the same stems, the texts that they were written from.
"""

import pytest
from helpers import ROOT, check_output, read_file

STORED_DIRECTORY = ROOT / "tests/peers/stored/version-1"


@pytest.mark.parametrize("table", ["clicks.parquet", "flowers.arrow", "news.parquet"])
def test_stored_table_converts_to_its_original_text(table):
    text_path = next(
        path for path in STORED_DIRECTORY.glob(table.split(".")[0] + ".*") if path.name != table
    )
    check_output(f"convert {STORED_DIRECTORY / table} -o {text_path.name}")
    assert read_file(text_path.name) == read_file(text_path)


def test_stored_vocabulary_yields_the_same_columns():
    command = f"convert {STORED_DIRECTORY}/clicks.vw --drop tags,weights --to svmlight -o -"
    assert check_output(
        f"{command} --vocabulary {STORED_DIRECTORY}/vocabulary.txt"
    ) == check_output(f"{command} --build-vocabulary")
