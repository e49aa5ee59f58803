"""The command, the API and workers write the same documents."""

import io
import json
from contextlib import closing

import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner
from lxml import etree
from tests.stream.web.harness import Client

import tagengine
from tagstream.cli import main
from tagstream.embedded.store import SqliteStore
from tagstream.web.server import Settings, serving

CITATION = "Okafor, N. (2019). Tidal marshes. Estuaries, 12(3), 45-67."
AFFILIATION = {"task": "affiliations", "text": "University of Oslo, Oslo, Norway"}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    models = {name: tagengine.load(name) for name in ("citations", "affiliations")}
    store = SqliteStore(tmp_path_factory.mktemp("data"))
    with closing(store), serving(store, models, Settings(port=0)) as server:
        yield Client(server)


@pytest.fixture
def tag(tmp_path):
    def run(model, format, *lines):
        path = tmp_path / "input.txt"
        path.write_text("\n".join(lines))
        return CliRunner().invoke(main, ["tag", model, str(path), "--format", format], catch_exceptions=False)

    return run


@pytest.mark.parametrize(
    "format", ["xml", "jsonl", "jats", "jats-element", "tei", "tei-inline", "csl", "bibtex", "ris", "csv"]
)
def test_the_api_writes_what_the_command_does(client, tag, format):
    reply = client.send(f"/v1/tag?task=citations&format={format}", [CITATION, CITATION])
    assert reply.body == tag("citations", format, CITATION, CITATION).stdout_bytes
    assert b"Okafor" in reply.body


def test_an_unsuitable_format_is_refused_before_any_output(client, tag):
    result = tag("affiliations", "csl", "Oslo")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "csl is for citations" in result.stderr
    assert client.send("/v1/tag?format=csl", AFFILIATION).refusal == (406, "unsuitable_format")
    assert client.send("/v1/tag?format=jats", [CITATION, AFFILIATION]).refusal == (406, "unsuitable_format")
    assert client.send("/v1/tag?format=jats", [CITATION, {"id": "b"}]).refusal == (422, "invalid_field")


def test_parquet_from_the_api_and_the_command(client, tag, monkeypatch):
    monkeypatch.setattr("tagstream.cli.batches.BATCH_DOCUMENTS", 2)
    monkeypatch.setattr("tagengine.formats.writing.parquet.ROW_GROUP_BYTES", 1)
    file = pq.ParquetFile(io.BytesIO(tag("citations", "parquet", *[CITATION] * 5).stdout_bytes))
    assert file.num_row_groups >= 3 and file.read()["year"].to_pylist() == [2019] * 5
    for count in (5, 0):
        body = client.send("/v1/tag?task=citations&format=parquet", [CITATION] * count).body
        assert pq.ParquetFile(io.BytesIO(body)).read() == file.read()[:count]
    assert client.send("/v1/tag?format=csv", [CITATION, AFFILIATION]).refusal == (406, "unsuitable_format")
    assert b"tagstream send" in client.send("/v1/tag", body).body


def test_the_rows_before_a_bad_one_are_a_whole_file(tag):
    result = tag("citations", "parquet", json.dumps({"text": CITATION}), "{")
    assert result.exit_code == 1
    assert pq.ParquetFile(io.BytesIO(result.stdout_bytes)).read()["text"].to_pylist() == [CITATION]


def test_ids_stay_unique_from_batch_to_batch(tag, monkeypatch):
    monkeypatch.setattr("tagstream.cli.batches.BATCH_DOCUMENTS", 2)
    works = json.loads(tag("citations", "csl", *[CITATION] * 5).stdout)
    assert len({work["id"] for work in works}) == 5


def test_the_schema_command_describes_what_tag_writes(tag):
    schema = etree.XMLSchema(etree.XML(CliRunner().invoke(main, ["schema", "citations"]).stdout))
    assert schema.validate(etree.XML(tag("citations", "xml", CITATION).stdout))
    assert not schema.validate(etree.XML(tag("affiliations", "xml", "Oslo").stdout))


def test_a_worker_adds_the_formats_that_suit_each_task(site, tag):
    site.run("topics", "--partitions=1")
    worker = site.worker("--model=citations", "--model=affiliations", "--format=jats", "--format=csl")
    site.run("send", input=f"{json.dumps({'text': CITATION})}\n{json.dumps(AFFILIATION)}\n".encode())
    worker.until(lambda: site.committed() == 2)
    citation, affiliation = site.results()
    assert citation.pop("jats") == tag("citations", "jats", CITATION).stdout
    assert citation.pop("csl") == json.loads(tag("citations", "csl", CITATION).stdout)
    assert citation == json.loads(tag("citations", "jsonl", CITATION).stdout)
    assert etree.XML(affiliation["jats"]).find("aff/country").get("country") == "NO"
    assert "csl" not in affiliation
