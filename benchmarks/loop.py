"""The learning loop, in running processes: the pause at a swap, and the time from retraining to serving."""

from __future__ import annotations

import random
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

from deploy.kafka.broker import Broker, free_ports
from tests.stream.scenarios.systems import Embedded, OnKafka, System

import tagengine
from benchmarks.pages import corpus, table
from tagengine import Example

METHODS = ("chain", "naive-bayes", "bayes-net")
NEVER = 86_400  # rounds begin on request, at a known moment


@contextmanager
def pauses(system: System, task: str, texts: list[str]) -> Iterator[list[float]]:
    """Sends a few documents as soon as the last few are back, and notes how long each wait was."""
    waits: list[float] = []
    done = threading.Event()

    def flow() -> None:
        while not done.is_set():
            began = time.perf_counter()
            system.tag(task, texts)
            waits.append(time.perf_counter() - began)

    system.tag(task, texts)
    with ThreadPoolExecutor() as pool:
        flowing = pool.submit(flow)
        try:
            yield waits
        finally:
            done.set()
        flowing.result()


def retrain(system: System, task: str) -> float:
    """Seconds from the request until every tagger serves the new version."""
    before, began = system.served(task), time.perf_counter()
    system.learning.decisions.request(task, "benchmark")
    system.until(lambda: not system.state(task).requested)
    if system.served(task) == before:
        raise SystemExit(f"Nothing was promoted: {system.learning.registry.releases.history[-1].reason}")
    return time.perf_counter() - began


def rows(form: str, system: System, examples: list[Example]) -> Iterator[list[str]]:
    system.start()
    texts = [example.text for example in examples[:4]]
    for method in METHODS:
        model = tagengine.load(f"citations:{method}")
        task = "citations" if method == METHODS[0] else f"citations-{method}"
        system.publish(task, model)
        system.correct(task, examples[:1000])
        seconds = retrain(system, task)
        with pauses(system, task, texts) as steady:
            time.sleep(3)
        system.correct(task, examples[1000:])
        with pauses(system, task, texts) as swapping:
            retrain(system, task)
            time.sleep(1)
        longest = (f"{1000 * max(waits):.0f} ms" for waits in (steady, swapping))
        yield [form, f"`{method}`", f"{seconds:.1f} s", *longest]


def measure() -> str:
    dev = corpus("citations", "dev")
    examples = dev + random.Random(0).sample(corpus("citations", "train"), 1010 - len(dev))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with closing(Embedded(folder, NEVER)) as embedded:
            found = list(rows("Embedded", embedded, examples))
        with (
            Broker(folder / "kafka", *free_ports(1)) as broker,
            closing(OnKafka(folder, NEVER, broker, workers=2)) as kafka,
        ):
            found += rows("Kafka, two workers", kafka, examples)
    return table(["Form", "Method", "Until served", "Longest pause at rest", "Over a swap"], found)
