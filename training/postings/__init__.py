"""What the postings model learns from: real adverts, two partly labelled corpora, and generated heads."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path
from random import Random
from string import ascii_uppercase
from typing import Any

import numpy as np
from training.affiliation_sources import records
from training.markup import excerpt, joined
from training.postings import corpora, layouts, mentions
from training.postings.grammar import Grammar, read_rules

import tagengine
from tagengine import Example, Model
from tagengine.core import bundled as tasks
from tagengine.core.compiled import Array
from tagengine.core.progress import silently
from tagengine.core.task import LEXICONS
from tagengine.features.decision_list import ALL
from tagengine.features.labelled import Labelled
from tagengine.formats import inline, read_examples
from tagengine.methods import calibration
from tagengine.methods.chain import Chain

COPIES = 4
"""Of each real advert, with other names."""
SHORT_ADVERTS = 900
REQUIREMENTS = 2000
"""Single lines, since the corpora seldom name tools such as C# and Node.js."""

RECALL_BIAS = -0.25
"""Chosen on Green's dev split. The fitted one misses many skills."""

_EMPLOYERS = (
    "Trust",
    "Council",
    "Board",
    "Association",
    "Ltd",
    "Ltd.",
    "Limited",
    "plc",
    "Inc.",
    "LLC",
    "Group",
)
_ENGLISH = ("US", "GB", "CA", "AU", "IE", "NZ", "IN")


def train(method: str, reference: Path) -> Model[Any]:
    every = examples(reference)
    model = tagengine.train(every, "postings", method, features=ALL)
    tuning = np.array([RECALL_BIAS, *_curve(model, every, list(mentions.labelled(reference, "train"))[::4])])
    return Chain(model.task, model.decision_list, {**model.arrays, "tuning": tuning})


def _curve(model: Model[Any], every: list[Example], held_out: list[Example]) -> Array:
    """The usual calibration would see generated adverts, and copies of those that it learned from."""
    task, ids, judged = model.task, {each.id for each in held_out}, Labelled(held_out, model.task)
    rest = Labelled([each for each in every if each.id not in ids], task)
    trial = Chain(task, ALL, Chain(task, ALL, {}).fitted(rest, task, 0, silently))
    return calibration.fit(judged, trial.decoded(trial.scores(judged.tokens), judged.tokens, RECALL_BIAS))


def examples(reference: Path, seed: int = 0) -> list[Example]:
    green = list(read_examples([reference / "corpora/postings/train.jsonl"]))
    skillspan = list(read_examples([reference / "corpora/skills/train.jsonl"]))
    say, real = _grammar(reference, skillspan, Random(seed)), list(mentions.labelled(reference, "train"))
    marked = {each.id: each for each in mentions.labelled(reference, "sentences")}
    found = [*(corpora.sentence(each, marked.get(each.id)) for each in green), *real]
    for example in skillspan * 2:
        layouts.invent_job(say)
        found.append(replace(_read(say(corpora.whole(example))), id=example.id, labels=frozenset({"skill"})))
    found += (_copy(advert, say) for advert in real * COPIES)
    openings = [each for each in marked.values() if any(span.label == "title" for span in each.spans)]
    found += (
        replace(mentions.renamed(each, layouts.invent_job(say), say.random), labels=corpora.ADDED)
        for each in openings * 2
    )
    found += (replace(_read(say("%requirement")), labels=corpora.GREEN_LABELS) for _ in range(REQUIREMENTS))
    for _ in range(SHORT_ADVERTS):
        layouts.invent_job(say)
        found.append(
            _read(say.random.choice([layouts.forum, layouts.notice, layouts.notice, layouts.card])(say))
        )
    return found


def _copy(advert: Example, say: Grammar) -> Example:
    """About another job, and often under a head."""
    chance = say.random.random
    copy = mentions.renamed(advert, layouts.invent_job(say), say.random)
    copy = mentions.with_line_breaks(copy) if chance() < 0.7 else copy
    if chance() < 0.4:
        copy = mentions.named_once(
            copy, "title", lambda: say("{post holder|candidate|role|job holder}"), say.random
        )
    if say.rules["company"][0].endswith(_EMPLOYERS) and chance() < 0.7:
        part = say("{%unit|the %unit|%site_name|%site_name}")
        copy = mentions.named_once(
            copy, "company", lambda: say.random.choice([part, part, "the organisation"]), say.random
        )
    elif cut := copy.text.find("\n", say.random.randint(800, 3000)) + 1:  # the rest is mostly duties
        copy = excerpt(copy, 0, cut)
    head = _read(layouts.board(say) if chance() < 0.4 else layouts.forum(say) if chance() < 0.2 else "")
    whole = joined([head, copy], "\n")
    return Example(
        whole.text,
        [span for span in whole.spans if span.label in mentions.LABELS],
        advert.id,
        mentions.LABELS,
    )


def _grammar(reference: Path, skillspan: list[Example], chance: Random) -> Grammar:
    listed = [
        each
        for each in records(reference / "corpora/lists/organisations.jsonl.gz")
        if each["country"] in _ENGLISH
    ]
    occupations = (
        name for each in records(reference / "corpora/lists/occupations.jsonl.gz") for name in each["names"]
    )
    words = {
        "letter": ascii_uppercase,
        "word": [word.title() for word in _entries(LEXICONS / "word_classes.txt", "[a-z]{4,9}")],
        "city": _entries(LEXICONS / "cities.txt", "[A-Za-z ]{4,18}"),
        "town": sorted({each["city"] for each in listed if each["country"] == "GB" and each["city"]}),
        "country": _entries(LEXICONS / "countries.txt", "[A-Za-z ]{4,14}"),
        "tool": _entries(tasks.folders()["postings"] / "tools.txt", ".+"),
        "organisation": [
            name for each in listed for name in each["names"][:1] if re.fullmatch(r"[A-Za-z' ]{8,50}", name)
        ],
        "occupation": [
            name.title().replace(" And ", " and ").replace(" Of ", " of ")
            for name in occupations
            if re.fullmatch(r"[a-z ]{5,35}", name)
        ],
        "knowledge": corpora.phrases(skillspan, "knowledge", r"[A-Z][\w.+#]+"),
    }
    return Grammar(read_rules("words.txt", ";") | read_rules("adverts.txt", "\n") | words, chance)


def _entries(path: Path, pattern: str) -> list[str]:
    return re.findall(rf"^({pattern})(?:\t\d+)?$", path.read_text("utf-8"), re.M)


def _read(markup: str) -> Example:
    return inline.read_typed(f"<posting>{markup}</posting>") if "<" in markup else Example(markup, [])
