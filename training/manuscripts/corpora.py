"""GROBID's papers, headers and reference lists, as they are and as other tools would give them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from random import Random

from training.manuscripts.papers import Paper, edited, excerpt, lines_of, merged

from tagengine import Example, Span
from tagengine.core.documents import flatten
from tagengine.formats import read_examples

_NUMBER = re.compile(r"(?m)^(\[(\d{1,3})\]|\((\d{1,3})\)|(\d{1,3})\.(?!\d))\s*")


@cache
def read(reference: Path, corpus: str, split: str = "train") -> list[Example]:
    found = read_examples(sorted((reference / "corpora" / corpus).glob(f"{split}*")))
    return list(map(_by_line, found) if corpus == "papers" else found)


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
        for zone, share in (("references", 0.3), ("body", 0.1)):  # people also send a part alone
            own = [span for span in paper.spans if span.label == zone]
            if own and chance.random() < share:
                yield excerpt(paper, own[0].start, own[-1 if zone == "references" else 0].end)
    for corpus, zone in (("headers", "front"), ("reference-lists", "references")):
        for each in read(reference, corpus):
            yield Example(each.text, [Span(0, len(each.text), zone)])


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
        for bounds in pairwise([0, *cuts, len(header.text)]):
            part = excerpt(header, *bounds)
            yield _with_blank_lines(part, chance) if chance.random() < 0.2 else part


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
        markers = [(a.start, b.start, "") for a, b in pairwise(each.spans) if a.label == "marker"]
        if markers:
            yield edited(each, markers)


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
