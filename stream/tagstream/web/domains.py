"""The routes that domains add."""

from __future__ import annotations

from collections.abc import Sequence
from functools import wraps

from aiohttp import web

from tagengine import Document, InputError
from tagengine.core.results import Result
from tagengine.pipeline.routes import ROUTES, Request, Route
from tagstream.runtime.messages import document_message
from tagstream.web import replies, tagging
from tagstream.web.endpoint import Call, Endpoint
from tagstream.web.errors import HttpError


def _endpoint(path: str, route: Route) -> Endpoint:
    @wraps(route.answer)
    def answer(call: Call) -> web.Response:
        def tag(task: str, documents: Sequence[Document]) -> list[Result]:
            return tagging.results_of(tagging.outcomes_of(call, list(map(document_message, documents)), task))

        try:
            return replies.reply(*route.answer(Request(call.request.query, call.body, tag)))
        except InputError as error:
            raise HttpError(422, "invalid_field", str(error)) from None

    return Endpoint(route.method, path, answer, pool="tagging")


ENDPOINTS = tuple(_endpoint(path, route) for path, route in ROUTES.items())
