"""What all methods share: a model is a task, a decision list and some arrays."""

from __future__ import annotations

import dataclasses
import hashlib
import heapq
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, ClassVar, Generic, Literal, Self, TypeVar

import msgspec
import numpy as np
from msgspec.structs import replace

from tagengine.core import compounds
from tagengine.core.compiled import Array
from tagengine.core.documents import MAX_TEXT_LENGTH, Document, Example, Span, shifted
from tagengine.core.errors import InputError
from tagengine.core.explanation import Evidence, Explanation, Reason
from tagengine.core.progress import Progress, silently
from tagengine.core.results import Result
from tagengine.core.task import Record, Task
from tagengine.features.decision_list import ALL, DecisionList
from tagengine.features.extraction import Extractor
from tagengine.features.keys import TEXT_BITS, Vocabulary, templates_of
from tagengine.features.labelled import Labelled, TokenSpans
from tagengine.features.tokens import LETTER, Tokens
from tagengine.methods import kept_rules, memory, model_file
from tagengine.methods.kept_rules import KeptRules
from tagengine.methods.memory import Memory

Options = TypeVar("Options", bound=Record)
SelectionMethod = Literal["odds-ratio", "wrapper", "search"]
"""How a decision list is learned."""

PIECE_LENGTH = 50_000
"""Longer texts are tagged in pieces, which bounds memory."""

BATCH_LENGTH = 32_000
"""Characters per batch: enough to hide Python's overhead, few enough to stay in the processor's cache."""


