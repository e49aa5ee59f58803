"""Lines up another tool's output with gold examples, whose order, ids and spacing it may not have kept."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from msgspec.structs import replace

from tagengine.core.documents import Example, Span

MIN_LIKENESS = 0.9
MAX_LENGTH_TO_COMPARE = 5000
"""Comparing texts that differ in more than spacing takes quadratic time."""

_Key = Callable[[int, Example], Hashable]


@dataclass(frozen=True)
class Pairing:
    predictions: list[list[Span]]
    """For each gold example, the predicted spans at that example's offsets."""
    missing: list[int]
    """The positions of the gold examples that have no prediction."""
    surplus: list[int]
    """The positions of the predictions that have no gold example."""


def pair(gold: Sequence[Example], predicted: Sequence[Example]) -> Pairing:
    """Pairs by id and text, then by text, by id and by position, but never two texts that are unlike."""
    keys: list[_Key] = [
        lambda _, example: example.id and (example.id, _bare(example.text)),
        lambda _, example: (_bare(example.text),),
        lambda _, example: example.id,
        lambda position, _: (position,),
    ]
    labels = {span.label for example in gold for span in example.spans}
    spellings = {label.casefold(): label for label in sorted(labels)} | {label: label for label in labels}
    found: dict[int, list[Span]] = {}
    unused = dict(enumerate(predicted))
    for key in keys:
        waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for position, example in unused.items():
            waiting[key(position, example)].append(position)
        waiting.pop(None, None)
        for position, example in enumerate(gold):
            queue = None if position in found else waiting.get(key(position, example))
            if queue and (spans := _moved(unused[queue[0]], example.text)) is not None:
                del unused[queue.popleft()]
                found[position] = [_respelt(span, spellings) for span in spans]
    positions = range(len(gold))
    return Pairing([found.get(n, []) for n in positions], [n for n in positions if n not in found], [*unused])


def _respelt(span: Span, spellings: dict[str, str]) -> Span:
    return replace(span, label=spellings.get(span.label) or spellings.get(span.label.casefold(), span.label))


def _bare(text: str) -> str:
    return "".join(text.split())


def _moved(predicted: Example, text: str) -> list[Span] | None:
    """The spans at their offsets in `text`, or None if that is another text."""
    if predicted.text == text:
        return list(predicted.spans)
    twins = _twins(_bare(predicted.text), _bare(text))
    if twins is None:
        return None
    theirs, ours = ([n for n, each in enumerate(t) if not each.isspace()] for t in (predicted.text, text))
    moved = []
    for span in predicted.spans:
        first, last = bisect_left(theirs, span.start), bisect_left(theirs, span.end) - 1
        if first <= last:
            start, end = twins[first][0], twins[last][1]
            bounds = (ours[start], ours[end - 1] + 1) if start < end else (0, 0)  # made up, so wrong
            moved.append(Span(*bounds, span.label, text[slice(*bounds)]))
    return moved


def _twins(theirs: str, ours: str) -> list[tuple[int, int]] | None:
    """For each character of one text, the stretch of the other that it stands for."""
    if theirs == ours:
        return [(n, n + 1) for n in range(len(ours))]
    if max(len(theirs), len(ours)) > MAX_LENGTH_TO_COMPARE:
        return None
    matcher = SequenceMatcher(None, theirs, ours, autojunk=False)
    if matcher.quick_ratio() < MIN_LIKENESS or matcher.ratio() < MIN_LIKENESS:
        return None
    return [
        (start + n, start + n + 1) if stop - first == end - start else (start, end)
        for _, first, stop, start, end in matcher.get_opcodes()
        for n in range(stop - first)
    ]
