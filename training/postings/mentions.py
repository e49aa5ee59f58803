"""Real adverts with model-labelled mentions, and copies of them about other jobs.

The files beside this one hold only ids and offsets. The texts are in the corpus.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from random import Random

from training.markup import edited

from tagengine import Example, Span
from tagengine.core.documents import flatten

LABELS = frozenset({
    "title", "company", "location", "salary", "employment_type", "date", "contact", "experience",
    "qualification",
})  # fmt: skip


def labelled(reference: Path, split: str) -> Iterator[Example]:
    """Of the adverts' "train" or "dev" split, or of the "sentences" that may name a job."""
    corpus = "postings/train" if split == "sentences" else f"adverts/{split}"
    with (reference / f"corpora/{corpus}.jsonl").open(encoding="utf-8") as lines:
        texts = {each["id"]: each["text"] for each in map(json.loads, lines)}
    for line in Path(__file__).with_name(f"mentions-{split}.jsonl").read_text("utf-8").splitlines():
        marks = json.loads(line)
        text = texts[id := marks.pop("id")]
        spans = (
            Span(start, end, label, text[start:end]) for label, own in marks.items() for start, end in own
        )
        yield Example(text, flatten(spans), id, LABELS)


def renamed(advert: Example, names: Mapping[str, tuple[str, str]], chance: Random) -> Example:
    """`names` has a full and a short form for some labels. Each mention takes the nearer in length."""
    edits, is_lower = [], chance.random() < 0.2
    for span in advert.spans:
        if span.label in names and span.text.lower() != "remote":
            longest = max(len(each.text) for each in advert.spans if each.label == span.label)
            name = names[span.label][5 * len(span.text) < 3 * longest]
            if span.text.islower() or (is_lower and span.label == "title" and span.start):
                name = name.lower()
            elif span.text.isupper() and " " in span.text:
                name = name.upper()
            edits.append((span.start, span.end, name))
    return edited(advert, edits)


def named_once(advert: Example, label: str, other: Callable[[], str], chance: Random) -> Example:
    """With `other` words for all but one of its full mentions. The corpus's adverts repeat more than most."""
    own = [span for span in advert.spans if span.label == label]
    if not own:
        return advert
    longest = max(len(span.text) for span in own)
    full = [span for span in own if len(span.text) == longest]
    kept = full[0] if label == "title" else chance.choice(full)
    rest = replace(advert, spans=[span for span in advert.spans if span.label != label or span is kept])
    return edited(rest, [(span.start, span.end, other()) for span in own if span is not kept])


def with_line_breaks(advert: Example) -> Example:
    """The corpus lost many of them, and other sources keep them."""
    joins = (
        each.start() for each in re.finditer(r"(?<=[a-z]{2}|[a-z][.:!?)])(?=[A-Z][a-z]+\b)", advert.text)
    )
    outside = (at for at in joins if not any(span.start < at < span.end for span in advert.spans))
    return edited(advert, ((at, at, "\n") for at in outside))
