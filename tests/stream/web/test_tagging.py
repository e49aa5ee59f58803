import gzip
import json
import re

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from tests.stream.web.harness import Client

import tagengine
from tagengine.core.documents import MAX_TEXT_LENGTH
from tagstream.runtime.settings import MessageFields
from tagstream.web import bodies
from tagstream.web.app import application
from tagstream.web.errors import HttpError
from tagstream.web.server import Settings, serving
from tagstream.web.tagging import TaggedMessage

TEXT = "A talk by Ada Moreno starts at 3 pm in Baker Hall this week"


def test_one_message_gets_one_and_an_array_gets_an_array(client, model):
    tagged = client("/v1/tag", {"id": "a", "text": TEXT, "meta": {"n": 10**30}})
    assert [span["text"] for span in tagged["spans"]] == ["Ada Moreno", "3 pm", "Baker Hall"]
    assert (tagged["id"], tagged["model"], tagged["meta"]) == ("a", model.version, {"n": 10**30})
    assert tuple(tagged) == TaggedMessage.__struct_fields__[:9]
    assert client("/v1/tag", [tagged]) == [tagged]
    assert client("/v1/tag", []) == []
    assert b'tagstream_documents_total{task="notices"}' in client.send("/metrics").body


@pytest.mark.parametrize(
    ("body", "headers", "text"),
    [
        (b"[1] Ada Moreno", {}, "[1] Ada Moreno"),
        (b'{"text": "x"}', {"Content_Type": "text/plain"}, '{"text": "x"}'),
        (b'\xef\xbb\xbf\r\n {"text": "x"}\r\n', {}, "x"),
        (b"Zo\xeb", {"Content_Type": "text/plain; charset=latin-1"}, "Zoë"),
        (gzip.compress(b'{"text": "x"}', mtime=0), {"Content_Encoding": "gzip"}, "x"),
    ],
)
def test_bodies_as_people_send_them(client, body, headers, text):
    assert client.send("/v1/tag?task=notices", body, **headers).json["text"] == text


def test_field_paths_leave_the_usual_shape_working(serve):
    client = serve(fields=MessageFields(text_field="job.body", id_field="job.key"))
    for message in ({"job": {"body": TEXT, "key": "a"}}, {"text": TEXT, "id": "a"}):
        assert client("/v1/tag", message).items() >= {"id": "a", "text": TEXT}.items()
    assert client.send("/v1/tag?id=a", TEXT.encode(), Content_Type="text/plain").json["id"] == "a"


def test_the_content_type_states_the_type_of_the_text(store):
    with serving(store, {"postings": tagengine.load("postings")}, Settings(port=0)) as address:
        for media_type, text in {"text/plain": "<h1>Cook</h1>", "text/html": "Cook"}.items():
            assert (
                Client(address).send("/v1/tag", b"<h1>Cook</h1>", Content_Type=media_type).json["text"]
                == text
            )


def test_a_bad_item_fails_alone(client):
    reply = client.send("/v1/tag", [TEXT, {"id": "b"}, 5, {"text": "x", "task": "no"}, {"text": TEXT}])
    reasons = [None, "invalid_field", "invalid_field", "unknown_task", None]
    assert [item.get("reason") for item in reply.json] == reasons
    assert (reply.status, reply.headers["Tagstream-Rejected"], reply.json[1]["id"]) == (200, "3", "b")


def test_xml_keeps_text_as_text(client):
    text = f"<b>&{TEXT}"
    one = client.send("/v1/tag", {"text": text}, Accept="application/json;q=0.5, application/xml")
    assert one.headers.get_content_type() == "application/xml"
    assert "".join(etree.fromstring(one.body).itertext()) == text
    batch = etree.fromstring(client.send("/v1/tag?format=xml", [text, {"id": '"<\0'}]).body)
    assert [element.tag for element in batch] == ["document", "rejected"]
    assert batch[1].get("id") == '"<\ufffd'
    assert etree.fromstring(client.send("/v1/tag?format=xml", b"").body).get("reason") == "empty_document"


def test_a_format_must_exist_and_suit_the_task(client):
    assert client.send("/v1/tag?format=jats", [TEXT]).refusal == (406, "unsuitable_format")
    assert client.send("/v1/tag?format=pdf", [TEXT]).refusal == (406, "unknown_format")


def test_bad_requests_name_their_cause(client):
    too_much = b"x" * (bodies.MAX_BODY_BYTES + 1)
    for body, headers, refusal in [
        (b'{"text": ', {}, (400, "invalid_json")),
        (b"text", {"Content_Type": "application/json"}, (400, "invalid_json")),
        (b"\xff", {}, (400, "invalid_utf8")),
        (b'{"text": "\xff"}', {}, (400, "invalid_utf8")),
        (b"x", {"Content_Type": "text/plain; charset=none"}, (400, "invalid_utf8")),
        (b"x", {"Content_Type": "multipart/form-data; boundary=x"}, (400, "invalid_body")),
        (b'{"meta":' + b"[" * 10**6, {}, (400, "invalid_json")),
        (b'{"meta":[%b]}' % (b"[]," * 2**22), {}, (413, "body_too_large")),
        (["x"] * (bodies.MAX_BATCH + 1), {}, (413, "batch_too_large")),
        (b"x" * (MAX_TEXT_LENGTH + 1), {}, (413, "document_too_large")),
        (b"", {"Content_Length": str(10**12)}, (413, "body_too_large")),
        (iter([too_much]), {}, (413, "body_too_large")),
        (gzip.compress(too_much, 1), {"Content_Encoding": "gzip"}, (413, "body_too_large")),
    ]:
        assert client.send("/v1/tag", body, **headers).refusal == refusal
    assert client.send("/v1/tag").headers["Allow"] == "POST"
    assert client.send("/v2").refusal == (404, "not_found")


@given(st.text('\\"[]{},x'), st.integers(62, 66))
def test_only_brackets_outside_strings_count_as_nesting(text, depth):
    value = text
    for _ in range(depth):
        value = [text, value]
    if depth > 64:
        with pytest.raises(HttpError, match="nested"):
            bodies.decode(msgspec.json.encode(value), list)
    else:
        assert bodies.decode(msgspec.json.encode(value), list) == value


def test_explain_gives_reasons_for_the_spans_that_tag_gives(client):
    explanations = client("/v1/explain", {"text": TEXT})["explanations"]
    assert [each["span"] for each in explanations] == client("/v1/tag", {"text": TEXT})["spans"]
    assert all(each["reasons"] for each in explanations)


def test_openapi_describes_exactly_the_routes(client):
    description = client("/openapi.json")
    described = {
        (method.upper(), path) for path, methods in description["paths"].items() for method in methods
    }
    routes = application(None, (), "notices").router.routes()
    served = {(route.method, route.resource.canonical) for route in routes if route.method != "HEAD"}
    assert described == {
        (method, path) for method, path in served if path.split("/")[1] not in ("", "console")
    }
    named = set(re.findall(r'"#/components/schemas/(\w+)"', json.dumps(description)))
    assert named == set(description["components"]["schemas"])
