"""RIS, as EndNote, Zotero and Mendeley import it. It has no escapes, so each value is kept to one line."""

from __future__ import annotations

from collections.abc import Iterator

from tagengine.core.results import Result
from tagengine.domains.scholarly.formats.bibliography import one_line, works
from tagengine.domains.scholarly.values.citations import Name
from tagengine.formats.writing.output import Frame, Ids

FRAMES = {"citation": Frame(), "manuscript": Frame()}

TYPES: dict[str | None, str] = {
    "article": "JOUR",
    "paper": "CPAPER",
    "chapter": "CHAP",
    "book": "BOOK",
    "thesis": "THES",
    "report": "RPRT",
    "preprint": "UNPB",
    "dataset": "DATA",
    "software": "COMP",
    "patent": "PAT",
    "webpage": "ELEC",
    None: "GEN",
}


def records(result: Result, ids: Ids) -> Iterator[str]:
    for work in works(result):
        known = work.known
        fields = [
            ("TY", TYPES[known.type]),
            ("ID", ids.unique(one_line(work.result.id) or "_")),
            *(("AU", _name(name)) for name in known.authors),
            *(("A2" if work.container else "ED", _name(name)) for name in known.editors),
            ("TI", work.title),
            ("T2", work.container),
            ("T3", known.series),
            ("PY", known.year),
            ("VL", known.volume),
            ("IS", known.issue),
            ("SP", known.first_page),
            ("EP", known.last_page),
            ("PB", known.publisher or known.institution),
            ("CY", known.location),
            ("DO", known.doi),
            ("AN", known.pmid or (known.arxiv and f"arXiv:{known.arxiv}")),
            ("UR", known.url),
            ("Y2", known.accessed and known.accessed.replace("-", "/")),
            ("N1", work.note),
        ]
        yield "".join(f"{tag}  - {one_line(str(value))}\n" for tag, value in fields if value) + "ER  - \n"


def _name(name: Name) -> str:
    if not name.family:  # by EndNote's convention, a last comma keeps it from being read as a person's
        group = name.literal or name.given or ""
        return group.replace(",", ",,", 1) if "," in group else f"{group},"
    return ", ".join(filter(None, (name.family, name.given, name.suffix)))
