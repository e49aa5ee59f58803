"""Access tokens for SASL/OAUTHBEARER, by OAuth 2.0's client credentials grant."""

from __future__ import annotations

import asyncio
import base64
import logging
import re
import ssl
import threading
import time
from contextlib import suppress
from functools import cache
from http.client import HTTPException
from typing import Annotated
from urllib import request
from urllib.error import URLError
from urllib.parse import quote_plus, urlencode, urlsplit

import msgspec
from aiokafka import abc
from aiokafka import errors as aiokafka_errors
from kafka import errors
from kafka.net.sasl.oauth import AbstractTokenProvider

from tagengine.core.errors import OutageError
from tagstream.runtime.settings import STORE_FAILURES, Security, SetupError, distrust, trusting

TIMEOUT_SECONDS = 5
RETRY_SECONDS = 1
RENEW_AT = 0.75  # of a token's life; kafka-python logs in again at 85% at the earliest
MAX_REPLY_BYTES = 2**20

# Only these words of a refusal are repeated, since a server may quote the request.
_CODES = re.compile(
    rb"invalid_(?:request|client|grant|scope)|unauthorized_client|unsupported_grant_type|access_denied"
)

log = logging.getLogger(__name__)


class _Reply(msgspec.Struct):
    access_token: Annotated[str, msgspec.Meta(pattern=r"\A[!-~]+\Z")]
    expires_in: float = 60


class Tokens:
    """Renews its token when a client asks for it late in its life. Safe to share between threads."""

    def __init__(self, security: Security) -> None:
        self.security = security
        self._lock = threading.Lock()
        self._token = ""
        self._failure: Exception | None = None
        self._renew_at = self._expires_at = 0.0

    def current(self) -> str:
        with self._lock:
            # The wall clock, as the broker's is: the monotonic one stops while a machine sleeps.
            if (asked_at := time.time()) >= self._renew_at:
                try:
                    reply = _fetch(self.security)
                except STORE_FAILURES as error:
                    log.warning("No new access token", extra={"cause": str(error)})
                    self._failure, self._renew_at = error, time.time() + RETRY_SECONDS
                else:
                    self._token, self._failure = reply.access_token, None
                    self._renew_at = asked_at + RENEW_AT * reply.expires_in
                    self._expires_at = asked_at + reply.expires_in
            if self._failure and time.time() >= self._expires_at:
                raise self._failure.with_traceback(None)
            return self._token


tokens = cache(Tokens)
"""One for all the clients of a process."""


class Provider(AbstractTokenProvider):
    """For kafka-python. Each client retries only after errors of its own."""

    def __init__(self, security: Security) -> None:
        self._tokens = tokens(security)

    def token(self) -> str:
        try:
            return self._tokens.current()
        except STORE_FAILURES as error:
            raise errors.KafkaConnectionError(str(error)) from None

    def extensions(self) -> dict[str, str]:
        return dict(self._tokens.security.oauth_extensions)


class AsyncProvider(abc.AbstractTokenProvider):
    """For aiokafka."""

    def __init__(self, security: Security) -> None:
        self._tokens = tokens(security)

    async def token(self) -> str:
        try:
            return await asyncio.to_thread(self._tokens.current)
        except STORE_FAILURES as error:
            raise aiokafka_errors.KafkaConnectionError(str(error)) from None

    def extensions(self) -> dict[str, str]:
        return dict(self._tokens.security.oauth_extensions)


def _fetch(security: Security) -> _Reply:
    url = security.oauth_token_url or ""
    endpoint = f"The token endpoint at {urlsplit(url).netloc}"
    try:
        status, body = _post(url, security)
    except (OSError, HTTPException) as error:
        cause = error.reason if isinstance(error, URLError) else error
        if isinstance(cause, ssl.SSLCertVerificationError):
            raise SetupError(f"{endpoint} cannot be used: {distrust(cause, '--oauth-ca')}") from None
        why = cause if isinstance(cause, OSError) else type(cause).__name__
        raise OutageError(f"{endpoint} did not answer: {why}") from None
    if status in (408, 429) or status >= 500:
        raise OutageError(f"{endpoint} answered {status}.")
    if status != 200:
        code = f" ({found[0].decode()})" if (found := _CODES.search(body)) else ""
        raise SetupError(
            f"{endpoint} answered {status}{code}. Check --oauth-token-url, the client's id "
            "(--sasl-username), its secret (TAGSTREAM_SASL_PASSWORD) and --oauth-scope."
        )
    with suppress(msgspec.DecodeError, UnicodeDecodeError):
        return msgspec.json.decode(body, type=_Reply, strict=False)  # some send numbers as strings
    raise SetupError(f"{endpoint} answered without an access token. Check --oauth-token-url.")


def _post(url: str, security: Security) -> tuple[int, bytes]:
    """Follows no redirect, and uses a proxy only to tunnel TLS: either could give the secret away."""
    opener = request.OpenerDirector()
    if urlsplit(url).scheme == "https":
        opener.add_handler(request.ProxyHandler())
        opener.add_handler(request.HTTPSHandler(context=trusting(security.oauth_ca)))
    else:
        opener.add_handler(request.HTTPHandler())
    form = {
        "grant_type": "client_credentials",
        "scope": security.oauth_scope,
        "audience": security.oauth_audience,
    }
    login = ":".join(quote_plus(part or "") for part in (security.sasl_username, security.sasl_password))
    headers = {
        "Authorization": f"Basic {base64.b64encode(login.encode()).decode()}",
        "Accept": "application/json",
    }
    body = urlencode({key: value for key, value in form.items() if value}).encode()
    with opener.open(request.Request(url, body, headers), timeout=TIMEOUT_SECONDS) as reply:
        return reply.status, reply.read(MAX_REPLY_BYTES)
