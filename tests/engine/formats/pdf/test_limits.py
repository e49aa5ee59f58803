import os
import random
import signal
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from reportlab.lib.pdfencrypt import StandardEncryption
from tests.children import children
from tests.pdfs import by_hand, column, pdf, picture, text

import tagengine
from tagengine import InputError, OutageError
from tagengine.formats.reading import files, isolation
from tagengine.formats.reading import pdf as reader
from tagstream.runtime.pool import Pool

PROSE = column(["These words are printed on the page as ordinary text."] * 10, y=200)
GOOD = pdf([text("Good")])
SCAN = [
    picture(),
    text("Downloaded from the archive on 3 May. All use is subject to its terms. " * 2, y=780, size=6),
]
NO_TABLE = b"/Subtype/Type0/Encoding/Identity-H/DescendantFonts[<</Subtype/CIDFontType2/BaseFont/X>>]"


@pytest.fixture
def fresh(monkeypatch):
    monkeypatch.setattr(isolation, "_parsers", isolation._Parsers())


def packed(content):
    return by_hand(zlib.compress(content, 1), filters=b"/Filter/FlateDecode")


REFUSED = {
    "cut": (GOOD[:300], "damaged"),
    "password": (pdf(PROSE, encrypt="secret"), "encrypted"),
    "blank": (pdf([]), "no text"),
    "scan": (pdf([picture()]), "scanned"),
    "stamped scan": (pdf(SCAN, SCAN), "scanned"),
    "scan with a cover": (pdf(PROSE, SCAN, SCAN), "scanned"),
    "glyph numbers": (
        by_hand(b"BT/F 9 Tf 72 700 Td<0037004b0048000300560058>Tj ET", NO_TABLE),
        "fonts do not say",
    ),
    "long": (pdf(*[[]] * (reader.MAX_PAGES + 1)), "more than 2,000 pages"),
    "empty": (b"", "empty"),
    "web page": (b"<html>Not found", "neither a PDF nor a Word file"),
    "rtf": (b"{\\rtf1", "RTF is not read"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_is_refused_with_the_cause(name):
    content, cause = REFUSED[name]
    with pytest.raises(InputError, match=cause):
        tagengine.read(content)


def test_files_that_only_resemble_those_are_read():
    for content in (
        pdf(PROSE, encrypt=StandardEncryption("", "owner", canCopy=0)),
        pdf(PROSE, PROSE, [picture()], [picture()], [picture()]),
        pdf([picture(), *PROSE]),
        b"\xef\xbb\xbf\r\n" + pdf(PROSE),
    ):
        assert files.is_file(content)
        assert tagengine.read(content).text.startswith("These words")
    assert not any(map(files.is_file, (b"", b"A file begins with %PDF-1.4.", b'{"text": "PK"}')))


def test_size_is_bounded(monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 100)
    with pytest.raises(InputError, match="may have 100 bytes"):
        tagengine.read(GOOD)


def test_time_is_bounded(monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(InputError, match=r"more than 0\.01 seconds"):
        patch.setattr(isolation, "MAX_SECONDS", 0.01)
        tagengine.read(packed(b"0 0 m 9 9 l S\n" * 1_000_000))
    assert tagengine.read(GOOD).text == "Good"


def test_memory_is_bounded(fresh, monkeypatch):
    monkeypatch.setattr(isolation, "MAX_MEMORY", 300 << 20)
    with pytest.raises(InputError, match="needs over 300 MiB"):
        tagengine.read(packed(b"0 0 m 9 9 l S\n" * 3_000_000))
    assert tagengine.read(GOOD).text == "Good"


def test_any_damage_gives_text_or_a_cause():
    chance, content = random.Random(1), pdf([*PROSE, text("Li^1^", angle=30)], pageCompression=0)
    for _ in range(300):
        damaged = bytearray(content)
        for place in chance.sample(range(8, len(content)), 6):
            damaged[place] = chance.choice(b"0123456789 -.\\(\x00\x0c\xa8\xff")
        try:
            document = tagengine.read(damaged)
        except InputError as error:
            assert "MiB" not in str(error)
        else:
            assert all(line and line.isprintable() for line in document.text.split("\n"))
            assert all(0 <= each.start < each.end <= len(document.text) for each in document.layout)


def test_a_child_is_reused_and_replaced_if_it_dies(fresh):
    before = children()
    assert [tagengine.read(GOOD).text for _ in range(3)] == ["Good"] * 3
    [child] = children() - before
    os.kill(child, signal.SIGKILL)
    assert tagengine.read(GOOD).text == "Good"


def test_a_child_that_cannot_start_is_no_fault_of_the_file(fresh, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    with pytest.raises(OutageError, match="could not be started"):
        tagengine.read(GOOD)


def test_threads_and_other_children_get_their_own_answers():
    words = [f"File {number}" for number in range(40)]
    with ThreadPoolExecutor(8) as threads:
        assert [each.text for each in threads.map(tagengine.read, [pdf([text(x)]) for x in words])] == words
    with closing(Pool(1)) as pool:
        assert pool.submit(tagengine.read, GOOD).result(60).text == "Good"


def test_a_script_needs_no_guard_may_fork_and_leaves_no_child(tmp_path):
    (tmp_path / "a.pdf").write_bytes(GOOD)
    (tmp_path / "script.py").write_text("""import os, sys, tagengine
print(tagengine.read("a.pdf").text, flush=True)
if not os.fork():
    print(tagengine.read("a.pdf").text)
    sys.exit()
os.wait()
print(tagengine.read("a.pdf").text, flush=True)
os._exit(0)""")
    # The output ends only once every child has gone.
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, timeout=60
    )
    assert (done.stdout, done.stderr) == ("Good\n" * 3, "")
