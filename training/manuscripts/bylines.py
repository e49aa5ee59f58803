"""The lists of authors under papers' titles, for `names`. They are model-labelled."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from random import Random

from training.citations import publishers
from training.manuscripts import fronts

from tagengine import Example, Span
from tagengine.core.layout import superscript

_ROUNDS = 3


def examples(reference: Path) -> Iterator[Example]:
    chance = Random(0)
    for front in [fronts.read(article) for _, article in publishers.articles(reference)] * _ROUNDS:
        if not (authors := [each for each in front.authors[:10] if each.given]):
            continue
        signs, raises = chance.choice(fronts.SIGNS), chance.random() < 0.65
        text, spans = "", []
        for piece in fronts.byline(front._replace(authors=authors), signs, chance.choice(authors), chance):
            shown = superscript(piece.text) if piece.raised and raises else piece.text
            text += " " * bool(piece.raised and re.match("[a-z]", shown) and not text.endswith(" "))
            if piece.label:  # as in GROBID's corpus, a last full stop lies outside
                spans.append(Span(len(text), len(text) + len(shown.removesuffix(".")), piece.label))
            text += shown
        yield Example(text, spans)
