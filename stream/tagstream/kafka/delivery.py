"""Writes records a whole producer batch at a time, and waits until the broker has them."""

from __future__ import annotations

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from aiokafka import AIOKafkaProducer
from aiokafka.errors import KafkaError, MessageSizeTooLargeError, RecordListTooLargeError
from aiokafka.partitioner import DefaultPartitioner

from tagengine.core.errors import OutageError
from tagstream.runtime.messages import MAX_OUTPUT_BYTES
from tagstream.runtime.settings import FAILOVER_SECONDS

RETRY_SECONDS = 0.2

Result = TypeVar("Result")

log = logging.getLogger(__name__)


class Output(NamedTuple):
    key: bytes
    value: bytes
    headers: Sequence[tuple[str, bytes | None]] = ()


async def through_failover(attempt: Callable[[], Awaitable[Result]]) -> Result:
    """Tries again while leaders move. aiokafka itself gives a batch no longer than it gives one request."""
    deadline = time.monotonic() + FAILOVER_SECONDS
    while True:
        try:
            return await attempt()
        except (KafkaError, OutageError) as error:
            if time.monotonic() > deadline or (isinstance(error, KafkaError) and not error.retriable):
                raise
            log.warning("Trying again", extra={"cause": str(error)})
        await asyncio.sleep(RETRY_SECONDS)


async def deliver(producer: AIOKafkaProducer, topic: str, outputs: dict[int, Output]) -> list[int]:
    """Returns the numbers of the outputs that are too large for the topic. Any other failure raises.

    The broker is the judge of size: that needs no right to read its settings, and follows a change in them.
    """
    if not outputs:
        return []
    partitions, choose = (
        sorted(await through_failover(partial(producer.partitions_for, topic))),
        DefaultPartitioner(),
    )
    too_large: list[int] = []
    by_partition: defaultdict[int, list[int]] = defaultdict(list)
    for number, output in outputs.items():
        partition = choose(output.key, partitions, partitions)  # as Java clients choose it
        (too_large if len(output.value) > MAX_OUTPUT_BYTES else by_partition[partition]).append(number)

    async def send(partition: int, numbers: list[int]) -> None:
        at_once = len(numbers)

        async def send_some() -> int:
            """Returns how many are dealt with."""
            nonlocal at_once
            batch = producer.create_batch()
            for number in numbers[:at_once]:
                key, value, headers = outputs[number]
                if batch.append(timestamp=None, key=key, value=value, headers=list(headers)) is None:
                    break
            count: int = batch.record_count()
            try:
                await (await producer.send_batch(batch, topic, partition=partition))
            except (MessageSizeTooLargeError, RecordListTooLargeError):
                if count > 1:  # the limit applies to the whole batch
                    at_once = count // 2
                    return 0
                too_large.append(numbers[0])
            at_once = 2 * count
            return count

        while numbers:
            numbers = numbers[await through_failover(send_some) :]

    await asyncio.gather(*(send(partition, numbers) for partition, numbers in by_partition.items()))
    return too_large
