"""Fetches the file that a document names, from the folders and prefixes that the operator allows.

A `uri` is never handed on as it came. It is cut into plain names, and the request is built from an allowed
prefix and those.
"""

from __future__ import annotations

import errno
import os
import re
import stat
import uuid
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from tagengine.core.errors import InputError, OutageError
from tagengine.formats.reading.files import MAX_FILE_BYTES

FETCH_SECONDS = 30

_URI = re.compile(r"(?i)(file|s3|https?)://([\w.:\[\]-]*)((?:/[^?#]*)?)", re.ASCII)
# Also what some server would take for a step up or a separator: "..;", a backslash, a second encoding.
_UNSAFE_NAME = re.compile(r"(?i)\A\.{0,2} *(;|\Z)|[/\\\x00-\x1f\x7f]|%(2e|2f|5c|25)")
_FILE_FAULTS = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.EACCES, errno.EPERM, errno.ENAMETOOLONG)
_STORE_FAULTS = re.compile(
    rb"<Code>(InvalidAccessKeyId|SignatureDoesNotMatch|ExpiredToken|InvalidToken|RequestTimeTooSkewed"
    rb"|AuthorizationQueryParametersError|NoSuchBucket|PermanentRedirect|AllAccessDisabled)<"
)
_TOO_LARGE = f"The file has more than {MAX_FILE_BYTES:,} bytes."

Names = tuple[str, ...]


class NotAllowed(InputError):
    pass


class Unreadable(InputError):
    """The store works, but does not give this file."""


class _Failure(Exception):
    """It may be the store's, or only this file's."""


class _Address(NamedTuple):
    scheme: str
    host: str
    names: Names


class AllowedUris:
    def __init__(self, prefixes: Sequence[str] = ()) -> None:
        self._stores = {prefix: _store(prefix) for prefix in map(_prefix, prefixes)}

    def read(self, uri: str) -> bytes:
        """Raises `NotAllowed` or `Unreadable`; or `OutageError`, if the document is not to blame."""
        if not self._stores:
            raise NotAllowed("This service opens no uri. Its operator can list places with --allow-uri.")
        scheme, host, names = _address(uri)
        for prefix, read in self._stores.items():
            depth = len(prefix.names)
            if (scheme, host, names[:depth]) == prefix and names[depth:]:
                return _judged(read, names[depth:], f"{scheme}://{host}/{'/'.join(prefix.names)}")
        raise NotAllowed("The uri lies outside the places that --allow-uri lists.")


def _address(uri: str) -> _Address:
    if match := _URI.fullmatch(uri):
        with suppress(UnicodeError):
            names = tuple(unquote(name, errors="strict") for name in match[3].split("/")[1:])
            if not any(map(_UNSAFE_NAME.search, names)):
                return _Address(match[1].lower(), match[2].lower(), names)
    raise NotAllowed(
        "A uri is file:///, s3://, https:// or http:// and a plain path, with no '..', user, '?' or '#'."
    )


def _prefix(given: str) -> _Address:
    try:
        uri = given if "://" in given else Path(os.path.abspath(given)).as_uri()  # noqa: PTH100
        prefix = _address(uri.removesuffix("/"))
    except NotAllowed as error:  # not echoed: it might hold a password
        raise InputError(f"--allow-uri takes a folder or a prefix. {error}") from None
    if not given or (prefix.scheme == "file") == bool(prefix.host):
        raise InputError(f"--allow-uri {given!r} names neither a folder, a bucket nor a host.")
    return prefix


def _store(prefix: _Address) -> Callable[[Names], bytes]:
    scheme, host, base = prefix
    if scheme == "file":
        if not (folder := Path("/", *base)).is_dir():
            raise InputError(f"--allow-uri: {folder} is not a folder.")
        return partial(_read_file, folder)
    if scheme == "s3":
        return _bucket(host, base)
    return lambda names: _download(f"{scheme}://{host}/{quote('/'.join(base + names))}")


