"""The embedded service with much stored: a round on many corrections, beside a long review log."""

from __future__ import annotations

import re
import tempfile
import threading
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from tests.examples import corrections
from tests.stream.scenarios.systems import Embedded

from benchmarks.loop import NEVER, retrain
from benchmarks.pages import corpus, table
from tagengine import Span
from tagstream.learning.review import Item, key_of
from tagstream.learning.store import encode, now

CORRECTIONS, SAMPLES = 20_000, 300_000


def peak_megabytes(pid: int) -> float:
    """Of the process or its hungriest child. Linux only."""
    children = (
        child for path in Path(f"/proc/{pid}/task").glob("*/children") for child in path.read_text().split()
    )
    peaks = (
        re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{each}/status").read_text()) for each in (pid, *children)
    )
    return max(int(peak[1]) for peak in peaks if peak) / 1000


def measure() -> str:
    real, waits, done = corpus("citations", "train"), [], threading.Event()
    numbered = (replace(real[n % len(real)], id=str(n)) for n in range(CORRECTIONS))
    examples = [replace(each, text=each.text + " " * (int(each.id) // len(real))) for each in numbered]
    with tempfile.TemporaryDirectory() as scratch, closing(Embedded(Path(scratch), NEVER)) as system:
        system.run("models", "publish", "citations")
        system.learning.accept(corrections(examples, task="citations"))
        for start in range(0, SAMPLES, 10_000):
            items = (
                Item(
                    "citations",
                    str(n),
                    "m",
                    f"{real[n % len(real)].text} {n}",
                    [Span(0, 1, "title")] * 6,
                    0.5,
                    n % 4 == 0,
                    now(),
                )
                for n in range(start, start + 10_000)
            )
            system.learning.store.append(
                "review", {key_of(each.task, each.id): encode(each) for each in items}
            )
        system.start()
        [server] = system.taggers
        one = {"text": "Ito, K. (2020). Tides.", "spans": []}
        requests = [("/v1/review",), ("/v1/review/claim", {}), ("/v1/models",), ("/v1/tag", one)]
        requests += [("/v1/feedback?task=affiliations", one)]

        def ask() -> None:
            while not done.wait(0.5):
                for request in requests:
                    began = time.perf_counter()
                    server.request(*request)
                    waits.append(time.perf_counter() - began)

        (asking := threading.Thread(target=ask)).start()
        time.sleep(30)
        seconds = retrain(system, "citations")
        done.set()
        asking.join()
        row = [f"{seconds:.0f} s", f"{peak_megabytes(server.process.pid):.0f} MB", f"{max(waits):.2f} s"]
    return table(["Round", "Largest process", "Slowest request"], [row])
