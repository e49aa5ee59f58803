import codecs
import json

import pytest

from tagengine import Task
from tagengine.core.documents import Document
from tagstream.learning.feedback import read_corrections
from tagstream.runtime.messages import MAX_MESSAGE_BYTES, Rejection, read_document, rejected_message
from tagstream.runtime.settings import MessageFields


@pytest.mark.parametrize("start", [b"", codecs.BOM_UTF8, b"\r\n  "])
def test_reads_json(start):
    value = start + b'{"id": 7, "task": "t", "text": "caf\\u00e9", "other": []}\r\n'
    assert read_document(value, MessageFields()) == Document("café", "7", "t")


@pytest.mark.parametrize("text", ["[1] A. Rao, 2001.", '"Quoted"', " spaced\r\n", "12"])
def test_anything_else_is_plain_text(text):
    assert read_document(text.encode(), MessageFields()) == Document(text)


def test_meta_passes_through_digit_for_digit():
    meta = b'{"big": 123456789012345678901234567890, "price": 1.10}'
    assert bytes(read_document(b'{"text": "x", "meta": %s}' % meta, MessageFields()).meta) == meta


def test_follows_field_paths():
    fields = MessageFields(text_field="after.refs.1.raw", id_field="key.n", task_field="absent.kind")
    value = b'{"key": {"n": "k"}, "after": {"refs": [null, {"raw": "x"}]}}'
    assert read_document(value, fields) == Document("x", "k")


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        (None, "empty_document"),
        (b" \n", "empty_document"),
        (b'{"text": ""}', "empty_document"),
        (b"secret \xe9", "invalid_utf8"),
        (b'{"text": "secret"} x', "invalid_json"),
        (b'{"text": "secret \\ud800"}', "invalid_json"),
        (b'{"text": "x", "meta": ' + b"[" * 100_000, "invalid_json"),
        (b'{"Text": "secret"}', "invalid_field"),
        (b'{"text": ["secret"]}', "invalid_field"),
        (b'{"text": "x", "id": {"secret": 1}}', "invalid_field"),
        (b"secret" * 20, "document_too_large"),
        (b'{"text": "x"}' + b" " * MAX_MESSAGE_BYTES, "document_too_large"),
    ],
    ids=lambda parameter: repr(parameter)[:40],
)
def test_rejects_without_quoting_the_message(value, reason):
    with pytest.raises(Rejection) as raised:
        read_document(value, MessageFields(max_text_length=100))
    assert raised.value.reason == reason
    assert "secret" not in str(raised.value)
    assert json.loads(rejected_message(raised.value, {}, value))["reason"] == reason


def test_documents_and_corrections_may_be_nested_64_deep():
    def nested(depth):
        meta = "[" * (depth - 1) + "]" * (depth - 1)
        return f'{{"text": "{"[" * 99}", "spans": [], "meta": {meta}}}'.encode()

    tasks = {"any": Task(name="any")}
    for read in (
        lambda value: read_document(value, MessageFields()),
        lambda value: read_corrections(value, tasks, 1, task="any")[0],
    ):
        assert read(nested(64)).text == "[" * 99
        with pytest.raises(Rejection, match="nested 64 deep"):
            read(nested(65))
