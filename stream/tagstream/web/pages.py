"""Serves the console's files. They hold no data, so they need no token."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from aiohttp import web

from tagstream.web import access

FOLDER = Path(__file__).parent / "console"

# Named here, since a system's own table may not know that .js is JavaScript.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
# With no Trusted Types policy allowed, the browser refuses to parse any string as markup.
_POLICY = (
    f"{access.HEADERS['Content-Security-Policy']}; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; require-trusted-types-for 'script'; trusted-types 'none'"
)


def routes(tokens: Sequence[access.Token]) -> list[web.RouteDef]:
    def route(file: Path) -> web.RouteDef:
        async def handle(request: web.Request) -> web.FileResponse:
            access.check_site(request, tokens)
            media_type = f"{_MEDIA_TYPES[file.suffix]}; charset=utf-8"
            headers = {"Content-Type": media_type, "Content-Security-Policy": _POLICY}
            return web.FileResponse(file, headers=headers)

        return web.get("/" if file.name == "index.html" else f"/console/{file.name}", handle)

    return [route(file) for file in FOLDER.iterdir() if file.suffix in _MEDIA_TYPES]
