"""A manuscript's values. Its affiliations and references are items, with values of their own."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from msgspec.structs import replace

from tagengine.core.documents import Span, shifted
from tagengine.core.results import Item, ItemLink, Result, Values
from tagengine.domains.scholarly.values import authors, identifiers, markers, names, paragraphs
from tagengine.domains.scholarly.values.authors import Author
from tagengine.domains.scholarly.values.citations import Citation, Name
from tagengine.pipeline.interruptions import around_blanks
from tagengine.values import interpreted
from tagengine.values.text import mended

__all__ = ["Author", "Manuscript"]

LABELS = frozenset({"front", "body", "references", "margin", "annex", "statement"})

_NOTE_MARKS = " *∗⁎†‡§¶☆★⋆"
_KEYWORD_SEPARATORS = (r"[;；]", r"[·•|⋅∙]", r"[,，、]", r" [-–—/.] ", r"\n")
_SAME_AUTHORS = re.compile(
    r"(?:[-—–―_─ ]{2,}+|[⸺⸻]|[—–―-](?=[.,:]| \(?\d{4}| and | &)"
    r"|(?i:idem|eadem|iidem)\b|(?i:id|ead|ders|dies)\.)"
)
_WITH_OTHERS = re.compile(r"[\s.,]*(?:(?:and|und|et|with)\b|[&/;])\s*")
_AMONG_AUTHORS = ("authors", "affiliation", "email", "identifier")
_INTERRUPTION = 1500  # characters between two parts of an abstract
_NOTHING = Span(0, 0, "")
_FIRST_MARGINS = 6  # later ones may be footnotes that cite other works


class Manuscript(Values):
    title: str | None = None
    authors: list[Author] = []
    affiliations: list[str] = []
    """The ids of the items that are the authors', and not a repeat, an editor's or an address for letters."""
    abstract: str | None = None
    """A line for each paragraph."""
    keywords: list[str] = []
    doi: str | None = None
    body: list[str] = []
    """Its paragraphs."""
    back: list[str] = []
    """The paragraphs of its statements and annexes."""


def read(result: Result) -> Manuscript:
    text = result.document.text
    headers = [item for item in result.stages if item.result.task.kind == "header"]
    fields = [span for start, header in headers for span in shifted(header.spans, start)]
    inner = [Item(start + offset, stage) for start, header in headers for offset, stage in header.stages]
    title = _title(fields, text)
    institutions = [item for item in inner if item.result.task.kind == "affiliation"]
    lists = [item for item in inner if item.result.task.kind == "names"]
    front = "\n".join(header.document.text for _, header in headers)
    people = authors.read(
        result, _main_lists(lists, fields, headers, title[0].start if title else -1), institutions, front
    )
    abstract, body, back = paragraphs.of(
        result.document,
        _abstract(fields, text),
        [span for span in result.spans if span.label == "body"],
        [span for span in result.spans if span.label in ("statement", "annex")],
    )
    return Manuscript(
        title=mended("\n".join(span.text for span in title)).rstrip(_NOTE_MARKS) or None,
        authors=people,
        affiliations=_affiliations(institutions, people),
        abstract="\n".join(abstract) or None,
        keywords=_keywords([span for span in fields if span.label == "keywords"]),
        doi=_doi(fields, [span for span in result.spans if span.label == "margin"]),
        body=body,
        back=back,
    )


def _title(fields: Sequence[Span], text: str) -> list[Span]:
    """The surest, above all if the authors follow it, with any subtitle. A banner can look like one."""
    runs = list[list[Span]]()
    for before, span in pairwise([_NOTHING, *fields]):
        if span.label == "title":
            goes_on = before.label == "title" and not text[before.end : span.start].strip()
            runs.append([*runs.pop(), span] if goes_on else [span])
    signed = {span.start for span, after in pairwise(fields) if after.label == "authors"}
    return max(runs, key=lambda run: run[0].confidence + (run[-1].start in signed), default=[])


def _main_lists(
    lists: Sequence[Item], fields: Sequence[Span], headers: Sequence[Item], title: int
) -> list[Item]:
    """The first after the title, and those that go on from it. Others are in notes and biographies."""
    if not (first := next((item for item in lists if item.start > title), lists[0] if lists else None)):
        return []
    ends = [span.start for span in fields if span.label not in _AMONG_AUTHORS] + [
        each.end for each in headers
    ]
    end = min(each for each in ends if each > first.start)
    return [item for item in lists if first.start <= item.start < end]


def _abstract(fields: Sequence[Span], text: str) -> list[Span]:
    """The first that is long and sure enough. It goes on past whatever interrupts a sentence."""
    groups = list[list[Span]]()
    for before, span in pairwise([_NOTHING, *fields]):
        if span.label != "abstract":
            continue
        last = groups[-1][-1] if groups else None
        if last and (last is before or not last.text.endswith(".")) and span.start - last.end < _INTERRUPTION:
            groups[-1].append(span)
        else:
            groups.append([span])
    weights = [
        min(sum(len(s.text) for s in group), 600) * (2 + group[0].confidence) * 0.7**at
        for at, group in enumerate(groups)
    ]
    return list(around_blanks(groups[weights.index(max(weights))], text)) if groups else []


def _affiliations(items: Sequence[Item], people: Sequence[Author]) -> list[str]:
    linked = {id for each in people for id in each.affiliations}
    is_complete = people and all(each.affiliations or each.literal for each in people)
    kept = dict[str, str]()
    for _, item in items:
        marker = markers.opening(item.document.text)
        if item.id in linked or not (is_complete or (linked and not marker)):
            kept.setdefault(item.id if item.id in linked else marker or item.id.partition("-")[0], item.id)
    return list(kept.values())


def _keywords(spans: Sequence[Span]) -> list[str]:
    text = max(spans, key=lambda span: span.confidence).text if spans else ""
    separator = next((each for each in _KEYWORD_SEPARATORS if re.search(each, text)), "$")
    return [word for each in re.split(separator, text) if (word := mended(each).strip(" .,"))]


def _doi(fields: Sequence[Span], margins: Sequence[Span]) -> str | None:
    places = [span for span in fields if span.label in ("identifier", "source")]
    found = (each for span in (*places, *margins[:_FIRST_MARGINS]) for each in identifiers.find(span.text))
    counts = Counter(each.value for each in found if each.kind == "doi")
    return max(counts, key=counts.__getitem__, default=None)


def link(result: Result) -> list[ItemLink]:
    """A reference that opens with a dash or "idem" has the authors of the one before, and is given them."""
    links, printed = list[ItemLink](), list[Name]()
    cited = [item for _, item in result.inner() if item.task.kind == "citation"]
    for before, item in pairwise(cited):
        if sign := _SAME_AUTHORS.match(text := item.document.text):
            earlier = interpreted(before, Citation)
            people = earlier.authors or earlier.editors
            printed = printed if links and links[-1].source == before.id else people
            if more := _WITH_OTHERS.match(text, sign.end()):  # it stands for those last printed in full
                people = printed + _others(item, more.end())
            item.values = replace(interpreted(item, Citation), authors=people)
            links.append(ItemLink("same authors", item.id, before.id))
    return links


def _others(citation: Result, start: int) -> list[Name]:
    """The authors after the sign, which would mislead `names`."""
    ends = (span.end for span in citation.spans if span.label == "author" and span.end > start)
    return names.listed(names.stage(citation, start, end)) if (end := next(ends, None)) else []
