"""`tagstream tag` from start to exit: on one line, and on a large file with one core and with all."""

from __future__ import annotations

import os
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.loads import ENVIRONMENT, TAGSTREAM, messages
from benchmarks.pages import one_core, table

TASKS = ("citations", "affiliations", "postings", "manuscript")
LARGE, ROUNDS = 100_000, 3


def seconds(task: str, path: Path, *options: str) -> float:
    began = time.perf_counter()
    command = [*TAGSTREAM, "tag", task, path, *options]
    subprocess.run(command, env=ENVIRONMENT, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began


def measure() -> str:
    with tempfile.TemporaryDirectory() as scratch:
        line, large = Path(scratch) / "line.txt", Path(scratch) / "large.jsonl"
        line.write_text("Ng A. On lines. Nature 12, 3-9 (2019).\n")
        large.write_bytes(b"\n".join(messages("citations", LARGE)))
        rounds = []
        for _ in range(ROUNDS):  # in turn, so that a busy moment of the machine meets no figure every time
            with one_core():
                times = [seconds(task, line) for task in TASKS]
                times.append(seconds("citations", large, "--format=jsonl"))
            rounds.append([*times, seconds("citations", large, "--format=jsonl")])
    *lines, alone, together = map(min, zip(*rounds, strict=True))
    taken = dict(zip(TASKS, lines, strict=True))
    many = f"{LARGE:,} citations to JSON Lines"
    rows = [
        *([f"One line, `{task}`", f"{taken[task]:.2f} s", "under 1.5 s"] for task in TASKS),
        [f"{many}, one core", f"{alone:.1f} s", ""],
        [
            f"The same, {len(os.sched_getaffinity(0))} cores",
            f"{together:.1f} s ({alone / together:.2f}×)",
            "uses all cores",
        ],
    ]
    return table(["`tagstream tag`", "Measured", "Target"], rows)
