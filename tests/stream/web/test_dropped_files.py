"""What the console's Files view asks of the server: reading, drawing pages, and corrected links."""

import base64
import gzip
import io
import time
from contextlib import ExitStack

import msgspec
import pytest
from PIL import Image
from tests import pdfs
from tests.stream import papers
from tests.stream.web.harness import Client

from tagengine.core.bundled import samples
from tagengine.formats import read_documents
from tagstream.cli.options.stores import load_models
from tagstream.runtime.messages import as_message
from tagstream.web.server import Settings, serving

FILES = {
    "a.txt": b"\xef\xbb\xbfOne line\r\n\r\nAnother\r\n",
    "a.txt.gz": gzip.compress(b"One line\nAnother"),
    "Rows.CSV": b"ID;Text;Room\r\n7;One line;B\r\n",
    "a.html": b"<p>One line</p>",
    "a.pdf": papers.pdf(),
    "a.docx": papers.docx(),
}


def test_files_are_read_as_the_command_reads_them(client, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in FILES.items():
        (tmp_path / name).write_bytes(content)
        expected = [as_message(each) for each in read_documents([name], model.task.split)]
        read = client(f"/v1/files?name={name}", content)
        assert read["documents"] == msgspec.json.decode(msgspec.json.encode(expected)) != []
        assert read["is_table"] == name.endswith("CSV")
    assert client("/v1/files?name=a.csv&text_column=b", b"a,b\n1,2")["documents"][0]["text"] == "2"
    assert client.send("/v1/files?name=a.pdf", papers.DAMAGED).refusal == (422, "unreadable_file")
    assert client.send("/v1/files?name=a.txt", b" \n").refusal == (422, "empty_document")
    assert client.send("/v1/files?name=a.txt", b"a\n" * 10_001).refusal == (413, "batch_too_large")


def test_pages_are_drawn_within_limits(client):
    content = pdfs.pdf([], [pdfs.text("Ink", 0, 300, 400)])
    drawn = client("/v1/pages?page=2&page=1&width=300", content)
    inked, blank = (Image.open(io.BytesIO(base64.b64decode(each))).convert("L") for each in drawn["pictures"])
    assert (drawn["sizes"], inked.size) == ([[600, 800]] * 2, (300, 400))
    assert inked.getextrema()[0] < 20 < 250 < blank.getextrema()[0]
    for query in ("page=3", "page=0", "page=x", "width=2401", "page=1&" * 9):
        assert client.send(f"/v1/pages?{query}", content).status == 422
    assert "damaged" in client.send("/v1/pages?page=1", papers.DAMAGED).json["detail"]


@pytest.fixture
def scholarly(serve, store):
    with ExitStack() as stack:
        yield Client(stack.enter_context(serving(store, load_models(["manuscript"]), Settings(port=0))))


def test_a_corrected_link_shows_at_once_then_holds_and_is_forgotten(scholarly):
    paper = {"id": "p1", "task": "manuscript", "text": samples("manuscript")[0]}

    def linked(**more):
        return [each.get("affiliations") for each in scholarly("/v1/tag", paper | more)["values"]["authors"]]

    def after_retraining(expected):
        scholarly("/v1/models/manuscript/retrain", {})
        deadline = time.monotonic() + 60
        while linked() != expected and time.monotonic() < deadline:
            time.sleep(0.05)
        assert linked() == expected

    tagged = scholarly("/v1/tag", paper)
    (ada, kenji), (first, second) = tagged["values"]["authors"], tagged["items"][:2]
    ruled, corrected = [[first["id"]], [second["id"]]], [[first["id"], second["id"]], None]
    assert (linked(), paper["text"][ada["start"] : ada["end"]]) == (ruled, "Ada Moreno")
    links = [
        {"source": ada["start"], "targets": [first["start"] + 9, second["end"] - 1]},
        {"source": kenji["start"], "targets": []},
    ]
    assert linked(corrected_links=links) == corrected
    jats = scholarly.send("/v1/tag?format=jats", paper | {"corrected_links": links}).body.decode()
    assert jats.count('ref-type="aff"') == jats.partition("Sato")[0].count('ref-type="aff"') == 2
    assert (
        scholarly.send("/v1/tag", paper | {"corrected_links": [{"source": -1, "targets": []}]}).status == 422
    )
    assert scholarly.send("/v1/feedback", tagged | {"corrected_links": links}).status == 422

    # Each author is saved apart, and neither replaces the other or a correction of the spans.
    scholarly("/v1/feedback", tagged["stages"][0])
    for link in links:
        scholarly("/v1/feedback", paper | {"spans": [], "labels": [], "corrected_links": [link]})
    assert scholarly("/v1/models")["manuscript"]["corrections"] == 3
    after_retraining(corrected)
    assert linked(text=paper["text"] + " ") == ruled
    exported = scholarly.send("/v1/tasks/manuscript/examples").body.splitlines()
    assert [scholarly.send("/v1/feedback", each).status for each in exported] == [200] * 3
    assert scholarly("/v1/models")["manuscript"]["corrections"] == 3
    assert scholarly("/v1/forget", {"id": "p1"})["erased"] == 3
    assert linked() == ruled
