"""The JSON that goes in and comes out. Reading, writing, validation and OpenAPI all follow from here."""

from __future__ import annotations

from datetime import datetime
from typing import Annotated, Any

from msgspec import UNSET, Meta, Struct, UnsetType

from tagengine.core.documents import Link, Span, TextType
from tagengine.core.layout import Layout
from tagengine.core.results import ItemLink, Values

Id = str | int | None
Label = Annotated[str, Meta(min_length=1)]

NAMES = {
    "layout": "text_layout",
    "corrected": "corrected_spans",
    "linked": "corrected_links",
    "type": "text_type",
    "fields": "stated_values",
}
"""In JSON. Other fields of a message are ignored, so these must not be ones that its sender has already."""

_MILLISECONDS_SINCE_1973 = 10**11  # anything smaller was surely meant as seconds


class GivenSpan(Struct):
    """Its `text`, if given, must match its offsets."""

    start: int
    end: int
    label: Label
    text: str | None = None


class DocumentMessage(Struct, omit_defaults=True, rename=NAMES):
    """Needs `text`; or else a file, as `content` or by its `uri`.

    `corrected_spans` are taken in place of the model's, and their stages are tagged.
    """

    text: str | None = None
    id: Id = None
    task: str | None = None
    meta: Any = {}
    layout: Layout = ()
    corrected: list[GivenSpan] | None = None
    content: Annotated[str, Meta(description="A PDF, DOCX or UTF-8 text file, in base64.")] | None = None
    uri: str | None = None
    type: TextType | None = None
    fields: dict[str, str] | None = None
    linked: list[Link] | None = None


class ExampleMessage(Struct, rename=NAMES):
    """Needs `text` and `spans`, or `xml` with inline tags."""

    text: str | None = None
    spans: list[GivenSpan] | None = None
    xml: str | None = None
    id: Id = None
    labels: frozenset[Label] | None = None
    layout: Layout = ()


class ItemBounds(Struct):
    task: str
    start: int
    end: int


class FeedbackMessage(ExampleMessage):
    """An example with its task. `manuscript` is another name for `part_of`.

    However often one `save_id` comes with the same correction, it is stored once. Over HTTP, `based_on` is
    the revision that it started from, or null for none: if another stands by now, the reply is a conflict.
    """

    task: str | None = None
    author: Annotated[str, Meta(max_length=200)] | None = None
    timestamp: Annotated[int, Meta(ge=_MILLISECONDS_SINCE_1973)] | datetime | None = None
    part_of: Id = None
    manuscript: Id = None
    items: list[ItemBounds] | None = None
    linked: list[Link] | None = None
    save_id: Annotated[str, Meta(min_length=1, max_length=64)] | None = None
    based_on: str | UnsetType | None = UNSET


class ItemMessage(Struct):
    id: str
    task: str
    model: str
    start: int
    end: int
    confidence: float
    values: Values


class StageSpan(Struct, gc=False):
    """A stage that has stages leaves out `text`, since its spans would repeat most of its own."""

    start: int
    end: int
    label: str
    text: str | UnsetType = UNSET
    confidence: float = 1.0


class StageMessage(Struct, omit_defaults=True, rename=NAMES):
    """Lies from `start` to `end` in the whole text. With its `spans` corrected, it is valid feedback."""

    id: str
    task: str
    model: str
    part_of: str
    start: int
    end: int
    text: str
    spans: list[StageSpan]
    layout: Layout = ()


class TaggedMessage(Struct, rename=NAMES):
    id: str
    task: str
    model: str
    text: str
    xml: str
    meta: Any
    spans: list[Span]
    confidence: float
    values: Values
    items: list[ItemMessage] | UnsetType = UNSET
    stages: list[StageMessage] | UnsetType = UNSET
    links: list[ItemLink] | UnsetType = UNSET
    layout: Layout | UnsetType = UNSET


class Source(Struct, frozen=True, order=True):
    """Where a record lies in Kafka."""

    topic: str
    partition: Annotated[int, Meta(ge=0, lt=2**31)]
    offset: Annotated[int, Meta(ge=0)]

    def __str__(self) -> str:
        return f"{self.topic}:{self.partition}:{self.offset}"


class Origin(Struct):
    """What a tagged message has besides, on Kafka."""

    source: Source
    release: int
