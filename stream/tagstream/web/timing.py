"""Times every request, by the route that it matched: the path itself is the caller's text."""

from __future__ import annotations

import time

from aiohttp import web
from aiohttp.typedefs import Handler

from tagstream.monitoring import metrics


@web.middleware
async def timed(request: web.Request, handler: Handler) -> web.StreamResponse:
    began = time.perf_counter()
    response = await handler(request)
    resource = request.match_info.route.resource
    route = resource.canonical if resource else "none"
    metrics.REQUEST_DURATION.labels(route, response.status).observe(time.perf_counter() - began)
    return response
