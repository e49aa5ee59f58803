"""Routes that a domain adds to the HTTP service, which gives them its access rules, limits and models."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

from tagengine.core.documents import Document
from tagengine.core.domains import Registry
from tagengine.core.results import Result


class Request(NamedTuple):
    query: Mapping[str, str]
    body: bytes
    tag: Callable[[str, Sequence[Document]], list[Result]]
    """With the live models of a task."""


class Reply(NamedTuple):
    body: bytes
    media_type: str


class Route(NamedTuple):
    method: Literal["GET", "POST"]
    answer: Callable[[Request], Reply]
    """Its docstring describes the route. An `InputError` is the caller's mistake."""


ROUTES = Registry[Route]("routes", "ROUTES")
"""By path."""
