"""Serves the console's files. They hold no data, so they need no token."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from aiohttp import web

from tagengine.core import domains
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
    def route(path: str, suffix: str, content: bytes) -> web.RouteDef:
        async def handle(request: web.Request) -> web.Response:
            access.check_site(request, tokens)
            headers = {
                "Content-Type": f"{_MEDIA_TYPES[suffix]}; charset=utf-8",
                "Content-Security-Policy": _POLICY,
            }
            return web.Response(body=content, headers=headers)

        return web.get("/" if path == "index.html" else f"/console/{path}", handle)

    added = {f"domains/{file.parent.name}.js": file for file in domains.files("console.js")}
    files = {file.name: file for file in FOLDER.iterdir() if file.suffix in _MEDIA_TYPES} | added
    imports = ", ".join(f'await import("./{path}")' for path in added)
    index = route("domains.js", ".js", f"export const domains = [{imports}];".encode())
    return [index, *(route(path, file.suffix, file.read_bytes()) for path, file in files.items())]
