"""The routes that domains add."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial, wraps
from urllib.parse import parse_qsl

from aiohttp import web
from multipart import parse_options_header

from tagengine import Document, InputError
from tagengine.core.results import Result
from tagengine.pipeline.routes import ROUTES, Request, Route
from tagstream.runtime.messages import Upload, document_message
from tagstream.web import bodies, forms, replies, tagging
from tagstream.web.endpoint import Call, Endpoint
from tagstream.web.errors import HttpError

MAX_URL_ENCODED_BYTES = 8 * 2**20
"""Decoding takes many times as much memory."""


def _endpoint(path: str, route: Route) -> Endpoint:
    @wraps(route.answer)
    def answer(call: Call) -> web.Response:
        form, accepted = cache(partial(_form, call)), _accepted(call.request)
        request = Request(
            call.request.query, call.body, partial(_tag, call), lambda name: form()[name], accepted
        )
        try:
            body, media_type = route.answer(request)
        except InputError as error:
            raise HttpError(400, "invalid_field", str(error)) from None
        return replies.reply(body, media_type) if body else web.Response(status=204)

    return Endpoint(route.method, path, answer, pool="tagging" if route.method == "POST" else "probes")


def _tag(call: Call, task: str, documents: Sequence[Document | bytes]) -> list[Result]:
    values = [Upload(each) if isinstance(each, bytes) else document_message(each) for each in documents]
    try:
        return tagging.results_of(tagging.outcomes_of(call, values, task))
    except HttpError as error:
        error.status = 400 if error.status == 422 else error.status
        raise


def _accepted(request: web.Request) -> list[str]:
    """Weights lie from 0 to 1, so they sort as text once their last zeros are gone."""
    offers = (parse_options_header(each) for each in request.headers.get("Accept", "").lower().split(","))
    weights = {media.strip(): options.get("q", "1").rstrip("0.") for media, options in offers}
    return sorted(filter(weights.get, weights), key=weights.__getitem__, reverse=True)


def _form(call: Call) -> Mapping[str | None, list[bytes]]:
    fields = defaultdict[str | None, list[bytes]](list)
    if call.request.content_type.startswith("multipart/"):
        for part in forms.parts(call.body, call.request.headers["Content-Type"]):
            fields[part.name].append(part.content)
        return fields
    if len(call.body) > MAX_URL_ENCODED_BYTES:
        detail = f"A form may have {MAX_URL_ENCODED_BYTES:,} bytes, unless it is multipart."
        raise HttpError(413, "body_too_large", detail)
    if call.body.count(b"&") >= bodies.MAX_BATCH:
        raise HttpError(413, "batch_too_large", f"A form may have {bodies.MAX_BATCH:,} fields.")
    # Latin-1 keeps each byte as it is, escaped or not.
    for name, value in parse_qsl(call.body.decode("latin-1"), keep_blank_values=True, encoding="latin-1"):
        fields[name].append(value.encode("latin-1"))
    return fields


_DECLARED = [_endpoint(path, route) for path, route in ROUTES.items()]
# These routes stand in for other programs', which take a form by either method.
ENDPOINTS = (*_DECLARED, *(replace(each, method="PUT") for each in _DECLARED if each.method == "POST"))
