"""`tag`, `send` and a worker read the same records in the same way."""

import json

import pytest
from click.testing import CliRunner

from tagengine import Document
from tagengine.formats import Hints, jsonl, read_documents
from tagengine.formats.paths import Paths
from tagstream.cli import main, send
from tagstream.runtime.messages import Rejection, read_document
from tagstream.runtime.settings import MessageFields

RECORD = {
    "data": {
        "body": ["<p>Soups</p>"],
        "key": 7,
        "kind": "postings",
        "name": " Cook ",
        "terms": ["Full-time", "Contract"],
        "pay": None,
    }
}
FIELDS = {"title": "data.name", "employment_type": "data.terms", "salary": "data.pay", "company": "no.such"}
PATHS = Paths("data.body.0", "data.key", "data.kind", fields=FIELDS, text_type="plain")


@pytest.fixture
def tag(tmp_path):
    def run(name, content, *options):
        (tmp_path / name).write_text(content)
        return CliRunner().invoke(main, ["tag", "postings", str(tmp_path / name), "--format=jsonl", *options])

    return run


def test_every_reader_follows_the_paths(tmp_path):
    (file := tmp_path / "jobs.jsonl").write_text(json.dumps(RECORD))
    [sent] = send._messages([str(file)], None, Hints(paths=PATHS))
    stated = {"title": "Cook", "employment_type": "Full-time, Contract"}
    assert [
        *read_documents([file], hints=Hints(paths=PATHS)),
        read_document(file.read_bytes(), MessageFields(**vars(PATHS))),
        read_document(jsonl.encode(sent), MessageFields()),
    ] == [Document("<p>Soups</p>", "7", "postings", type="plain", fields=stated)] * 3


@pytest.mark.parametrize(
    ("name", "content", "prefix"),
    [
        ("a.json", '{"job": {"key": 7, "advert": "Soups", "name": "Cook"}}', "job."),
        ("a.csv", "\ufeffKey;Advert;NAME\r\n7;Soups;Cook\r\n", ""),
    ],
)
def test_a_mapped_field_wins(tag, name, content, prefix):
    options = f"--text-field {prefix}advert --id-field {prefix}key --field title={prefix}name"
    tagged = json.loads(tag(name, content, *options.split()).stdout)
    assert (tagged["id"], tagged["text"], tagged["values"]["title"]) == ("7", "Soups", "Cook")
    assert tagged["values"]["sources"]["title"] == "field"


@pytest.mark.parametrize(
    ("name", "options", "text"),
    [("a.txt", [], "<h1>Cook</h1>"), ("a.HTM", [], "Cook"), ("a.txt", ["--text-type=html"], "Cook")],
)
def test_a_suffix_or_an_option_states_the_type(tag, name, options, text):
    assert json.loads(tag(name, "<h1>Cook</h1>", *options).stdout)["text"] == text


@pytest.mark.parametrize(
    ("name", "content", "option", "cause"),
    [
        ("a.csv", "id,text\n1,x", "--field=title=name", "no column is named 'name'"),
        ("a.csv", "id,text\n1,x", "--field=titel=id", "KEY is one of title"),
        ("a.json", '{"text": "x", "at": {}}', "--field=location=at", "'at' must hold text"),
        ("a.json", '{"text": "x"}', "--text-field=job.body", 'needs "job.body"'),
    ],
)
def test_a_wrong_mapping_is_named(tag, name, content, option, cause):
    result = tag(name, content, option)
    assert result.exit_code and cause in result.stderr


@pytest.mark.parametrize("more", ['"at": {}', '"text_type": "pdf"', '"stated_values": {"title": 1}'])
def test_a_worker_rejects_a_wrong_field(more):
    with pytest.raises(Rejection) as raised:
        read_document(b'{"text": "x", %b}' % more.encode(), MessageFields(fields={"location": "at"}))
    assert raised.value.reason == "invalid_field"
