"""What items have in common, wherever they come from: their ids, and being tagged as one line."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from tagengine.core.documents import Document, Example, Span, default_id
from tagengine.core.results import Result, Tagger
from tagengine.domains.scholarly.splitter.affiliations import MARKER

_SPACE = re.compile(r"\s{2,}|[^\S ]")


def ids(items: Iterable[tuple[str, str]]) -> Iterator[str]:
    """For each task and text: a hash that ignores wrapping and markers, and a count if it is a repeat."""
    seen = Counter[str]()
    for task, text in items:
        marker = MARKER.match(text) if task == "affiliations" else None
        id = default_id(task, "".join(text[marker.end() if marker else 0 :].split()).replace("-", ""))
        seen[id] += 1
        yield id if seen[id] == 1 else f"{id}-{seen[id]}"


class Unwrapped:
    """A text with each run of white space as one space, which is how the models know their input."""

    def __init__(self, original: str) -> None:
        self.original, self.text = original, _SPACE.sub(" ", original)
        self._ends, self._short_ends = [0], [0]
        for run in _SPACE.finditer(original) if len(self.text) < len(original) else ():
            self._short_ends.append(self._short_ends[-1] + run.start() - self._ends[-1] + 1)
            self._ends.append(run.end())

    def restored(self, spans: list[Span]) -> list[Span]:
        if self.text == self.original:
            return spans
        return [_moved(span, self._short_ends, self._ends, self.original) for span in spans]

    def example(self, spans: Iterable[Span], id: str) -> Example:
        """From spans in the original."""
        moved = (_moved(span, self._ends, self._short_ends, self.text) for span in spans)
        return Example(self.text, [span for span in moved if span.text.strip()], id)


def _moved(span: Span, old: list[int], new: list[int], text: str) -> Span:
    def move(offset: int) -> int:
        run = bisect_right(old, offset)
        return min(new[run - 1] + offset - old[run - 1], new[run] if run < len(new) else len(text))

    start, end = move(span.start), move(span.end)
    return Span(start, end, span.label, text[start:end], span.confidence)


def tag(items: Sequence[tuple[str, str]], models: Mapping[str, Tagger]) -> list[Result]:
    """A result for each task and text, from one call to each model."""
    results: dict[int, Result] = {}
    for task, model in models.items():
        own = {position: Unwrapped(text) for position, (name, text) in enumerate(items) if name == task}
        found = model.results([Document(each.text) for each in own.values()]) if own else []
        for (position, each), result in zip(own.items(), found, strict=True):
            results[position] = Result(
                Document(each.original), result.task, result.model, each.restored(result.spans)
            )
    return [results[position] for position in range(len(items))]
