"""PDF and DOCX over HTTP."""

import base64
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from tests.stream import papers
from tests.stream.stores import web_store
from tests.stream.web.harness import Client

import tagengine
from tagstream.embedded.store import SqliteStore
from tagstream.learning.feedback import read_corrections
from tagstream.runtime.settings import MessageFields
from tagstream.runtime.uris import AllowedUris
from tagstream.tagging import batch
from tagstream.web import bodies, tagging
from tagstream.web.server import Settings, serving

TAG = "/v1/tag?task=manuscript"
PDF = papers.pdf()


@pytest.fixture(scope="module")
def remote():
    with web_store() as server:
        server.answers["/paper.pdf"] = 200, PDF
        yield server


@pytest.fixture(scope="module")
def client(tmp_path_factory, remote):
    models = {name: tagengine.load(name) for name in ("citations", "affiliations")}
    settings = Settings(port=0, fields=MessageFields(uris=AllowedUris([remote.url])))
    with (
        closing(SqliteStore(tmp_path_factory.mktemp("data"))) as store,
        serving(store, models, settings) as url,
    ):
        yield Client(url)


def upload(client, files, path=TAG):
    head = '--b\r\nContent-Disposition: form-data; name="file"; filename="{}"\r\n\r\n'
    body = b"".join(head.format(name).encode() + content + b"\r\n" for name, content in files.items())
    return client.send(path, body + b"--b--\r\n", Content_Type="multipart/form-data; boundary=b")


@pytest.mark.parametrize("content", [PDF, papers.docx()], ids=["pdf", "docx"])
def test_every_way_in_gives_the_same(client, content):
    [result] = tagengine.load("manuscript").results([tagengine.read(content)])
    expected = client(f"{TAG}&id=m1", content)
    assert (expected["id"], expected["text"]) == ("m1", result.document.text)
    assert len(expected["spans"]) == len(result.spans) > 0
    assert client("/v1/tag", papers.message(content)) == expected
    assert client(TAG, {"id": "m1", "content": base64.encodebytes(content).decode()}) == expected
    assert upload(client, {"m1": content}).json == expected


def test_a_tagged_message_has_its_layout_once_and_keeps_it_when_it_comes_back(client):
    tagged = client(TAG, PDF)
    own = tagged["stages"][0]
    assert "text_layout" not in tagged and own["text_layout"] and "text" not in own["spans"][0]
    assert client(TAG, tagged) == tagged
    tasks = tagengine.load("manuscript").tasks
    corrections = read_corrections(json.dumps(tagged).encode(), tasks, 1)
    assert len(corrections) == len(tagged["items"]) and all(each.layout for each in corrections)
    assert client(TAG, {"text": "Oslo", "items": 1, "stages": 2, "content": 3, "uri": 4})["text"] == "Oslo"


def test_a_bad_file_of_several_fails_alone(client):
    files = {"a.pdf": PDF, "b.pdf": papers.DAMAGED, "é.txt": b"Oslo", "d.png": b"\x89PNG", "e.pdf": b""}
    replies = upload(client, files).json
    assert [each["id"] for each in replies] == list(files)
    reasons = [None, "unreadable_file", None, "unreadable_file", "empty_document"]
    assert [each.get("reason") for each in replies] == reasons
    assert "damaged" in replies[1]["detail"] and "neither" in replies[3]["detail"]
    assert client.send(TAG, {"content": "no base64!"}).refusal == (422, "invalid_field")
    field = b'--b\r\nContent-Disposition: form-data; name="task"\r\n\r\nx\r\n--b--'
    assert client.send(TAG, field, Content_Type="multipart/form-data; boundary=b").status == 415


def test_a_uri_is_read_where_it_is_allowed(client, remote, monkeypatch):
    assert client(TAG, {"uri": f"{remote.url}/paper.pdf"}) == client(TAG, PDF)
    assert client.send(TAG, {"uri": f"{remote.url}/gone.pdf"}).refusal == (422, "unreadable_uri")
    assert client.send(TAG, {"uri": f"file://{__file__}"}).refusal == (403, "uri_not_allowed")
    monkeypatch.setattr(remote, "otherwise", (503,))
    assert client.send(TAG, {"uri": f"{remote.url}/gone.pdf"}).refusal == (503, "store_unavailable")
    monkeypatch.setattr(batch, "MAX_BATCH_CHARACTERS", 100)
    replies = client(TAG, [{"uri": f"{remote.url}/paper.pdf"}] * 2)
    assert [each.get("reason") for each in replies] == [None, "batch_too_large"]


def test_an_upload_of_50_megabytes_is_tagged_also_in_base64(client):
    large = PDF.replace(b"%%EOF", b"%%EOF\n%" + b"x" * (50 * 2**20) + b"\n" + PDF[PDF.rindex(b"startxref") :])
    expected = client(f"{TAG}&id=m1", PDF)
    assert upload(client, {"m1": large}).json == client(TAG, papers.message(large)) == expected


def test_large_bodies_take_turns_and_small_ones_pass(client, monkeypatch):
    monkeypatch.setattr(bodies, "MAX_HELD_BYTES", 3 * bodies.SMALL_BODY_BYTES)
    entered, go_on, documents = [], threading.Event(), tagging._documents

    def held(call):
        if len(call.body) > bodies.SMALL_BODY_BYTES:
            entered.append(call)
            go_on.wait(60)
        return documents(call)

    monkeypatch.setattr(tagging, "_documents", held)
    large = {"text": "Oslo", "other": "x" * 2 * bodies.SMALL_BODY_BYTES}
    with ThreadPoolExecutor(6) as threads:
        replies = [threads.submit(client, "/v1/tag", large) for _ in range(6)]
        while not entered:
            time.sleep(0.01)
        small, at_once = client("/v1/tag", {"text": "Oslo"}), len(entered)
        go_on.set()
        assert [each.result() for each in replies] == [small] * 6 and at_once == 1


def test_openapi_lists_the_bodies(client):
    content = client("/openapi.json")["paths"]["/v1/tag"]["post"]["requestBody"]["content"]
    assert {"application/json", "application/pdf", "multipart/form-data"} <= content.keys()
