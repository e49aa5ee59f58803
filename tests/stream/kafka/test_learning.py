"""What is particular to the loop on Kafka. The scenarios cover what it shares with the embedded form."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from tests.stream.kafka.harness import PASSWORD

from tagstream.kafka.store import KafkaStore
from tagstream.learning.store import now
from tagstream.runtime.settings import Cluster


def message(id, label="city", **fields):
    spans = [{"start": 0, "end": 4, "label": label}]
    return json.dumps({"id": id, "task": "affiliations", "text": "Oslo", "spans": spans} | fields).encode()


def test_a_store_keeps_one_order_for_readers_in_many_threads(site):
    site.admin.create_topics({site.prefix + "examples": {"num_partitions": 3}}, wait_for_metadata=True)
    records = {f"key {number}": bytes([number]) * 100_000 if number % 5 else None for number in range(40)}
    with closing(KafkaStore(Cluster((site.address,), site.prefix))) as store, ThreadPoolExecutor() as pool:
        assert list(store.read("examples")) == []
        assert (store.append("examples", records), store.append("examples", {"last": b""})) == (0, 40)
        expected = [(n, *record) for n, record in enumerate((records | {"last": b""}).items())]
        starts = [0, 7, 0, 40, 41]
        found = pool.map(lambda start: list(store.read("examples", start)), starts)
        assert list(found) == [expected[start:] for start in starts]


def test_a_trainer_accepts_or_rejects_every_record_and_a_replay_changes_nothing(site, tmp_path):
    first, second = site.prefix + "ours", site.prefix + "theirs"
    site.environment["TAGSTREAM_FEEDBACK_TOPIC"] = f"{first} {second}"
    site.create("examples", max_message_bytes=50_000)
    site.create("rejected", max_message_bytes=20_000)
    for name in ("ours", "theirs"):
        site.create(name, max_message_bytes=10**6)  # whose records keep their producers' times
    site.run("topics", "--partitions=1")
    trainer = site.trainer("--model=affiliations")
    trainer.wait_until_ready()

    (task := tmp_path / "places.toml").write_text('name = "places"\nlabels = ["town"]')
    site.run("models", "publish", task)
    bad = [
        ("invalid_json", b"planted"),
        ("invalid_json", None),
        ("unknown_task", message("a", task="other")),
        ("unknown_label", message("b", "citty")),
        ("unknown_label", message("c", "x" * 30_000)),
        ("invalid_correction", message("d", text="Os")),
        ("output_too_large", message("e", text="planted " * 10_000)),
    ]
    then = now() - 60_000
    with site.producer() as producer:
        for _, value in bad:
            producer.send(first, value, b"key")
        producer.send(first, message("undated"), timestamp_ms=0)
        producer.send(first, message("new task", "town", task="places"), timestamp_ms=then)
        producer.send(second, message("twice", "region", author="later"), timestamp_ms=then + 1)
        producer.send(second, message("twice", author="earlier"), timestamp_ms=then)
    trainer.until(lambda: site.committed("trainers") == len(bad) + 4)

    rejected = sorted(site.read("rejected"), key=lambda each: each["source"]["offset"])
    assert [each["reason"] for each in rejected] == [*(reason for reason, _ in bad), "invalid_correction"]
    assert "timestamp" in rejected[-1]["detail"]
    exported = [json.loads(line) for line in site.run("feedback", "export").splitlines()]
    assert [(each["id"], each["author"], each["timestamp"]) for each in exported] == [
        ("new task", "unknown", then),
        ("twice", "later", then + 1),
    ]
    assert trainer.metric("tagstream_rejections_total", reason="unknown_label") == 2
    trainer.process.terminate()
    assert trainer.exit_status() == 0
    assert trainer.events()[-1]["message"] == "Stopped"
    assert "planted" not in trainer.log.read_text()

    examples = site.read("examples")
    again = site.trainer("--model=affiliations", "--group", site.prefix + "again")
    again.until(lambda: site.committed("again") == len(bad) + 4)
    assert site.read("examples") == examples


def test_a_worker_tags_without_the_learning_topics_and_joins_in_once_it_may(site, ports, certificates):
    for role, right in {"documents": "READ", "tagged": "WRITE", "rejected": "WRITE"}.items():
        site.create(role, max_message_bytes=2**20)
        site.set_right(right, role)
    site.set_right("READ", "workers", kind="GROUP")
    site.set_right("READ", "releases")  # allowed but absent; the others are forbidden
    user = [f"--broker=127.0.0.1:{ports['SASL_SSL']}", f"--tls-ca={certificates / 'ca.crt'}"]
    user += ["--sasl-username=app", f"--sasl-password={PASSWORD}"]
    worker = site.worker("--model=affiliations", "--review-rate=4", *user)
    site.run("send", input="Oslo, Norway\n")
    worker.until(lambda: site.committed() == 1)

    site.run("topics")
    site.set_right("READ", "models")
    site.set_right("WRITE", "review")
    site.run("models", "publish", "affiliations:naive-bayes")
    starting = worker.events("Starting")[0]["models"]["affiliations"]  # which is released first
    (serving,) = worker.until(
        lambda: [each for each in worker.events("Serving") if each["model"] != starting]
    )
    with site.producer() as producer:
        for number in range(100):
            producer.send(site.prefix + "documents", b'{"text": "%d ?", "meta": 1e999}' % number)
    worker.until(lambda: site.committed() == 101 and site.read("review"))
    assert site.read("tagged")[-1]["model"] == serving["model"]
    assert len(site.read("review")) < 20
    (notice,) = worker.events("Not following releases")
    assert f"{site.prefix}releases does not exist" in notice["cause"]
    assert f"READ right on topic {site.prefix}models" in notice["cause"]
    assert len(worker.events("Not sampling for review")) == 1

    assert f"READ and WRITE right on topic {site.prefix}examples" in site.attempt("trainer", *user).stderr
