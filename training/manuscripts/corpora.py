"""GROBID's papers, headers and reference lists, as they are and as other tools would give them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path
from random import Random

from training.manuscripts.papers import Paper, lines_of, merged
from training.markup import edited, excerpt

from tagengine import Example, Span
from tagengine.core.documents import flatten
from tagengine.core.layout import Stretch, superscript
from tagengine.formats import read_examples

_NUMBER = re.compile(r"(?m)^(\[(\d{1,3})\]|\((\d{1,3})\)|(\d{1,3})\.(?!\d))\s*")
_MARKERS = {
    "authors": re.compile(r" (?:\d\d?|[a-h])(?:, ?(?:\d\d?|[a-h]))*\b(?: (?=,))?"),
    "affiliation": re.compile(r"(?<!\S)(?<![,\w] )(?:\d\d?|[a-h])\s(?=[A-Z])"),
}
_SIZES = {
    "front": (8, 9, 9, 10), "body": (10,), "references": (8, 8.5, 9, 10), "margin": (7, 8, 9, 10),
    "annex": (8, 9, 10, 10), "statement": (8, 9, 10),
}  # fmt: skip
# The range of a field's size beside the usual one, and the chance that it is bold.
_LOOKS = {
    "title": ((1.3, 2.6), 0.6),
    "authors": ((1, 1.35), 0.4),
    "affiliation": ((0.75, 1), 0.02),
    "abstract": ((1, 1), 0.1),
    "keywords": ((0.9, 1), 0.05),
    "source": ((0.7, 1), 0.1),
}


@cache
def read(reference: Path, corpus: str, split: str = "train") -> list[Example]:
    found = read_examples(sorted((reference / "corpora" / corpus).glob(f"{split}*")))
    repair = {"papers": _by_line, "reference-lists": _with_whole_markers}.get(corpus)
    return list(map(repair, found) if repair else found)


def _with_whole_markers(cited: Example) -> Example:
    """The full stop after a number is often labelled as the start of its reference."""
    spans = list[Span]()
    for span in cited.spans:
        if stop := re.match(r"[.)]\s*", span.text):
            if spans and spans[-1].end == span.start:
                spans[-1] = Span(spans[-1].start, span.start + 1, spans[-1].label)
            span = Span(span.start + stop.end(), span.end, span.label)
        if span.start < span.end:
            spans.append(span)
    return replace(cited, spans=spans)


def _by_line(paper: Example) -> Example:
    """Every line in one zone. What the corpus leaves unlabelled is body."""
    spans, lines, at = flatten(paper.spans), [], 0
    for start, end in lines_of(paper.text):
        while at < len(spans) and spans[at].end <= start:
            at += 1
        lines.append(
            Span(start, end, spans[at].label if at < len(spans) and spans[at].start < end else "body")
        )
    return Example(paper.text, merged(lines), paper.id)


def zones(reference: Path) -> Iterator[Example]:
    chance = Random(0)
    for paper in read(reference, "papers"):
        yield _with_blank_lines(paper, chance) if chance.random() < 0.2 else paper
        if chance.random() < 0.4:
            yield _on_pages(paper, chance)
        for zone, share in (("references", 0.3), ("body", 0.1)):  # people also send a part alone
            own = [span for span in paper.spans if span.label == zone]
            if own and chance.random() < share:
                yield excerpt(paper, own[0].start, own[-1 if zone == "references" else 0].end)
    for corpus, zone in (("headers", "front"), ("reference-lists", "references")):
        for each in read(reference, corpus):
            yield from [Example(each.text, [Span(0, len(each.text), zone)])] * (1 + (zone == "references"))


def _on_pages(paper: Example, chance: Random) -> Example:
    """The corpus has no layout. Its margins show where pages end, and each zone is given a likely type."""
    sizes = {zone: chance.choice(choices) for zone, choices in _SIZES.items()}
    layout, page, row = list[Stretch](), 1, 0.0
    for before, span in pairwise([None, *paper.spans]):
        size, is_margin = sizes[span.label], span.label == "margin"
        if is_margin and row > 20:
            page, row = page + 1, 0
        row += chance.choice([0.5, 1, 2, 3]) * bool(before)
        for start, end in lines_of(paper.text[span.start : span.end]):
            if span.label == "front" and end - start < 45 and chance.random() < 0.5:
                size = chance.choice([7, 8, 8, 9, 9, 10, 12, 16])
            top = chance.choice([0.04, 0.06, 0.88, 0.94]) if is_margin else 0.1 + 0.014 * (row % 58)
            left = 0.1 + 0.42 * (row // 58 % 2)
            layout.append(
                Stretch(
                    span.start + start, span.start + end, page, (left, top, left + 0.38, top + 0.012), size
                )
            )
            row += not is_margin
            row += chance.random() < 0.2 and paper.text[span.start + end - 1] == "."
    return replace(paper, layout=layout)


def _with_blank_lines(example: Example, chance: Random) -> Example:
    """As pdftotext leaves them between blocks."""
    ends = {span.end for span in example.spans}
    breaks = (each.start() for each in re.finditer("\n", example.text))
    chosen = (
        at for at in breaks if chance.random() < (0.8 if at in ends else 0.15 * (example.text[at - 1] == "."))
    )
    return edited(example, ((at, at + 1, "\n\n") for at in chosen))


def headers(reference: Path) -> Iterator[Example]:
    chance = Random(0)
    for header in read(reference, "headers"):
        yield header
        # The corpus often joins a field's last line to the heading that follows.
        joins = (
            span.end for span in header.spans if re.match(r" \w+:?\n", header.text[span.end : span.end + 15])
        )
        header = edited(header, ((at, at + 1, "\n") for at in joins))
        # Front matter comes in parts when the body lies between them.
        later = [
            span
            for span in header.spans[3:]
            if header.text[span.start - 1] == "\n" and span.label != "abstract"
        ]
        cuts = sorted(span.start for span in chance.sample(later, min(len(later), chance.randint(1, 2))))
        yield _with_looks(_with_raised_markers(header) if chance.random() < 0.7 else header, chance)
        header = _with_looks(header, chance) if chance.random() < 0.3 else header
        for bounds in pairwise([0, *cuts, len(header.text)]):
            part = excerpt(header, *bounds)
            yield _with_blank_lines(part, chance) if chance.random() < 0.2 else part


def _with_raised_markers(header: Example) -> Example:
    """The corpus sets them between spaces."""
    edits = []
    for span in header.spans:
        pattern = _MARKERS.get(span.label)
        found = pattern.finditer(header.text, span.start, span.end) if pattern else ()
        edits += ((*each.span(), superscript(each[0].strip())) for each in found)
    return edited(header, edits)


def _with_looks(header: Example, chance: Random) -> Example:
    """The corpus has no layout, so each field is given type of a kind that journals choose for it."""
    usual, layout, reached = chance.uniform(8, 10), list[Stretch](), 0
    looks = {
        label: (usual * chance.uniform(*scale), chance.random() < bold)
        for label, (scale, bold) in _LOOKS.items()
    }
    title = next((span.start for span in header.spans if span.label == "title"), 0)
    for span in [*header.spans, Span(len(header.text), len(header.text), "")]:
        for start, end in lines_of(header.text[reached : span.start]):
            is_banner = reached + start < title and end - start < 50
            scale = chance.choice(
                [0.8, 0.9, 1, 1.2, 1.3, chance.uniform(1, 2.4)] if is_banner else [0.8, 0.9, 1, 1.1]
            )
            layout.append(
                Stretch(reached + start, reached + end, size=usual * scale, bold=chance.random() < 0.3)
            )
        size, bold = looks.get(span.label, looks["source"])
        if reached <= span.start < span.end:
            layout.append(Stretch(span.start, reached := span.end, size=size, bold=bold))
    return replace(header, layout=layout)


def run_on(example: Example) -> Example:
    """As a list comes out of tools that keep no line ends."""
    return edited(example, ((*each.span(), " ") for each in re.finditer(r"\s*\n\s*", example.text)))


def lists(reference: Path) -> Iterator[Example]:
    chance, real = Random(0), read(reference, "reference-lists")
    numbered = [
        found
        for paper in read(reference, "papers")
        for part in Paper(paper, []).parts("references")
        if (found := _numbered(part))
    ]
    for each in (*real, *real, *numbered):
        yield _with_blank_lines(each, chance) if chance.random() < 0.1 else each
    for each in (*real, *numbered):
        bare = edited(each, [(a.start, b.start, "") for a, b in pairwise(each.spans) if a.label == "marker"])
        if len(bare.spans) < len(each.spans):
            yield bare
        if each.id:
            yield run_on(each)


def _numbered(part: Example) -> Example | None:
    """A list whose numbers run on without a gap labels itself. Its last reference has no known end."""
    found = list[re.Match[str]]()
    for match in _NUMBER.finditer(part.text):
        if match[1] == re.sub(r"\d+", str(len(found) + 1), found[0][1] if found else match[1]):
            found.append(match)
    spans = []
    for match, following in list(pairwise(found))[:60]:
        text = part.text[match.end() : following.start()].rstrip()
        if not 15 < len(text) < 700 or re.search(r"[\d).];\s(?:\(?[b-z]\)|[A-Z]\. |ibid)|^\(?a\)", text):
            break  # something else has got in, or it holds several
        spans += Span(*match.span(1), "marker"), Span(match.end(), match.end() + len(text), "reference")
    return Example(part.text[: spans[-1].end], spans) if len(spans) >= 16 else None
