"""Every endpoint, and those by which the service describes itself."""

from __future__ import annotations

from typing import Any

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from tagstream.web import (
    browsing,
    corrections,
    domains,
    editing,
    files,
    forgetting,
    models,
    overview,
    review,
    tagging,
    tasks,
)
from tagstream.web.access import Caller
from tagstream.web.endpoint import Call, Endpoint
from tagstream.web.openapi import describe


def whoami(call: Call) -> Caller:
    """The caller's name and role."""
    return call.caller


def openapi(call: Call) -> dict[str, Any]:
    """Every route and field, in OpenAPI."""
    return describe(ENDPOINTS)


def metrics(call: Call) -> web.Response:
    """Prometheus metrics."""
    return web.Response(body=generate_latest(), headers={"Content-Type": CONTENT_TYPE_LATEST})


def healthz(call: Call) -> web.Response:
    """Whether the process answers."""
    return web.Response(text="200 OK\n")


def readyz(call: Call) -> web.Response:
    """200 while it can tag, even if the store has failed. The port opens once the models are loaded."""
    return healthz(call)


ENDPOINTS: tuple[Endpoint, ...] = (
    *tagging.ENDPOINTS,
    *files.ENDPOINTS,
    *corrections.ENDPOINTS,
    *browsing.ENDPOINTS,
    *forgetting.ENDPOINTS,
    *editing.ENDPOINTS,
    *review.ENDPOINTS,
    *models.ENDPOINTS,
    *tasks.ENDPOINTS,
    *domains.ENDPOINTS,
    *overview.ENDPOINTS,
    Endpoint("GET", "/v1/whoami", whoami, gives=Caller, pool="probes"),
    Endpoint("GET", "/openapi.json", openapi, gives=dict[str, Any], pool="probes"),
    Endpoint("GET", "/metrics", metrics, pool="probes"),
    Endpoint("GET", "/healthz", healthz, role=None, pool="probes"),
    Endpoint("GET", "/readyz", readyz, role=None, pool="probes"),
)
