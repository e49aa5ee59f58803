"""What the bundled citation models learn from.

The real examples are GROBID's, AnyStyle's and the publishers'. The rest are model-labelled: works printed
through CSL styles, with the habits and the damage of real input.
"""

from __future__ import annotations

import os
import re
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

from msgspec.structs import replace
from training.citations import anystyle, csl, habits, publishers
from training.citations.works import LANGUAGES, Works
from training.finishing import finished
from training.markup import damaged, wrapped

import tagengine
from tagengine import Example, Model, Span
from tagengine.core import bundled
from tagengine.features.decision_list import ALL
from tagengine.formats import read_examples
from tagengine.methods.chain import Chain

FROM_EACH_PUBLISHER = 130
DRAWN_STYLES = {"en": 200, "de": 110, "fr": 15, "es": 10, "pt": 20}
WORKS_IN_EACH = 16
# Styles that many people use, or that stand for a whole country: a pattern, a locale, and how many works.
COMMON_STYLES = (
    (r"apa|ieee|nlm-citation-sequence|chicago-author-date|modern-language-association", "en-US", 130),
    (r"harvard-cite-them-right|elsevier-harvard|springer-basic-author-date", "en-GB", 50),
    (r"american-sociological-association|nature|american-(physics|chemical)-society", "en-US", 50),
    (r"angewandte-chemie|monthly-notices-of-the-royal-astronomical-society", "en-US", 50),
    (r"association-for-comput(ing-machinery|ational-linguistics)|royal-society-of-chemistry", "en-US", 40),
    (r"associacao-brasileira-de-normas-tecnicas(-numerico|-ufrgs|-ufpr|-ipea)?", "pt-BR", 50),
    (r"gost-r-7-0-5-2008(-numeric)?", "ru-RU", 70),
    (r"china-national-standard-gb-t-7714-2015-(numeric|author-date)", "zh-CN", 60),
    (r"apa|sist02", "ja-JP", 50),
    (r"apa", "ko-KR", 30),
    (r"apa|din-1505-2", "de-DE", 60),
)  # fmt: skip
SEVERAL, WITH_ENDINGS, DAMAGED, WRAPPED = 250, 500, 0.12, 0.04

_IDLE = ("heading", "line_", "mention", "prefix3", "prefix4", "suffix2", "lexicon:regions")
FEATURES = (
    *(each for each in Chain.default_features if not each.startswith(_IDLE)),
    # What is still to come tells a title's own comma or full stop from its end.
    "punctuation_after & next_shape",
    "punctuation_before & phrase_length & punctuation_after",
    "numbers_ahead & marks_ahead",
    "numbers_ahead & shape",
)
OPTIONS = {"margin": 1.0, "rate": 0.08, "dropout": 0.35, "epochs": 20}


def train(method: str, reference: Path) -> Model[Any]:
    task, every = bundled.find("citations"), examples(reference)
    if method != "chain":
        # Printed examples are easy, and would make features look idle that real ones need.
        features = tagengine.select(_real(reference), task, method).decision_list
        return tagengine.train(every, task, method, features=features)
    every = every + list(read_examples([reference / "corpora/citations/train.jsonl"]))
    return finished(tagengine.train(every, replace(task, features=FEATURES, options=OPTIONS), features=ALL))


@cache
def examples(reference: Path) -> list[Example]:
    chance = Random(0)
    clean = [*publishers.sample(reference, FROM_EACH_PUBLISHER), *styled(reference)]
    clean = [habits.by_hand(each, chance) for each in clean]
    articles = [each for each in clean if each.spans[-1].label in ("pages", "date") and len(each.text) < 200]
    untitled = [
        each
        for each in articles
        if "title" not in (labels := [s.label for s in each.spans]) and "journal" in labels
    ]
    clean += (habits.several(untitled, chance) for _ in range(SEVERAL))
    clean += (
        habits.with_ending(chance.choice(chance.choice([articles, untitled])), chance)
        for _ in range(WITH_ENDINGS)
    )
    clean += (
        habits.with_article_number(each, chance)
        for each in articles
        if ", pp. " in each.text and chance.random() < 0.3
    )
    clean += _by_hand(list(map(habits.fields_of, clean)), chance)
    clean = [*map(_conventional, clean), *_retitled(reference, chance)]
    spoiled = [damaged(each, chance) if chance.random() < DAMAGED else each for each in clean]
    return [
        wrapped(each, chance) if chance.random() < WRAPPED else each for each in (*_real(reference), *spoiled)
    ]


