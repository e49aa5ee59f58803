"""Manuscripts through the service: tag, correct, feed back, and the correction is learned."""

import json
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner
from tests.stream.web.harness import Client

import tagengine
from tagengine.pipeline.loading import companions
from tagstream.cli import main
from tagstream.embedded.store import SqliteStore
from tagstream.learning.live import LiveModels
from tagstream.learning.review import Sampler
from tagstream.learning.state import LearningState
from tagstream.learning.trainer import Trainer
from tagstream.runtime.settings import MessageFields
from tagstream.tagging.batch import tag_messages
from tagstream.web.server import Settings, serving

AFFILIATION = "Quillon Works, University of Szeged, Szeged, Hungary"
CITATION = "Berg A, Okafor C. Tides of the inner fjords. Mar Biol 2001; 12:1-9."
PAPER = f"{AFFILIATION}\n\nReferences\n[1] {CITATION.replace(' the ', chr(10) + '    the ')}\n"
ARTICLE = f"""<article dtd-version="1.3"><front><aff id="a1">{AFFILIATION}</aff></front>
<back><ref-list><ref id="r1"><mixed-citation>{CITATION}</mixed-citation></ref>
<ref id="r2"><element-citation><year>2001</year></element-citation></ref></ref-list></back></article>"""


@pytest.fixture(scope="module")
def models():
    return {name: tagengine.load(name) for name in ("citations", "affiliations")}


@pytest.fixture
def learning(tmp_path, monkeypatch, models):
    monkeypatch.chdir(tmp_path)
    with closing(SqliteStore(Path("tagstream-data"))) as store:
        yield LearningState(store, models)


def run(line, status=0):
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def complete(models):
    return models | companions({name: model.task for name, model in models.items()})


def served(models):
    [outcome] = tag_messages(
        [json.dumps({"text": PAPER}).encode()], complete(models), "manuscript", MessageFields()
    )
    return outcome


def fields(correction):
    return {(span.label, span.text) for span in correction.example().spans}


def test_an_edit_to_jats_is_learned_and_served(learning, models):
    Path("article.xml").write_text(ARTICLE)
    tagged = run("tag manuscript article.xml").stdout
    assert "Sent 0 corrections" in run(f"feedback {saved(tagged)}").stderr
    before, joint, rest = tagged.partition(", <institution>University")
    opening = before[: before.index(">", before.index("<aff")) + 1]
    edited = f'{opening}<institution content-type="laboratory">Quillon Works</institution>{joint}{rest}'
    assert edited != tagged

    report = run(f"feedback {saved(edited)}").stderr
    assert "Sent 1 correction." in report and "line 3: not learned from element-citation r2" in report
    [correction] = learning.corrections.catch_up().live()
    assert (correction.task, correction.text) == ("affiliations", AFFILIATION)

    Trainer(learning).round()
    live = LiveModels(learning.store, models)
    live.refresh()
    first = served(live.models).result.spans[0]
    assert (first.label, first.text) == ("laboratory", "Quillon Works")
    assert "Sent 2 corrections" in run(f"feedback {saved(edited)} --unchanged").stderr


def saved(content):
    Path("edited.xml").write_text(content)
    return "edited.xml"


@pytest.mark.parametrize("options", ["--format jsonl", "--format xml"])
def test_the_commands_own_output_is_feedback(learning, options):
    Path("paper.txt").write_text(PAPER)
    Path("tagged").write_text(run(f"tag manuscript paper.txt {options}").stdout)
    run("feedback tagged --task manuscript")
    corrections = {each.task: each for each in learning.corrections.catch_up().live()}
    assert corrections["affiliations"].text == AFFILIATION
    assert ("title", "Tides of the inner fjords") in fields(corrections["citations"])


def test_a_corrected_message_corrects_its_items(learning, models):
    with serving(learning.store, models, Settings(port=0)) as address:
        client = Client(address)
        message = client("/v1/tag", {"task": "manuscript", "text": PAPER})
        next(span for span in message["spans"] if span["text"] == "Mar Biol")["label"] = "booktitle"
        receipts = client("/v1/feedback", message)["items"]
        assert [each["id"] for each in receipts] == [item["id"] for item in message["items"]]
        assert client.send("/v1/feedback?format=xml", message).body.count(b"<accepted ") == 2
        [correction] = learning.corrections.catch_up().live("citations")
        assert ("booktitle", "Mar Biol") in fields(correction)
        assert client("/v1/feedback/withdraw", receipts[0]) == {"withdrawn": 1}

        stray = {"start": PAPER.index("Ref"), "end": PAPER.index("[1]"), "label": "title"}
        refused = client.send("/v1/feedback", message | {"spans": [stray]})
        assert refused.refusal == (422, "invalid_correction") and b"within one item" in refused.body


def test_a_manuscript_is_withdrawn_and_erased_by_its_own_id(learning, models):
    ids = ["paper", "other"]
    papers = [{"id": id, "task": "manuscript", "text": PAPER.replace("Berg", id.title())} for id in ids]
    tagged = tag_messages(
        [json.dumps(each).encode() for each in papers], complete(models), "manuscript", MessageFields()
    )
    learning.queue.append(Sampler(audit_share=1).choose([tagged[0].result]))
    with serving(learning.store, models, Settings(port=0, review_rate=0)) as address:
        client = Client(address)
        item = client("/v1/review/claim", {"task": "citations"})["item"]
        client("/v1/feedback", {key: item[key] for key in ("id", "task", "text", "spans")})
        client("/v1/feedback", [json.loads(each.message) for each in tagged])
        assert client("/v1/feedback/withdraw", {"id": "other"}) == {"withdrawn": 2}
    exported = run("feedback export").stdout
    assert [json.loads(line)["manuscript"] for line in exported.splitlines()] == ["paper"] * 2

    assert "paper: erased 3 corrections and 6 review items." in run("forget paper").stdout
    run(f"feedback {saved(exported)}")  # a replay cannot bring it back
    stored = b"".join(path.read_bytes() for path in Path("tagstream-data").iterdir())
    assert b"Other A, Okafor" in stored and b"Paper A, Okafor" not in stored


@pytest.mark.parametrize("format", ["jsonl", "jats"])
def test_manuscripts_that_share_their_items_are_erased_apart(learning, format):
    for name in "a.txt", "b.txt":
        Path(name).write_text(PAPER)
    tagged = run(f"tag manuscript a.txt b.txt --format {format}").stdout
    Path("tagged").write_text(tagged.replace("doubtful", "checked"))
    assert "Sent 4 corrections" in run("feedback tagged --unchanged").stderr
    assert "b.txt: erased 2 corrections" in run("forget b.txt").stdout
    assert [each.part_of for each in learning.corrections.catch_up().live()] == ["a.txt"] * 2


def test_a_jats_article_is_erased_by_its_doi(learning):
    doi = '<front><article-id pub-id-type="doi">10.1000/x</article-id>'
    tagged = run(f"tag manuscript {saved(ARTICLE.replace('<front>', doi))}").stdout
    run(f"feedback {saved(tagged.replace('doubtful', 'checked'))} --unchanged")
    assert "10.1000/x: erased 2 corrections" in run("forget 10.1000/x").stdout


def test_it_is_served_only_with_both_tasks(models):
    assert served({"citations": models["citations"]}).reason == "unknown_task"
