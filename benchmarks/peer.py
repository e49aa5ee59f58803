"""`chain` with default settings beside CRFsuite, on the same training data."""

from __future__ import annotations

import runpy
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import cache
from random import Random
from statistics import mean

import pycrfsuite
from msgspec.structs import asdict

import tagengine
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


def measure() -> str:
    rows, gains = [], []
    for name in CORPORA:
        train, dev = corpus(name, "train"), corpus(name, "dev")
        features = tagengine.select(train).decision_list
        with one_core():
            peer, peer_training = crfsuite(name)
            began = time.process_time()
            model = tagengine.train(train, features=features)
            training = time.process_time() - began
        predicted = [[Span(**span) for span in spans] for spans in peer([example.text for example in dev])]
        ours, theirs = f1(model, dev), score(dev, predicted).overall.f1
        tagging, peer_tagging = tagging_times(model, name)
        gains.append(ours - theirs)
        rows.append(
            [
                *(name, f"{ours:.1f}", f"{theirs:.1f}"),
                *(f"{len(dev) / tagging:,.0f}", f"{peer_tagging / tagging:.1f}×"),
                *(f"{training:.1f} s", f"{peer_training / training:.1f}×"),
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
    ]
    return f"{table(header, rows)}\n\nThe mean gain is {mean(gains):.1f} F1."
