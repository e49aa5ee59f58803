import json
import random
import re
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from kafka import TopicPartition
from tests.examples import notices
from tests.stream import papers
from tests.stream.kafka.harness import PASSWORD

import tagengine
from tagstream.cli.display.terminal import moment
from tagstream.cli.replay import _Report
from tagstream.kafka import rights
from tagstream.kafka.store import KafkaStore
from tagstream.learning.corrections import text_id
from tagstream.learning.state import LearningState
from tagstream.learning.store import now
from tagstream.runtime.settings import Cluster

MANUAL = Path(__file__).parents[3] / "docs/messages.md"
TEXTS = [example.text for example in notices(30, seed=1)]
ALL = "replay", "--task=notices", "--since=2020-01-01"
DAY_MS = 86_400_000


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """One that finds all three labels, and one that finds no room."""
    task, folder = (
        tagengine.Task(name="notices", labels=("speaker", "time", "room")),
        tmp_path_factory.mktemp("m"),
    )
    roomless = [tagengine.Example(e.text, [s for s in e.spans if s.label != "room"]) for e in notices(30)]
    for name, examples in {"good": notices(30), "roomless": roomless}.items():
        tagengine.train(examples, task).save(folder / name)
    return folder / "good", folder / "roomless"


@pytest.fixture
def learning(site, models, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    site.environment["TAGSTREAM_MODEL"] = str(models[1])
    site.create("tagged", max_message_bytes=50_000)
    site.run("topics", "--partitions=2")
    with closing(KafkaStore(Cluster((site.address,), site.prefix))) as store:
        yield LearningState(store, {"notices": tagengine.load_model(models[1])})


def send(site, role, values, **options):
    with site.producer() as producer:
        for value in values:
            value = value if isinstance(value, bytes) else json.dumps(value).encode()
            producer.send(site.prefix + role, value, **{"partition": 0} | options)


def replay(site, *arguments):
    result = site.attempt(*arguments)
    assert result.exit_code == 0, result.output
    return result


def upserted(messages):
    """By the manual's own statements."""
    create, upsert, _ = re.search(r"```sql\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1].split(";")
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(create)
        database.executemany(
            upsert, [each | each["source"] | {"message": json.dumps(each)} for each in messages]
        )
        rows = database.execute("SELECT message FROM results ORDER BY part, position")
        return [json.loads(message) for (message,) in rows]


def test_a_replay_tags_as_a_worker_does_and_the_manuals_upsert_keeps_the_newest(site, learning, models):
    twins = [{"body": {"text": TEXTS[0]}, "meta": number} for number in (1, 2)]
    send(site, "documents", [*twins, b"{broken", {"body": {"text": "Oslo"}, "task": "affiliations"}])
    send(
        site,
        "documents",
        [{"body": {"text": "Speaker: Ada Moreno\nTime: 3 pm"}}],
        partition=1,
        key=b"key",
        headers=[("trace", b"7")],
    )
    options = "--text-field=body.text", f"--model={models[1]}", "--model=affiliations", "--format=jats"
    worker = site.worker(*options)
    worker.until(lambda: site.committed() == 5)
    by_worker = site.read("tagged")

    said = replay(site, *ALL, *options).stderr
    assert "after --since" in said and "Read 5 of 5 records: 3 tagged, 2 skipped." in said
    replay(site, "replay", "--task=affiliations", "--since=2020-01-01", *options)
    records = site.records("tagged", 8)
    first, again = (sorted((r.value, r.key, r.headers) for r in half) for half in (records[:4], records[4:]))
    assert first == again and b'"jats"' in b"".join(value for value, *_ in again)
    assert len(upserted(site.read("tagged"))) == 4 and len({each["id"] for each in by_worker}) == 3

    learning.publisher.publish_model(tagengine.load_model(models[0]), "me")
    changed = *ALL, *options, "--changed"
    assert "2 tagged, 1 unchanged" in replay(site, *changed, "--dry-run").stderr
    assert site.written("tagged") == 8
    assert "2 tagged, 1 unchanged" in replay(site, *changed).stderr
    assert "records: 3 unchanged" in replay(site, *changed).stderr
    assert "<room>" in upserted(site.read("tagged"))[0]["xml"]

    learning.publisher.publish_model(tagengine.load_model(models[1]), "me")
    replay(site, *changed)
    messages = site.read("tagged")
    for seed in range(5):
        newest = upserted(random.Random(seed).sample(messages, len(messages)))
        assert newest[:2] == messages[-2:] and "<room>" not in newest[0]["xml"]
    assert (site.written("documents"), site.committed(), site.written("rejected")) == (5, 5, 1)
    assert not list(Path().glob("tagstream-replay*"))


def test_dates_stopping_resuming_and_erasure(site, learning, monkeypatch):
    today = now() // DAY_MS * DAY_MS
    documents = [{"id": number, "text": f"{number}. {text}"} for number, text in enumerate(TEXTS)]
    for days, part in ((3, documents[:2]), (2, documents[2:8]), (0, documents[8:9]), (1, documents[9:12])):
        send(site, "documents", part, timestamp_ms=today - days * DAY_MS)
    with site.producer(transactional_id=site.prefix) as producer:
        producer.init_transactions()
        producer.begin_transaction()
        producer.send(site.prefix + "documents", b"aborted", partition=0, timestamp_ms=today - DAY_MS).get()
        producer.abort_transaction()
    since, until = (moment(today - n * DAY_MS)[:10] for n in (2, 1))
    command = "replay", "--task=notices", f"--since={since}", f"--until={until}"
    learning.registry.releases.forget([text_id(documents[3]["text"])])

    with monkeypatch.context() as patch:
        patch.setattr(_Report, "progress", lambda *_: signal.raise_signal(signal.SIGINT))
        stopped = site.attempt(*command, "--rate=5")  # two at a time
    assert stopped.exit_code == 1 and "1 tagged, 1 forgotten" in stopped.stderr
    assert "Run the same command again" in stopped.stderr and "after --since" not in stopped.stderr
    assert [each["id"] for each in site.read("tagged")] == ["2"]
    assert "other options" in site.attempt(*ALL).stderr

    send(site, "documents", [{"id": "late", "text": "Late"}], timestamp_ms=today - DAY_MS)
    site.admin.delete_records({TopicPartition(site.prefix + "documents", 0): 5})
    with monkeypatch.context() as patch:
        patch.setattr(_Report, "progress", lambda *_: learning.registry.releases.forget(["10"]))
        said = replay(site, *command, "--rate=10").stderr
    assert "Resuming" in said and "6 tagged, 2 forgotten, 1 expired, 1 skipped" in said
    assert [each["id"] for each in site.read("tagged")] == ["2", "5", "6", "7", "9", "11"]


def test_it_does_not_resume_on_a_topic_that_was_replaced(site, learning, monkeypatch):
    documents = [{"text": text} for text in TEXTS]
    send(site, "documents", documents)
    with monkeypatch.context() as patch:
        patch.setattr(_Report, "progress", lambda *_: signal.raise_signal(signal.SIGINT))
        assert site.attempt(*ALL, "--rate=5").exit_code == 1
    site.replace("documents")
    send(site, "documents", documents * 2)
    assert "is not the one" in site.attempt(*ALL).stderr


def test_rejected_records_are_tried_again_from_their_sources(site, learning, tmp_path, ports, certificates):
    (file := tmp_path / "a.pdf").write_bytes(papers.pdf(["A talk", TEXTS[1].replace("\n", " ")]))
    by_uri = [{"id": id, "uri": file.as_uri()} for id in ("old", "file", "erased")]
    send(site, "documents", [*by_uri, b"{broken", b"fine", b"word " * 8000])
    spans = [{"start": 0, "end": 4, "label": "town"}]
    send(
        site,
        "feedback",
        [{"id": id, "task": "places", "text": id, "spans": spans} for id in ("Oslo", "Lima")],
    )
    services = site.worker(), site.trainer()
    services[0].until(lambda: site.committed() == 6 and site.committed("trainers") == 2)
    for service in services:
        service.process.kill()
    rejections = site.read("rejected")
    [broken] = [each for each in rejections if each["reason"] == "invalid_json"]
    other = broken | {"source": broken["source"] | {"offset": 4}}  # as if the topic had been created again
    send(site, "rejected", [broken, other, b"foreign"])
    site.admin.delete_records({TopicPartition(site.prefix + "documents", 0): 1})
    learning.publisher.publish_task(tagengine.Task(name="places", labels=("town",)), "me")
    learning.forget("erased", "Lima")
    for acl in rights.acls(Cluster(prefix="")):
        if acl.role == "replay":
            site.set_right(acl.operation, acl.name)
    user = f"--tls-ca={certificates / 'ca.crt'}", "--sasl-username=app", f"--sasl-password={PASSWORD}"
    command = (
        "replay",
        "--rejected",
        f"--allow-uri={tmp_path}",
        f"--broker=127.0.0.1:{ports['SASL_SSL']}",
        *user,
    )

    dry = replay(site, *command, "--dry-run", "--reason=unknown_task", "--reason=uri_not_allowed")
    assert "1 tagged, 1 accepted, 2 forgotten, 1 expired, 5 skipped" in dry.stderr
    assert site.written("tagged") == 1 and not learning.corrections.catch_up().live()

    result = replay(site, *command)
    assert "1 tagged, 1 accepted, 2 forgotten, 2 rejected, 2 expired, 2 skipped" in result.stderr
    assert sorted(result.stdout.replace(f"{site.prefix}documents:", "").splitlines()) == [
        "0:0 expired uri_not_allowed",
        "0:3 rejected invalid_json",
        "0:4 expired invalid_json",
        "0:5 rejected output_too_large",
    ]
    _, tagged = site.read("tagged")
    assert (tagged["id"], tagged["source"]["offset"]) == ("file", 1) and tagged["text"].startswith("A talk")
    [correction] = learning.corrections.catch_up().live()
    assert (correction.id, correction.time) == ("Oslo", site.records("feedback", 1)[0].timestamp)
    assert [site.written(role) for role in ("documents", "feedback", "rejected")] == [6, 2, 10]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--task=notices", "Give --task and --since"),
        ("--rejected --changed", "takes neither"),
        ("--rejected --since=2025-02-02 --until=2025-02-01", "later than"),
        ("--rejected --since=yesterday", "expected a date"),
        ("--rejected", "does not exist"),
    ],
)
def test_a_wrong_command_names_its_cause(site, arguments, cause):
    result = site.attempt("replay", *arguments.split())
    assert result.exit_code and cause in result.stderr
