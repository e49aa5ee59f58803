"""Workbooks and Parquet as input."""

import gzip
import zipfile
from datetime import date, datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import tagengine
from tagengine import InputError
from tagengine.formats import Hints, read_documents, read_examples
from tagengine.formats.paths import Paths
from tagengine.formats.reading import workbooks
from tagstream.cli import send

COLUMNS = {
    "ID": [12.0, None, 14.0],
    " Job_Description": ["Cook\r\nwanted ", None, "Driver"],
    "Seen": [datetime(2024, 1, 2), None, datetime(2024, 1, 2, 10, 30)],
    "Open": [True, None, None],
}
ROWS = [list(COLUMNS), *zip(*COLUMNS.values(), strict=True)]
EXPECTED = [
    ("12", "Cook\nwanted", {"Seen": "2024-01-02", "Open": "TRUE"}),
    ("14", "Driver", {"Seen": "2024-01-02T10:30:00", "Open": ""}),
]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save("a.xlsx")
    return "a.xlsx"


def parquet(columns=COLUMNS, **options):
    pq.write_table(pa.table(columns), "a.parquet", **options)
    return "a.parquet"


def read(path, **hints):
    return [(each.id, each.text, each.meta) for each in read_documents([path], "none", Hints(**hints))]


EITHER = pytest.mark.parametrize("make", [lambda: workbook(jobs=[["Export"], [], *ROWS]), parquet])


@EITHER
def test_a_table_reads_as_csv_does_under_any_name(make, tmp_path):
    content = (tmp_path / make()).read_bytes()
    (tmp_path / "bare").write_bytes(content)
    (tmp_path / "packed").write_bytes(gzip.compress(content))
    assert read(make()) == read("bare") == read("packed") == EXPECTED


@EITHER
def test_refusals_name_their_cause(make, tmp_path):
    path = tmp_path / make()
    with pytest.raises(InputError, match="column named 'advert'"):
        read(path, text_column="advert")
    with pytest.raises(InputError, match="not labelled examples"):
        list(read_examples([path]))
    with pytest.raises(InputError, match="a document in each row"):
        tagengine.read(path.read_bytes())
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(InputError, match=r"a\.\w+: this is not .* damaged"):
        read(path)


@EITHER
def test_columns_may_state_values(make):
    hints = Hints(paths=Paths(fields={"date_posted": "seen"}, text_type="plain"))
    first = next(read_documents([make()], hints=hints))
    assert (first.fields, first.type) == ({"date_posted": "2024-01-02"}, "plain")
    with pytest.raises(InputError, match="no column is named 'Role'"):
        read(make(), paths=Paths(fields={"title": "Role"}))


@EITHER
def test_send_sends_rows_even_for_a_task_that_takes_whole_files(make):
    assert [each.id for each in send._messages([make()], "none", Hints())] == ["12", "14"]


def test_every_visible_sheet_with_text_is_read():
    path = workbook(notes=[["Made by"]], a=[["text"], ["x"]], hidden=[["text"], ["h"]], b=[["Text"], ["y"]])
    assert read(path) == [(None, "x", {"sheet": "a"}), (None, "y", {"sheet": "b"})]


def test_sheets_that_disagree_need_a_choice():
    path = workbook(jobs=[["body"], ["x"]], key=[["field", "description"], ["body", "The advert"]])
    with pytest.raises(InputError, match="'body' of the sheet 'jobs' or 'description' of the sheet 'key'"):
        read(path)
    assert read(path, text_column="body") == [(None, "x", {})]


def test_an_error_names_its_sheet_and_row():
    with pytest.raises(InputError, match="sheet 'jobs', row 2: two columns are named"):
        read(workbook(jobs=[[], ["text", "a", "A"]]))


def test_workbooks_past_the_limits(monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "text", "far"
    book.save("far.xlsx")
    with pytest.raises(InputError, match=r"too large|MiB"):
        read("far.xlsx")
    monkeypatch.setattr(workbooks, "MAX_BYTES", 100)
    with pytest.raises(InputError, match="may have 100 bytes"):
        read("far.xlsx")


def test_a_word_file_that_holds_a_workbook_is_word():
    with zipfile.ZipFile("a.docx", "w") as archive:
        archive.writestr("word/document.xml", "<document><body><p><r><t>Hi</t></r></p></body></document>")
        archive.write(workbook(jobs=ROWS), "word/embeddings/a.xlsx")
    assert [text for _, text, _ in read("a.docx")] == ["Hi"]


def test_parquet_types():
    columns = {
        "text": [b"caf\xc3\xa9"],
        "id": [2**60 + 1],
        "at": pa.array([1_000_000_001], pa.timestamp("ns")),
        "short": pa.array([0.1], pa.float32()),
        "gap": [float("nan")],
        "days": [[date(2024, 1, 2)]],
    }
    meta = {"at": "1970-01-01T00:00:01", "short": "0.1", "gap": "", "days": '["2024-01-02"]'}
    assert read(parquet(columns)) == [(str(2**60 + 1), "café", meta)]


def test_parquet_that_unpacks_too_far(monkeypatch):
    monkeypatch.setattr("tagengine.formats.reading.parquet.MAX_RECORD_LENGTH", 0)
    with pytest.raises(InputError, match="unpacks to over 200 times"):
        read(parquet({"text": ["a" * 10**6]}, compression="zstd"))


def test_text_may_begin_as_parquet_does(tmp_path):
    (tmp_path / "a.txt").write_text("PAR1 signalling")
    assert read("a.txt") == [("a.txt", "PAR1 signalling", {})]
