"""The spans of corrected texts, looked up by a hash of the text, so that a model holds no document."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tagengine.core.compiled import Array
from tagengine.core.documents import Example, Span, flatten
from tagengine.core.errors import InputError
from tagengine.core.explanation import Reason
from tagengine.core.task import Task

PREFIX = "memory."
LINKS = PREFIX + "links"
REASON = Reason("memory", "this very text was corrected", "", 1.0, "a corrected text -> as corrected")

_HASH_BYTES = 16


class Correction(NamedTuple):
    spans: list[Span]
    uncovered: set[str]
    """The labels that it says nothing about."""

    def completed(self, predicted: Iterable[Span]) -> list[Span]:
        """Its spans, and the predicted ones of uncovered labels that overlap none of them."""
        taken = bytearray(self.spans[-1].end if self.spans else 0)
        for span in self.spans:
            taken[span.start : span.end] = b"\1" * (span.end - span.start)
        added = (s for s in predicted if s.label in self.uncovered and 1 not in taken[s.start : s.end])
        return sorted([*self.spans, *added], key=lambda span: span.start)


class Memory(NamedTuple):
    hashes: Array
    """One row of bytes for each text, sorted."""
    covered: Array
    """By text and label. Labels that the task gained later have no column."""
    bounds: Array
    """Where each text's spans begin, and where the last one's end."""
    spans: Array
    """Start, end and index of the label."""

    @classmethod
    def stored(cls, arrays: Mapping[str, Array], task: Task) -> Memory | None:
        if not any(PREFIX + name in arrays for name in cls._fields):
            return None
        memory = cls(*(arrays[PREFIX + name] for name in cls._fields))
        if not memory._fits(len(task.labels)):
            raise ValueError("its memory of corrected texts does not fit its task")
        return memory

    def _fits(self, labels: int) -> bool:
        hashes, covered, bounds, spans = self
        if not (
            [each.dtype for each in self] == [np.uint8, np.bool_, np.int64, np.int32]
            and [each.ndim for each in self] == [2, 2, 1, 2]
            and (hashes.shape[1], spans.shape[1]) == (_HASH_BYTES, 3)
            and 0 < len(hashes) == len(covered) == len(bounds) - 1
            and covered.shape[1] <= labels
            and (bounds[0], bounds[-1]) == (0, len(spans))
            and (bounds[:-1] <= bounds[1:]).all()
        ):
            return False
        starts, ends, label = spans.T
        floors = np.append(0, ends)
        floors[bounds] = 0
        flat = (floors[:-1] <= starts) & (starts < ends) & (label >= 0) & (label < labels)
        return bool(flat.all() and (self._keys[:-1] < self._keys[1:]).all())

    @classmethod
    def of(cls, examples: Sequence[Example], task: Task, earlier: Memory | None) -> Memory:
        """Of several examples with one text, the last counts."""
        index = {label: number for number, label in enumerate(task.labels)}
        covered = np.ones((len(examples), len(index)), bool)
        spans, ends = list[tuple[int, int, int]](), [0]
        for number, example in enumerate(map(task.adapt, examples)):
            if any(not 0 <= span.start <= span.end <= len(example.text) for span in example.spans):
                raise InputError(f"example {example.id or number + 1} has a span outside its text")
            known = flatten(span for span in example.spans if span.label in index)
            spans += [(span.start, span.end, index[span.label]) for span in known]
            ends.append(len(spans))
            if example.labels is not None:
                covered[number] = [example.covers(label) for label in index]
        hashes = _hashes(example.text for example in examples).view(np.uint8).reshape(-1, _HASH_BYTES)
        memory = cls(hashes, covered, np.array(ends, np.int64), np.array(spans, np.int32).reshape(-1, 3))
        if earlier:
            widened = np.pad(earlier.covered, ((0, 0), (0, len(index) - earlier.covered.shape[1])))
            before = earlier._replace(covered=widened, bounds=earlier.bounds[:-1])
            after = memory._replace(bounds=memory.bounds + len(earlier.spans))
            memory = cls(*map(np.concatenate, zip(before, after, strict=True)))
        return memory._rows(len(memory.hashes) - 1 - np.unique(memory._keys[::-1], return_index=True)[1])

    def without(self, texts: Iterable[str]) -> Memory:
        return self._rows(np.flatnonzero(~np.isin(self._keys, _hashes(texts))))

    def arrays(self) -> dict[str, Array]:
        return {PREFIX + name: array for name, array in self._asdict().items() if len(self.hashes)}

    def recall(self, texts: Sequence[str], task: Task) -> Iterator[tuple[int, Correction]]:
        """The texts that it knows, by their position."""
        keys, labels = _hashes(texts), task.labels
        rows = self._keys.searchsorted(keys).clip(max=len(self.hashes) - 1)
        for position in np.flatnonzero(self._keys[rows] == keys).tolist():
            text, row = texts[position], rows[position]
            stored = self.spans[self.bounds[row] : self.bounds[row + 1]].tolist()
            # Loading cannot check the ends, since it has no text.
            spans = [Span(s, end, labels[label], text[s:end]) for s, end, label in stored if end <= len(text)]
            covered = {label for label, known in zip(labels, self.covered[row], strict=False) if known}
            yield position, Correction(spans, set(labels) - covered)

    @property
    def _keys(self) -> Array:
        return np.ascontiguousarray(self.hashes).view(f"S{_HASH_BYTES}")[:, 0]

    def _rows(self, rows: Array) -> Memory:
        counts = np.diff(self.bounds)[rows]
        bounds = np.append(0, counts.cumsum())
        spans = np.arange(bounds[-1]) + (self.bounds[rows] - bounds[:-1]).repeat(counts)
        return Memory(self.hashes[rows], self.covered[rows], bounds, self.spans[spans])


def _hashes(texts: Iterable[str]) -> Array:
    digests = (hashlib.sha256(text.encode(errors="surrogatepass")).digest()[:_HASH_BYTES] for text in texts)
    return np.frombuffer(b"".join(digests), f"S{_HASH_BYTES}")
