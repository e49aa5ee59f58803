"""The aiohttp application: it checks a request, and hands it to a thread."""

from __future__ import annotations

import asyncio
import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext, suppress

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from tagengine.core.errors import InputError, ModelError
from tagstream.runtime.messages import Rejection
from tagstream.runtime.settings import STORE_FAILURES
from tagstream.web import access, bodies, pages, replies
from tagstream.web.access import Caller
from tagstream.web.endpoint import Call, Endpoint, ThreadPool
from tagstream.web.errors import HttpError
from tagstream.web.routes import ENDPOINTS
from tagstream.web.service import Service
from tagstream.web.timing import Work, timed

THREADS: dict[ThreadPool, int] = {"tagging": 4, "heavy": 2, "explaining": 1, "store": 8, "probes": 2}
MAX_IN_FLIGHT = 256
"""In each pool."""

log = logging.getLogger(__name__)


def application(service: Service, tokens: Sequence[access.Token], default_task: str) -> web.Application:
    pools = {pool: ThreadPoolExecutor(count, pool) for pool, count in THREADS.items()}
    in_flight, receiver = Counter[ThreadPool](), bodies.Receiver()

    @contextmanager
    def admitted(pool: ThreadPool) -> Iterator[None]:
        if in_flight[pool] >= MAX_IN_FLIGHT:
            raise HttpError(503, "busy", f"{MAX_IN_FLIGHT} requests are waiting already.")
        in_flight[pool] += 1
        try:
            yield
        finally:
            in_flight[pool] -= 1

    async def answer(endpoint: Endpoint, request: web.Request, caller: Caller, work: Work) -> web.Response:
        pool, is_tagging = endpoint.pool, endpoint.pool == "tagging"
        if is_tagging and (request.content_length or 0) > bodies.LIGHT_BYTES:
            pool = "heavy"
        with ExitStack() as place:
            place.enter_context(admitted(pool))
            work.holds(int(is_tagging))
            async with receiver.body(request) if endpoint.method != "GET" else nullcontext(b"") as body:
                if pool == "tagging" and bodies.is_heavy(body, service.fields):
                    place.close()
                    place.enter_context(admitted(pool := "heavy"))
                if is_tagging:
                    work.holds(await bodies.count(body))
                call = Call(service, request, caller, body, request.query.get("task") or default_task, work)
                return await asyncio.wrap_future(pools[pool].submit(_answer, endpoint, call))

    def route(endpoint: Endpoint) -> web.RouteDef:
        async def handle(request: web.Request) -> web.Response:
            access.check_site(request, tokens)
            caller, work = access.identify(request, tokens, endpoint.role), Work(service.traffic)
            try:
                response = await answer(endpoint, request, caller, work)
                with suppress(ConnectionError):  # sent here, since the caller waits for that too
                    await response.prepare(request)
                    await response.write_eof()
                    work.answered()
                return response
            except Exception as error:
                refusal = _as_http_error(error)
                if _is_rejection(endpoint, refusal):
                    work.refused([refusal])
                return replies.refused(request, refusal)
            finally:
                work.holds(0)

        # By default a name in the path could hold no brace.
        return web.route(endpoint.method, endpoint.path.replace("}", ":[^/]+}"), handle)

    async def close_pools(_: web.Application) -> None:
        for pool in pools.values():
            pool.shutdown(wait=False, cancel_futures=True)

    app = web.Application(middlewares=[timed, _explain_failures])
    app.add_routes(map(route, ENDPOINTS))
    app.add_routes(pages.routes(tokens))
    app.on_response_prepare.append(_add_headers)
    app.on_cleanup.append(close_pools)
    return app


def _answer(endpoint: Endpoint, call: Call) -> web.Response:
    result = endpoint.answer(call)
    if not isinstance(result, web.Response):
        result = web.Response(body=msgspec.json.encode(result), content_type="application/json")
    if tagged := call.work.take_tagged():
        if call.request.transport is None:
            raise HttpError(499, "abandoned", "The caller hung up before the reply was ready.")
        call.service.note(tagged)
    if isinstance(result, replies.Reply):
        call.work.refused(result.refusals)
    return result


def _is_rejection(endpoint: Endpoint, refusal: HttpError) -> bool:
    """A document or correction that came to nothing, or anything sent that there was no room for."""
    takes_messages = endpoint.pool == "tagging" or endpoint.counts_rejections
    return takes_messages or (endpoint.method != "GET" and refusal.status in (413, 503))


@web.middleware
async def _explain_failures(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except web.HTTPException as error:
        reason = error.reason.lower().replace(" ", "_")
        refusal = HttpError(error.status, reason, "/openapi.json lists the routes.")
        response = replies.refused(request, refusal)
        response.headers.update({name: value for name, value in error.headers.items() if name == "Allow"})
        return response
    except Exception as error:
        return replies.refused(request, _as_http_error(error))


def _as_http_error(error: Exception) -> HttpError:
    match error:
        case HttpError():
            return error
        case Rejection():
            return HttpError.of(error)
        case _ if isinstance(error, STORE_FAILURES):
            log.error("The store failed", extra={"cause": str(error)})
            return HttpError(503, "store_unavailable", f"The store failed: {error}")
        case InputError():  # well-formed, but not possible as things stand
            return HttpError(409, "conflict", str(error))
    log.error("A request failed", exc_info=error)
    if isinstance(error, ModelError):
        return HttpError(500, "model_failed", str(error))
    return HttpError(500, "internal_error", "The service's log has the details.")


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers["Server"] = "tagstream"
    for name, value in access.HEADERS.items():
        response.headers.setdefault(name, value)
