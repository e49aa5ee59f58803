"""How often `publication-type` is the publisher's own, on the `mixed-citation`s of published articles."""

from __future__ import annotations

import gzip
import json
from collections import Counter
from collections.abc import Iterator

from lxml import etree

import tagengine
from benchmarks.pages import reference, table
from tagengine.core.documents import Document
from tagengine.domains.scholarly.formats import jats, jats_edits
from tagengine.domains.scholarly.values.citations import Citation
from tagengine.values import interpreted

SYNONYMS = {"webpage": "web", "website": "web", "working-paper": "report", "miscellaneous": "other"}


def references() -> Iterator[tuple[str, str]]:
    """Each one's text, and its publisher's type."""
    for path in sorted((reference() / "corpora" / "articles").glob("*.jsonl.gz")):
        with gzip.open(path) as lines:
            for line in lines:
                root = etree.fromstring(json.loads(line)["jats"].encode())
                for element in root.iterfind(".//mixed-citation[@publication-type]"):
                    for each in element.iterdescendants("*"):
                        if not each.tail and each.getnext() is not None:
                            each.tail = " "  # publishers leave the spacing to their style sheets
                    kind = element.get("publication-type")
                    yield jats_edits.example(element).text, SYNONYMS.get(kind, kind)


def measure() -> str:
    texts, theirs = zip(*references(), strict=True)
    results = tagengine.load("citations").results([Document(text) for text in texts])
    ours = [jats.publication_type(interpreted(result, Citation)) for result in results]
    rows = []
    for kind, count in Counter(theirs).most_common():
        given = Counter(our for our, their in zip(ours, theirs, strict=True) if their == kind)
        instead = [f"`{our}` {n / count:.1%}" for our, n in given.most_common() if our != kind][:3]
        if count >= 20:
            rows.append((f"`{kind}`", f"{count:,}", f"{given[kind] / count:.1%}", ", ".join(instead)))
    agreed = [our == their for our, their in zip(ours, theirs, strict=True) if their != "other"]
    return (
        table(["Publisher's type", "References", "The same", "Given instead"], rows)
        + f"\n\nWhere the publisher names a type, {sum(agreed) / len(agreed):.1%} agree. "
        + f"Of all {len(ours):,} references, {ours.count('other'):,} are given `other`."
    )
