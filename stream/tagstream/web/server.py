"""Runs the service in background threads, for the command line and for Python alike."""

from __future__ import annotations

import asyncio
import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from aiohttp import web

from tagengine import InputError, Model
from tagstream.learning.review import Sampler
from tagstream.learning.store import Store
from tagstream.runtime.settings import RETRAIN_EVERY, MessageFields, Process
from tagstream.tagging.batch import choose_default_task
from tagstream.tagging.traffic import Traffic
from tagstream.web.access import Token, is_loopback
from tagstream.web.app import application
from tagstream.web.service import Service


@dataclass(frozen=True)
class Settings:
    host: str = "127.0.0.1"
    port: int = 8000
    tokens: tuple[Token, ...] = ()
    task: str | None = None
    retrain_every: float = RETRAIN_EVERY
    review_rate: float = Sampler.per_minute
    audit_share: float = Sampler.audit_share
    shutdown_timeout: float = Process.shutdown_timeout
    fields: MessageFields = field(default_factory=MessageFields)

    def __post_init__(self) -> None:
        if not (self.tokens or is_loopback(self.host)):
            raise InputError(
                f"Other machines could reach {self.host!r}, so it needs tokens. "
                "Set TAGSTREAM_TOKENS to NAME:admin:SECRET, or give --tokens-file."
            )


@contextmanager
def serving(
    store: Store, models: Mapping[str, Model[Any]], settings: Settings, cluster_traffic: Traffic | None = None
) -> Iterator[str]:
    """Yields the address once requests are answered. On leaving, those in flight are finished first."""
    service = Service(store, models, Sampler(settings.review_rate, settings.audit_share))
    service.cluster_traffic, service.fields = cluster_traffic, replace(settings.fields, takes_usual=True)
    with service.running(settings.retrain_every):
        task = choose_default_task(service.live.models, settings.task)
        with _listening(application(service, settings.tokens, task), settings) as url:
            yield url


@contextmanager
def _listening(app: web.Application, settings: Settings) -> Iterator[str]:
    # No access log: a query string is the user's text. aiohttp may wait twice for a handler.
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=settings.shutdown_timeout / 3)
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, name="http", daemon=True)

    async def start() -> None:
        await runner.setup()
        try:
            await web.TCPSite(runner, settings.host, settings.port).start()
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
            raise InputError(
                f"Cannot listen on {settings.host}:{settings.port}: {cause}. Set --host or --port."
            ) from None

    thread.start()
    try:
        asyncio.run_coroutine_threadsafe(start(), loop).result()
        host, port, *_ = runner.addresses[0]
        yield f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    finally:
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
