"""Documents to send, and the rate at which a process gets through them."""

from __future__ import annotations

import base64
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import cache
from itertools import cycle, islice
from pathlib import Path

import orjson

from benchmarks.pages import corpus, reference
from tagengine.formats import read_documents

REFERENCES = 50
BEFORE = "A study of lists\n\n1. Introduction\n\nWe show that this is so [1], as in 2019.\n\nReferences\n\n"
AFTER = "\n\nFigure legends\n\nFigure 1. Counts from 2010 to 2020 (Smith, 2021).\n"
TAGSTREAM = (sys.executable, "-m", "tagstream")
# As installed, with its bytecode kept.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


def manuscript(citations: Sequence[str]) -> str:
    return BEFORE + "".join(f"[{number}] {text}\n" for number, text in enumerate(citations, 1)) + AFTER


@cache
def texts(task: str) -> list[str]:
    if task == "postings":
        return [each.text for each in read_documents([reference() / "corpora/postings/as-posted.jsonl"])]
    if task == "manuscript":
        citations = [" ".join(text.split()) for text in texts("citations")]
        return [manuscript(each) for each in zip(*[iter(citations)] * REFERENCES, strict=False)]
    return [example.text for example in corpus(task, "train")]


def messages(task: str, count: int) -> list[bytes]:
    numbered = enumerate(islice(cycle(texts(task)), count))
    return [orjson.dumps({"id": str(number), "task": task, "text": text}) for number, text in numbered]


def papers(count: int) -> list[bytes]:
    """PDFs that are spread evenly over the corpus's sizes."""
    paths = sorted((reference() / "corpora/pdfs").glob("*.pdf"), key=lambda path: path.stat().st_size)
    return [paths[(2 * n + 1) * len(paths) // (2 * count)].read_bytes() for n in range(count)]


def file_message(content: bytes) -> bytes:
    return orjson.dumps({"task": "manuscript", "content": base64.b64encode(content).decode()})


def steady_rate(process: subprocess.Popen, done: Callable[[], int], total: int) -> float:
    """Documents a second of real time after the first tenth, which leaves out start-up."""

    def reach(count: float) -> tuple[int, float]:
        while True:
            ended = process.poll() is not None
            if (so_far := done()) >= count:
                return so_far, time.perf_counter()
            if ended:
                sys.exit(f"{process.args} ended early.")
            time.sleep(0.02)

    (first, began), (last, ended) = reach(total / 10), reach(total)
    return (last - first) / (ended - began)


def peak_megabytes(process: int | str = "self") -> float:
    status = Path(f"/proc/{process}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) * 1024 / 1e6
