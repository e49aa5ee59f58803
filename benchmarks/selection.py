"""What a learned decision list costs to learn, and what it saves."""

from __future__ import annotations

import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import tagengine
from benchmarks.loads import peak_megabytes
from benchmarks.pages import CORPORA, corpus, f1, fastest, one_core, table
from tagengine import DecisionList
from tagengine.features.decision_list import ALL


def _select(name: str, method: str) -> tuple[DecisionList, float, float]:
    examples, began = corpus(name, "train"), time.process_time()
    decision_list = tagengine.select(examples, method=method).decision_list
    return decision_list, time.process_time() - began, peak_megabytes()


def measure() -> str:
    rows = []
    for method, names in (("naive-bayes", ("seminars", "skills", "resumes")), ("chain", CORPORA)):
        for name in names:
            with one_core():
                with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                    learned, seconds, megabytes = fresh.submit(_select, name, method).result()
                train, dev = corpus(name, "train"), corpus(name, "dev")
                models = [tagengine.train(train, method=method, features=each) for each in (learned, ALL)]
                selected, full = fastest(*(partial(m.tag, [example.text for example in dev]) for m in models))
            slots = " of ".join(str(len(model.extractor.slots)) for model in models)
            scores = (f"{f1(model, dev):.1f}" for model in models)
            rows.append(
                [
                    f"`{method}`",
                    name,
                    slots,
                    *scores,
                    f"{full / selected:.2f}×",
                    f"{seconds:.0f} s, {megabytes:.0f} MB",
                ]
            )
    header = [
        "Method",
        "Corpus",
        "Features a token",
        "F1",
        "F1 with all",
        "Speed against all",
        "Learning the list",
    ]
    return table(header, rows)
