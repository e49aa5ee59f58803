"""How well reference lists are split: the dev citations, in lists of 30, laid out in many ways."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Sequence
from functools import partial

from benchmarks.pages import corpus, fastest, table
from tagengine.domains.scholarly.splitter.parts import split

LIST_LENGTH = 30
BEFORE = "A study of lists\n\n1. Introduction\n\nWe show that this is so [1], as in 2019.\n\nReferences\n\n"
AFTER = "\n\nFigure legends\n\nFigure 1. Counts from 2010 to 2020 (Smith, 2021).\n"

Layout = Callable[[int, str], tuple[str, str, str]]
"""From a number and a citation: what stands before the item, the item, and what stands after."""


def layout(marker: str = "", width: int = 0, indent: str = "", gap: str = "\n", page: int = 0) -> Layout:
    def lay_out(number: int, citation: str) -> tuple[str, str, str]:
        before = marker.format(number)
        if width:
            wrap = partial(textwrap.fill, subsequent_indent=indent, break_long_words=False)
            citation = wrap(citation, width, initial_indent=before).removeprefix(before)
        after = f"\n\n{number // page}\n\n" if page and number % page == 0 else gap
        return before, citation.replace("\n", "\r\n") if "\r" in gap else citation, after

    return lay_out


LAYOUTS = {
    "`[1]`, one a line": layout("[{}] "),
    "`1.`, wrapped at 80": layout("{}. ", 80),
    "`1)`, wrapped at 60, CRLF": layout("{}) ", 60, gap="\r\n"),
    "`(1)`, wrapped at 72, page numbers": layout("({}) ", 72, page=7),
    "Bare numbers, wrapped at 80": layout("{} ", 80),
    "No numbers, one a line": layout(),
    "No numbers, wrapped at 80, blank lines": layout(width=80, gap="\n\n"),
    "No numbers, wrapped at 72, hanging indent": layout(width=72, indent="    "),
    "No numbers, wrapped at 80, nothing else": layout(width=80),
}


def lists(
    citations: Sequence[str], lay_out: Layout, in_paper: bool
) -> list[tuple[str, set[tuple[int, int]]]]:
    """Each text, with where its items are."""
    built = []
    for first in range(0, len(citations), LIST_LENGTH):
        text, items = BEFORE * in_paper, set()
        for number, citation in enumerate(citations[first : first + LIST_LENGTH], 1):
            before, item, after = lay_out(number, citation.strip())
            items.add((len(text + before), len(text + before + item)))
            text += before + item + after
        built.append((text + AFTER * in_paper, items))
    return built


def share_right(citations: Sequence[str], lay_out: Layout, in_paper: bool) -> float:
    """Items with both ends exact, over the items wanted or those found, whichever are more."""
    right = total = 0
    for text, wanted in lists(citations, lay_out, in_paper):
        found = split(text)
        right += sum((start, end) in wanted for start, end, label in found if label == "citation")
        total += max(len(wanted), len(found))
    return 100 * right / total


def measure() -> str:
    citations, rows = [example.text for example in corpus("citations", "dev")], []
    for name, lay_out in LAYOUTS.items():
        texts = [text for text, _ in lists(citations, lay_out, in_paper=True)]
        [seconds] = fastest(lambda texts=texts: [split(text) for text in texts])
        shares = (f"{share_right(citations, lay_out, in_paper):.1f}%" for in_paper in (True, False))
        rows.append([name, *shares, f"{len(citations) / seconds:,.0f}"])
    return table(["Layout", "Right, in a paper", "Right, list alone", "References split a second"], rows)
