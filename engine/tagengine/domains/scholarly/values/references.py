"""Where each reference lies, in an item that holds several."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from tagengine.core.documents import Range, Span

IBID = re.compile(r"(?i)\b(?:ibid(?:em)?|ebd|ebenda|idem|ders|там же)\b")

_PEOPLE = frozenset({"author", "collaboration"})
_OPENERS = _PEOPLE | {"journal", "volume", "title", "booktitle"}
_SOURCES = frozenset({"journal", "title", "booktitle", "pubnum"})
_ARTICLE = frozenset({"author", "journal", "volume", "date"})
_LETTER = re.compile(r"(?<![^\s;.,])[(\[]?[b-z][)\]]")
_SEMICOLON = re.compile(r"[;；]\s*")


def stretches(text: str, spans: Sequence[Span]) -> list[Range]:
    """They cover the text. Fields that repeat are not enough: each part must be a reference by itself."""
    parts = [(0, True, set[str]())]
    for before, span in pairwise([Span(0, 0, ""), *spans]):
        seen, label = parts[-1][2], span.label
        is_ibid = IBID.match(text, span.start) or IBID.search(text, before.end, span.start)
        is_new = label in _PEOPLE or (label in _OPENERS and label in seen) or is_ibid
        is_imprint = before.label == "date" and text.startswith(";", before.end)  # "2004;3(10)"
        if is_new and _is_whole(seen) and not (is_imprint and label in ("volume", "title", "booktitle")):
            cut = _cut(text, before.end, span)
            if cut is not None or label == "author":
                parts.append((span.start if cut is None else cut, cut is not None, set()))
        parts[-1][2].add(label)
    starts = [
        start
        for (_, _, previous), (start, is_marked, seen) in pairwise(parts)
        if (_is_whole(seen) if is_marked else seen & previous >= _ARTICLE)
    ]
    return list(pairwise([0, *starts, len(text)]))


def _is_whole(labels: set[str]) -> bool:
    if "volume" in labels and "pages" in labels:
        return "date" in labels or "journal" in labels
    if "date" in labels and not labels.isdisjoint(_SOURCES):
        return "volume" in labels or "pages" in labels or not labels.isdisjoint(_PEOPLE)
    return "pubnum" in labels and "author" in labels


def _cut(text: str, start: int, span: Span) -> int | None:
    """Where the reference that `span` opens begins, if the text since `start` says that one does."""
    if letter := _LETTER.search(text, start, span.start):
        return letter.start()
    if semicolon := _SEMICOLON.search(text, max(start - 1, 0), span.start):
        return semicolon.end()
    ibid = IBID.search(text, start, span.start) or IBID.match(text, span.start)
    return ibid.start() if ibid else None
