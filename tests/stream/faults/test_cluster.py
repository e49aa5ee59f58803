"""Three brokers, of which one at a time is away. No process may exit."""

import asyncio
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import count
from threading import Event

import pytest
from aiokafka.conn import create_conn
from aiokafka.protocol.coordination import FindCoordinatorRequest
from aiokafka.protocol.metadata import MetadataRequest
from deploy.kafka.cluster import running_cluster
from tests.needs import tool
from tests.stream.faults.load import (
    LONG,
    MODEL,
    corrected,
    correction,
    document,
    flowing,
    is_drained,
    repeats,
)
from tests.stream.kafka.harness import Site, until

# The long form keeps Kafka's 9 s to notice a silent broker.
HASTE = {} if LONG else {"broker.session.timeout.ms": 4000, "broker.heartbeat.interval.ms": 500}
INPUTS = {"documents": "workers", "feedback": "trainers"}
FROM_CONSOLE = 10**6


@pytest.fixture(scope="module")
def brokers(tmp_path_factory):
    tool("java"), tool("mvn")
    with running_cluster(tmp_path_factory.mktemp("cluster"), {"min.insync.replicas": 2, **HASTE}) as brokers:
        yield brokers


@pytest.fixture
def site(brokers, tmp_path):
    with closing(Site(brokers, tmp_path)) as site:
        yield site


def ask(broker, request):
    """This very broker; a client might choose the one that is away."""

    async def send():
        connection = await create_conn("127.0.0.1", broker.port)
        try:
            return await connection.send(request)
        finally:
            connection.close()

    return asyncio.run(send()).to_object()


def in_sync(broker):
    """Each set of brokers that is in sync for some partition."""
    topics = ask(broker, MetadataRequest(None))["topics"]
    return {frozenset(partition["isr"]) for topic in topics for partition in topic["partitions"]}


@contextmanager
def frozen(broker):
    broker.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        broker.process.send_signal(signal.SIGCONT)


@contextmanager
def stopped(broker, how=signal.SIGTERM):
    broker.stop(how)
    try:
        yield
    finally:
        broker.start()


def killed(broker):
    return stopped(broker, signal.SIGKILL)


@contextmanager
def correcting(client):
    """Yields the numbers of the corrections that the console has accepted, and of those that it refused."""
    accepted, refused, done = [], [], Event()

    def flow():
        for number in count(FROM_CONSOLE):
            status = client.send("/v1/feedback", correction(number)).status
            assert status in (200, 503)
            (accepted if status == 200 else refused).append(number)
            if done.wait(0.3):
                return

    with ThreadPoolExecutor() as pool:
        sending = pool.submit(flow)
        try:
            yield accepted, refused
        finally:
            done.set()
        sending.result()


def test_new_topics_get_three_replicas_and_weaker_ones_are_reported(site):
    weak = {"num_partitions": 1, "replication_factor": 3, "configs": {"min.insync.replicas": "1"}}
    site.admin.create_topics({site.prefix + "tagged": weak}, wait_for_metadata=True)
    report = site.run("topics", "--partitions=1")
    assert report.count("created (partitions: 1, replicas: 3)") == 7
    assert report.count("min.insync.replicas") == report.count("is 1; tagstream would set 2") == 1


@pytest.mark.timeout(900)
def test_everything_carries_on_while_any_one_broker_is_away(site, brokers, report):
    site.run("topics", "--partitions=3", "--replicas=3")
    workers = [site.worker(MODEL) for _ in range(2)]
    trainer, console = site.trainer(MODEL, "--retrain-every=3600"), site.console(MODEL)
    services = [*workers, trainer, console]
    until(lambda: all(each.partitions() for each in [*workers, trainer]))

    def wait(condition):
        return until(lambda: all(each.until(lambda: True) for each in services) and condition())

    def coordinator():
        node = ask(brokers[0], FindCoordinatorRequest(site.prefix + "workers", 0))["coordinator_id"]
        return brokers[node - 1]

    def suffer(fault, broker):
        """Seconds until all have finished what was sent before the leaders moved."""
        others = [each for each in brokers if each is not broker]
        site.address = ",".join(f"127.0.0.1:{each.port}" for each in others)
        began = time.monotonic()
        with fault(broker):
            wait(lambda: all(broker.node not in nodes for each in others for nodes in in_sync(each)))
            ends, so_far = {group: site.written(role) for role, group in INPUTS.items()}, len(accepted)
            wait(lambda: all(site.committed(group) > end for group, end in ends.items()))
            wait(lambda: len(accepted) > so_far)
            seconds = time.monotonic() - began
            if LONG or fault is frozen:
                wait(lambda: is_charted(console.client, time.time()))
        wait(lambda: all(len(nodes) == 3 for each in brokers for nodes in in_sync(each)))
        return seconds

    with (
        flowing(site, "documents", document, 500 if LONG else 50) as documents,
        flowing(site, "feedback", correction, 10) as corrections,
        correcting(console.client) as (accepted, refused),
    ):
        wait(lambda: accepted and all(map(site.committed, INPUTS.values())))
        times = {
            # Frozen in turn, each is once the controller or a leader of the single-partition topics.
            "frozen": max(suffer(frozen, each) for each in [coordinator(), *(brokers if LONG else [])]),
            "killed": suffer(killed, coordinator()),
            "restarted": max(suffer(stopped, each) for each in (brokers if LONG else [coordinator()])),
        }
    wait(lambda: all(is_drained(site, *each) for each in INPUTS.items()))
    assert set(corrected(site)) - set(refused) == {*corrections, *accepted}
    repeated = repeats(site, documents)
    assert not any(each.metric("tagstream_lost_records_total") for each in [*workers, trainer])
    report(
        f"One broker of three {', '.join(times)}, under {len(documents):,} documents and "
        f"{len(corrections) + len(accepted):,} corrections",
        f"{repeated:,} repeated; none exited; {len(refused)} requests got 503; "
        f"caught up within {', '.join(f'{seconds:.0f} s' for seconds in times.values())}",
        *(each.process for each in services),
    )


def is_charted(client, now):
    overview = client("/v1/overview")["cluster"]
    latest = overview["points"][-1]
    is_fresh = latest["timestamp"] > 1000 * (now - 4)
    return is_fresh and latest["documents"] and overview["trainers"] == 1 and not overview["problems"]
