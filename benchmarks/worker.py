"""One worker on one core, against Apache Kafka: its rate, latency and memory."""

from __future__ import annotations

import asyncio
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from itertools import accumulate, repeat
from pathlib import Path

import numpy as np
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from deploy.kafka.broker import Broker, free_ports
from kafka import KafkaConsumer, TopicPartition

from benchmarks.loads import ENVIRONMENT, TAGSTREAM, messages, peak_megabytes, steady_rate
from benchmarks.pages import on_cores, table

BACKLOGS = {"affiliations": 7_000, "postings": 1_000, "manuscript": 400}
ROUNDS, TAGGED, COPIED = 3, 20_000, 12_000
PARTITIONS = 6
LATENCY_SECONDS = 5


class Bench:
    """What is measured has the last core to itself. The broker and this client share the others."""

    def __init__(self, folder: Path, broker: Broker, core: int) -> None:
        self.folder, self.core, self.address = folder, core, f"127.0.0.1:{broker.port}"
        self.cluster = f"--broker={self.address}", "--prefix="
        created = [*TAGSTREAM, "topics", *self.cluster, f"--partitions={PARTITIONS}"]
        subprocess.run(created, check=True, stdout=subprocess.DEVNULL)
        self.consumer = KafkaConsumer(bootstrap_servers=self.address)

    def close(self) -> None:
        self.consumer.close()

    @contextmanager
    def running(
        self, *command: object, output: object = None, core: int | None = None
    ) -> Iterator[subprocess.Popen]:
        with on_cores({self.core if core is None else core}):
            process = subprocess.Popen(list(map(str, command)), env=ENVIRONMENT, stdout=output)
        with process:
            try:
                yield process
            finally:
                process.kill()

    def count(self, topic: str) -> int:
        return sum(self.consumer.end_offsets([TopicPartition(topic, n) for n in range(PARTITIONS)]).values())

    def worker(self, core: int | None = None) -> AbstractContextManager[subprocess.Popen]:
        return self.running(*TAGSTREAM, "worker", *self.cluster, "--port=0", "--log-level=error", core=core)

    def send(self, topic: str, values: Sequence[bytes], partitions: int = PARTITIONS) -> None:
        """To each partition in turn, so that all get the same share."""

        async def sending() -> None:
            async with AIOKafkaProducer(bootstrap_servers=self.address, max_batch_size=2**18) as producer:
                for partition in range(partitions):
                    waiting = deque(values[partition::partitions])
                    while waiting:
                        batch = producer.create_batch()
                        while waiting and batch.append(timestamp=None, key=None, value=waiting[0]):
                            waiting.popleft()
                        await (await producer.send_batch(batch, topic, partition=partition))

        asyncio.run(sending())

    def drain(
        self, processes: Sequence[subprocess.Popen], source: str, target: str, values: Sequence[bytes]
    ) -> float:
        """The rate on a backlog. The processes are held until all of it has been sent."""
        before = self.count(target)
        for process in processes:
            process.send_signal(signal.SIGSTOP)
        self.send(source, values)
        for process in processes:
            process.send_signal(signal.SIGCONT)
        return steady_rate(processes[-1], lambda: self.count(target) - before, len(values))

    def copying_agent(self) -> AbstractContextManager[subprocess.Popen]:
        return self.running(
            sys.executable, "-m", "benchmarks.copying_agent", self.address, "feedback", "rejected"
        )

    def in_turn(self, worker: subprocess.Popen) -> tuple[float, float]:
        """The worker's rate on citations and the copying agent's, in the round with the median ratio."""
        rounds = []
        with self.copying_agent() as agent:
            for number in range(ROUNDS):
                values = messages("citations", TAGGED, number * TAGGED)
                copying = self.drain([agent], "feedback", "rejected", values[:COPIED])
                rounds.append((self.drain([worker], "documents", "tagged", values), copying))
        return sorted(rounds, key=lambda rates: rates[0] / rates[1])[ROUNDS // 2]

    def command_rate(self, task: str) -> float:
        source, target = self.folder / "documents.jsonl", self.folder / "tagged.jsonl"
        source.write_bytes(b"\n".join(messages(task, BACKLOGS[task])))
        with (
            target.open("wb") as output,
            target.open("rb") as written,
            self.running(*TAGSTREAM, "tag", task, source, "--format=jsonl", output=output) as process,
        ):
            lines = accumulate(written.read().count(b"\n") for _ in repeat(None))
            return steady_rate(process, lines.__next__, BACKLOGS[task])

    async def latencies(self, rate: float) -> list[float]:
        """From when each citation was due to be sent, so that a slow sender cannot hide a delay."""
        values, found = messages("citations", int(rate * LATENCY_SECONDS)), []
        async with (
            AIOKafkaProducer(bootstrap_servers=self.address) as producer,
            AIOKafkaConsumer("tagged", bootstrap_servers=self.address) as consumer,
        ):
            await consumer.seek_to_end()
            began = time.perf_counter()

            async def send() -> None:
                for number, value in enumerate(values):
                    if (early := began + number / rate - time.perf_counter()) > 0:
                        await asyncio.sleep(max(early, 0.005))
                    await producer.send("documents", value, b"%d" % number)

            async with asyncio.timeout(60), asyncio.TaskGroup() as tasks:
                tasks.create_task(send())
                while len(found) < len(values):
                    for records in (await consumer.getmany(timeout_ms=100)).values():
                        now = time.perf_counter() - began
                        found += [now - int(record.key) / rate for record in records]
        return found


@contextmanager
def benched() -> Iterator[Bench]:
    *others, core = sorted(os.sched_getaffinity(0))
    with (
        on_cores(set(others or [core])),
        tempfile.TemporaryDirectory() as scratch,
        Broker(Path(scratch) / "kafka", *free_ports(1)) as broker,
        closing(Bench(Path(scratch), broker, core)) as bench,
    ):
        yield bench


def measure() -> str:
    with benched() as bench:
        command = bench.command_rate("manuscript")
        with bench.worker() as worker:
            tagging, copying = bench.in_turn(worker)
            rates = {
                task: bench.drain([worker], "documents", "tagged", messages(task, count))
                for task, count in BACKLOGS.items()
            }
            waits = asyncio.run(bench.latencies(tagging / 2))
            memory = peak_megabytes(worker.pid)
    median, p99 = 1000 * np.percentile(waits, [50, 99])
    rows = [
        [
            "Single citations, against a Faust agent that only copies them",
            f"{tagging / copying:.2f}× (it copies {copying:,.0f} a second)",
            "at least 2×",
        ],
        [
            "Manuscripts of 50 references, against `tag --format jsonl`",
            f"{rates['manuscript'] / command:.0%} (it tags {command:,.0f} a second)",
            "at least 70%",
        ],
        [
            "From send to tagged, for citations at half of full load",
            f"p99 {p99:,.0f} ms (median {median:,.0f} ms)",
            "p99 under 100 ms",
        ],
        ["Peak memory over all of this, with the bundled models", f"{memory:.0f} MB", "under 500 MB"],
    ]
    return table(["A worker", "Measured", "Target"], rows)
