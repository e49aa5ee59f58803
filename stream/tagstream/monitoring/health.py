"""Serves /metrics, /healthz and /readyz from a thread, so that they answer whatever the event loop does.

prometheus_client's `start_http_server` cannot be given other routes, and answers /readyz with the metrics.
"""

from __future__ import annotations

import threading
from collections.abc import Iterable
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server
from wsgiref.types import StartResponse, WSGIEnvironment

from prometheus_client import make_wsgi_app
from prometheus_client.exposition import ThreadingWSGIServer

from tagengine.core.errors import InputError
from tagstream.monitoring.watchdog import Watchdog

DEFAULT_PORTS = range(9464, 9528)


class _Server(ThreadingWSGIServer):
    def handle_error(self, *_: object) -> None:
        """A client that hangs up or says nothing is not worth a traceback."""


class _Handler(WSGIRequestHandler):
    timeout = 10

    def log_message(self, *_: object) -> None:
        """Nor is each probe worth a log line."""


def serve(host: str, port: int | None, watchdog: Watchdog) -> WSGIServer:
    """With no port given, takes the first free default, so that several workers can share a machine."""
    metrics = make_wsgi_app()
    probes = {"/healthz": watchdog.is_alive, "/readyz": watchdog.is_ready}

    def respond(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        path = environ["PATH_INFO"]
        if path == "/metrics":
            return list(metrics(environ, start_response))
        if path in probes:
            status = "200 OK" if probes[path]() else "503 Service Unavailable"
        else:
            status = "404 Not Found"
        start_response(status, [("Content-Type", "text/plain")])
        return [f"{status}\n".encode()]

    for candidate in DEFAULT_PORTS if port is None else [port]:
        try:
            server = make_server(host, candidate, respond, _Server, _Handler)
        except OSError as error:
            cause = error.strerror
        else:
            threading.Thread(target=server.serve_forever, name="health", daemon=True).start()
            return server
    raise InputError(f"Cannot serve metrics on {host}:{candidate}: {cause}. Set --host or --port.")
