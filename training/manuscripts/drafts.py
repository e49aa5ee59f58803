"""Whole manuscripts as authors submit them, put together from the parts of real papers."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from random import Random

from training.citations import publishers
from training.manuscripts import corpora, fronts, lists
from training.manuscripts.papers import Paper
from training.manuscripts.typesetting import Paragraph, Piece, typeset

from tagengine import Example, Span
from tagengine.domains.scholarly.values import paragraphs

_BODY_PARAGRAPHS = 25
_REFERENCES = 35
_BLOCKS = 400
_ENDINGS = (
    "Figure legends",
    "Figure captions",
    "Tables",
    "FIGURE LEGENDS",
    "Tables and figures",
    "",
    "",
    "",
    "",
)
_ANNEXES = (
    "Appendix",
    "Appendix A",
    "APPENDIX",
    "Supplementary material",
    "Supporting information",
    "Anhang",
)
_CAPTION = re.compile(r"(?i)(?:fig(?:ure|\.)|table) ?\d+[.:|]")


@cache
def papers(reference: Path) -> list[Paper]:
    return list(_papers(reference))


def _papers(reference: Path) -> Iterator[Paper]:
    chance, real = Random(0), [_prose(each) for each in corpora.read(reference, "papers")]
    others = [
        [" ".join(span.text.split()) for span in each.spans if span.label == "reference"]
        for each in corpora.read(reference, "reference-lists")
    ]
    for path in ("train", "more-styles"):  # neighbours come from one list
        texts = [" ".join(each.text.split()) for each in corpora.read(reference, "citations", path)]
        others += (texts[at : at + _REFERENCES] for at in range(0, len(texts), _REFERENCES))
    for _, article in publishers.articles(reference):
        front = fronts.read(article)
        cited = lists.references(article, chance) if chance.random() < 0.7 else chance.choice(others)
        if front.title and front.authors and front.affiliations and cited:
            cited = cited[: chance.choice([3, 10, *[_REFERENCES] * 4])]
            rest = _rest(chance.choice(real), list(lists.written(cited, chance)), chance)
            ending = fronts.details(front, chance) if chance.random() < 0.2 else ()
            paper = typeset([*fronts.written(front, chance), *rest, *ending], chance)
            yield paper._replace(fields=_one_abstract(paper.fields))


def author_blocks(reference: Path) -> Iterator[Paper]:
    """A few affiliations, sent without their paper."""
    chance = Random(0)
    texts = [" ".join(each.text.split()) for each in corpora.read(reference, "affiliations")]
    for _ in range(_BLOCKS):
        own = (
            Paragraph("front", [Piece(text, "affiliation")])
            for text in chance.sample(texts, chance.randint(1, 3))
        )
        yield typeset(list(own), chance)


def mixed_lists(reference: Path) -> Iterator[Paper]:
    """References in all styles at once, as authors paste them together. Only the layout divides these."""
    chance = Random(0)
    texts = [" ".join(each.text.split()) for each in corpora.read(reference, "citations")] * 2
    texts = [text for text in chance.sample(texts, len(texts)) if text[0].isalpha()]
    for at in range(0, len(texts), _REFERENCES):
        yield typeset(
            list(lists.written(texts[at : at + chance.choice([2, 4, *[_REFERENCES] * 3])], chance)), chance
        )


def _one_abstract(fields: Sequence[Span]) -> list[Span]:
    found = list[Span]()
    for span in fields:
        if found and span.label == found[-1].label == "abstract":
            span = Span(found.pop().start, span.end, span.label)
        if span.label != "-":
            found.append(span)
    return found


def _prose(paper: Example) -> dict[str, list[str]]:
    zones = ("body", "statement", "annex")
    groups = ([span for span in paper.spans if span.label == zone] for zone in zones)
    return dict(zip(zones, paragraphs.of(paper.document, *groups), strict=True))


def _rest(prose: dict[str, list[str]], cited: list[Paragraph], chance: Random) -> Iterator[Paragraph]:
    def written(zone: str, texts: Sequence[str]) -> list[Paragraph]:
        return [
            Paragraph(
                zone, [Piece(text[:1500])], "heading" if len(text) < 45 and text[-1].isalpha() else "text"
            )
            for text in texts
            if text
        ]

    body, count = prose["body"], chance.randint(1, _BODY_PARAGRAPHS)
    yield from written("body", body[:count] + body[count:][-chance.randint(1, 4) :])
    thanks = written("statement", prose["statement"][:6] * (chance.random() < 0.7))
    for block in [thanks, cited][:: -1 if chance.random() < 0.2 else 1]:
        yield from block
    if chance.random() < 0.5:
        captions = [text for text in body if _CAPTION.match(text)][: chance.randint(1, 4)]
        if chance.random() < 0.4:
            captions = [re.sub(r"(?<=[a-z]{3}\.) .*", "", text) for text in captions]
        yield from written("annex", [chance.choice(_ENDINGS), *captions] if captions else [])
        if chance.random() < 0.5:
            yield from written("annex", list(_table(body, chance)))
    if chance.random() < 0.25:
        yield from written("annex", [chance.choice(_ANNEXES), *(prose["annex"] or body[count:])[:6]])


def _table(body: Sequence[str], chance: Random) -> Iterator[str]:
    words = re.findall(r"[a-z]{4,}", " ".join(body[:9])) or ["value"]
    yield f"Table {chance.randint(1, 4)}." + chance.choice(
        ["", " " + " ".join(chance.choices(words, k=7)).capitalize()]
    )
    between = chance.choice([" ", "\t", "\n"])
    for _ in range(chance.randint(2, 9)):
        cells = (
            chance.choice(["{:.1f}", "{:.0f} (12.5)", "{:.0f}"]).format(chance.uniform(0, 99))
            for _ in range(3)
        )
        yield from between.join([chance.choice(words).title(), *cells]).split("\n")
