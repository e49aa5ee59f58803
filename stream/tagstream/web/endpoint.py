"""An endpoint is a plain blocking function of a `Call`, declared once for routing, access and OpenAPI."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from aiohttp import web

from tagstream.web import bodies
from tagstream.web.access import Caller, Role
from tagstream.web.errors import HttpError
from tagstream.web.service import Service
from tagstream.web.timing import Work

Shape = TypeVar("Shape")
ThreadPool = Literal["tagging", "heavy", "explaining", "store", "probes"]


@dataclass(frozen=True)
class Call:
    service: Service
    request: web.Request
    caller: Caller
    body: bytes
    default_task: str
    """Of messages that name none."""
    work: Work

    def read(self, shape: type[Shape]) -> Shape:
        value: Shape = bodies.decode(self.body or b"{}", shape)
        return value

    @property
    def named_task(self) -> str:
        """The one in the path."""
        return self.known(self.request.match_info["task"])

    def known(self, task: str) -> str:
        if task not in (tasks := self.service.learning.registry.tasks()):
            raise HttpError(404, "unknown_task", f"The tasks are: {', '.join(tasks)}.")
        return task


@dataclass(frozen=True)
class Endpoint:
    method: Literal["GET", "POST", "PUT"]
    path: str
    answer: Callable[[Call], object]
    """Returns a response, or a value to send as JSON. Its docstring describes the endpoint."""
    takes: Any = None
    gives: Any = None
    role: Role | None = "reviewer"
    pool: ThreadPool = "store"
    """Each pool has threads of its own, so that a stuck store holds up neither tagging nor the probes.

    A request for "tagging" goes to "heavy" if its body is large or holds a file.
    """
    query: tuple[str, ...] = ()
    headers: tuple[str, ...] = ()
    takes_files: bool = False
    counts_rejections: bool = False
    """Whether every refusal is a rejected message, as it is in the pool "tagging"."""
