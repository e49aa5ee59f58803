"""A manuscript's values. Its affiliations and references are items, with values of their own."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from tagengine.core.documents import Span, shifted
from tagengine.core.results import Item, ItemLink, Result, Values
from tagengine.domains.scholarly.values import authors, identifiers, markers, paragraphs
from tagengine.domains.scholarly.values.authors import Author
from tagengine.domains.scholarly.values.citations import Citation
from tagengine.values import interpreted
from tagengine.values.text import mended

__all__ = ["Author", "Manuscript"]

LABELS = frozenset({"front", "body", "references", "margin", "annex", "statement"})

_NOTE_MARKS = " *∗⁎†‡§¶☆★⋆"
_KEYWORD_SEPARATORS = (r"[;；]", r"[·•|⋅∙]", r"[,，、]", r" [-–—/.] ", r"\n")
_SAME_AUTHORS = re.compile(
    r"(?:[-—–―_─ ]{2,}+|[⸺⸻]|[—–―-](?=[.,:]| \(?\d{4}| and | &)|(?i:idem|eadem|iidem)\b|(?i:id|ead|ders|dies)\.)"
)
_WITH_OTHERS = re.compile(r"[\s.,]*(?:and|&|und|et|with|/|;)")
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
    title = _title([span for span in fields if span.label == "title"], text)
    institutions = [item for item in inner if item.result.task.kind == "affiliation"]
    lists = [item for item in inner if item.result.task.kind == "names"]
    front = "\n".join(header.document.text for _, header in headers)
    people = authors.read(text, _main_lists(lists, headers), institutions, front)
    abstract, body, back = paragraphs.of(
        result.document,
        _abstract(fields, text),
        [span for span in result.spans if span.label == "body"],
        [span for span in result.spans if span.label in ("statement", "annex")],
    )
    return Manuscript(
        title=title,
        authors=people,
        affiliations=_affiliations(institutions, people),
        abstract="\n".join(abstract) or None,
        keywords=_keywords([span for span in fields if span.label == "keywords"]),
        doi=_doi(fields, [span for span in result.spans if span.label == "margin"]),
        body=body,
        back=back,
    )


def _title(spans: Sequence[Span], text: str) -> str | None:
    """The surest, with any that follow it directly, such as a subtitle."""
    if not spans:
        return None
    first = last = max(range(len(spans)), key=lambda at: spans[at].confidence / (1 + at))
    while last + 1 < len(spans) and not text[spans[last].end : spans[last + 1].start].strip():
        last += 1
    return mended("\n".join(span.text for span in spans[first : last + 1])).rstrip(_NOTE_MARKS)


def _main_lists(lists: Sequence[Item], headers: Sequence[Item]) -> list[Item]:
    """Those in the first part of the front matter that has any. Later ones are in notes and biographies."""
    end = next((header.end for header in headers if lists and lists[0].start < header.end), 0)
    return [item for item in lists if item.start < end]


def _abstract(fields: Sequence[Span], text: str) -> list[Span]:
    return [span for span in fields if span.label == "abstract"]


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
    text = spans[0].text if spans else ""
    separator = next((each for each in _KEYWORD_SEPARATORS if re.search(each, text)), "$")
    return [word for each in re.split(separator, text) if (word := mended(each).strip(" .,"))]


def _doi(fields: Sequence[Span], margins: Sequence[Span]) -> str | None:
    places = [span for span in fields if span.label in ("identifier", "source")]
    found = (each for span in (*places, *margins[:_FIRST_MARGINS]) for each in identifiers.find(span.text))
    counts = Counter(each.value for each in found if each.kind == "doi")
    return max(counts, key=counts.__getitem__, default=None)


def link(result: Result) -> list[ItemLink]:
    """A reference that opens with a dash or "idem" has the authors of the one before, and is given them."""
    links, cited = [], [item for _, item in result.inner() if item.task.kind == "citation"]
    for before, item in zip(cited, cited[1:], strict=False):
        if sign := _SAME_AUTHORS.match(text := item.document.text):
            earlier, own = interpreted(before, Citation), interpreted(item, Citation)
            others = own.authors if _WITH_OTHERS.match(text, sign.end()) else []
            others = [each for each in others if not _SAME_AUTHORS.match(f"{each.family or each.literal}.")]
            item.values = replace(own, authors=(earlier.authors or earlier.editors) + others)
            links.append(ItemLink("same authors", item.id, before.id))
    return links
