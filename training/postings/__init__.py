"""What the postings model learns from: two partly labelled corpora, and generated, model-labelled adverts."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path
from random import Random
from string import ascii_uppercase
from typing import Any

import numpy as np
from training.postings import corpora, layouts
from training.postings.grammar import Grammar, read_rules

import tagengine
from tagengine import Example, Model
from tagengine.core import bundled as tasks
from tagengine.core.task import LEXICONS
from tagengine.features.decision_list import ALL
from tagengine.formats import inline, read_examples

ADVERTS = 2200

RECALL_BIAS = -0.5
"""Chosen on Green's dev split. The fitted one suits generated adverts, and misses much in real ones."""


def train(method: str, reference: Path) -> Model[Any]:
    model = tagengine.train(examples(reference), "postings", method, features=ALL)
    tuning = np.array([RECALL_BIAS, *model.arrays["tuning"][1:]])
    return type(model)(model.task, model.decision_list, {**model.arrays, "tuning": tuning})


def examples(reference: Path, seed: int = 0) -> list[Example]:
    green = list(read_examples([reference / "corpora/postings/train.jsonl"]))
    skillspan = list(read_examples([reference / "corpora/skills/train.jsonl"]))
    words = {
        "letter": ascii_uppercase,
        "word": [word.title() for word in _entries(LEXICONS / "word_classes.txt", "[a-z]{4,9}")],
        "city": _entries(LEXICONS / "cities.txt", "[A-Za-z ]{4,18}"),
        "country": _entries(LEXICONS / "countries.txt", "[A-Za-z ]{4,14}"),
        "tool": _entries(tasks.folders()["postings"] / "tools.txt", ".+"),
        "occupation": corpora.phrases(green, "occupation", r"(?:[A-Z]\w+ ){1,3}[A-Z][a-z]+[^s\W]"),
        "knowledge": corpora.phrases(skillspan, "knowledge", r"[A-Z][\w.+#]+"),
        "prose": list(corpora.body_lines(skillspan)),
    }
    say = Grammar(read_rules("words.txt", ";") | read_rules("adverts.txt", "\n") | words, Random(seed))

    found = [corpora.sentence(example) for example in green]
    for example in skillspan:
        layouts.invent_job(say)
        found.append(replace(_read(say(corpora.whole(example))), labels=frozenset({"skill"})))
    return found + [_read(layouts.advert(say)) for _ in range(ADVERTS)]


def _entries(path: Path, pattern: str) -> list[str]:
    return re.findall(rf"^({pattern})(?:\t\d+)?$", path.read_text("utf-8"), re.M)


def _read(markup: str) -> Example:
    return inline.read_typed(f"<posting>{markup}</posting>")
