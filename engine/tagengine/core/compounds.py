"""Labels that stand for two fields in one token, such as the paper's `zipncity`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from tagengine.core.documents import Span
from tagengine.core.task import Task

_CORE = re.compile(r"\w(?:.*\w)?", re.DOTALL)


def joined(text: str, spans: Sequence[Span], task: Task) -> list[Span]:
    """Neighbouring parts, in either order and with no comma between them, as one span."""
    names = {frozenset((each.matched, each.rest)): name for name, each in task.compounds.items()}
    result: list[Span] = []
    for span in spans:
        name = names.get(frozenset((result[-1].label, span.label))) if result else None
        if name and not re.search(r"[\w,]", text[result[-1].end : span.start]):
            result[-1] = Span(result[-1].start, span.end, name)
        else:
            result.append(span)
    return result


def parts(span: Span, task: Task) -> Iterator[Span]:
    """What the compound's pattern matches, and the longer of what is left on either side."""
    compound = task.compounds.get(span.label)
    if not compound:
        yield span
        return
    found = re.search(compound.regex, span.text)
    start, end = found.span() if found else (0, 0)
    sides = (_CORE.search(span.text, 0, start), _CORE.search(span.text, end))
    rest = max((side.span() for side in sides if side), key=lambda side: side[1] - side[0], default=(0, 0))
    for (first, last), label in sorted([((start, end), compound.matched), (rest, compound.rest)]):
        if first < last:
            yield replace(
                span, start=span.start + first, end=span.start + last, label=label, text=span.text[first:last]
            )
