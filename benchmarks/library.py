"""A task's small and large documents, timed in Python. This imports no client, whose memory would count."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from statistics import median
from typing import NamedTuple

import orjson

import tagengine
from benchmarks.loads import peak_megabytes, texts
from tagengine.values import interpreted

MANY = {
    "citations": 8_000,
    "affiliations": 5_000,
    "names": 15_000,
    "header": 300,
    "reference-list": 150,
    "manuscript": 150,
    "postings": 500,
}
SINGLES = 7
"""The first ones also load what is loaded late, so the median counts."""


class Load(NamedTuple):
    task: str
    small: list[str]
    large: list[str]

    def messages(self, texts: Sequence[str]) -> list[bytes]:
        return [orjson.dumps({"task": self.task, "text": text}) for text in texts]


class Figures(NamedTuple):
    one: float
    rate: float
    megabytes: float


def load_of(task: str) -> Load:
    """The large documents are the longer half of a sample, and the small ones come a tenth of the way up."""
    ordered = sorted(texts(task)[: 2 * MANY[task]], key=len)
    return Load(task, ordered[len(ordered) // 10 :][:SINGLES], ordered[-MANY[task] :])


def seconds(job: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    job(*arguments)
    return time.perf_counter() - began


def in_this_process(load: Load) -> Figures:
    pipeline = tagengine.load(load.task)

    def tag(texts: Sequence[str]) -> None:
        list(map(interpreted, pipeline.results(texts)))

    one = median(seconds(tag, [text]) for text in load.small)
    return Figures(one, len(load.large) / seconds(tag, load.large), peak_megabytes())
