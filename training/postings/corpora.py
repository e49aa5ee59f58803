"""The two open corpora, each covering only the labels that can be told from it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from html import escape

from tagengine import Example
from tagengine.core.documents import flatten

GREEN_LABELS = frozenset({"skill", "qualification", "experience", "domain"})
ADDED = frozenset({"title", "company", "location", "salary", "employment_type", "date", "contact"})
"""The labels of the model-labelled sentences."""

# A sentence whose unlabelled text has no sign of these labels is known to lack them.
_SIGNS = {
    ("company", "location"): re.compile(r"(?<!^)[A-Z]|^\w+ (?:is|are|has|have)\b(?<!We are)|remote"),
    ("salary", "date", "contact"): re.compile(r"[\d*£$€@]|www|http|\bcom\b|\buk\b"),
    ("employment_type",): re.compile(r"(?i)time\b|perm|temp|contract|term\b|freelance|intern|casual|season"),
}
_PLACEHOLDERS = re.compile(r"&lt;([A-Z]+)&gt;(?: &lt;\1&gt;)*")


def sentence(example: Example, mentions: Example | None) -> Example:
    """One of Green's sentences, with the labels that it covers. An occupation need not be the job's title."""
    spans = [span for span in example.spans if span.label in GREEN_LABELS]
    if mentions:
        free = [own for own in spans if all(own.end <= s.start or s.end <= own.start for s in mentions.spans)]
        return Example(example.text, flatten([*mentions.spans, *free]), example.id, GREEN_LABELS | ADDED)
    rest = example.text
    for span in example.spans:
        rest = rest[: span.start] + "_" * (span.end - span.start) + rest[span.end :]
    lacking = {label for labels, sign in _SIGNS.items() if not sign.search(rest) for label in labels}
    return Example(example.text, spans, example.id, GREEN_LABELS | lacking | {"title"})


def phrases(examples: Iterable[Example], label: str, pattern: str) -> list[str]:
    found = {e.text[span.start : span.end] for e in examples for span in e.spans if span.label == label}
    return sorted(phrase for phrase in found if re.fullmatch(pattern, phrase))


def whole(example: Example) -> str:
    """A SkillSpan posting as a template, with invented names for its placeholders."""
    fillers = {"ORGANIZATION": "%short", "LOCATION": "%a_place", "NAME": "%forename %surname"}
    return _PLACEHOLDERS.sub(lambda match: fillers.get(match[1], ""), marked(example))


def marked(example: Example) -> str:
    """The text with its skills tagged, and nothing that the grammar would expand."""
    parts, position = [], 0
    for span in flatten(example.spans):
        before, skill = example.text[position : span.start], example.text[span.start : span.end]
        if "\n" not in skill:
            parts.append(f"{escape(before, False)}<skill>{escape(skill, False)}</skill>")
            position = span.end
    text = "".join(parts) + escape(example.text[position:], False)
    return re.sub("[%{}]", lambda match: f"&#{ord(match[0])};", text.replace("\x95", ""))