def _judged(read: Callable[[Names], bytes], names: Names, store: str) -> bytes:
    """A file that fails twice, while its store answers for another name, must not block a partition."""
    for _ in range(2):
        try:
            return read(names)
        except _Failure as failure:
            cause = str(failure)
        try:
            with suppress(Unreadable):
                read((f"tagstream-probe-{uuid.uuid4().hex}",))
        except _Failure as failure:
            raise OutageError(f"{store} cannot be read: {failure}.") from None
    raise Unreadable(f"The store fails for this file: {cause}.")


def _read_file(folder: Path, names: Names) -> bytes:
    """Each step is opened from the one before and follows no link, so nothing can be swapped in."""
    with ExitStack() as stack:

        def opened(name: str | Path, flags: int, parent: int | None = None) -> int:
            descriptor = os.open(name, os.O_RDONLY | flags, dir_fd=parent)
            stack.callback(os.close, descriptor)
            return descriptor

        try:
            parent = opened(folder, os.O_DIRECTORY)
        except OSError as error:
            raise _Failure(error.strerror) from None
        try:
            for name in names[:-1]:
                parent = opened(name, os.O_DIRECTORY | os.O_NOFOLLOW, parent)
            _check(os.stat(names[-1], dir_fd=parent, follow_symlinks=False))  # opening a device can act on it
            descriptor = opened(names[-1], os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY, parent)
            _check(status := os.fstat(descriptor))
            with open(descriptor, "rb", closefd=False) as file:
                return file.read(status.st_size)
        except OSError as error:
            if error.errno in _FILE_FAULTS:
                raise Unreadable(f"The file cannot be opened: {error.strerror}.") from None
            raise _Failure(error.strerror) from None


def _check(status: os.stat_result) -> None:
    if not stat.S_ISREG(status.st_mode):
        raise Unreadable("The uri names a link, folder, pipe or device. Only plain files are read.")
    if status.st_size > MAX_FILE_BYTES:
        raise Unreadable(_TOO_LARGE)


def _bucket(name: str, base: Names) -> Callable[[Names], bytes]:
    """obstore finds the credentials and signs. It does not fetch, since it would follow redirects."""
    import obstore
    from obstore.exceptions import BaseError
    from obstore.store import S3Store

    try:
        store = S3Store(name, retry_config={"max_retries": 1})
    except BaseError as error:
        raise InputError(f"--allow-uri s3://{name}: {str(error).splitlines()[0]}") from None

    def read(names: Names) -> bytes:
        try:
            url = obstore.sign(store, "GET", "/".join(base + names), timedelta(minutes=15))
        except (BaseError, ValueError):
            raise _Failure("no request could be signed; check the AWS_* variables") from None
        return _download(url)

    return read


def _download(url: str) -> bytes:
    """No error quotes the URL, which is a user's text and may be signed."""
    import asyncio  # here, to keep them out of the start-up of `tag`

    import aiohttp
    from yarl import URL

    async def get() -> bytes:
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(FETCH_SECONDS)) as session,
            session.get(URL(url, encoded=True), allow_redirects=False) as reply,
        ):
            if (status := reply.status) != 200:
                if fault := _STORE_FAULTS.search(await anext(reply.content.iter_chunked(4096), b"")):
                    raise _Failure(fault[1].decode())
                if status >= 500 or status in (401, 407, 408, 429):
                    raise _Failure(f"status {status}")
                redirect = " Redirects are not followed." * (300 <= status < 400)
                raise Unreadable(f"The store answered with status {status}.{redirect}")
            content = bytearray()
            async for chunk in reply.content.iter_any():
                content += chunk
                if max(len(content), reply.content_length or 0) > MAX_FILE_BYTES:
                    raise Unreadable(_TOO_LARGE)
            return bytes(content)

    try:
        return asyncio.run(get())
    except TimeoutError:
        raise _Failure(f"no whole answer within {FETCH_SECONDS} s") from None
    except aiohttp.ClientConnectorError as error:
        raise _Failure(str(error)) from None
    except aiohttp.ClientError as error:
        raise _Failure(type(error).__name__) from None
