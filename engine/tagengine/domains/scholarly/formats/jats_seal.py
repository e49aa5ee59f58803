"""The processing instruction in each tagged JATS item, by which feedback tells whether it was edited."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from tagengine.core.documents import default_id
from tagengine.domains.scholarly.formats import jats_fields
from tagengine.formats.reading.markup import Bounds
from tagengine.formats.writing.marks import Mark

SEAL = "tagstream"
FLAG = "doubtful"
NUMBERED = "numbered"
"""Says that the text began with what is now the `label` before it."""


def seal(text: str, fields: Iterable[Bounds], doubtful: bool, numbered: bool = False) -> str:
    return f"<?{SEAL} {fingerprint(text, fields)}{f' {FLAG}' * doubtful}{f' {NUMBERED}' * numbered}?>"


def fingerprint(text: str, fields: Iterable[Bounds]) -> str:
    """Of the fields alone, and blind to white space, which editors re-indent."""
    held = [f"{label}\0{core}" for start, end, label in fields if (core := "".join(text[start:end].split()))]
    return default_id(SEAL, "\0".join(held))[:8]


def affiliation_fields(marks: Sequence[Mark]) -> list[Bounds]:
    """What reading these elements back will give; parsing them would take much longer."""
    return [
        (start, end, label)
        for start, end, tag, attributes in marks
        if (label := jats_fields.affiliation_label(tag, attributes.get("content-type", "")))
    ]


def citation_fields(text: str, marks: Sequence[Mark]) -> list[Bounds]:
    """Like `affiliation_fields`. Only the outermost elements count."""
    found: list[Bounds] = []
    position = 0
    for number, (start, end, tag, attributes) in enumerate(marks):
        if start < position:
            continue
        if tag == "person-group":
            label = "collaboration" if _holds_only_collabs(marks, number) else attributes["person-group-type"]
        elif tag == "source":
            label = jats_fields.SOURCES[attributes.get("content-type", "journal")]
        elif tag == "date-in-citation":
            label = "date"
        elif tag == "pub-id":
            label = jats_fields.IDENTIFIERS.get(attributes["pub-id-type"], "pubnum")
        else:
            label = "+" * (tag in jats_fields.PARTS) + jats_fields.CITATION_LABELS[tag]
        found.append((start, end, label))
        position = end
    return jats_fields.joined(text, found)


def _holds_only_collabs(marks: Sequence[Mark], group: int) -> bool:
    after = group + 1
    while after < len(marks) and marks[after].start < marks[group].end:
        if marks[after].tag != "collab":
            return False
        after += 1
    return after > group + 1
