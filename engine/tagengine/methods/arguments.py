"""Checks the arguments of the Python API, so that a wrong one is answered with what to pass."""

from __future__ import annotations

import reprlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tagengine.core.documents import Document, Example, Span
from tagengine.core.layout import Layout

_TEXT = "a text must be a str (decode bytes first)"
_EXAMPLES = "pass a list of Example(text, [Span(start, end, label)])"
_SPANS = "an example's spans must be a list of Span(start, end, label)"


def texts_and_layouts(documents: Iterable[str | Document]) -> tuple[list[str], list[Layout]]:
    texts = _listed(documents, "pass a list of texts or Documents; for one text, use tag([text])[0]")
    if set(map(type, texts)) <= {str}:
        return texts, [()] * len(texts)
    layouts = [each.layout if isinstance(each, Document) else () for each in texts]
    texts = [each.text if isinstance(each, Document) else each for each in texts]
    require(texts, str, _TEXT)
    return texts, layouts


def checked_documents(documents: Iterable[str | Document]) -> list[Document]:
    listed = _listed(documents, "pass a list of texts or Documents")
    checked = [each if isinstance(each, Document) else Document(each) for each in listed]
    require((each.text for each in checked), str, _TEXT)
    return checked


def checked_examples(examples: Iterable[Example]) -> list[Example]:
    examples = _listed(examples, _EXAMPLES)
    require(examples, Example, _EXAMPLES)
    require((each.text for each in examples), str, _TEXT)
    require((each.spans for each in examples), Sequence, _SPANS)
    require((span for each in examples for span in each.spans), Span, _SPANS)
    return examples


def require(values: Iterable[object], kind: Any, advice: str) -> None:
    for value in values:
        if not isinstance(value, kind):
            raise _wrong(value, advice)


def _listed(values: object, advice: str) -> list[Any]:
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise _wrong(values, advice)
    return list(values)


def _wrong(value: object, advice: str) -> TypeError:
    return TypeError(f"got {type(value).__name__} {reprlib.repr(value)}: {advice}")
