"""One, two and three workers in a group, and the number of them that a load needs."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing

import numpy as np
from kafka import KafkaAdminClient
from tests.stream.kafka.harness import until

from benchmarks.ceilings import ceilings
from benchmarks.loads import cpu_seconds, file_message, messages, papers
from benchmarks.pages import table, write_section
from benchmarks.worker import PARTITIONS, Bench, benched
from tagengine.pipeline.loading import load_pipeline
from tagstream.runtime.settings import MessageFields
from tagstream.tagging.batch import tag_messages

WORKERS = 3
BACKLOGS = {"citations": 18_000, "affiliations": 24_000, "postings": 1_200, "manuscript": 360}
PAPERS = 8
DAILY = {"a million": 10**6, "10 million": 10**7, "100 million": 10**8, "a billion": 10**9}

Loads = dict[tuple[str, str], list[bytes]]
"""By name and task."""


def rounds(bench: Bench, loads: Loads, cores: list[int]) -> Iterator[list[tuple[float, float]]]:
    """For each number of workers: each load's rate, and its CPU time for a document."""
    with ExitStack() as stack, closing(KafkaAdminClient(bootstrap_servers=bench.address)) as admin:
        workers = []

        def is_settled() -> bool:
            [group] = admin.describe_groups(["workers"]).values()
            return group["group_state"] == "Stable" and len(group["members"]) == len(workers)

        for number in range(WORKERS):
            workers.append(stack.enter_context(bench.worker(cores[-1 - number % len(cores)])))
            if number:
                until(is_settled)
            warming = [value for values in loads.values() for value in values[:PARTITIONS]]
            total = bench.count("tagged") + len(warming)
            bench.send("documents", warming)
            until(lambda total=total: bench.count("tagged") >= total)
            measured = []
            for values in loads.values():
                before = sum(cpu_seconds(worker.pid) for worker in workers)
                rate = bench.drain(workers, "documents", "tagged", values)
                used = sum(cpu_seconds(worker.pid) for worker in workers) - before
                measured.append((rate, used / len(values)))
            time.sleep(1)  # for the last commit, or the next worker would repeat records
            yield measured


def sizing(loads: Loads, rates: list[float]) -> str:
    rows = []
    for ((name, task), values), rate in zip(loads.items(), rates, strict=True):
        sample = values[:: max(PARTITIONS, len(values) // 100)]
        tagged = tag_messages(sample, load_pipeline(task).models, task, MessageFields())
        given, written = np.mean(list(map(len, sample))), np.mean([len(each.message) for each in tagged])
        needed = (f"{math.ceil(daily / 86_400 / (rate / 2)):,}" for daily in DAILY.values())
        rows.append([name, f"{given / 1000:,.1f} kB", f"{written / 1000:,.1f} kB", f"{rate:,.0f}", *needed])
    workers = [f"Workers for {name} a day" for name in DAILY]
    return table(["Documents", "Input", "Output", "A second, each worker", *workers], rows)


def measure() -> str:
    cores = sorted(os.sched_getaffinity(0))
    loads = {(f"`{task}`", task): messages(task, count) for task, count in BACKLOGS.items()}
    loads["Papers as PDF", "manuscript"] = [
        message for message in map(file_message, papers(PAPERS)) for _ in range(PARTITIONS)
    ]
    with benched() as bench:
        by_load = list(zip(*rounds(bench, loads, cores), strict=True))
        write_section("operations.md", "ceilings", ceilings(bench.address))
    each = [min(rate / n for n, (rate, _) in enumerate(runs[: len(cores)], 1)) for runs in by_load]
    write_section("operations.md", "sizing", sizing(loads, each))
    rows = [
        [name, *(f"{rate:,.0f}" for rate, _ in runs), *(f"{1000 * cpu:.3g} ms" for _, cpu in runs)]
        for (name, _), runs in zip(loads, by_load, strict=True)
    ]
    counts = ["1 worker", *(f"{n} workers" for n in range(2, WORKERS + 1))]
    return table(["Documents", *(f"{what}, {n}" for what in ("A second", "CPU time") for n in counts)], rows)
