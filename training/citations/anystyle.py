"""AnyStyle's references, as examples of the citations task."""

from __future__ import annotations

from pathlib import Path

from tagengine import Example
from tagengine.domains.scholarly.formats import anystyle
from tagengine.formats import read_examples

UNMATCHED = {"director", "producer", "source"}


def aligned(reference: Path) -> list[Example]:
    examples = read_examples([reference / "corpora" / "citations" / "more-styles.jsonl"])
    return [anystyle.aligned(each) for each in examples if not any(s.label in UNMATCHED for s in each.spans)]


def split(reference: Path) -> tuple[list[Example], list[Example]]:
    """Those to learn from, and a fifth kept back to measure on."""
    every = aligned(reference)
    return [example for number, example in enumerate(every) if number % 5], every[::5]
