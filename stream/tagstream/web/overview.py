"""Recent traffic, as the console charts it."""

from __future__ import annotations

import msgspec

from tagstream.tagging.traffic import Series
from tagstream.web.endpoint import Call, Endpoint


class Overview(msgspec.Struct):
    """`server` is what this process tagged over HTTP; `cluster`, with a broker, is what the workers did."""

    server: Series
    cluster: Series | None


def overview(call: Call) -> Overview:
    """Throughput, latency, lag, rejections and confidence over the last 15 minutes or so."""
    cluster = call.service.cluster_traffic
    return Overview(call.service.traffic.series(), cluster.series() if cluster else None)


ENDPOINTS = (Endpoint("GET", "/v1/overview", overview, gives=Overview, pool="probes"),)
