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
    tag: Callable[[str, Sequence[Document | bytes]], list[Result]]
    """With the live models of a task. Bytes are a file."""
    form: Callable[[str], list[bytes]]
    """Each value of a form's field, whether the form is multipart or URL-encoded."""
    accepted: Sequence[str]
    """The media types of the Accept header, the most wanted first."""


class Reply(NamedTuple):
    body: bytes
    """An empty one is sent as 204."""
    media_type: str


class Route(NamedTuple):
    method: Literal["GET", "POST"]
    """A GET is answered beside the health probes, so it must be quick."""
    answer: Callable[[Request], Reply]
    """Its docstring describes the route. An `InputError` is the caller's mistake, and is sent as 400."""


ROUTES = Registry[Route]("routes", "ROUTES")
"""By path."""
