"""What the scholarly formats all ask of a result."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from operator import attrgetter
from typing import NamedTuple

from tagengine.core.results import Result
from tagengine.domains.scholarly.formats.mending import mended_item
from tagengine.domains.scholarly.values import fields, identifiers, references
from tagengine.domains.scholarly.values.affiliations import Affiliation, stretches
from tagengine.domains.scholarly.values.citations import Citation
from tagengine.domains.scholarly.values.manuscripts import Manuscript
from tagengine.formats.source import Source
from tagengine.values import interpreted
from tagengine.values.text import mended

TASKS = {"citation": "citations", "affiliation": "affiliations"}
"""The bundled task of each kind of item."""

_SEPARATORS = " ,;:|/&·•，；"
ET_AL = re.compile(r"\bet\.? ?al\b\.?", re.I)


class Work(NamedTuple):
    """One reference of an item, which may hold several."""

    start: int
    end: int
    result: Result
    """The item's, with only this reference's spans."""
    known: Citation

    @property
    def text(self) -> str:
        return self.result.document.text[self.start : self.end]

    @property
    def title(self) -> str | None:
        return self.known.title or self.known.booktitle  # with no other title, the book itself is cited

    @property
    def container(self) -> str | None:
        return self.known.journal or (self.known.title and self.known.booktitle)

    @property
    def numbers(self) -> list[str]:
        """Those that are no DOI, arXiv id or PMID, such as a report's."""
        text, known = self.result.document.text, self.known
        taken = [each for each in (known.doi, known.arxiv, known.pmid, known.first_page) if each]
        numbers = (
            mended(text[span.start : span.end]) for span in self.result.spans if span.label == "pubnum"
        )
        return [each for each in numbers if not identifiers.find(each) and not each.endswith(tuple(taken))]

    @property
    def note(self) -> str | None:
        """For formats without the printed text: all of it, if the values would not tell what is cited."""
        return self.known.note if self.title or self.container else mended(self.text)

    def is_cut_short(self, label: str) -> bool:
        """Whether "et al." ends these names, inside their span or just after it."""
        text = self.result.document.text
        spans = fields.settled(text, self.result.spans, self.start, self.end)
        return any(ET_AL.search(text, s.start, s.end + 8) for s in spans if s.label == label)


def works(result: Result) -> Iterator[Work]:
    """Every reference of a citation or a manuscript."""
    for part in parts(result, "citation"):
        known, text = interpreted(part, Citation), part.document.text
        if not known.references:
            yield Work(0, len(text), part, known)
            continue
        for (start, end), each in zip(references.stretches(text, part.spans), known.references, strict=True):
            yield Work(start, end, only(part, start, end), each)


def parts(result: Result, kind: str) -> list[Result]:
    """The citations or the affiliations of a manuscript; of anything else, itself if it is one."""
    return [part for part in result.parts if part.task.kind == kind]


def own_affiliations(manuscript: Result) -> list[Result]:
    """Those of its authors, mended. A pipeline with no header does not say which they are, so all count."""
    own = set(interpreted(manuscript, Manuscript).affiliations)
    return [mended_item(part) for part in parts(manuscript, "affiliation") if part.id in own or not own]


def trimmed_stretches(item: Result) -> Iterator[tuple[int, int, Affiliation]]:
    """The affiliations of a manuscript's item, without what parted them. One with no fields is kept too."""
    text = item.document.text
    for start, end, known in list(stretches(item)) or [(0, len(text), Affiliation(start=len(text), end=0))]:
        start = end - len(text[start:end].lstrip(_SEPARATORS + ".)]"))
        kept = text[start:end].rstrip(_SEPARATORS).removesuffix(" and").rstrip(_SEPARATORS)
        if known.country and "." not in known.country and kept.endswith(f"{known.country}."):
            kept = kept[:-1]
        yield min(start, known.start), max(start + len(kept), known.end), known


def only(result: Result, start: int, end: int) -> Result:
    """With just the spans of one stretch."""
    first, after = (bisect_left(result.spans, edge, key=attrgetter("start")) for edge in (start, end))
    return replace(result, spans=result.spans[first:after])


def one_line(text: str) -> str:
    """Without line breaks or control characters."""
    return " ".join(re.sub(r"[\0-\x1f\x7f-\x9f]", " ", text).split())


def wants(source: Source, kind: str) -> bool:
    """A JATS or TEI file may hold both citations and affiliations."""
    return source.hints.kind == kind or source.hints.kind not in TASKS
