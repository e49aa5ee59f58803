"""Delivers rejections, whatever the size of the records that caused them."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Sequence

from aiokafka import AIOKafkaProducer, ConsumerRecord

from tagstream.kafka.delivery import Output, deliver
from tagstream.runtime.messages import Rejection, rejected_message
from tagstream.runtime.settings import SetupError

BRIEF_DETAIL = 500  # characters; it may name a label that the sender chose

log = logging.getLogger(__name__)


async def reject(
    producer: AIOKafkaProducer, topic: str, rejected: Sequence[tuple[ConsumerRecord, Rejection]]
) -> None:
    if not rejected:
        return
    too_large = await deliver(producer, topic, {n: _in_full(*pair) for n, pair in enumerate(rejected)})
    if await deliver(producer, topic, {n: _in_brief(*rejected[n]) for n in too_large}):
        raise SetupError(f"Topic {topic} refuses even a brief rejection. Raise its max.message.bytes.")
    reasons = Counter(rejection.reason.value for _, rejection in rejected)
    log.warning("Rejected records", extra={"reasons": reasons, "first": _source(rejected[0][0])})


def _in_full(record: ConsumerRecord, rejection: Rejection) -> Output:
    key = record.key or (rejection.id or _address(record)).encode()
    return Output(key, rejected_message(rejection, _source(record), record.value), record.headers)


def _in_brief(record: ConsumerRecord, rejection: Rejection) -> Output:
    """Without anything whose size the sender chose: key, headers, id and input."""
    anonymous = Rejection(rejection.reason, str(rejection)[:BRIEF_DETAIL])
    message = rejected_message(anonymous, _source(record), record.value, quoted_bytes=0)
    return Output(_address(record).encode(), message)


def _source(record: ConsumerRecord) -> dict[str, object]:
    return {"topic": record.topic, "partition": record.partition, "offset": record.offset}


def _address(record: ConsumerRecord) -> str:
    return f"{record.topic}:{record.partition}:{record.offset}"
