"""`tag --out`, and `tag` with a service's live models."""

import json
import os
import pty
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from click.testing import CliRunner
from tests.stream import papers

import tagengine
from tagengine.features.decision_list import ALL
from tagengine.formats import WRITERS, read_documents
from tagengine.formats.writing.writers import suffix_of
from tagstream.cli import folders, main

CITATION = "Okafor, N. (2019). Tidal marshes. Estuaries, 12(3), 45-67."


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line, status=0, **environment):
    result = CliRunner().invoke(main, line.split(), env=environment, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def make(*names, content=CITATION):
    for path in map(Path, names):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def listing(folder):
    return sorted(str(path.relative_to(folder)) for path in Path(folder).rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("inputs", "outputs"),
    [
        ("a/x.pdf b/y.v2.txt.gz a/../a/x.pdf", "x.xml y.v2.xml"),
        ("x.pdf X.docx y.pdf", "x.pdf.xml X.docx.xml y.xml"),
        ("a/x.pdf b/x.pdf", "a/x.pdf.xml b/x.pdf.xml"),
        ("1/a/x.pdf 2/a/x.pdf x-1.pdf", "x-2.xml x-3.xml x-1.xml"),
        ("out/x.xml out/y.pdf", "x.xml.xml y.xml"),
    ],
)
def test_no_output_takes_the_place_of_another_or_of_an_input(inputs, outputs):
    make(*inputs.split())
    targets = folders.targets(inputs.split(), Path("out"), ".xml")
    assert list(targets.values()) == [Path("out", name) for name in outputs.split()]


def test_an_input_behind_a_link_is_not_overwritten():
    make("out/x.xml")
    Path("x.txt").symlink_to("out/x.xml")
    assert folders.targets(["x.txt"], Path("out"), ".xml") == {Path("x.txt"): Path("out/x.txt.xml")}


@pytest.mark.parametrize("format", ["csv", "parquet"])
def test_a_table_is_the_same_from_several_processes(format, monkeypatch):
    make("a.csv", content="text,Page\n" + "".join(f'"{CITATION}",{page}\n' for page in range(9)))
    monkeypatch.setattr("tagstream.cli.batches.BATCH_DOCUMENTS", 2)
    monkeypatch.setattr("tagstream.cli.batches.SECONDS_ALONE", 0)
    run(f"tag citations a.csv --format {format} --out out --jobs 2")
    rows = list(read_documents([f"out/a.{format}"]))
    assert [(row.text, row.meta["year"], row.meta["meta_Page"]) for row in rows] == [
        (CITATION, "2019", str(page)) for page in range(9)
    ]


def test_parquet_is_not_written_to_a_terminal():
    ours, terminal = pty.openpty()
    command = [sys.executable, "-m", "tagstream", "tag", "citations", "--format", "parquet"]
    done = subprocess.run(command, input=b"", stdout=terminal, stderr=subprocess.PIPE)
    os.close(ours)
    os.close(terminal)
    assert done.returncode == 2 and b"> FILE.parquet" in done.stderr


def test_each_format_has_its_usual_suffix():
    names = ("xml", "jsonl", "jats", "tei", "csl", "bibtex", "ris", "jsonld")
    suffixes = [suffix_of(WRITERS[name]) for name in names]
    assert suffixes == [".xml", ".jsonl", ".xml", ".xml", ".json", ".bib", ".ris", ".json"]


@pytest.mark.parametrize("seconds_alone", [60, 0], ids=["one process", "several"])
def test_a_bad_file_is_named_and_the_rest_go_on(monkeypatch, seconds_alone):
    monkeypatch.setattr(folders, "SECONDS_ALONE", seconds_alone)
    make("in/a.txt", "in/more/z.txt")
    make("in/b.txt", content=CITATION.encode() + b"\n\xff")
    make("in/c.txt", content="\n")
    make("in/out/b.xml", content="earlier")
    result = run("tag citations in --out in/out --jobs 2", status=1)
    assert result.stderr.splitlines() == [
        "in/b.txt, line 2: this is not UTF-8 text; save the file as UTF-8",
        "in/c.txt: the file holds no text",
        "Error: 2 inputs could not be tagged. Wrote 2 files to in/out.",
    ]
    assert listing("in/out") == ["a.xml", "b.xml", "more/z.xml"]
    assert Path("in/out/b.xml").read_text() == "earlier"
    assert Path("in/out/a.xml").read_text() == run("tag citations in/a.txt").stdout
    assert "give files" in run("tag citations --out out", status=2).stderr


def test_a_terminal_shows_progress():
    make("a.txt", "b.txt")
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "tagstream", "tag", "citations", "a.txt", "b.txt", "--out", "out"]
    with subprocess.Popen(command, stderr=theirs, env=os.environ | {"TERM": "xterm"}) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError), os.fdopen(ours, "rb", 0) as terminal:
            while more := terminal.read(4096):
                shown += more
    assert process.returncode == 0 and b"100%" in shown and b"Wrote 2 files" in shown


def test_live_models_serve_every_stage_unless_a_file_is_given():
    make("a.txt")
    example = tagengine.Example(
        "Okafor, N.", [tagengine.Span(0, 6, "family"), tagengine.Span(8, 10, "given")]
    )
    live = tagengine.train([example] * 5, "names", features=ALL)
    live.save("live.model")
    (other := tagengine.load_model("names")).save("other.model")
    run("models publish live.model --data-dir data")

    def stage_model(options, **environment):
        message = json.loads(run(f"tag citations a.txt --format jsonl {options}", **environment).stdout)
        return {stage["model"] for stage in message["stages"]}

    assert (
        stage_model("--data-dir data") == stage_model("--live", TAGSTREAM_DATA_DIR="data") == {live.version}
    )
    assert stage_model("", TAGSTREAM_DATA_DIR="data") == {other.version}
    assert stage_model("--data-dir data --stage other.model") == {other.version}
    assert live.version in run("tag names a.txt --format jsonl --data-dir data").stdout
    assert "does not exist" in run("tag citations a.txt --live", status=1).stderr


def test_papers_go_to_a_folder_or_in_order_to_standard_output():
    make("a.pdf", "d.pdf", content=papers.pdf())
    make("b.docx", content=papers.docx())
    make("c.pdf", content=papers.DAMAGED)
    line = "tag manuscript a.pdf b.docx c.pdf d.pdf --format jsonl"
    assert "c.pdf: the PDF is damaged" in run(f"{line} --out out --jobs 1", status=1).stderr
    assert listing("out") == ["a.jsonl", "b.jsonl", "d.jsonl"]
    stopped = run(line, status=1)
    assert "c.pdf: the PDF is damaged" in stopped.stderr
    assert stopped.stdout == Path("out/a.jsonl").read_text() + Path("out/b.jsonl").read_text()
    make("m.jsonl", content=json.dumps(papers.message(papers.pdf(), "a.pdf")))
    assert run("tag manuscript m.jsonl --format jsonl").stdout == Path("out/a.jsonl").read_text()


def test_what_a_format_requires_and_the_documents_lack_is_counted():
    make("a.txt", "b.txt", content="Cook\nWe need a cook.")
    result = run("tag postings a.txt b.txt --format jsonld")
    assert len(json.loads(result.stdout)) == 2
    assert "datePosted (2 documents)" in result.stderr
