"""What approving a held group or a waiting model would change, shown on real documents."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice

import msgspec

from tagengine import Document, Span
from tagengine.core.documents import flatten
from tagstream.learning.groups import Group
from tagstream.learning.state import LearningState

MAX_COMPARED = 200
MAX_COMPARED_CHARACTERS = 500_000
MAX_SHOWN = 20
MAX_PASSAGES = 3
CONTEXT = 100
"""Characters on each side of a difference."""

_SPACE = re.compile(r"\s+")


class Field(msgspec.Struct, frozen=True, order=True):
    start: int
    end: int
    label: str
    changed: bool
    """Whether the other side lacks it."""


class Passage(msgspec.Struct):
    """The fields' offsets are into `text`, which begins at `start` in the document."""

    start: int
    text: str
    before: list[Field]
    after: list[Field]


class Difference(msgspec.Struct):
    id: str
    author: str | None
    length: int
    passages: list[Passage]


class Preview(msgspec.Struct):
    """`before` is the live model. `after` is the group's corrections, or the waiting model."""

    compared: int
    differing: int
    documents: list[Difference]


def preview(learning: LearningState, task: str, name: str | None) -> Preview:
    state = learning.registry.state(task)
    waiting, live = learning.decisions.waiting(task, state, name), learning.registry.model(state.live.model)
    after: Sequence[Sequence[Span]]
    authors: Sequence[str | None]
    if isinstance(waiting, Group):
        telling = sorted(waiting.contrasts, key=lambda each: not each[1].places)
        corrections = [each.correction for each, _ in telling[:MAX_COMPARED]]
        examples = [each.example() for each in corrections]
        documents = list(_affordable([each.document for each in examples]))
        after, authors = [each.spans for each in examples], [each.author for each in corrections]
    else:
        # Unseen documents first: a model gives back the corrections that it has learned.
        added = learning.decisions.added(task, state.live, waiting)[-MAX_COMPARED // 2 :]
        learned = [each.correction.example().document for each in added]
        with learning.queue.catch_up().lock:
            keys = learning.queue.waiting(task, audit=True) + learning.queue.waiting(task, audit=False)
            items = [learning.queue.items[key] for key in keys[: MAX_COMPARED - len(learned)]]
        unseen = [Document(each.text, each.id, layout=each.layout) for each in items]
        documents = list(_affordable(list({each.text: each for each in unseen + learned}.values())))
        after, authors = learning.registry.model(waiting.model).predict(documents), [None] * len(documents)
    found = [
        Difference(document.id or "", author, len(document.text), passages)
        for document, old, new, author in zip(
            documents, live.predict(documents), after, authors, strict=False
        )
        if (passages := list(islice(_passages(document.text, old, new), MAX_PASSAGES)))
    ]
    return Preview(len(documents), len(found), found[:MAX_SHOWN])


def _affordable(documents: Sequence[Document]) -> Iterator[Document]:
    characters = 0
    for document in documents:
        yield document
        if (characters := characters + len(document.text)) > MAX_COMPARED_CHARACTERS:
            return


def _passages(text: str, before: Sequence[Span], after: Sequence[Span]) -> Iterator[Passage]:
    old, new = ({(span.start, span.end, span.label) for span in flatten(side)} for side in (before, after))
    windows: list[list[int]] = []
    for start, end, _ in sorted(old ^ new):
        if windows and start - CONTEXT <= windows[-1][1]:
            if end - windows[-1][0] < 10 * CONTEXT:
                windows[-1][1] = max(windows[-1][1], end + CONTEXT)
        else:
            windows.append([max(start - CONTEXT, 0), end + CONTEXT])
    for start, end in windows:
        if start and (space := _SPACE.search(text, start, start + CONTEXT // 2)):  # not within a word
            start = space.end()
        if space := _SPACE.search(text, end, end + CONTEXT // 2):
            end = space.start()
        sides = (
            sorted(
                Field(
                    max(first, start) - start,
                    min(last, end) - start,
                    label,
                    (first, last, label) not in other,
                )
                for first, last, label in own
                if first < end and last > start
            )
            for own, other in ((old, new), (new, old))
        )
        yield Passage(start, text[start:end], *sides)
