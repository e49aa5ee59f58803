"""What the benchmarks share: the corpora, a stopwatch, and writing figures into the docs."""

from __future__ import annotations

import os
import platform
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from tagengine import Example, Model
from tagengine.evaluation.scores import score
from tagengine.formats import read_examples

DOCS = Path(__file__).parent.parent / "docs"
CORPORA = ("citations", "affiliations", "postings", "skills", "seminars", "resumes")


def reference() -> Path:
    if "TAGSTREAM_REFERENCE_DIR" not in os.environ:
        sys.exit("Set TAGSTREAM_REFERENCE_DIR to the folder that holds corpora/ and yardstick/.")
    return Path(os.environ["TAGSTREAM_REFERENCE_DIR"])


def corpus(name: str, split: str) -> list[Example]:
    return list(read_examples([reference() / "corpora" / name / f"{split}.jsonl"]))


def f1(model: Model, examples: Sequence[Example]) -> float:
    return score(examples, model.tag([example.text for example in examples])).overall.f1


@contextmanager
def on_cores(cores: set[int]) -> Iterator[None]:
    """Keeps this process, and those it starts, on these cores."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def one_core() -> AbstractContextManager[None]:
    """On Linux, where that can be asked for."""
    return on_cores({max(os.sched_getaffinity(0))}) if hasattr(os, "sched_getaffinity") else nullcontext()


def fastest(*jobs: Callable[[], object], rounds: int = 5) -> list[float]:
    """Each job's least CPU time, in seconds. The jobs take turns, so that noise meets them alike."""
    times = [[] for _ in jobs]
    for _ in range(rounds):
        for job, taken in zip(jobs, times, strict=True):
            began = time.process_time()
            job()
            taken.append(time.process_time() - began)
    return [min(taken) for taken in times]


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    named = cpuinfo.exists() and re.search(r"model name\s*: (.*)", cpuinfo.read_text())
    processor = named[1] if named else platform.machine()
    return f"{processor}, {os.cpu_count()} cores, Python {platform.python_version()}"


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def write_section(page: str, name: str, content: str) -> None:
    """Replaces what stands between `<!-- name -->` and `<!-- /name -->` in a page of the docs."""
    path = DOCS / page
    before, opening, rest = path.read_text("utf-8").partition(f"<!-- {name} -->\n")
    _, closing, after = rest.partition(f"<!-- /{name} -->")
    if not closing:
        sys.exit(f"{path} has no section called {name}")
    path.write_text(f"{before}{opening}{content}\n{closing}{after}", "utf-8")
    print(content, end="\n\n")
