"""Writes records a whole producer batch at a time, and waits until the broker has them."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from aiokafka import AIOKafkaProducer
from aiokafka.errors import MessageSizeTooLargeError, RecordListTooLargeError
from aiokafka.partitioner import DefaultPartitioner

from tagstream.runtime.messages import MAX_OUTPUT_BYTES


class Output(NamedTuple):
    key: bytes
    value: bytes
    headers: Sequence[tuple[str, bytes | None]] = ()


async def deliver(producer: AIOKafkaProducer, topic: str, outputs: dict[int, Output]) -> list[int]:
    """Returns the numbers of the outputs that are too large for the topic. Any other failure raises.

    The broker is the judge of size: that needs no right to read its settings, and follows a change in them.
    """
    if not outputs:
        return []
    partitions, choose = sorted(await producer.partitions_for(topic)), DefaultPartitioner()
    too_large: list[int] = []
    by_partition: defaultdict[int, list[int]] = defaultdict(list)
    for number, output in outputs.items():
        partition = choose(output.key, partitions, partitions)  # as Java clients choose it
        (too_large if len(output.value) > MAX_OUTPUT_BYTES else by_partition[partition]).append(number)

    async def send(partition: int, numbers: list[int]) -> None:
        at_once = len(numbers)
        while numbers:
            batch = producer.create_batch()
            for number in numbers[:at_once]:
                key, value, headers = outputs[number]
                if batch.append(timestamp=None, key=key, value=value, headers=list(headers)) is None:
                    break
            count = batch.record_count()
            try:
                await (await producer.send_batch(batch, topic, partition=partition))
            except (MessageSizeTooLargeError, RecordListTooLargeError):
                if count > 1:  # the limit applies to the whole batch
                    at_once = count // 2
                    continue
                too_large.append(numbers[0])
            numbers = numbers[count:]
            at_once = 2 * count

    await asyncio.gather(*(send(partition, numbers) for partition, numbers in by_partition.items()))
    return too_large
