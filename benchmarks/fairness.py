"""How long a single citation waits while the same process works through PDFs."""

from __future__ import annotations

import subprocess
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import cycle

import numpy as np
from kafka import KafkaConsumer, KafkaProducer, TopicPartition
from tests.stream.web.harness import Client

from benchmarks.loads import TAGSTREAM, file_message, messages, papers
from benchmarks.pages import table
from benchmarks.worker import PARTITIONS, Bench, benched

CLIENTS = 8
SECONDS = 5
BACKLOG = 100


def waits(round_trip: Callable[[], object], seconds: float) -> list[float]:
    found, deadline = [], time.perf_counter() + seconds
    while (began := time.perf_counter()) < deadline:
        round_trip()
        found.append(time.perf_counter() - began)
        time.sleep(0.02)
    return found


def over_http(bench: Bench, citation: bytes, files: list[bytes]) -> tuple[list[float], list[float]]:
    serve = *TAGSTREAM, "serve", "--port=0", f"--data-dir={bench.folder}", "--log-level=error"
    with bench.running(*serve, output=subprocess.PIPE) as process, ThreadPoolExecutor(CLIENTS) as pool:
        client, done, turns = (
            Client(process.stdout.readline().decode().strip()),
            threading.Event(),
            cycle(files),
        )

        def send_papers() -> None:
            while not done.is_set():
                client("/v1/tag", next(turns))

        list(pool.map(lambda file: client("/v1/tag", file), files[:4]))  # starts the readers
        alone = waits(lambda: client("/v1/tag", citation), 1)
        senders = [pool.submit(send_papers) for _ in range(CLIENTS)]
        try:
            among = waits(lambda: client("/v1/tag", citation), SECONDS)
        finally:
            done.set()
        for sender in senders:
            sender.result()
    return alone, among


def on_kafka(bench: Bench, citation: bytes, files: list[bytes]) -> tuple[list[float], list[float]]:
    with (
        bench.worker(),
        closing(KafkaProducer(bootstrap_servers=bench.address)) as producer,
        closing(KafkaConsumer(bootstrap_servers=bench.address, auto_offset_reset="earliest")) as consumer,
    ):
        consumer.assign([TopicPartition("tagged", number) for number in range(PARTITIONS)])

        def round_trip(value: bytes = citation) -> None:
            producer.send("documents", value, b"timed", partition=PARTITIONS - 1)
            next(record for record in consumer if record.key == b"timed")

        round_trip(files[0])
        alone = waits(round_trip, 1)
        bench.send("documents", files * (BACKLOG // len(files)), PARTITIONS - 1)
        return alone, waits(round_trip, SECONDS)


def measure() -> str:
    [citation], files = messages("citations", 1), list(map(file_message, papers(10)))
    with benched() as bench:
        found = {"HTTP": over_http(bench, citation, files), "Kafka": on_kafka(bench, citation, files)}
    rows = [
        [name, *(f"{1000 * each:,.0f} ms" for each in (np.median(alone), np.median(among), max(among)))]
        for name, (alone, among) in found.items()
    ]
    return table(["A citation's wait", "Alone, median", "Among PDFs, median", "Among PDFs, longest"], rows)
