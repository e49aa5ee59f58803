"""Published PDFs, labelled by finding in each what its publisher's JATS holds.

The JATS has no body. So the zones of the other lines come from a model that learned on text alone.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any
from unicodedata import normalize

from lxml import etree
from rapidfuzz import fuzz
from training.manuscripts import fronts
from training.manuscripts.papers import Paper, lines_of, merged

from tagengine import Document, Example, Model, Span
from tagengine.core.documents import flatten
from tagengine.core.layout import sliced
from tagengine.domains.scholarly import blanking
from tagengine.domains.scholarly.values import markers

LIST_LABELS = frozenset({"reference", "marker"})

_MARKER = re.compile(r"(\[\d+\]|\(\d+\)|\d{1,3}\.?(?!\d)|[⁰¹²³⁴-⁹]+)\s*")
_BEFORE_AFFILIATION = re.compile(
    rf"(?:(?<![\w-])[\[(]?(?:\d\d?|[a-z])[\]).]?|\[?[{markers.RAISED}]+\]?|[†‡§¶])\s?\Z"
)
_AFTER_NAME = re.compile(rf"(?:[ ,]*(?:[\d{markers.RAISED}*∗†‡§¶#✉\[\]]|\b(?:MD|PhD|MPH|MSc|[a-z])\b))*")
_LINKS = re.compile(r"(?i)https?:|doi|\[?(?:crossref|pubmed)|pmid|[\W\d]*$|\S+$")


def _soft(text: str) -> str:
    return "".join(filter(str.isalnum, normalize("NFKD", text).casefold()))


def _words(text: str) -> set[str]:
    return set(map(_soft, re.findall(r"[^\W_]+", text)))


def files(reference: Path) -> dict[Path, etree._Element]:
    return {
        path: etree.parse(path.with_suffix(".xml")).getroot()
        for path in sorted((reference / "corpora/pdfs").glob("*.pdf"))
    }


def paper(document: Document, article: etree._Element, zones: Model[Any]) -> Paper:
    document = replace(document, text=blanking.legible(document))
    page = _Pages(document)
    guessed = zones.tag([document.text])[0]
    labels = [next((s.label for s in guessed if s.start <= start < s.end), "body") for start, _ in page.lines]
    for at in page.furniture():
        labels[at] = "margin"
    front, refs = fronts.read(article), article.xpath("//back//ref")
    header, cited = flatten(page.header(front, labels)), list(page.references(refs, labels))
    known = _known(front, header, document.text) | (
        LIST_LABELS if sum(span.label == "reference" for span in cited) == len(refs) else set()
    )
    if "abstract" in known:
        page.settle_front(labels, [span for span in header if span.label == "abstract"])
    for zone, spans in (("front", header), ("references", cited)):
        for span in spans:
            for at in page.touching(span):
                labels[at] = (
                    zone
                    if labels[at] != "margin" or span.label not in ("abstract", "reference")
                    else "margin"
                )
    if cited:
        first, last = page.touching(cited[0])[0], page.touching(cited[-1])[-1]
        first -= len(page.line(first - 1)) < 25 and labels[first - 1] != "margin"  # its heading
        for at, label in enumerate(labels):
            if at == first or (label == "references" and not first <= at <= last):
                labels[at] = "references" if at == first else "body" if at < first else "annex"
    spans = merged(Span(*line, label) for line, label in zip(page.lines, labels, strict=True))
    return Paper(Example(document.text, spans, document.id, layout=document.layout), [*header, *cited], known)


def _known(front: fronts.Front, found: Sequence[Span], text: str) -> frozenset[str]:
    """The labels of which all was found."""
    counts = Counter(span.label for span in found)
    abstract = sum(len(_soft(text[span.start : span.end])) for span in found if span.label == "abstract")
    checks = {
        "title": counts["title"],
        "authors": counts["authors"],
        "affiliation": counts["affiliation"] >= len(front.affiliations) > 0,
        "abstract": abs(abstract - len(wanted := _soft("".join(front.abstract)))) < len(wanted) / 10,
        "keywords": counts["keywords"],
        "email": True,
    }
    return frozenset(label for label, passed in checks.items() if passed)


class _Pages:
    def __init__(self, document: Document) -> None:
        self.text, self.lines = document.text, lines_of(document.text)
        self.looks = [
            max(sliced(document.layout, *line), key=lambda each: each.end - each.start) for line in self.lines
        ]
        letters = [(_soft(character), at) for at, character in enumerate(self.text)]
        self.soft = "".join(soft for soft, _ in letters)
        self.offsets = [at for soft, at in letters for _ in soft]

    def line(self, at: int) -> str:
        return self.text[slice(*self.lines[at])]

    def touching(self, span: Span) -> list[int]:
        return [at for at, (start, end) in enumerate(self.lines) if start < span.end and span.start < end]

    def furniture(self) -> Iterator[int]:
        """Lines at a page's edge that recur on other pages, but for their numbers."""
        edges = {
            at: (re.sub(r"\d", "", _soft(self.line(at))), round(look.box[1], 1))
            for at, look in enumerate(self.looks)
            if not 0.085 < look.box[1] < 0.92 or look.box[0] > 0.94 or look.box[2] < 0.06
        }
        counts = Counter(edges.values())
        return (at for at, key in edges.items() if counts[key] > 2 and self.looks[at].page > 1)

    def settle_front(self, labels: list[str], abstract: Sequence[Span]) -> None:
        """The body does not begin before the abstract, and what follows it in the body's type is body."""
        first, last = self.touching(abstract[0])[0], self.touching(abstract[-1])[-1]
        [(usual, _)] = Counter(look.size for look in self.looks).most_common(1)
        for at, look in enumerate(self.looks):
            if at < first and labels[at] == "body" and look.size != usual:
                labels[at] = "front"
            is_prose = all(each.size == usual for each in self.looks[at : at + 6])
            if (
                last + 2 < at
                and look.page <= 2
                and labels[at] == "front"
                and (is_prose or (labels[at - 1] == "body" and look.size == usual))
            ):
                labels[at] = "body"

    def find(self, wanted: str, label: str, least: int = 88) -> Iterator[Span]:
        """Up to three matches, the best first."""
        soft, wanted = self.soft, _soft(wanted)
        for _ in range(3):
            if len(wanted) < 8 or not (
                found := fuzz.partial_ratio_alignment(wanted, soft, score_cutoff=least)
            ):
                return
            first, end = found.dest_start, found.dest_end
            opening = soft.find(wanted[:5], max(0, first - 15), first + 20)
            closing = soft.rfind(wanted[-5:], end - 20, end + 15)
            if min(opening, closing) >= 0:
                yield Span(self.offsets[opening], self.offsets[closing + 4] + 1, label)
            soft, least = soft[:first] + " " * (end - first) + soft[end:], max(least, found.score - 1)

    def header(self, front: fronts.Front, labels: Sequence[str]) -> Iterator[Span]:
        titles = [
            each for each in self.find(front.title, "title") if self.looks[self.touching(each)[0]].page <= 2
        ]
        if not titles:
            return
        title = max(titles, key=lambda each: (self.looks[self.touching(each)[0]].size, -each.start))
        yield self._closed(title, "?)")
        yield from self._authors(front.authors, title)
        for affiliation in front.affiliations:
            for span in self.find(affiliation, "affiliation"):
                marker = _BEFORE_AFFILIATION.search(self.text, span.start - 6, span.start)
                start = marker.start() if marker else span.start
                if marker or labels[self.touching(span)[0]] == "front" or self.text[start - 1] == "\n":
                    yield self._closed(Span(start, span.end, span.label), ").")
        yield from self._abstract(" ".join(front.abstract), labels, title)
        yield from list(self.find(" ".join(front.keywords), "keywords"))[:1]
        for found in re.finditer(r"[\w.+-]+@[\w.-]+\w", self.text):
            span = Span(*found.span(), "email")
            if labels[at := self.touching(span)[0]] == "front" or self.looks[at].page == 1:
                yield span

    def _closed(self, span: Span, marks: str) -> Span:
        end = span.end
        while self.text[end : end + 1] and self.text[end] in marks:
            end += 1
        return Span(span.start, end, span.label)

    def _authors(self, authors: Sequence[fronts.Person], title: Span) -> Iterator[Span]:
        """A span for each run of names with little between them."""
        found, reached = (
            list[Span](),
            next(at for at, offset in enumerate(self.offsets) if offset >= title.end),
        )
        for author in authors:
            given, family = _soft(author.given), _soft(author.family)
            name = re.compile(f"{given}{family}|{given[:1]}[a-z]{{0,12}}?{family}").search(
                self.soft, reached, reached + 3000
            )
            if name:
                whole = self.soft.find(given + family, name.start(), name.end())
                start, reached = self.offsets[max(whole, name.start())], name.end()
                end = _AFTER_NAME.match(self.text, self.offsets[reached - 1] + 1).end()
                is_near = found and len(_soft(self.text[found[-1].end : start])) < 25
                found.append(Span(found.pop().start if is_near else start, end, "authors"))
        return iter(found)

    def _abstract(self, abstract: str, labels: Sequence[str], title: Span) -> Iterator[Span]:
        """Line by line, since a sidebar or a page's end may come between."""
        wanted, reached, chosen = _soft(abstract), 0, list[int]()
        for at, look in enumerate(self.looks):
            line = _soft(self.line(at)).removeprefix("abstract")
            if look.page > 3 or reached > len(wanted) - 3 or not line or at in self.touching(title):
                continue
            is_next = chosen and chosen[-1] == at - 1
            found = fuzz.partial_ratio_alignment(
                line,
                wanted[max(0, reached - 5) : reached + len(line) + (150 if chosen else 20)],
                score_cutoff=85,
            )
            is_heading = wanted.startswith(line, reached) and len(line) > 3
            if found and (is_next or is_heading or len(line) > 25) and len(line) < len(wanted) - reached + 20:
                chosen.append(at)
                reached = max(0, reached - 5) + found.dest_end
        spans = list[Span]()
        for before, at in pairwise([-9, *chosen]):
            start, end = self.lines[at]
            between = [each for each in range(max(before, 0) + 1, at) if labels[each] != "margin"]
            if spans and len(between) <= 1 and all(len(self.line(each)) < 30 for each in between):
                start = spans.pop().start
            elif not spans:
                start += re.match(r"(?i)(?:(?:abstract|summary)\W*)?", self.line(at)).end()
            spans.append(Span(start, end, "abstract"))
        return iter(spans)

    def references(self, refs: Sequence[etree._Element], labels: Sequence[str]) -> Iterator[Span]:
        """One that is not found takes the one before it along, whose end is then unknown."""
        free = [at for at, label in enumerate(labels) if label != "margin"]
        starts, reached = list[tuple[int | None, set[str]]](), 0
        for ref in refs:
            texts = [
                each
                for each in ref.xpath(".//text()[not(ancestor::label or ancestor::pub-id)]")
                if _soft(each)
            ]
            words = _words(" ".join(texts))
            openings = {
                _soft(each)[:6] for each in [*texts[:1], *ref.xpath("(.//surname|.//collab)[1]//text()")[:1]]
            }
            best = self._start(free, reached, openings, words)
            starts.append((best, words))
            reached = reached if best is None else best + 1
        for (first, words), (following, _) in pairwise([*starts, (len(free), set[str]())]):
            if first is None:
                continue
            own = free[first : min(following or len(free), first + 30)]
            count = 1
            while count < len(own) and self._belongs(
                own[count], words, labels, following in (None, len(free))
            ):
                count += 1
            start, end = self.lines[own[0]][0], self.lines[own[count - 1]][1]
            if marker := _MARKER.match(self.text, start, end):
                yield Span(*marker.span(1), "marker")
            yield Span(
                marker.end() if marker else start, end, "reference" if following is not None else "unsure"
            )

    def _belongs(self, at: int, words: set[str], labels: Sequence[str], is_last: bool) -> bool:
        own = _words(self.line(at))
        is_sure = 2 * len(own & words) >= len(own) or (
            _LINKS.match(self.line(at)) and not self.line(at).isalpha()
        )
        return bool(is_sure or (labels[at] == "references" and not is_last))

    def _start(self, free: Sequence[int], reached: int, openings: set[str], words: set[str]) -> int | None:
        scores = {}
        for place in range(reached, min(len(free), reached + 150) if reached else len(free)):
            line = self.line(free[place])
            line = line[marker.end() :] if (marker := _MARKER.match(line)) else line
            bare = re.sub(r"^(?:\w\.[ -]?)+", "", line)
            if any(_soft(each[:30]).startswith(tuple(openings)) for each in (line, bare)):
                span = " ".join(self.line(at) for at in free[place : place + 2 + len(words) // 6])
                opening = _words(span[:120])
                scores[place] = len(_words(span) & words) / len(words) + len(opening & words) / len(
                    opening or "x"
                )
        good = [place for place, score in scores.items() if score > max(1.1, max(scores.values()) - 0.15)]
        return good[0] if good else None
