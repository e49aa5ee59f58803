"""Moves documents into Kafka and messages out of it, for `send` and `tail`."""

from __future__ import annotations

from collections import deque
from collections.abc import Generator, Iterable
from typing import Any

from kafka import KafkaConsumer, KafkaProducer, TopicPartition
from kafka.errors import KafkaError, MessageSizeTooLargeError, RecordListTooLargeError

from tagengine.core.errors import InputError
from tagengine.formats import jsonl
from tagengine.formats.messages import DocumentMessage, Id
from tagstream.kafka import rights, topics
from tagstream.kafka.connection import connect, error_class
from tagstream.kafka.identity import topic_ids
from tagstream.runtime.messages import MAX_MESSAGE_BYTES
from tagstream.runtime.settings import Cluster

UNCONFIRMED_BYTES = 2**20
PRODUCER_OPTIONS = {
    "allow_auto_create_topics": False,
    "batch_size": 2**16,
    "linger_ms": 5,
    "max_request_size": MAX_MESSAGE_BYTES,
    "max_block_ms": 10_000,
}
CONSUMER_OPTIONS = {
    "allow_auto_create_topics": False,
    "enable_auto_commit": False,
    "isolation_level": "read_committed",
    "receive_message_max_bytes": 2**27,
}


def send(cluster: Cluster, documents: Iterable[DocumentMessage]) -> int:
    """Returns the number of documents, once the broker holds them all."""
    topics.require(cluster, rights.SENDER.topics)
    unconfirmed: deque[tuple[Any, int, Id]] = deque()
    topic, confirmed, backlog = cluster.topic("documents"), 0, 0

    def confirm(until_backlog: int) -> None:
        nonlocal confirmed, backlog
        while backlog > until_backlog:
            delivery, size, _ = unconfirmed[0]
            delivery.get()
            unconfirmed.popleft()
            confirmed, backlog = confirmed + 1, backlog - size

    with connect(cluster, KafkaProducer, **PRODUCER_OPTIONS) as producer:
        try:
            try:
                for document in documents:
                    value = jsonl.encode(document)
                    key = None if document.id in (None, "") else str(document.id).encode()
                    unconfirmed.append((producer.send(topic, value, key), len(value), document.id))
                    backlog += len(value)
                    confirm(UNCONFIRMED_BYTES)
            finally:
                confirm(0)
        except (MessageSizeTooLargeError, RecordListTooLargeError):
            _, size, id = unconfirmed[0] if unconfirmed else (None, len(value), document.id)
            raise InputError(
                f"Document {confirmed + 1} was not sent; those before it were. "
                f"{id or 'It'} makes a record of {size:,} bytes, more than topic {topic} takes. "
                'Put the file in a place that the workers\' --allow-uri lists, and send {"uri": "..."}.'
            ) from None
        except KafkaError as error:
            raise error_class(error)(
                f"Document {confirmed + 1} was not sent; those before it were. {error}"
            ) from None
        except InputError as error:
            raise InputError(f"{error}\nDocuments sent before that: {confirmed}.") from None
    return confirmed


def tail(cluster: Cluster, role: str, *, only_new: bool = False, follow: bool = True) -> Generator[bytes]:
    """The values in a topic. This joins no group and commits nothing."""
    topics.require(cluster, {role: "READ"})
    name = cluster.topic(role)
    start = "latest" if only_new else "earliest"
    with (
        topic_ids(cluster, [name]) as ids,
        connect(cluster, KafkaConsumer, auto_offset_reset=start, **CONSUMER_OPTIONS) as consumer,
    ):
        partitions = [TopicPartition(name, number) for number in consumer.partitions_for_topic(name)]
        consumer.assign(partitions)
        ends = consumer.end_offsets(partitions)
        while follow or any(consumer.position(partition) < end for partition, end in ends.items()):
            ids.check_if_due()
            for records in consumer.poll(timeout_ms=500).values():
                yield from (record.value for record in records if record.value is not None)
