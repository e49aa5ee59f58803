"""Topics that are replaced, and records that are deleted before they are read."""

import json
import signal

import pytest
from kafka import OffsetAndMetadata, TopicPartition
from tests.stream.faults.load import LONG, MODEL, corrected, correction, document, is_drained, repeats
from tests.stream.kafka.harness import until

from tagstream.kafka import transfer
from tagstream.kafka.identity import topic_ids
from tagstream.kafka.topics import TOPICS
from tagstream.runtime.settings import Cluster, SetupError

LOST = "tagstream_lost_records_total"


def send(site, role, message, numbers):
    with site.producer() as producer:
        for number in numbers:
            producer.send(site.prefix + role, json.dumps(message(number)).encode(), partition=0)


def expire(site, role, before):
    """As retention does, this moves the partition's first offset."""
    site.admin.delete_records({TopicPartition(site.prefix + role, 0): before})


def assert_exits_for(service, topic):
    assert service.exit_status() == 1
    last = service.events()[-1]["message"]
    assert topic in last and "deleted and created again" in last


@pytest.mark.parametrize("now", [200, 20] if LONG else [200])  # grown past the old offset, or short of it
def test_no_document_is_skipped_when_the_topic_is_replaced(site, now):
    site.run("topics", "--partitions=1")
    send(site, "documents", document, range(60))
    worker = site.worker(MODEL)
    worker.until(lambda: site.committed() == 60)
    (commits,) = site.admin.list_group_offsets(site.prefix + "workers").values()
    worker.process.send_signal(signal.SIGSTOP)
    site.replace("documents")
    send(site, "documents", document, range(60, 60 + now))
    worker.process.send_signal(signal.SIGCONT)
    assert_exits_for(worker, site.prefix + "documents")

    # The worst that the worker could have done meanwhile, and the worst for a group that is reset by hand.
    ((partition, stale),) = commits.items()
    stale = OffsetAndMetadata(60, stale.metadata if now > 60 else "", -1)
    group = site.prefix + "workers"
    until(lambda: not site.admin.describe_groups([group])[group]["members"])
    site.admin.alter_group_offsets(group, {partition: stale})
    assert site.committed() == 60
    if now < 60:
        assert_exits_for(site.worker(MODEL), site.prefix + "documents")
    site.worker(MODEL).until(lambda: is_drained(site))
    repeats(site, range(60 + now))


def test_each_process_exits_when_a_topic_of_the_loop_is_replaced(site):
    site.run("topics", "--partitions=1")
    services = [site.worker(MODEL), site.trainer(MODEL), site.console(MODEL)]
    for service in services:
        service.wait_until_ready()
    site.replace("releases")
    for service in services:
        assert_exits_for(service, site.prefix + "releases")


def test_every_topic_is_told_from_its_replacement(site):
    site.run("topics", "--partitions=1")
    cluster = Cluster((site.address,), site.prefix)
    send(site, "tagged", document, [1])
    tail = transfer.tail(cluster, "tagged")
    next(tail)
    for role in TOPICS:
        with topic_ids(cluster, map(cluster.topic, TOPICS)) as ids:
            ids.check()
            site.replace(role)
            with pytest.raises(SetupError, match=f"{role} was deleted and created again"):
                ids.check()
    with pytest.raises(SetupError, match="tagged was deleted and created again"):
        next(tail)


def test_corrections_that_no_trainer_reads_are_warned_of_and_their_loss_is_counted(site):
    def warnings():
        sent = site.attempt("feedback", "send", MODEL, input="")
        listed = site.attempt("feedback", "list", MODEL)
        return ["No trainer is reading" in each.stderr for each in (sent, listed)]

    site.run("topics", "--partitions=1")
    send(site, "feedback", correction, range(10))
    expire(site, "feedback", 4)
    console = site.console(MODEL)
    console.until(lambda: console.client("/v1/overview")["cluster"]["trainers"] == 0)
    assert f'tagstream_trainer_group_members{{group="{site.prefix}trainers"}} 0' in console.get("/metrics")[1]
    assert warnings() == [True, True]

    trainer = site.trainer(MODEL, "--retrain-every=3600")
    trainer.until(lambda: site.committed("trainers") == 10)
    assert trainer.metric(LOST, topic=site.prefix + "feedback") == 4
    assert corrected(site) == list(range(4, 10))
    assert warnings() == [False, False]
    console.until(lambda: console.metric("tagstream_trainer_group_members") == 1)


def test_documents_that_expire_unread_are_counted_once(site):
    site.run("topics", "--partitions=1")
    send(site, "documents", document, range(10))
    worker = site.worker(MODEL)
    worker.until(lambda: site.committed() == 10)
    expire(site, "documents", 10)  # these were read
    worker.process.send_signal(signal.SIGSTOP)
    with site.producer() as producer:  # any fetch that was waiting gets this one, and no more
        producer.send(site.prefix + "documents", b" " * 2**21).get()
    send(site, "documents", document, range(11, 40))
    expire(site, "documents", 40)  # nothing follows, so no record shows the gap
    worker.process.send_signal(signal.SIGCONT)
    (loss,) = worker.until(lambda: worker.events("Records were deleted before they were read"))
    assert loss["offset"] in (10, 11) and loss["offset"] + loss["records"] == 40
    assert worker.metric(LOST) == loss["records"]

    worker.process.terminate()
    assert worker.exit_status() == 0
    send(site, "documents", document, [41])
    worker = site.worker(MODEL)
    worker.until(lambda: site.committed() == 41)
    assert worker.metric(LOST) == 0
