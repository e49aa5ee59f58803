"""What the methods that label tokens by their sparse features share."""

from __future__ import annotations

import heapq
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, ClassVar, Literal, Self

import numpy as np

from tagengine.core.compiled import Array
from tagengine.core.documents import Example, Span, shifted
from tagengine.core.explanation import Evidence, Explanation, Reason
from tagengine.core.layout import Layout, sliced
from tagengine.core.progress import Progress
from tagengine.core.task import Task
from tagengine.features.decision_list import ALL, DecisionList
from tagengine.features.extraction import Extractor
from tagengine.features.keys import TEXT_BITS, Vocabulary, templates_of
from tagengine.features.labelled import Labelled, TokenSpans
from tagengine.features.tokens import LETTER, Tokens
from tagengine.methods import kept_rules
from tagengine.methods.kept_rules import KeptRules
from tagengine.methods.model import Model, Options

SelectionMethod = Literal["odds-ratio", "wrapper", "search", "gradient"]
"""How a decision list is learned."""

PIECE_LENGTH = 50_000
"""Longer texts are tagged in pieces, which bounds memory."""

BATCH_LENGTH = 32_000
"""Characters per batch: enough to hide Python's overhead, few enough to stay in the processor's cache."""


class FeatureModel(Model[Options]):
    default_features: ClassVar[Sequence[str]] = ()
    line_features: ClassVar[Sequence[str]] = ()
    """The defaults where tokens are lines, if they differ."""
    selected_by: ClassVar[SelectionMethod | None] = None
    fallback_list: ClassVar[DecisionList] = ALL
    """The list to use when there are too few examples to learn one."""
    searched_options: ClassVar[Mapping[str, Sequence[Any]]] = {}
    slot_cost: ClassVar[float] = 0.0001
    """The F1, as a fraction, that a search gives up to extract one feature fewer for each token."""

    def __init__(self, task: Task, decision_list: DecisionList, arrays: Mapping[str, Array]) -> None:
        super().__init__(task, decision_list, arrays)
        self._kept_rules = KeptRules.stored(arrays, task)

    @abstractmethod
    def learn(self, data: Labelled, task: Task, seed: int, progress: Progress) -> Mapping[str, Array]:
        """`learned`, from examples that are already tokens."""

    @abstractmethod
    def find(self, tokens: Tokens) -> TokenSpans: ...

    def evidence(self, tokens: Tokens, keys: Array, first: int, last: int, label: int) -> Iterable[Evidence]:
        """What each feature adds to a span."""
        return ()

    def known_keys(self) -> Array:
        """Every feature that the model has learned something about."""
        return np.empty(0, np.uint64)

    @cached_property
    def extractor(self) -> Extractor:
        return Extractor(self.task, self.decision_list)

    def under(self, decision_list: DecisionList) -> Self:
        """This model, without retraining, deprived of the templates that a stricter list drops."""
        return type(self)(self.task, decision_list, self.arrays)

    def learned(
        self, examples: Sequence[Example], task: Task, seed: int, progress: Progress
    ) -> dict[str, Array]:
        data = Labelled(examples, task)
        arrays = dict(self._without(kept_rules.PREFIX).learn(data, task, seed, progress))
        return arrays | self._kept_rules.judged(data, task).arrays() if self._kept_rules else arrays

    def keeping_rules(self, examples: Iterable[Example]) -> Self:
        kept = KeptRules(self.task).judged(Labelled(list(examples), self.task), self.task)
        return type(self)(self.task, self.decision_list, {**self.arrays, **kept.arrays()})

    def spans(self, texts: Sequence[str], layouts: Sequence[Layout]) -> list[list[Span]]:
        tagged: list[list[Span]] = []
        for batch in _batches(texts):
            if len(texts[batch.start]) <= PIECE_LENGTH:
                tagged += self._spans_of(Tokens(texts[batch], self.task.tokenizer, layouts[batch]))
            else:
                pieces = self._pieces(texts[batch.start], layouts[batch.start])
                tagged.append(
                    [span for by, piece in pieces for span in shifted(self._spans_of(piece)[0], by)]
                )
        return tagged

    def _pieces(self, text: str, layout: Layout) -> Iterator[tuple[int, Tokens]]:
        """With their offsets, cut at the widest kind of gap near each limit."""
        cuts = [0]
        # Lines are few, and their features look at the whole text.
        whole = self.task.tokenizer == "lines" and len(text.splitlines()) <= PIECE_LENGTH
        while not whole and len(text) - cuts[-1] > PIECE_LENGTH:
            limit = cuts[-1] + PIECE_LENGTH
            gaps = (
                text.rfind(gap, limit - PIECE_LENGTH // 4, limit) for gap in ("\n\n", "\n\r\n", "\n", " ")
            )
            cuts.append(next((gap for gap in gaps if gap > 0), limit))
        for start, end in pairwise([*cuts, len(text)]):
            own = sliced(layout, start, end) if len(cuts) > 1 else layout
            yield start, Tokens([text[start:end]], self.task.tokenizer, [own])

    def _spans_of(self, tokens: Tokens) -> list[list[Span]]:
        texts, found = tokens.texts, self.find(tokens)
        if self._kept_rules:
            found, _ = self._kept_rules.applied(tokens, found)
        cuts = found.first.searchsorted(tokens.bounds)
        counts = cuts[1:] - cuts[:-1]
        offsets, owners = tokens.offsets[:-1].repeat(counts), np.array(texts, object).repeat(counts).tolist()
        starts, ends = (
            (tokens.starts[found.first] - offsets).tolist(),
            (tokens.ends[found.last] - offsets).tolist(),
        )
        quoted = [text[start:end] for text, start, end in zip(owners, starts, ends, strict=True)]
        labels = np.array(self.task.labels, object)[found.label].tolist()
        spans = list(map(Span, starts, ends, labels, quoted, found.confidence.round(4).tolist()))
        return [spans[first:end] for first, end in pairwise(cuts.tolist())]

    def explanations(self, text: str, layout: Layout, limit: int) -> list[Explanation]:
        return [
            Explanation(span, why)
            for by, piece in self._pieces(text, layout)
            for span, why in zip(
                shifted(self._spans_of(piece)[0], by), self._reasons_with_rules(piece, limit), strict=True
            )
        ]

    def _reasons_with_rules(self, tokens: Tokens, limit: int) -> Iterable[list[Reason]]:
        if not self._kept_rules:
            return self.reasons(tokens, limit)
        learned = self.find(tokens)
        own = dict(zip(learned.first, self.reasons(tokens, limit), strict=True))
        found, rules = self._kept_rules.applied(tokens, learned)
        return [
            own[first] if rule < 0 else [self._kept_rules.reason(rule, label)]
            for first, label, rule in zip(found.first, found.label, rules, strict=True)
        ]

    def reasons(self, tokens: Tokens, limit: int) -> Iterator[list[Reason]]:
        extractor, rules = self.extractor, self.decision_list.rules
        table, keys = extractor.table(tokens), extractor.keys(tokens)
        for first, last, label, _ in zip(*self.find(tokens), strict=True):
            evidence = (each for each in self.evidence(tokens, keys, first, last, label) if each.weight)
            weightiest = heapq.nlargest(limit, evidence, key=lambda each: abs(each.weight))
            chosen = np.array([keys[slot, token] for token, slot, _, _ in weightiest], np.uint64)
            groups, deciding = self.decision_list.decide(extractor.templates, chosen, self.task.tags)
            yield [
                Reason(
                    feature=str(extractor.templates[extractor.slots[slot, 0]]),
                    content=extractor.show(tokens, table, token, slot),
                    at=tokens.text[tokens.starts[token] : tokens.ends[token]],
                    weight=round(float(weight), 3),
                    rule=str(rules[deciding[group, tag]]),
                )
                for (token, slot, tag, weight), group in zip(weightiest, groups, strict=True)
            ]

    def unseen_share(self, texts: Sequence[str]) -> float | None:
        """A word is new if the model has no `token@0` feature for it."""
        tokens = Tokens(texts, self.task.tokenizer)
        words = tokens.words[tokens.contents & LETTER != 0]
        if self.task.tokenizer == "lines" or not (len(words) and len(self._known_words)):
            return None
        return float(np.mean(self._known_words.rows(words) == 0))

    @cached_property
    def _known_words(self) -> Vocabulary:
        keys, extractor = self.known_keys(), self.extractor
        own = [index for index in extractor.accepted if str(extractor.templates[index]) == "token@0"]
        return Vocabulary(keys[np.isin(templates_of(keys), own)] & TEXT_BITS)


def _batches(texts: Sequence[str]) -> Iterator[slice]:
    """A text that must be cut into pieces is a batch of its own, since it is longer than a batch."""
    first = filled = 0
    for position, length in enumerate(map(len, texts)):
        if filled >= BATCH_LENGTH or (filled and length > PIECE_LENGTH):
            yield slice(first, position)
            first, filled = position, 0
        filled += length + 2
    if filled:
        yield slice(first, None)
