"""Documents from tables, folders and gzip."""

import gzip
from pathlib import Path

import pytest

from tagengine.core.documents import Document
from tagengine.core.errors import InputError
from tagengine.formats import Hints, read_documents
from tagengine.formats.source import MAX_RECORD_LENGTH

TABLE = 'id,text,page\na1,"Ng, ""Ice""\nand snow",3\n,Tromsø,\n'
ROWS = [Document('Ng, "Ice"\nand snow', "a1", meta={"page": "3"}), Document("Tromsø", meta={"page": ""})]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(content, name="input.csv", **hints):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_documents([name], hints=Hints(**hints)))


@pytest.mark.parametrize(
    "content",
    [
        TABLE,
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        "References\nExported in March, 2025\n\n" + TABLE + ",,\n\n",
        TABLE.replace("id,text", " ID , Text "),
        TABLE.replace("text", "Reference"),
        *(TABLE.replace(",", separator).replace(f"Ng{separator}", "Ng,") for separator in ";\t|"),
    ],
)
def test_tables_give_the_same_documents_however_they_were_saved(content):
    assert read(content) == ROWS


def test_a_table_is_recognised_by_its_header_or_inside_gzip():
    assert read(TABLE, "input") == read(gzip.compress(TABLE.encode()), "INPUT.CSV.GZ") == ROWS


def test_a_single_column_needs_no_quotes():
    assert read('text\nOslo, Norway\n"Lima; Peru"\n') == [Document("Oslo, Norway"), Document("Lima; Peru")]


def test_columns_can_be_named():
    assert read("key,Advert\n7,Cook\n", "input", text_column="advert", id_column="KEY") == [
        Document("Cook", "7")
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,body\n", "line 1: found no header.*--text-column"),
        ("body,description\n1,2\n", "line 1: the text could be in 'body' or 'description'"),
        ("text,a,A\n1,2,3\n", "line 1: two columns are named 'a'"),
        ('id,text\n1,"a\nb"\n2,Oslo, Norway\n', "line 4: the row has more cells"),
        ("id,text\n1\n", "line 2: the row ends before"),
        ('id,text\n1,"open\n2,b\n', "line 2: broken CSV"),
    ],
)
def test_errors_name_the_file_line_and_cause(content, message):
    with pytest.raises(InputError, match=f"input.csv, {message}"):
        read(content)


@pytest.mark.parametrize(
    "text",
    [
        "[1] Ng, A.",
        "[{Ng}, 2020]",
        "<1> Ng, A.",
        "<!-- draft --> Ng",
        "<!DOCTYPE html><p>Cook</p>",
        '<?xml version="1.0"?><html><p>Cook</p></html>',
        '<article class="job"><h1>Cook</h1></article>',
        "<1.2@host.example>\nSubject: <b>talk</b>",
        "# " * 100 + "x",
        '",' * 100,
        "Some words, text, more\nLi O",
    ],
)
def test_text_that_only_resembles_a_format_stays_as_it_is(text):
    assert [document.text for document in read(text, "input")] == text.splitlines()


def test_folders_are_read_in_order_without_hidden_files():
    for name in "in/b.txt", "in/a/z.txt", "in/.hidden", "in/.git/config", "in/c.txt":
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(Path(name).stem)
    Path("in/loop").symlink_to(".")
    expected = [Document(name[-1], f"in/{name}.txt", type="plain") for name in ("a/z", "b", "c")]
    assert list(read_documents(["in"], "none")) == expected


def test_an_empty_folder_is_reported():
    with pytest.raises(InputError, match="holds no files"):
        list(read_documents(["."]))


def test_damaged_or_inflated_gzip_is_refused():
    with pytest.raises(InputError, match="cut short"):
        read(gzip.compress(TABLE.encode())[:-12], "input.gz")
    with pytest.raises(InputError, match="over 200 times"):
        read(gzip.compress((b" " * 99_999 + b"\n") * (MAX_RECORD_LENGTH // 50_000)), "input.gz")
