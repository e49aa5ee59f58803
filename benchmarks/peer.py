"""`chain` with default settings beside CRFsuite, on the same training data."""

from __future__ import annotations

import os
import runpy
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import cache
from random import Random
from statistics import mean

import pycrfsuite
from msgspec.structs import asdict

import tagengine
from benchmarks.loads import ENVIRONMENT, TAGSTREAM
from benchmarks.pages import CORPORA, corpus, f1, fastest, one_core, reference, table
from tagengine import Model, Span
from tagengine.evaluation.scores import score

Tagger = Callable[[Sequence[str]], list[list[dict]]]


@cache
def crfsuite(name: str, examples: int | None = None) -> tuple[Tagger, float]:
    """The peer trained on a corpus, or on so many of its examples, and the seconds that took."""
    peer = runpy.run_path(str(reference() / "yardstick" / "crfsuite_peer.py"))
    records = [{"text": e.text, "spans": list(map(asdict, e.spans))} for e in corpus(name, "train")]
    records = Random(0).sample(records, examples) if examples else records
    tagger = pycrfsuite.Tagger()
    with tempfile.NamedTemporaryFile() as file:
        began = time.process_time()
        peer["train"](records, file.name)
        seconds = time.process_time() - began
        tagger.open(file.name)
    return lambda texts: [peer["tag"](tagger, text) for text in texts], seconds


def tagging_times(model: Model, name: str) -> list[float]:
    """Ours and the peer's, on a corpus's dev texts."""
    texts, (peer, _) = [example.text for example in corpus(name, "dev")], crfsuite(name)
    with one_core():
        return fastest(lambda: model.tag(texts), lambda: peer(texts))


def _command_time(name: str) -> float:
    """The CPU time of `tagstream train` with its defaults, from start to exit."""
    with tempfile.TemporaryDirectory() as scratch:
        examples, before = reference() / "corpora" / name / "train.jsonl", os.times()
        command = [*TAGSTREAM, "train", examples, "--out", f"{scratch}/timed.model"]
        subprocess.run(command, env=ENVIRONMENT, capture_output=True, check=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def measure() -> str:
    rows, gains = [], []
    tagengine.train(corpus("affiliations", "dev"))  # so that no figure includes compiling
    for name in CORPORA:
        train, dev = corpus(name, "train"), corpus(name, "dev")
        with one_core():
            peer, peer_training = crfsuite(name)
            began = time.process_time()
            model = tagengine.train(train)
            training, command = time.process_time() - began, _command_time(name)
        predicted = [[Span(**span) for span in spans] for spans in peer([example.text for example in dev])]
        ours, theirs = f1(model, dev), score(dev, predicted).overall.f1
        tagging, peer_tagging = tagging_times(model, name)
        gains.append(ours - theirs)
        rows.append(
            [
                *(name, f"{ours:.1f}", f"{theirs:.1f}"),
                *(f"{len(dev) / tagging:,.0f}", f"{peer_tagging / tagging:.1f}×"),
                *(f"{training:.1f} s", f"{peer_training / training:.1f}×"),
                *(f"{command:.1f} s", f"{peer_training / command:.1f}×"),
            ]
        )
    header = [
        "Corpus",
        "F1",
        "CRFsuite F1",
        "Documents a second",
        "Against CRFsuite",
        "Training",
        "Against CRFsuite",
        "`tagstream train`",
        "Against CRFsuite",
    ]
    return f"{table(header, rows)}\n\nThe mean gain is {mean(gains):.1f} F1."
