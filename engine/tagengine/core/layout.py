"""How stretches of a text looked in their source."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, pairwise
from operator import attrgetter

import msgspec
from msgspec.structs import replace

_SUPERSCRIPTS = str.maketrans(
    "0123456789+-−abcdefghijklmnoprstuvwxyz", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ"
)


class Stretch(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """Characters that look alike. What the source does not say is left at its default."""

    start: int
    end: int
    page: int | None = None
    """Counted from 1."""
    box: tuple[float, float, float, float] | None = None
    """Left, top, right and bottom, as shares of the page's width and height."""
    size: float | None = None
    """Of the font, in points."""
    bold: bool = False
    italic: bool = False
    raised: bool = False
    role: str | None = None
    """The source's own word for it, such as a Word style or an HTML element."""


Layout = Sequence[Stretch]
"""In text order, and never overlapping. It need not cover the text."""


def sliced(layout: Layout, start: int, end: int) -> Layout:
    """The layout of `text[start:end]`."""
    first = bisect_right(layout, start, key=attrgetter("end"))
    inside = layout[first : bisect_left(layout, end, key=attrgetter("start"))] if start < end else ()
    return [
        replace(each, start=max(each.start, start) - start, end=min(each.end, end) - start) for each in inside
    ]


def moved(layout: Layout, move: Callable[[int], int]) -> Layout:
    """With each offset mapped. A stretch that becomes empty is left out."""
    bounds = ((each, move(each.start), move(each.end)) for each in layout)
    return [replace(each, start=start, end=end) for each, start, end in bounds if start < end]


def blanked(text: str, ranges: Sequence[tuple[int, int]]) -> str:
    """With each range as spaces, so that offsets hold."""
    pieces = [text[start:end] for start, end in pairwise([0, *chain(*ranges), len(text)])]
    pieces[1::2] = [" " * len(piece) for piece in pieces[1::2]]
    return "".join(pieces)


def superscript(raised: str) -> str:
    """Raised text in characters that show it, so that "Smithᵃ" and "10⁵" survive. A word stays as it is."""
    return raised if re.search("[a-z]{2}", raised) else raised.translate(_SUPERSCRIPTS)


Run = tuple[str, Stretch | None]
"""Some text and how it looks, whatever the offsets say. None is for what only separates other runs."""


def joined(runs: Iterable[Run]) -> tuple[str, Layout]:
    """The whole text, with one stretch for neighbours that look alike."""
    texts, layout, end, latest = [], list[Stretch](), 0, None
    for text, look in runs:
        texts.append(text)
        start, end = end, end + len(text)
        if text and look:
            layout.append(replace(look, start=layout.pop().start if look == latest else start, end=end))
            latest = look
    return "".join(texts), layout