class Model(ABC, Generic[Options]):
    """Immutable, and safe to share between threads. With no arrays it is blank, and ready to learn."""

    method: ClassVar[str]
    default_features: ClassVar[Sequence[str]] = ()
    selected_by: ClassVar[SelectionMethod | None] = None
    fallback_list: ClassVar[DecisionList] = ALL
    """The list to use when there are too few examples to learn one."""
    searched_options: ClassVar[Mapping[str, Sequence[Any]]] = {}
    slot_cost: ClassVar[float] = 0.0001
    """The F1, as a fraction, that a search gives up to extract one feature fewer for each token."""
    options_type: type[Options]

    def __init__(self, task: Task, decision_list: DecisionList, arrays: Mapping[str, Array]) -> None:
        self.task = task
        self.decision_list = decision_list
        self.arrays = arrays
        self._memory = Memory.stored(arrays, task)
        self._kept_rules = KeptRules.stored(arrays, task)
        try:
            self.options = msgspec.convert(task.options, self.options_type, strict=False)
        except msgspec.ValidationError as error:
            known = ", ".join(self.options_type.__struct_fields__) or "none"
            raise InputError(f"options of {self.method}: {error} (its options: {known})") from None

    @abstractmethod
    def learn(self, data: Labelled, task: Task, seed: int, progress: Progress) -> Mapping[str, Array]:
        """The arrays of a model that knows `data` as well. `task` may have gained labels at its end."""

    @abstractmethod
    def find(self, tokens: Tokens) -> TokenSpans: ...

    def evidence(self, tokens: Tokens, keys: Array, first: int, last: int, label: int) -> Iterable[Evidence]:
        """What each feature adds to a span."""
        return ()

    def known_keys(self) -> Array:
        """Every feature that the model has learned something about."""
        return np.empty(0, np.uint64)

    @property
    def tokens_learned(self) -> int:
        """About how much text it has learned from."""
        return 0

    @abstractmethod
    def check(self) -> None:
        """Raises ValueError unless the arrays fit the task and each other, since kernels trust them."""

    def array(self, name: str, dtype: type, *shape: int | None) -> Array:
        """A stored array of the given type and shape, where None is any size."""
        array = self.arrays[name]
        fits = array.ndim == len(shape) and all(
            n in (None, m) for n, m in zip(shape, array.shape, strict=True)
        )
        if not fits or array.dtype != dtype or not np.isfinite(array).all():
            raise ValueError(f"its array {name!r} does not fit its task")
        return array

    @cached_property
    def extractor(self) -> Extractor:
        return Extractor(self.task, self.decision_list)

    def under(self, decision_list: DecisionList) -> Self:
        """This model, without retraining, deprived of the templates that a stricter list drops."""
        return type(self)(self.task, decision_list, self.arrays)

    def update(
        self,
        examples: Iterable[Example],
        *,
        task: Task | None = None,
        seed: int = 0,
        progress: Progress = silently,
    ) -> Self:
        """A new model that has also learned `examples`, under this one's features and decision list.

        A `task` gives it further labels and new XML names. It no longer remembers the examples' texts.
        """
        merged = self.task
        if task:
            labels = tuple(dict.fromkeys(self.task.labels + task.labels))
            merged = replace(self.task, labels=labels, root=task.root, elements=task.elements)
        data = Labelled(list(examples), merged)
        arrays = dict(self._without(memory.PREFIX, kept_rules.PREFIX).learn(data, merged, seed, progress))
        if self._kept_rules:
            arrays |= self._kept_rules.judged(data, merged).arrays()
        if self._memory:
            arrays |= self._memory.without(example.text for example in data.examples).arrays()
        return type(self)(merged, self.decision_list, arrays)

    def remembering(self, examples: Iterable[Example]) -> Self:
        """This model, but tagging exactly these texts as the examples do. It stores their hashes alone."""
        remembered = Memory.of(list(examples), self.task, self._memory)
        return type(self)(self.task, self.decision_list, {**self.arrays, **remembered.arrays()})

    def keeping_rules(self, examples: Iterable[Example]) -> Self:
        """This model, also finding what its task's rules find, except where the examples contradict them."""
        kept = KeptRules(self.task).judged(Labelled(list(examples), self.task), self.task)
        return type(self)(self.task, self.decision_list, {**self.arrays, **kept.arrays()})

    def _without(self, *prefixes: str) -> Self:
        """A method tells by its arrays whether it is blank, so it must learn with no others."""
        own = {name: array for name, array in self.arrays.items() if not name.startswith(prefixes)}
        return self if len(own) == len(self.arrays) else type(self)(self.task, self.decision_list, own)

    def tag(self, texts: Iterable[str]) -> list[list[Span]]:
        """The spans of each text, in text order: as corrected if it is remembered, else as predicted."""
        texts = _listed(texts)
        tagged = self.predict(texts)
        if self._memory:
            for position, correction in self._memory.recall(texts, self.task):
                tagged[position] = correction.completed(tagged[position])
        return tagged

    def predict(self, texts: Iterable[str]) -> list[list[Span]]:
        """Like `tag`, but as if no text were remembered."""
        tagged = self._spans(_listed(texts))
        if self.task.compounds:
            return [[part for span in spans for part in compounds.parts(span, self.task)] for spans in tagged]
        return tagged

    def _spans(self, texts: Sequence[str]) -> list[list[Span]]:
        tagged: list[list[Span]] = []
        for batch in _batches(texts):
            if len(batch[0]) <= PIECE_LENGTH:
                tagged += self._spans_of_batch(batch)
            else:
                found = (shifted(self._spans_of_batch([piece])[0], by) for by, piece in pieces(batch[0]))
                tagged.append([span for spans in found for span in spans])
        return tagged

    def _spans_of_batch(self, texts: Sequence[str]) -> list[list[Span]]:
        tokens = Tokens(texts, self.task.tokenizer)
        found = self.find(tokens)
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

    def results(self, documents: Sequence[Document]) -> list[Result]:
        """Like `tag`, but ready for `tagengine.formats.WRITERS`. A task's `html` applies here."""
        if self.task.html:
            from tagengine.formats.html import visible_text  # here, since the formats import much else

            documents = [dataclasses.replace(each, text=visible_text(each.text)) for each in documents]
        found = self.tag([document.text for document in documents])
        return [
            Result(each, self.task, self.version, spans) for each, spans in zip(documents, found, strict=True)
        ]

    def explain(self, text: str, limit: int = 8) -> list[Explanation]:
        """The spans of a text, each with its weightiest reasons."""
        spans, reasons = self._spans([text])[0], list[list[Reason]]()
        for _, piece in pieces(text):
            reasons += self._reasons_with_rules(Tokens([piece], self.task.tokenizer), limit)
        explained = [
            Explanation(part, why)
            for span, why in zip(spans, reasons, strict=True)
            for part in compounds.parts(span, self.task)
        ]
        for _, correction in self._memory.recall([text], self.task) if self._memory else ():
            whys = {each.span.start: each.reasons for each in explained}
            whys |= {span.start: [memory.REASON] for span in correction.spans}
            spans = correction.completed(each.span for each in explained)
            explained = [Explanation(span, whys[span.start]) for span in spans]
        return explained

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
        """The share of words that the model has no `token@0` feature for. It rises as the input drifts.

        None if the model has no such feature at all, or the texts have no word.
        """
        tokens = Tokens(texts, self.task.tokenizer)
        words = tokens.words[tokens.contents & LETTER != 0]
        if not (len(words) and len(self._known_words)):
            return None
        return float(np.mean(self._known_words.rows(words) == 0))

    @cached_property
    def _known_words(self) -> Vocabulary:
        keys, extractor = self.known_keys(), self.extractor
        own = [index for index in extractor.accepted if str(extractor.templates[index]) == "token@0"]
        return Vocabulary(keys[np.isin(templates_of(keys), own)] & TEXT_BITS)

    def warm(self) -> None:
        """Loads or compiles everything that tagging needs, so that the first real batch is quick."""
        self.tag(["Warm, 1 up."])

    def _header(self) -> dict[str, Any]:
        return {"task": self.task, "decision_list": str(self.decision_list)}

    @cached_property
    def version(self) -> str:
        """A hash of the model's content."""
        digest = hashlib.sha256(msgspec.json.encode(self._header(), order="deterministic"))
        for name, array in sorted(self.arrays.items()):
            digest.update(f"{name}{array.dtype.str}{array.shape}".encode())
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()[:12]

    def to_bytes(self) -> bytes:
        return model_file.pack(self._header(), self.arrays)

    def save(self, path: str | Path) -> None:
        model_file.write(Path(path), self.to_bytes())

    def __repr__(self) -> str:
        return f"<{self.task.name}:{self.method} {self.version}>"


def pieces(text: str) -> Iterator[tuple[int, str]]:
    """A text's pieces with their offsets, cut at the widest kind of gap near each limit."""
    if len(text) > MAX_TEXT_LENGTH:
        raise InputError(f"a text of {len(text):,} characters is over the limit of {MAX_TEXT_LENGTH:,}")
    start = 0
    while len(text) - start > PIECE_LENGTH:
        limit = start + PIECE_LENGTH
        gaps = (text.rfind(gap, limit - PIECE_LENGTH // 4, limit) for gap in ("\n\n", "\n\r\n", "\n", " "))
        end = next((gap for gap in gaps if gap > 0), limit)
        yield start, text[start:end]
        start = end
    yield start, text[start:]


def _listed(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str):
        raise TypeError("tag takes a list of texts; for one text, use tag([text])[0]")
    return list(texts)


def _batches(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    """A text that must be cut into pieces is a batch of its own, since it is longer than a batch."""
    first = filled = 0
    for position, length in enumerate(map(len, texts)):
        if filled >= BATCH_LENGTH or (filled and length > PIECE_LENGTH):
            yield texts[first:position]
            first, filled = position, 0
        filled += length + 2
    if filled:
        yield texts[first:]
