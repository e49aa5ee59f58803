"""Who may call: named tokens, and the checks that keep other sites' pages out."""

from __future__ import annotations

import hashlib
import hmac
import ipaddress
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from aiohttp import web

from tagengine.core.errors import InputError
from tagstream.web.errors import HttpError

MIN_SECRET_LENGTH = 16

Role = Literal["reviewer", "admin"]

_POLICY = "default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Caller:
    name: str
    role: Role


@dataclass(frozen=True)
class Token:
    caller: Caller
    digest: bytes = field(repr=False)
    """Digests are of one length, so comparing them tells nothing of a secret's."""


LOCAL = Caller("local", "admin")


def read_tokens(text: str) -> tuple[Token, ...]:
    """NAME:ROLE:SECRET, one a line or with commas between. Errors quote none of it: it is secret."""
    lines = (line for line in text.splitlines() if not line.lstrip().startswith("#"))
    entries = filter(None, (entry.strip() for line in lines for entry in line.split(",")))
    tokens: list[Token] = []
    for number, entry in enumerate(entries, 1):
        parts = re.fullmatch(r"([\w.@+-]{1,100}):(reviewer|admin):([!-~]*)", entry, re.IGNORECASE)
        if not parts:
            raise InputError(
                f"Token {number} must be NAME:reviewer:SECRET or NAME:admin:SECRET, in ASCII without spaces."
            )
        name, role, secret = parts.groups()
        if len(secret) < MIN_SECRET_LENGTH:
            raise InputError(
                f"The secret of token {number} needs at least {MIN_SECRET_LENGTH} characters. "
                "`openssl rand -hex 16` makes one."
            )
        if any(token.digest == _digest(secret) for token in tokens):
            raise InputError(f"Token {number} has the secret of an earlier one.")
        tokens.append(
            Token(Caller(name, "admin" if role.lower() == "admin" else "reviewer"), _digest(secret))
        )
    return tuple(tokens)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def check_site(request: web.Request, tokens: Sequence[Token]) -> None:
    """Without tokens, a foreign Host is another site whose name was made to resolve to this machine."""
    if not tokens and not is_loopback(re.sub(r":\d*$", "", request.host).strip("[]")):
        raise HttpError(
            403, "foreign_host", "Without tokens, only localhost and loopback addresses are served."
        )
    site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin")
    if site:  # the browser's own verdict, which holds behind a proxy that rewrites Host
        follows_link = request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document"
        allowed = site in ("same-origin", "none") or follows_link
    else:
        allowed = origin in (None, f"http://{request.host}", f"https://{request.host}")
    if not allowed:
        raise HttpError(403, "foreign_site", "Other sites' pages may not call this service.")


def identify(request: web.Request, tokens: Sequence[Token], role: Role | None) -> Caller:
    """The caller, who must have `role` or a higher one."""
    if not tokens:
        return LOCAL
    if role is None:
        return Caller("anonymous", "reviewer")
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    given = _digest(secret.strip())
    callers = [token.caller for token in tokens if hmac.compare_digest(token.digest, given)]
    if scheme.lower() != "bearer" or not callers:
        raise HttpError(401, "unauthorized", "Send a token's secret as `Authorization: Bearer SECRET`.")
    if callers[0].role not in (role, "admin"):
        raise HttpError(403, "forbidden", "Only an admin may do this.")
    return callers[0]


def _digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="surrogateescape")).digest()
