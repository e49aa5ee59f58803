"""Printed lines, joined into paragraphs."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import numpy as np

from tagengine.core.compiled import Array
from tagengine.core.documents import Document, Span
from tagengine.features import layout, lines
from tagengine.features.tokens import Tokens
from tagengine.values.text import mended

_ENDS_SENTENCE = re.compile(r"[.!?:。][\"'”’)\]⁰¹²³⁴-⁹,–\d]{0,12}$")


def of(document: Document, *groups: Sequence[Span]) -> Iterator[list[str]]:
    """The paragraphs in each group of spans. One goes on across a gap, such as a running header."""
    printed = Tokens([document.text], "lines", [document.layout])
    is_short, is_set_off, is_apart = (each.tolist() for each in _signs(printed))
    starts, ends, text = printed.starts.tolist(), printed.ends.tolist(), document.text
    for spans in groups:
        found, before = list[list[str]](), 0
        firsts, lasts = printed.touching(*np.array([[s.start for s in spans], [s.end for s in spans]]))
        for span, first, last in zip(spans, firsts.tolist(), lasts.tolist(), strict=True):
            for at in range(first, last + 1):
                line = text[max(starts[at], span.start) : min(ends[at], span.end)]
                follows = at == before + 1
                if (
                    not found
                    or (follows and is_apart[at])
                    or (
                        not line[0].islower()
                        and (is_set_off[at] or is_short[before])
                        and (
                            _ENDS_SENTENCE.search(found[-1][-1][-14:])
                            or _is_heading(found[-1], is_short[before])
                        )
                    )
                ):
                    found.append([])
                found[-1].append(line)
                before = at
        yield [mended("\n".join(each)) for each in found]


def _is_heading(paragraph: Sequence[str], is_short: bool) -> bool:
    return is_short and len(paragraph) <= 2


def _signs(printed: Tokens) -> tuple[Array, Array, Array]:
    """Whether each line ends early, whether it may open a paragraph, and whether it surely does."""
    is_printed, is_styled = (layout.look(name, printed) >= 0 for name in ("top", "size"))
    is_whole = ~is_printed & (
        is_styled | (lines.wrapping(printed) >= lines.WRAPPINGS.index("ragged, with stops"))
    )
    spacing = lines.spacing(printed)
    is_set_off = (lines.alignment(printed) == lines.ALIGNMENTS.index("indented")) | (
        spacing >= lines.SPACINGS.index("wider")
    )
    is_apart = (spacing == lines.SPACINGS.index("much wider")) | is_whole
    own = printed.ends - printed.starts
    return own < 0.85 * np.maximum(np.roll(own, 1), np.roll(own, -1)), is_set_off, is_apart
