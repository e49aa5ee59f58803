"""Measures requests as their senders would: from arrival to reply, and by what the reply says."""

from __future__ import annotations

import time
from collections.abc import Sequence

from aiohttp import web
from aiohttp.typedefs import Handler

from tagstream.learning.store import now
from tagstream.monitoring import metrics
from tagstream.tagging.batch import Tagged
from tagstream.tagging.traffic import REJECTIONS, OwnTraffic
from tagstream.web.errors import HttpError


class Work:
    """One request's part in the traffic."""

    def __init__(self, traffic: OwnTraffic) -> None:
        self.tagged: list[Tagged] = []
        """They are throughput only once the reply is made: the request may yet be refused."""
        self._traffic, self._began, self._documents = traffic, time.perf_counter(), 0
        self._is_timed = False

    def holds(self, documents: int) -> None:
        self._traffic.hold(documents - self._documents)
        self._documents = documents

    def take_tagged(self) -> list[Tagged]:
        tagged, self.tagged, self._is_timed = self.tagged, [], bool(self.tagged)
        return tagged

    def answered(self) -> None:
        """Only a reply with results is timed, or quick refusals would make an overload look fast."""
        if self._is_timed:
            self._traffic.sample(latencies=[time.perf_counter() - self._began])

    def refused(self, refusals: Sequence[HttpError]) -> None:
        self._traffic.count(rejections=len(refusals))
        for refusal in refusals:
            metrics.REJECTIONS.labels(refusal.body.reason).inc()
        for why in (each.body for each in refusals[-REJECTIONS:]):
            self._traffic.rejected(now(), why.id, why.reason, why.detail)


@web.middleware
async def timed(request: web.Request, handler: Handler) -> web.StreamResponse:
    """By the route that it matched: the path itself is the caller's text."""
    began = time.perf_counter()
    response = await handler(request)
    resource = request.match_info.route.resource
    route = resource.canonical if resource else "none"
    metrics.REQUEST_DURATION.labels(route, response.status).observe(time.perf_counter() - began)
    return response
