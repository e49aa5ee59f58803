"""References as publishers tagged them, repaired to what was printed and to GROBID's conventions."""

from __future__ import annotations

import copy
import gzip
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from random import Random

from lxml import etree

from tagengine import Example, Span
from tagengine.domains.scholarly.formats import jats_edits

HELD_OUT = {"10.1371", "10.1136", "10.1098", "10.1080", "10.1017", "10.4102", "10.3897", "10.1177"}
"""DOI prefixes whose references never train, so that they can measure."""

_NAMES = ("name", "string-name", "collab", "etal")
_CUES = re.compile(
    r"(?i)\b(?:in|eds?|editors?|edited by|pp?|vol|no|and|available|from|at|online|retrieved|doi|pubmed)\b"
)


@cache
def articles(reference: Path) -> list[tuple[str, etree._Element]]:
    """Each with its publisher's DOI prefix."""
    files = sorted((reference / "corpora" / "articles").glob("*.gz"))
    records = (json.loads(line) for path in files for line in gzip.decompress(path.read_bytes()).splitlines())
    return [(record["doi"].partition("/")[0], etree.XML(record["jats"].encode())) for record in records]


def sample(reference: Path, each: int, held_out: bool = False) -> list[Example]:
    """At most so many of each publisher's articles, and as many of its other works, which are rarer."""
    groups, chance = defaultdict(list), Random(0)
    for publisher, article in articles(reference):
        if (publisher in HELD_OUT) == held_out:
            for citation in article.iter("mixed-citation"):
                groups[publisher, held_out or citation.get("publication-type") == "journal"].append(citation)
    found = []
    for citations in groups.values():
        drawn = filter(None, map(complete, chance.sample(citations, len(citations))))
        found += [example for example, _ in zip(drawn, range(each), strict=False)]
    return list({example.text: example for example in found}.values())


def complete(citation: etree._Element) -> Example | None:
    """None if part of the reference is untagged, or tagged twice."""
    if not (example := printed(citation)):
        return None
    text, labels = example.text, [span.label for span in example.spans]
    rest = "".join(c for n, c in enumerate(text) if not any(s.start <= n < s.end for s in example.spans))
    is_whole = (
        not re.search(r"[^\W_]", _CUES.sub("", rest)) and "note" not in labels and "()" not in rest[-4:]
    )
    return example if is_whole and len(set(labels)) == len(labels) else None


def printed(citation: etree._Element) -> Example | None:
    """None if the punctuation was left to a style sheet, or if hardly anything is tagged."""
    citation = copy.deepcopy(citation)
    etree.strip_elements(citation, etree.ProcessingInstruction, etree.Comment, with_tail=False)
    for added in list(_never_printed(citation)):
        added.clear(keep_tail=True)
    gaps, by_group = 0, citation.find(".//collab") is not None and citation.find(".//surname") is None
    for element in citation.iterdescendants():
        following = element.getnext()
        if element.tag == "collab":
            element.tag = "string-name"
        if following is not None and not element.tail and element.tag not in ("italic", "bold", "sub", "sup"):
            is_list = element.tag in _NAMES and following.tag in _NAMES and any(following.itertext())
            element.tail = ", " if is_list else " "
            gaps += element.getparent() is citation and element.tag not in _NAMES
        if element.tag == "etal" and not element.text:
            element.text, gaps = " et al.", gaps + 9 * ("et al" in "".join(citation.itertext()))
    example = jats_edits.example(citation)
    spans = list(_conventional(example, by_group))
    labels = {span.label for span in spans}
    is_tagged = {"author", "editor"} & labels and "date" in labels and len(labels) > 2
    return Example(example.text, spans) if gaps <= 2 and is_tagged else None


def _never_printed(citation: etree._Element) -> Iterator[etree._Element]:
    """Identifiers that an archive added have no words before them to say what they are."""
    for element in citation.iter("pub-id", "object-id"):
        before = "".join(element.xpath("preceding-sibling::node()[1]/descendant-or-self::text()"))
        if not re.search(r"(?i)(doi|pmid|pmcid|doi\.org/)\W*$", before):
            yield element


def _conventional(example: Example, by_group: bool) -> Iterator[Span]:
    """A person's book has a `booktitle`, and an organisation's report a `title`."""
    labels = {span.label for span in example.spans}
    for span in example.spans:
        label, text = span.label, span.text
        if label in ("url", "doi"):
            label = "doi" if re.match(r"(?i)doi|10\.", text) else "url"
        elif labels & {"title", "booktitle", "journal"} == {label} != {"journal"}:
            label = "title" if by_group else "booktitle" if "publisher" in labels else label
        cue = re.search(r"(?i)doi:? ?$", example.text[: span.start]) if label == "doi" else None
        has_initials = label in ("author", "editor") and re.search(r"\.|\bal$|, \w$", text[:-1])
        is_abbreviation = has_initials or (label == "journal" and "." in text[:-1])
        text = text.rstrip(" ,;:" if is_abbreviation else " ,;:.")
        if text:
            start, end = cue.start() if cue else span.start, span.start + len(text)
            yield Span(start, end, label, example.text[start:end])