def _conventional(example: Example) -> Example:
    """One rule for a field's last full stop, on which labellers differ."""
    text, spans = example.text, []
    for span in example.spans:
        bare = text[span.start : span.end].removesuffix(".")
        end, label = span.end, span.label
        if label in ("author", "editor", "journal") and text.startswith(".", stop := span.start + len(bare)):
            if label != "journal" and re.search(r"\bal$|[.,] ?-?[A-Z]$|\..* [A-Z]$", bare):
                end = stop + 1
            elif "." not in bare and (label == "journal" or re.search(r" [A-Z]{1,3}$", bare)):
                end = stop
        is_free = all(not span.end <= other.start < end for other in example.spans)
        spans.append(Span(span.start, end if is_free else span.end, label))
    return Example(text, spans, labels=example.labels)


@cache
def _real(reference: Path) -> list[Example]:
    return [
        *read_examples([reference / "corpora" / "citations" / "train.jsonl"]),
        *anystyle.split(reference)[0],
    ]


@cache
def _works(reference: Path) -> Works:
    return Works(reference, _real(reference))


def _by_hand(printed: list[dict[str, str]], chance: Random) -> Iterator[Example]:
    for fields in printed:
        if {"author", "date", "title", "journal", "volume", "issue", "pages"} <= fields.keys():
            if re.search(r"\b(?:und|der|des|für|zur)\b", fields["title"]):
                yield habits.in_german(fields, chance)
            elif fields["author"].isupper():
                yield habits.in_brazilian(fields, chance)
            elif len(fields["date"]) == 4 and chance.random() < 0.3:
                yield habits.in_medline(fields, chance)
        is_short = 0 < len(fields.get("journal", "")) < 25 and len(fields.get("date", "")) == 4
        if is_short and {"author", "volume"} <= fields.keys() and chance.random() < 0.3:
            yield habits.with_page_like_a_year(fields, chance)


def _retitled(reference: Path, chance: Random) -> Iterator[Example]:
    """Each real example once more, so that printed ones do not outvote them, and half with new titles."""
    for example in _real(reference):
        title = next((span for span in example.spans if span.label == "title"), None)
        if title and chance.random() < 0.5:
            new = _works(reference).title(chance.choice(["en", "en", "en", "de"]), "chapter")
            yield habits.edited(example, title.start, title.end, new)
        else:
            yield example


def styled(reference: Path, held_out: bool = False) -> Iterator[Example]:
    """A tenth of the drawn styles are held out, so that they can measure."""
    works, chance, every = _works(reference), Random(0), sorted(csl.STYLES.glob("*.csl"))
    locales = {style: csl.locale_of(style) for style in every}
    chosen = [
        (style, locale, count)
        for pattern, locale, count in COMMON_STYLES
        for style in every
        if re.fullmatch(pattern, style.stem)
    ]
    common, chosen = {style for style, _, _ in chosen}, [] if held_out else chosen
    for language, count in DRAWN_STYLES.items():
        own = [style for style in every if locales[style].startswith(language) and style not in common]
        drawn = [
            style
            for style in chance.sample(own, count)
            if (zlib.crc32(style.stem.encode()) % 10 == 0) == held_out
        ]
        chosen += [(style, locales[style], WORKS_IN_EACH) for style in drawn]
    jobs = []
    for style, locale, count in chosen:
        # Authors who write in another language cite English works too.
        languages = [
            locale[:2] if locale[:2] in LANGUAGES and chance.random() < 0.75 else "en" for _ in range(count)
        ]
        jobs.append((style, locale, list(map(works.one, languages))))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        lists = list(pool.map(lambda job: list(csl.printed(*job)), jobs))
    for (_, locale, _), printed in zip(jobs, lists, strict=True):
        for example in printed:
            yield habits.with_punctuation_in_quotes(example) if locale == "en-US" else example
