"""Runs several Kafka brokers as one cluster on loopback, for tests."""

from __future__ import annotations

import signal
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from deploy.kafka.broker import Broker, free_ports, new_cluster_id


@contextmanager
def running_cluster(
    folder: Path, properties: Mapping[str, object] | None = None, size: int = 3
) -> Iterator[list[Broker]]:
    """Each broker is a controller too, and its place in the list, from 1, is its node id."""
    cluster_id, controllers = new_cluster_id(), dict(enumerate(free_ports(size), 1))
    shared = {"offsets.topic.replication.factor": min(size, 3), **(properties or {})}
    brokers = [
        Broker(folder / str(node), port, None, shared, (), node, controllers, cluster_id)
        for node, port in enumerate(free_ports(size), 1)
    ]
    try:
        with ThreadPoolExecutor(size) as pool:  # none is ready without a majority
            list(pool.map(Broker.start, brokers))
        yield brokers
    finally:
        for broker in brokers:
            if hasattr(broker, "process"):
                broker.stop(signal.SIGKILL)
