"""Building examples from templates, and damaging them the way that real input is damaged."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from random import Random

from tagengine import Example, Span
from tagengine.core import layout
from tagengine.core.documents import shifted


def filled(template: str, fields: Mapping[str, str], labels: Sequence[str]) -> Example:
    """`{name}` is a field, and a span if its name is a label. `⟨…⟩` is left out if a field in it is empty."""
    template = re.sub(
        "⟨(.*?)⟩",
        lambda part: part[1] * all(fields.get(name) for name in re.findall(r"{(\w+)}", part[1])),
        template,
    )
    text, spans = "", []
    for literal, name in re.findall(r"([^{]*)(?:{(\w+)})?", template):
        text += literal.removeprefix(".") if text.endswith((".", "?")) else literal
        if name in labels:
            spans.append(Span(len(text), len(text) + len(fields[name]), name))
        text += fields[name] if name else ""
    return Example(text, spans)


def joined(parts: Sequence[Example], separator: str) -> Example:
    text, spans = "", []
    for part in parts:
        text += separator * bool(text)
        spans += [Span(span.start + len(text), span.end + len(text), span.label) for span in part.spans]
        text += part.text
    return Example(text, spans)


def wrapped(example: Example, chance: Random) -> Example:
    """Broken into lines at spaces, after hyphens and slashes, and inside long words."""
    text, moved, column = "", [], 0
    width, newline = chance.randint(30, 80), chance.choice(["\n", "\n", "\r\n", "\n    "])
    for at, character in enumerate(example.text):
        before, ahead = example.text[max(0, at - 3) : at], example.text[at : at + 3]
        if column > width and character == " ":
            character, column = newline, 0
        elif column > width and before[-1] in "-–/":
            text, column = text + newline, 0
        elif column > width and (before + ahead).isalpha() and ahead.islower() and chance.random() < 0.15:
            text, column = text + "-" + newline, 0
        moved.append(len(text))
        text, column = text + character, column + 1
    return Example(
        text, [Span(moved[span.start], moved[span.end - 1] + 1, span.label) for span in example.spans]
    )


def damaged(example: Example, chance: Random) -> Example:
    """As PDF extraction leaves it: spaces lost or added, stray hyphens, ligatures, and dashes lost."""
    lose, add, text, moved = chance.choice([0, 0.03, 0.15]), chance.choice([0, 0.1, 0.5]), "", []
    ligatures, dash = chance.random() < 0.3, chance.choice(["-", "–", "–", " -", " – ", "\x96"])
    for at, character in enumerate(example.text):
        around = example.text[max(0, at - 2) : at + 3]
        text += " " * (character in ",.;:)" and chance.random() < add)
        text += chance.choice(["-", "- "]) * (
            around.isalpha() and around.islower() and chance.random() < 0.01
        )
        if character == " " and chance.random() < lose:
            character = ""
        elif character == "–" and around[1:2].isdigit():
            character = dash
        elif ligatures and character in "il" and text.endswith("f") and around[0].isalpha():
            text, character = text[:-1] + {"i": "ﬁ", "l": "ﬂ"}[character], ""
        moved.append((len(text), len(text) + len(character)))
        text += character
    return Example(
        text, [Span(moved[span.start][0], moved[span.end - 1][1], span.label) for span in example.spans]
    )


def excerpt(example: Example, start: int, end: int) -> Example:
    cut = (Span(max(s.start, start), min(s.end, end), s.label) for s in example.spans)
    spans = shifted((span for span in cut if span.start < span.end), -start)
    return replace(
        example, text=example.text[start:end], spans=spans, layout=layout.sliced(example.layout, start, end)
    )


def edited(example: Example, edits: Iterable[tuple[int, int, str]]) -> Example:
    """With some ranges replaced, which come in order, and without its layout."""
    edits, pieces, reached = list(edits), [], 0
    for start, end, new in edits:
        pieces += example.text[reached:start], new
        reached = end
    text, ends = "".join(pieces) + example.text[reached:], [(end, start) for start, end, _ in edits]
    shifts = [0, *accumulate(len(new) - (end - start) for start, end, new in edits)]
    spans = []
    for span in example.spans:  # what is inserted at a span's edge stays outside it
        start = span.start + shifts[bisect_right(ends, (span.start, span.start))]
        end = span.end + shifts[bisect_left(ends, (span.end, span.end))]
        spans += [Span(start, end, span.label, text[start:end])] * (start < end)
    return Example(text, spans, example.id, example.labels)
