"""Erasing a document, as `tagstream forget` does."""

from __future__ import annotations

import logging

import msgspec

from tagstream.kafka import topics
from tagstream.kafka.store import KafkaStore
from tagstream.learning import forgetting
from tagstream.web.corrections import Id
from tagstream.web.endpoint import Call, Endpoint

PURGE_SECONDS = 10

log = logging.getLogger(__name__)


class Forgetting(msgspec.Struct, forbid_unknown_fields=True):
    id: Id


class Forgotten(msgspec.Struct):
    """`report` is what `tagstream forget` prints. Unless it is `finished`, `problems` says what is left."""

    erased: int
    retrained: list[str]
    finished: bool
    report: list[str]
    problems: list[str]


def forget(call: Call) -> Forgotten:
    """Erase a document's text, and replace the models that learned it, even pinned ones.

    `finished` is false if a task could not be retrained, or while another program reads the SQLite file;
    `problems` says which.
    """
    id, service, report = str(call.read(Forgetting).id), call.service, list[str]()
    service.save_samples()
    with service.training() as trainer:
        erased, retrained, failures = forgetting.forget(trainer, [id], report.append, PURGE_SECONDS)
    service.refresh()
    if isinstance(service.store, KafkaStore):
        report += topics.still_holding(service.store.cluster)
    log.info("Forgot a document", extra={"by": call.caller.name, "count": erased})
    return Forgotten(erased, retrained, not failures, report, [*map(str, failures)])


ENDPOINTS = (Endpoint("POST", "/v1/forget", forget, Forgetting, Forgotten, role="admin"),)
