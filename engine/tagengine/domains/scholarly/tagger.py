"""The `manuscript` task: a splitter in front of two models."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

from tagengine.core.documents import Document, Span, default_id, shifted
from tagengine.core.results import Item, Result, Tagger
from tagengine.core.task import Task
from tagengine.domains.scholarly import items
from tagengine.domains.scholarly.formats.bibliography import affiliation_stretches
from tagengine.domains.scholarly.manuscript import NAME, TASKS
from tagengine.domains.scholarly.splitter.affiliations import trimmed
from tagengine.domains.scholarly.splitter.parts import split
from tagengine.formats.source import within_limit


class Manuscript:
    def __init__(self, citations: Tagger, affiliations: Tagger) -> None:
        self.models = {"citations": citations, "affiliations": affiliations}
        labels = tuple(dict.fromkeys(affiliations.task.labels + citations.task.labels))
        self.task = Task(name=NAME, root=NAME, labels=labels, split="none")
        self.version = default_id(citations.version, affiliations.version)[:12]

    def tag(self, texts: Iterable[str]) -> list[list[Span]]:
        """The spans of each text's items, with offsets into the whole text."""
        if isinstance(texts, str):
            raise TypeError("tag takes a list of texts; for one text, use tag([text])[0]")
        return [result.spans for result in self.results([Document(text) for text in texts])]

    def results(self, documents: Sequence[Document]) -> list[Result]:
        parts = [split(within_limit(document.text)) for document in documents]
        texts = [
            (task, document.text[start:end])
            for document, own in zip(documents, parts, strict=True)
            for start, end, task in own
        ]
        tagged, results = iter(items.tag(texts, self.models)), []
        for document, own in zip(documents, parts, strict=True):
            found: list[Item] = []
            for part, result in zip(own, islice(tagged, len(own)), strict=True):
                item = Item(part.start, result)
                found += _separated(item) if part.task == "affiliations" else [item]
            named = [(result.task.name, result.document.text) for _, result in found]
            for (_, result), id in zip(found, items.ids(named), strict=True):
                result.document.id = id
            spans = [span for start, result in found for span in shifted(result.spans, start)]
            results.append(Result(document, self.task, self.version, spans, found))
        return results

    def __repr__(self) -> str:
        return f"<{NAME} {self.version}>"


def with_manuscript(models: Mapping[str, Tagger]) -> Mapping[str, Tagger]:
    """The models, and `manuscript` in front of them if both of its tasks are there."""
    if NAME in models or not set(TASKS.values()) <= models.keys():
        return models
    return {**models, NAME: Manuscript(models["citations"], models["affiliations"])}


def _separated(item: Item) -> Iterator[Item]:
    """Without markers to go by, only its spans show that a string holds several affiliations."""
    whole, text = item.result, item.result.document.text
    for stretch in affiliation_stretches(whole):
        start, end = trimmed(text, stretch.start, stretch.end)
        spans = shifted((span for span in whole.spans if start <= span.start < span.end <= end), -start)
        yield Item(item.start + start, Result(Document(text[start:end]), whole.task, whole.model, spans))
