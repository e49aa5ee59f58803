"""A manuscript's item as a publisher would key it: on one line, with split words and links joined."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import replace

from tagengine.core.documents import Document, Range, Span
from tagengine.core.results import Item, Result
from tagengine.domains.scholarly.values import identifiers
from tagengine.values import interpreted
from tagengine.values.text import expanded, mended

_GAP = r"[-‐–\u00ad\s]"
_ANY_GAP = re.compile(f"{_GAP}*+")
# All that `mended` may change: a ligature, or a gap other than one dash or space. A set is quick to find.
_UNEVEN = re.compile(rf"[{_GAP[1:-1]}ﬀ-ﬆ](?:(?<=([ﬀ-ﬆ]))|(?:(?<![-‐– ])|(?<=^ )|(?={_GAP}|\Z)){_GAP}*+)")
_AFTER_LINK = re.compile(r"\s[(\[]?(?:[A-Z][a-z]+|accessed|last|cited)\b(?![./_-]\w)")


def mended_item(item: Result) -> Result:
    """With its spans and stages moved to fit the new text."""
    old = item.document.text
    if (plain := mended(old)) == old:
        return item
    links, pieces = sorted(_links(item), reverse=True), list[str]()
    olds, news, in_plain = [0], [0], 0
    for match in _UNEVEN.finditer(old):
        start, end = match.span()
        kept = old[olds[-1] : start]
        in_plain += len(kept)
        new = expanded(match[1]) if match[1] else _ANY_GAP.match(plain, in_plain)[0]  # type: ignore[index]
        in_plain += len(new)
        while links and links[-1][1] <= end:
            links.pop()
        if links and links[-1][0] < start:
            new = expanded("".join(match[0].split()))
        pieces += kept, new
        olds += start, end
        news += news[-1] + len(kept), news[-1] + len(kept) + len(new)
    text = "".join(pieces) + old[olds[-1] :]
    news.append(len(text))

    def move(offset: int) -> int:
        at = bisect_right(olds, offset) - 1
        return min(news[at] + offset - olds[at], news[at + 1])

    moved = _moved(item, 0, text, move)
    if item.task.kind == "citation":  # its values may hold more than its text says, and have no offsets
        moved.values = interpreted(item)
    return moved


def _links(item: Result) -> Iterator[Range]:
    """In these, a line break stands for no space, and a hyphen before it is the link's own."""
    text = item.document.text
    for span in item.spans:
        if span.label == "url":
            words = _AFTER_LINK.search(text, span.start, span.end)
            yield span.start, words.start() if words else span.end
    yield from ((each.start, each.end) for each in identifiers.find(text))


def _moved(result: Result, offset: int, whole: str, move: Callable[[int], int]) -> Result:
    origin, spans = move(offset), list[Span]()
    for span in result.spans:
        start, end = move(offset + span.start), move(offset + span.end)
        if start < end:
            spans.append(Span(start - origin, end - origin, span.label, whole[start:end], span.confidence))
    stages = []
    for start, stage in result.stages:
        begins = move(offset + start)
        is_same = whole.startswith(stage.document.text, begins)
        stages.append(Item(begins - origin, stage if is_same else _moved(stage, offset + start, whole, move)))
    document = Document(whole[origin : move(offset + len(result.document.text))], result.id)
    return replace(result, document=document, spans=spans, stages=stages, values=None)
