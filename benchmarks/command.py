"""`tagstream tag` from start to exit: against CRFsuite, HTTP and itself on two cores, and on one line."""

from __future__ import annotations

import os
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.loads import HTTP_BATCH, messages, post, run, server, texts
from benchmarks.pages import on_cores, one_core, table
from benchmarks.peer import crfsuite

LARGE, ROUNDS = 80_000, 2
PEER_LEARNS, PEER_TAGS = 500, 4_000
POSTED = 40_000
PASSES = 4
"""Over the large file, for two cores against one."""


def seconds(*arguments: object, **variables: str) -> float:
    return run("tag", "citations", *arguments, **variables).seconds


def on_one_core(line: Path, large: Path) -> dict[str, float]:
    """The best of rounds, so that a busy moment of the machine meets no figure every time."""
    (peer, _), sample = crfsuite("citations", PEER_LEARNS), texts("citations")[:PEER_TAGS]
    rounds = []
    for number in range(ROUNDS):
        with one_core():
            times = {"line": min(seconds(line) for _ in range(2))}
            times |= {name: seconds(large, f"--format={name}") for name in ("jsonl", "jats")}
            began = time.perf_counter()
            peer(sample)
            times["peer"] = (time.perf_counter() - began) * LARGE / PEER_TAGS
        with server(line.with_name(f"data-{number}")) as (client, _):
            post(client, messages("citations", HTTP_BATCH, LARGE))
            rounds.append(times | {"http": post(client, messages("citations", POSTED)) * LARGE / POSTED})
    return {name: min(times[name] for times in rounds) for name in rounds[0]}


def side_by_side(large: Path, cores: list[int]) -> float:
    """A separate command on each core, which shows what the machine's second core is worth."""

    def on(core: int) -> float:
        with on_cores({core}):
            return seconds(large, "--format=jsonl")

    with ThreadPoolExecutor(len(cores)) as threads:
        return max(threads.map(on, cores))


def measure() -> str:
    cores = sorted(os.sched_getaffinity(0))[-2:]
    with tempfile.TemporaryDirectory() as scratch:
        line, large = Path(scratch) / "line.txt", Path(scratch) / "large.jsonl"
        line.write_text("Ng A. On lines. Nature 12, 3-9 (2019).\n")
        large.write_bytes(b"\n".join(messages("citations", LARGE)))
        taken = on_one_core(line, large)
        with one_core():
            first = seconds(line, NUMBA_CACHE_DIR=str(Path(scratch) / "kernels"))
            alone = seconds(*[large] * PASSES, "--format=jsonl")
        with on_cores(set(cores)):
            together = seconds(*[large] * PASSES, "--format=jsonl")
        ceiling = len(cores) * taken["jsonl"] / side_by_side(large, cores)
    rows = [
        *(
            [
                f"{LARGE:,} different references to `{name}`, against CRFsuite's bare spans",
                f"{taken['peer'] / taken[name]:.1f}× ({taken[name]:.1f} s against {taken['peer']:.0f} s)",
                target,
            ]
            for name, target in (("jsonl", "10×"), ("jats", "8×"))
        ),
        [
            f"`POST /v1/tag` with batches of {HTTP_BATCH}, against `--format jsonl`",
            f"{(taken['jsonl'] - taken['line']) / taken['http']:.0%} ({LARGE / taken['http']:,.0f} a second)",
            "70%",
        ],
        [
            f"Two cores against one, on {PASSES * LARGE:,} references",
            f"{alone / together:.2f}× ({together:.0f} s; two separate commands reach {ceiling:.2f}×)",
            "1.8×",
        ],
        ["One line", f"{taken['line']:.2f} s", "0.45 s"],
        ["The very first run, which compiles", f"{first:.1f} s", "9.5 s"],
    ]
    return table(["`tagstream tag citations`", "Measured", "Target"], rows)
