"""Ten times the work, on real documents and on hostile ones."""

from __future__ import annotations

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import tagengine
from benchmarks import hostile
from benchmarks.loads import manuscript, messages, texts
from benchmarks.pages import corpus, fastest, one_core, table
from tagengine import Model, Pipeline
from tagengine.pipeline.loading import load_pipeline
from tagstream.embedded.store import SqliteStore
from tagstream.kafka.driver import BATCH_RECORDS
from tagstream.learning.feedback import as_message, read_corrections
from tagstream.learning.state import LearningState
from tagstream.learning.store import now
from tagstream.learning.trainer import Trainer
from tagstream.runtime.processes import long_lived
from tagstream.runtime.settings import MessageFields
from tagstream.tagging.batch import Tagged, tag_messages

HOSTILE_LENGTH = 300
Job = Callable[[], object]


def tag(model: Model | Pipeline, values: Sequence[bytes]) -> None:
    models = (model if isinstance(model, Pipeline) else load_pipeline(model)).models
    for first in range(0, len(values), BATCH_RECORDS):
        batch = values[first : first + BATCH_RECORDS]
        for outcome in tag_messages(batch, models, model.task.name, MessageFields()):
            if not isinstance(outcome, Tagged):
                raise outcome


def learn(model: Model, feedback: Sequence[bytes]) -> None:
    tasks = {"citations": model.task}
    with tempfile.TemporaryDirectory() as scratch, closing(SqliteStore(Path(scratch))) as store:
        learning = LearningState(store, {"citations": model})
        for message in feedback:
            learning.submit(read_corrections(message, tasks, now(), task="citations"))
        Trainer(learning).round()


def real() -> Iterator[tuple[str, int, Callable[[int], Job], int]]:
    """What grows, its smaller size, the job for a size, and the rounds to take."""
    citations, postings, papers = map(tagengine.load, ("citations", "postings", "manuscript"))
    references = [" ".join(text.split()) for text in texts("citations")]
    examples = corpus("citations", "train")

    def feedback(count: int) -> list[bytes]:
        numbered = enumerate(islice(cycle(examples), count))
        return [as_message(replace(each, id=str(number)), {}) for number, each in numbered]

    def long(name: str, model: Model, length: int) -> Job:
        return partial(tag, model, [("\n".join(texts(name)) * 5)[:length].encode()])

    yield "Citations", 1024, lambda n: partial(tag, citations, messages("citations", n)), 3
    yield "Characters in a citation", 100_000, partial(long, "citations", citations), 3
    yield "Characters in a posting", 100_000, partial(long, "postings", postings), 3
    yield (
        "References in a manuscript",
        300,
        lambda n: partial(tag, papers, [manuscript(references[:300] * (n // 300)).encode()]),
        3,
    )
    yield "Corrections, accepted singly and learned", 300, lambda n: partial(learn, citations, feedback(n)), 2


def growth(part: hostile.Part, unit: str, length: int, rounds: int) -> list[float]:
    return fastest(
        *(partial(hostile.attempt, part, hostile.text(unit, n)) for n in (length, 10 * length)), rounds=rounds
    )


def worst_cases() -> Iterator[list[str]]:
    """Every part meets every run once. Those that look worst are timed with care, at ten times that size."""
    found = defaultdict(list)
    for kind, part in hostile.parts():
        for unit in hostile.UNITS:
            small, large = growth(part, unit, HOSTILE_LENGTH, 1)
            found[kind].append((large - 10 * small, part, unit))
    for kind, cases in found.items():
        suspects = sorted(cases, key=lambda case: case[0])[-2:]
        timed = [growth(part, unit, 10 * HOSTILE_LENGTH, 5) for _, part, unit in suspects]
        small, large = max(timed, key=lambda pair: pair[1] - 10 * pair[0])
        yield row(f"Hostile characters: {kind.lower()}", 10 * HOSTILE_LENGTH, small, large)


def row(name: str, size: int, small: float, large: float) -> list[str]:
    return [name, f"{size:,}", f"{1000 * small:,.1f} ms", f"{1000 * large:,.1f} ms", f"{large / small:.1f}×"]


def measure() -> str:
    with long_lived():  # as the commands and services load their models
        cases = list(real())
    with one_core():
        rows = [row(name, n, *fastest(job(n), job(10 * n), rounds=rounds)) for name, n, job, rounds in cases]
        rows += worst_cases()
    return table(
        ["What grows", "From", "Time", "With ten times as many", "Ratio (target: at most 12×)"], rows
    )
