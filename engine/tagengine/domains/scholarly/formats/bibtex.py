"""BibTeX in UTF-8, with the classic entry types, which biblatex reads too."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from tagengine.core.results import Result
from tagengine.domains.scholarly.formats.bibliography import Work, one_line, works
from tagengine.domains.scholarly.values.citations import Name
from tagengine.domains.scholarly.values.manuscripts import Manuscript
from tagengine.formats.writing.output import Frame, Ids
from tagengine.values import interpreted
from tagengine.values.text import mended

FRAMES = {"citation": Frame(), "manuscript": Frame()}

TYPES: dict[str | None, str] = {
    "article": "article",
    "paper": "inproceedings",
    "chapter": "incollection",
    "book": "book",
    "thesis": "phdthesis",
    "report": "techreport",
}
_ISSUERS: dict[str | None, str] = {"thesis": "school", "report": "institution"}
# BibTeX counts braces even after a backslash, so they are spelled out.
_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "%&$#_"}
    | {"\\": r"\textbackslash{}", "{": r"\textbraceleft{}", "}": r"\textbraceright{}", "@": "{@}"}
    | {"~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
)
_MASTERS = re.compile(r"(?i)\b(?:master|m\.?\s?sc\b|m\.?[as]\.? thesis|mestrado|diplomarbeit)")


def records(result: Result, ids: Ids) -> Iterator[str]:
    return (entry(work, ids) for work in works(result))


def entry(work: Work, ids: Ids, with_raw: bool = False) -> str:
    is_masters = work.known.type == "thesis" and _MASTERS.search(work.text)
    kind = "mastersthesis" if is_masters else TYPES.get(work.known.type, "misc")
    raw = {"raw": _escaped(mended(work.text))} if with_raw else {}
    return _entry(kind, work.result.id, _fields(work) | raw, ids)


def own_entry(result: Result) -> str:
    """Of a manuscript itself."""
    known = interpreted(result, Manuscript)
    fields = {
        "author": _names(known.authors, False),
        "title": _title(known.title),
        "doi": _verbatim(known.doi or ""),
        "abstract": _escaped(known.abstract or ""),
        "keywords": _escaped(", ".join(known.keywords)),
    }
    return _entry("misc", result.id, fields, Ids())


def _entry(kind: str, id: str, fields: dict[str, str], ids: Ids) -> str:
    key = ids.unique(re.sub(r"[^a-z0-9_.:-]", "_", id.lower()) or "_")  # keys ignore case
    content = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{kind}{{{key},\n{content}}}\n"


def _fields(work: Work) -> dict[str, str]:
    known, issuer = work.known, _ISSUERS.get(work.known.type)
    container = "journal" if known.journal else "booktitle"
    plain = {
        container if known.type in TYPES else "howpublished": work.container,
        "series": known.series,
        "year": known.year and str(known.year),
        "volume": known.volume,
        "number": known.issue or (next(iter(work.numbers), None) if known.type == "report" else None),
        "pages": "--".join(dict.fromkeys(filter(None, (known.first_page, known.last_page)))),
        "publisher": known.publisher if known.institution or not issuer else None,
        issuer or "organization": known.institution or (issuer and known.publisher),
        "address": known.location,
        "eprint": known.arxiv,
        "archiveprefix": known.arxiv and "arXiv",
        "pmid": known.pmid,
        "urldate": known.accessed,
        "note": work.note,
    }
    return {
        "author": _names(known.authors, work.is_cut_short("author")),
        "editor": _names(known.editors, work.is_cut_short("editor")),
        "title": _title(work.title),
        **{name: _escaped(value) for name, value in plain.items() if value},
        "doi": _verbatim(known.doi or ""),
        "url": _verbatim(known.url or ""),
    }


def _escaped(text: str) -> str:
    return one_line(text).translate(_ESCAPES)


def _verbatim(link: str) -> str:
    """Styles print these fields as they are, so what would end the field is encoded as in a URL."""
    return re.sub(r"[{}\\\s]|@(?=\w*\()", lambda match: quote(match[0]), one_line(link))


def _title(title: str | None) -> str:
    return " ".join(map(_keeping_capitals, (title or "").split()))


def _keeping_capitals(word: str) -> str:
    """Styles put titles in lower case, except what is in braces: "DNA"."""
    has_inner = any(part[1:] != part[1:].lower() for part in re.findall(r"\w+", word))
    return f"{{{_escaped(word)}}}" if has_inner else _escaped(word)


def _names(names: Sequence[Name], has_more: bool) -> str:
    return " and ".join([*map(_name, names), *["others"] * (has_more and bool(names))])


def _name(name: Name) -> str:
    if not (name.family and name.given):
        return f"{{{_escaped(name.literal or name.family or name.given or '')}}}"
    # BibTeX would take "AB" for one name, and abbreviate it to "A."
    given = " ".join(f"{c}." for c in name.given) if re.fullmatch("[A-Z]{2,3}", name.given) else name.given
    parts = (_escaped(part) for part in (name.family, name.suffix, given) if part)
    return ", ".join(f"{{{part}}}" if re.search(r"(?i),|\band\b", part) else part for part in parts)
