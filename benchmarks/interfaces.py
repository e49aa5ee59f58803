"""Every task through Python, the command, HTTP and Kafka: one small document, and many large ones."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from statistics import median

from kafka import KafkaConsumer, KafkaProducer, TopicPartition

from benchmarks.library import MANY, Figures, Load, in_this_process, load_of, seconds
from benchmarks.loads import peak_megabytes, post, reset_peak, run, server
from benchmarks.pages import one_core, table
from benchmarks.worker import PARTITIONS, benched
from tagengine.core.processes import Child


def in_python(loads: Sequence[Load]) -> Iterator[Figures]:
    for load in loads:
        with one_core(), closing(Child()) as child:
            figures = child.call(in_this_process, load)
        yield figures


def by_command(loads: Sequence[Load], folder: Path) -> Iterator[Figures]:
    for load in loads:
        runs, path = [], folder / "documents.jsonl"
        for given in (load.small[:1], load.large):
            path.write_bytes(b"\n".join(load.messages(given)))
            with one_core():
                runs.append(run("tag", load.task, path, "--format=jsonl"))
        one, many = runs
        yield Figures(one.seconds, len(load.large) / many.seconds, many.megabytes)


def over_http(loads: Sequence[Load], folder: Path) -> Iterator[Figures]:
    with server(folder / "data") as (client, process):
        for load in loads:
            reset_peak(process)
            one = median(seconds(client, "/v1/tag", value) for value in load.messages(load.small))
            rate = len(load.large) / post(client, load.messages(load.large))
            yield Figures(one, rate, peak_megabytes(process))


def on_kafka(loads: Sequence[Load]) -> Iterator[Figures]:
    with (
        benched() as bench,
        bench.worker() as worker,
        closing(KafkaProducer(bootstrap_servers=bench.address)) as producer,
        closing(KafkaConsumer(bootstrap_servers=bench.address, consumer_timeout_ms=60_000)) as consumer,
    ):
        partitions = [TopicPartition("tagged", number) for number in range(PARTITIONS)]
        consumer.assign(partitions)

        def round_trip(value: bytes) -> None:
            producer.send("documents", value)
            next(consumer)

        for partition in partitions:
            consumer.seek(partition, 0)
        ones = [median(seconds(round_trip, value) for value in load.messages(load.small)) for load in loads]
        for load, one in zip(loads, ones, strict=True):
            reset_peak(worker.pid)
            rate = bench.drain([worker], "documents", "tagged", load.messages(load.large))
            yield Figures(one, rate, peak_megabytes(worker.pid))


def measure() -> str:
    loads = list(map(load_of, MANY))
    with tempfile.TemporaryDirectory() as scratch:
        ways = {
            "Python": list(in_python(loads)),
            "Command": list(by_command(loads, Path(scratch))),
            "HTTP": list(over_http(loads, Path(scratch))),
            "Kafka": list(on_kafka(loads)),
        }
    rows = [
        [
            f"`{load.task}`",
            f"{len(load.large):,} of {sum(map(len, load.large)) / len(load.large):,.0f} characters",
            *(f"{1000 * one:,.1f} ms; {rate:,.0f}/s; {peak:.0f} MB" for one, rate, peak in figures),
        ]
        for load, *figures in zip(loads, *ways.values(), strict=True)
    ]
    return table(["Task", "Large documents", *ways], rows)
