"""AnyStyle's XML, relabelled in the conventions of the citations task, which are GROBID's.

AnyStyle keeps punctuation and words such as "pp." inside its spans, and issue numbers inside volumes.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from lxml import etree

from tagengine.core.documents import Example, Span
from tagengine.core.errors import InputError
from tagengine.formats.reading import markup, safe_xml
from tagengine.formats.source import Source

MAX_REFERENCE_LENGTH = 10_000

_RENAMED = {
    **{label: label for label in ("author", "title", "journal", "date", "volume", "pages", "editor")},
    **{label: label for label in ("publisher", "location", "note", "url", "doi")},
    **dict.fromkeys(("edition", "genre", "medium", "translator"), "note"),
    "container-title": "booktitle",
    "collection-title": "series",
    "isbn": "pubnum",
}

_EDITS = r"(?:[Ee]ds?|[Ee]ditors?|Hrsg|Hgg?|dir|éds?|coord)\b\.?"
_LEADS = {
    "editor": rf"(?:[Ii]n\b:?\s*)?(?:(?:[Ee]dited by|{_EDITS}(?: by)?)\s+)?",
    "booktitle": r"(?:[Ii]n\b:?\s+)?",
    "journal": r"(?:[Ii]n\b:?\s+)?",
    "location": r"(?:and\s+)?",
    "pages": r"(?:[^\W\d]{1,5}\.\s*|(?:pp?|pages?)\s*)?",
    "url": r".*?(?=https?:|ftp:|www\.)|",
}
_TRAILS = {"editor": rf"(?<![\s,])[\s,]*+\(?\b{_EDITS}\)?[\s.,:;]*$", "pages": r"\s*pp?\b[\s.,]*$"}
_OPENERS, _CLOSERS = "([“‘«<„「《", ")]”’»>“」》"
_SEPARATORS = " \u00a0,;:/-–，：。、"
_VOLUME_PARTS = re.compile(r"\d+[A-Z]?(?:\s?[-–/&]\s?\d+)?")
_ISSUE_CUE = re.compile(r"(?i)\b(?:no|nr|n|issue|heft|numéro)\b|n[°º]|№")


def examples(source: Source) -> Iterator[Example]:
    root = safe_xml.parse(source)
    sequences = [(markup.line(each), each) for each in root.iter("sequence")]
    if not sequences:
        raise source.error(markup.line(root), "this is not AnyStyle's XML, which has <sequence> elements")
    return source.parse(_example, sequences)


def aligned(example: Example) -> Example:
    """An example with AnyStyle's labels, in ours. Those with no counterpart are dropped."""
    return Example(example.text, [part for span in example.spans for part in _aligned(span)], example.id)


def _example(sequence: etree._Element) -> Example:
    for field in sequence:
        field.tail = f" {field.tail or ''}"  # AnyStyle leaves out the space between fields
    example = markup.respaced(markup.example(*markup.fields(sequence, markup.name)))
    if len(example.text) > MAX_REFERENCE_LENGTH:
        raise InputError(f"the reference is longer than {MAX_REFERENCE_LENGTH:,} characters")
    return aligned(example)


def _aligned(span: Span) -> Iterator[Span]:
    if span.label == "volume":
        labels = iter(("volume", "issue", "pages"))
        for number in _VOLUME_PARTS.finditer(span.text):
            label = next(labels, None)
            if label == "volume" and _ISSUE_CUE.search(span.text, 0, number.start()):
                label = next(labels)
            if label:
                yield Span(span.start + number.start(), span.start + number.end(), label, number[0])
    elif label := _RENAMED.get(span.label):
        start, end = _core(span.text, label)
        if start < end:
            yield Span(span.start + start, span.start + end, label, span.text[start:end])


def _core(text: str, label: str) -> tuple[int, int]:
    lead = re.match(rf"[\s(\[<]*(?:{_LEADS[label]})", text) if label in _LEADS else None
    start = lead.end() if lead else 0
    end = trail.start() if (trail := re.search(_TRAILS.get(label, "$"), text)) else len(text)
    while start < end:
        inner = text[start:end]
        pair = _OPENERS.find(inner[0])
        if (
            inner[-1] in _SEPARATORS
            or (inner[-1] == "." and not _abbreviates(inner, label))
            or _is_stray(inner)
        ):
            end -= 1
        elif (
            inner[0] in _SEPARATORS
            or (pair >= 0 and _CLOSERS[pair] not in inner[1:-1])
            or (inner[0] in "\"'" and inner[0] not in inner[1:-1])
        ):
            start += 1
        else:
            break
    return start, end


def _is_stray(text: str) -> bool:
    """Whether the last character closes something that does not open inside the text."""
    pair = _CLOSERS.find(text[-1])
    return (text[-1] in "\"'" and text[1:].count(text[-1]) % 2 == 1) or (
        pair >= 0 and text[1:].count(_OPENERS[pair]) < text.count(text[-1])
    )


def _abbreviates(text: str, label: str) -> bool:
    """Whether a final full stop belongs to the field, as in "Smith, J." and "Phys. Rev."."""
    if label in ("author", "editor", "location"):
        return bool(re.search(r"(?:\bal|\bJr|\b[A-ZÀ-ÞА-Я])\.$", text[-5:])) and not (
            label == "author" and re.fullmatch(r"(?:(?=\w*[a-z])\w++ [A-Z]{1,3}(?:, |\.$))+", text)
        )
    return label == "journal" and "." in text[:-1] and text[-2] != ","
