"""What a model of any method is: a task, a decision list and some arrays."""

from __future__ import annotations

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

import msgspec
import numpy as np
from msgspec.structs import replace

from tagengine.core import compounds, links
from tagengine.core.compiled import Array
from tagengine.core.documents import MAX_TEXT_LENGTH, Document, Example, Span
from tagengine.core.errors import InputError
from tagengine.core.explanation import Explanation
from tagengine.core.layout import Layout
from tagengine.core.progress import Progress, silently
from tagengine.core.results import Result
from tagengine.core.task import Record, Task
from tagengine.features.decision_list import DecisionList
from tagengine.methods import memory, model_file
from tagengine.methods.arguments import checked_examples, require, texts_and_layouts
from tagengine.methods.memory import Memory

Options = TypeVar("Options", bound=Record)

_NO_LINKS = np.empty((0, 3), np.int64)


class Model(ABC, Generic[Options]):
    """Immutable, and safe to share between threads. With no arrays it is blank, and ready to learn.

    A method sets `method` and `options_type` and defines `spans`. One that learns adds `learned` and `check`.
    """

    method: ClassVar[str]
    options_type: type[Options]

    def __init__(self, task: Task, decision_list: DecisionList, arrays: Mapping[str, Array]) -> None:
        self.task = task
        self.decision_list = decision_list
        self.arrays = arrays
        self._memory = Memory.stored(arrays, task)
        self.links = self.array(memory.LINKS, np.int64, None, 3) if memory.LINKS in arrays else _NO_LINKS
        try:
            self.options = msgspec.convert(task.options, self.options_type, strict=False)
        except msgspec.ValidationError as error:
            known = ", ".join(self.options_type.__struct_fields__) or "none"
            raise InputError(f"options of {self.method}: {error} (its options: {known})") from None

    @abstractmethod
    def spans(self, texts: Sequence[str], layouts: Sequence[Layout]) -> list[list[Span]]:
        """What the method finds in each text, in text order and without overlaps."""

    def learned(
        self, examples: Sequence[Example], task: Task, seed: int, progress: Progress
    ) -> dict[str, Array]:
        """The arrays of a model that knows `examples` as well. `task` may have gained labels at its end."""
        return {}

    def explanations(self, text: str, layout: Layout, limit: int) -> list[Explanation]:
        """The `spans` of a text, each with up to `limit` reasons."""
        return [Explanation(span, []) for span in self.spans([text], [layout])[0]]

    def check(self) -> None:
        """Raises ValueError unless the arrays fit the task and each other, since kernels trust them."""

    @property
    def tokens_learned(self) -> int:
        """About how much text it has learned from."""
        return 0

    def unseen_share(self, texts: Sequence[str]) -> float | None:
        """The share of words that are new to the model, if it can tell. It rises as the input drifts."""
        return None

    def keeping_rules(self, examples: Iterable[Example]) -> Self:
        """This model, also finding what its task's rules find, except where the examples contradict them."""
        return self

    def array(self, name: str, dtype: type, *shape: int | None) -> Array:
        """A stored array of the given type and shape, where None is any size."""
        array = self.arrays[name]
        fits = array.ndim == len(shape) and all(
            n in (None, m) for n, m in zip(shape, array.shape, strict=True)
        )
        if not fits or array.dtype != dtype or not np.isfinite(array).all():
            raise ValueError(f"its array {name!r} does not fit its task")
        return array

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
        examples = checked_examples(examples)
        arrays = self._without(memory.PREFIX).learned(examples, merged, seed, progress)
        if self._memory:
            arrays |= self._memory.without(example.text for example in examples).arrays()
        return type(self)(merged, self.decision_list, arrays | self._linking([]))

    def remembering(self, examples: Iterable[Example]) -> Self:
        """This model, but tagging exactly these texts as the examples do. It stores their hashes alone."""
        examples = checked_examples(examples)
        remembered = Memory.of(examples, self.task, self._memory).arrays() | self._linking(examples)
        return type(self)(self.task, self.decision_list, {**self.arrays, **remembered})

    def _linking(self, examples: Iterable[Example]) -> dict[str, Array]:
        table = links.table(examples, self.links)
        return {memory.LINKS: table} if len(table) else {}

    def _without(self, prefix: str) -> Self:
        """A method tells by its arrays whether it is blank, so it must learn with no others."""
        own = {name: array for name, array in self.arrays.items() if not name.startswith(prefix)}
        return self if len(own) == len(self.arrays) else type(self)(self.task, self.decision_list, own)

    def tag(self, texts: Iterable[str | Document]) -> list[list[Span]]:
        """The spans of each text, in text order: as corrected if it is remembered, else as predicted."""
        texts, layouts = _checked(texts)
        tagged = self._predicted(texts, layouts)
        if self._memory:
            for position, correction in self._memory.recall(texts, self.task):
                tagged[position] = correction.completed(tagged[position])
        return tagged

    def predict(self, texts: Iterable[str | Document]) -> list[list[Span]]:
        """Like `tag`, but as if no text were remembered."""
        return self._predicted(*_checked(texts))

    def _predicted(self, texts: Sequence[str], layouts: Sequence[Layout]) -> list[list[Span]]:
        tagged = self.spans(texts, layouts)
        if self.task.compounds:
            return [[part for span in spans for part in compounds.parts(span, self.task)] for spans in tagged]
        return tagged

    def results(self, documents: Iterable[str | Document]) -> list[Result]:
        """Like `tag`, but ready for `tagengine.formats.WRITERS`. Any stages are the bundled ones."""
        from tagengine.pipeline.loading import load_pipeline  # the one import that points up the layers

        return load_pipeline(self).results(documents)

    def explain(self, text: str | Document, limit: int = 8) -> list[Explanation]:
        """The spans of a text, each with its weightiest reasons."""
        require([text], str | Document, "explain takes one text, as a str or a Document")
        [text], [layout] = _checked([text])
        explained = [
            Explanation(part, each.reasons)
            for each in self.explanations(text, layout, limit)
            for part in compounds.parts(each.span, self.task)
        ]
        for _, correction in self._memory.recall([text], self.task) if self._memory else ():
            whys = {each.span.start: each.reasons for each in explained}
            whys |= {span.start: [memory.REASON] for span in correction.spans}
            spans = correction.completed(each.span for each in explained)
            explained = [Explanation(span, whys[span.start]) for span in spans]
        return explained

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


def _checked(documents: Iterable[str | Document]) -> tuple[list[str], list[Layout]]:
    texts, layouts = texts_and_layouts(documents)
    if (longest := max(map(len, texts), default=0)) > MAX_TEXT_LENGTH:
        raise InputError(f"a text of {longest:,} characters is over the limit of {MAX_TEXT_LENGTH:,}")
    return texts, layouts
