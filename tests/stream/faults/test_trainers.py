import json
import signal
from contextlib import closing
from pathlib import Path

import pytest
from kafka.admin import ConfigResource
from tests.stream.faults.load import DEADLINE, LONG, MODEL, corrected, correction, is_drained
from tests.stream.kafka.harness import until

from tagstream.kafka.store import KafkaStore
from tagstream.learning.model_store import Unavailable
from tagstream.learning.state import LearningState
from tagstream.runtime.settings import Cluster

TASK = "affiliations"
ON_REQUEST = (MODEL, "--retrain-every=3600")
COUNT = 1000 if LONG else 10


@pytest.fixture
def registry(site):
    site.run("topics", "--partitions=2")
    with closing(KafkaStore(Cluster((site.address,), site.prefix))) as store:
        yield LearningState(store, {}).registry


def test_a_trainer_dies_publishing_two_race_a_chunk_is_damaged_and_all_start_cold(site, registry, report):
    store = registry.model_store.store

    def correct(numbers):
        # In a transaction, whose closing marker the trainers never commit.
        with site.producer(transactional_id=site.prefix) as producer:
            producer.init_transactions()
            producer.begin_transaction()
            for number in numbers:
                producer.send(site.prefix + "feedback", json.dumps(correction(number)).encode())
            producer.commit_transaction()

    def state():
        return registry.releases.catch_up().states[TASK]

    def decisions():
        return [each.action for each in registry.releases.catch_up().history if each.by == "trainer"]

    def retrain():
        return site.run("models", "retrain", TASK, MODEL, "--wait", "--timeout=90")

    # Asked before any trainer runs, so the request is seen before the feedback.
    correct(range(COUNT))
    site.run("models", "retrain", TASK, MODEL)
    base, chunks = state().live, site.written("models")
    dying = site.start("trainer", ON_REQUEST, program=[Path(__file__).with_name("dying.py")])
    assert dying.process.wait(90) == -signal.SIGKILL
    assert site.written("models") > chunks
    assert (state().live, decisions()) == (base, [])

    # These wait in partitions that the dead trainer holds until its session ends.
    correct(range(COUNT, 2 * COUNT))
    trainers = [site.trainer(*ON_REQUEST) for _ in range(2)]
    trainers[0].until(lambda: not state().requested)
    for trainer in trainers:
        trainer.until(lambda t=trainer: t.metric("tagstream_trainer_rounds_total"))
        assert not trainer.events("Going on without the feedback that is still unread")
    live = state().live
    assert (decisions(), live.corrections) == (["promote"], 2 * COUNT)

    # Compaction makes the damage final: it drops the sound copies of this chunk.
    key = f"{live.model.sha256}/1"
    *_, chunk = (record.value for record in store.read("models") if record.key == key)
    store.append("models", {key: chunk[:-1] + bytes([chunk[-1] ^ 1])})
    site.run("feedback", "withdraw", "--id=0")
    compact(site, store)
    with pytest.raises(Unavailable):
        registry.model_store.get(live.model)
    worker = site.worker(MODEL)
    assert served(site, worker) == base.model.name
    assert worker.metric("tagstream_model_load_failures_total")
    assert "its file was damaged" in retrain()
    assert state().live.corrections == 2 * COUNT - 1
    until(lambda: worker.metric("tagstream_model_info", version=state().live.model.name), DEADLINE)

    for service in [*trainers, worker]:
        service.process.terminate()
    assert [service.process.wait(DEADLINE) for service in [*trainers, worker]] == [0, 0, 0]
    compact(site, store)
    trainer, worker = site.trainer(*ON_REQUEST), site.worker(MODEL)
    assert served(site, worker) == state().live.model.name != base.model.name
    assert "nothing new" in retrain()
    assert corrected(site) == list(range(1, 2 * COUNT))
    report(
        "Trainer killed while publishing; two trainers; a corrupt chunk; a cold start after compaction",
        f"All {2 * COUNT:,} corrections learned, in one release; the damaged model made again",
        trainer.process,
        worker.process,
    )


def served(site, worker):
    text = f"Room {site.written('documents')}, Oslo"
    site.run("send", input=text)
    worker.until(lambda: is_drained(site))
    return next(message["model"] for message in site.read("tagged") if message["text"] == text)


def compact(site, store):
    """Until the broker has dropped every replaced record."""
    logs = ("models", "examples")
    soon = {"max.compaction.lag.ms": "100", "min.cleanable.dirty.ratio": "0"}
    site.admin.alter_configs([ConfigResource("topic", site.prefix + log, soon) for log in logs])

    def is_compact(log):
        store.append(log, {"tidy": None})  # only a write closes a segment
        records = list(store.read(log))
        keys = [record.key for record in records if record.key != "tidy"]
        return len(keys) == len(set(keys)) and len(records) <= records[-1].position

    for log in logs:
        until(lambda log=log: is_compact(log))
