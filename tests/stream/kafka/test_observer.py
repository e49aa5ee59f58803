import time

import orjson
import pytest
from tests.stream.kafka.harness import PASSWORD, until

from tagstream.kafka import observer, rights
from tagstream.runtime.settings import Cluster, Security


@pytest.fixture
def watch(site, ports, certificates, monkeypatch):
    """Observes as a user who has no rights until the test gives them."""
    monkeypatch.setattr(observer, "INTERVAL_SECONDS", 0.1)
    monkeypatch.setattr(observer, "RETRY_SECONDS", 0.5)
    security = Security(tls_ca=certificates / "ca.crt", sasl_username="app", sasl_password=PASSWORD)
    cluster = Cluster((f"127.0.0.1:{ports['SASL_SSL']}",), site.prefix, security=security)
    site.run("topics")
    with observer.observing(cluster, f"{site.prefix}workers") as traffic:
        yield traffic.series


def test_the_workers_traffic_is_seen_with_the_listed_rights_and_each_missing_one_is_named(site, watch):
    def latest(measure):
        known = (getattr(point, measure) for point in reversed(watch().points))
        return next((value for value in known if value is not None), None)

    until(lambda: len(watch().problems) == 5)
    assert watch().problems["tagged"] == f"This user lacks the READ right on topic {site.prefix}tagged."
    assert latest("documents") is None
    for topic, right in rights.OVERVIEW.topics.items():
        site.set_right(right, topic)
    until(lambda: f"DESCRIBE right on group {site.prefix}workers" in watch().problems.get("lag", ""))
    assert watch().trainers is None
    for part in rights.CONSOLE.extras.values():
        for group, right in part.groups.items():
            site.set_right(right, group, "GROUP")
    until(lambda: not watch().problems)
    assert watch().trainers == 0

    an_hour_ago = int(1000 * (time.time() - 3600))
    with site.producer() as producer:
        for document in [*({"text": f"Room {n}, Oslo, Norway"} for n in range(5)), {"id": "x", "text": ""}]:
            producer.send(f"{site.prefix}documents", orjson.dumps(document), timestamp_ms=an_hour_ago)
        producer.send(f"{site.prefix}rejected", b"not a rejection")
    until(lambda: latest("lag") == 6)
    site.worker("--model=affiliations").until(lambda: latest("lag") == 0)
    [rejection] = until(lambda: watch().rejections)
    assert (rejection.id, rejection.reason) == ("x", "empty_document")
    assert until(lambda: latest("latency_median")) >= 3600
    assert 0 < latest("confidence") <= 1
    assert any(point.documents for point in watch().points)
    assert not watch().problems


def test_latency_is_seen_while_the_commits_are_far_behind(site, monkeypatch):
    monkeypatch.setattr(observer, "INTERVAL_SECONDS", 0.05)
    site.run("topics", "--partitions=1")
    now, documents = int(1000 * time.time()), f"{site.prefix}documents"
    with site.producer() as producer, observer.observing(Cluster((site.address,), site.prefix)) as traffic:
        for offset in range(500):  # all alike, so that only the offset tells which one waited how long
            producer.send(documents, b'{"text": "Oslo"}', key=b"a", timestamp_ms=now - 1000 * (500 - offset))
        until(lambda: any(each.lag == 500 and each.documents == 0 for each in traffic.series().points))
        output = {"text": "Oslo", "spans": [], "source": {"topic": documents, "partition": 0, "offset": 300}}
        producer.send(f"{site.prefix}tagged", orjson.dumps(output), key=b"a", timestamp_ms=now)
        assert until(lambda: [*filter(None, (each.latency_median for each in traffic.series().points))]) == [
            200
        ]
