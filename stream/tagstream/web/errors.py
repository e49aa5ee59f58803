"""How a request, or one item of a batch, fails."""

from __future__ import annotations

import msgspec

from tagstream.runtime.messages import Reason, Rejection

_STATUS = {
    Reason.INVALID_UTF8: 400,
    Reason.INVALID_JSON: 400,
    Reason.DOCUMENT_TOO_LARGE: 413,
    Reason.BATCH_TOO_LARGE: 413,
    Reason.URI_NOT_ALLOWED: 403,
    Reason.TAGGING_FAILED: 500,
}


class Rejected(msgspec.Struct):
    """Why a request, or one item of a batch, came to nothing."""

    id: str | None
    reason: str
    detail: str


class HttpError(Exception):
    def __init__(self, status: int, reason: str, detail: str, id: str | None = None) -> None:
        super().__init__(detail)
        self.status, self.body = status, Rejected(id, reason, detail)

    @classmethod
    def of(cls, rejection: Rejection) -> HttpError:
        return cls(_STATUS.get(rejection.reason, 422), rejection.reason.value, str(rejection), rejection.id)
