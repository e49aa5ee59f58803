"""Runs one Faust agent over batches of records, at least once, until told to stop."""

from __future__ import annotations

import asyncio
import logging
import signal
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

import faust
import mode
from aiokafka import AIOKafkaProducer, ConsumerRecord
from aiokafka.errors import GroupAuthorizationFailedError, KafkaError
from faust.exceptions import ConsumerNotStarted

from tagengine.core.errors import Error
from tagstream.kafka.driver import MAX_BATCH_BYTES, UNREAD, App, BatchSchema
from tagstream.kafka.identity import TopicIds
from tagstream.kafka.rejections import reject
from tagstream.monitoring import metrics
from tagstream.monitoring.watchdog import Watchdog, abort
from tagstream.runtime.messages import Reason, Rejection
from tagstream.runtime.settings import Cluster
from tagstream.tagging import counting

# Returns once the broker holds every output of the records.
Handler = Callable[[Sequence[ConsumerRecord], AIOKafkaProducer], Awaitable[None]]

CHECK_SECONDS = 0.5
FAUST_SETTINGS: dict[str, Any] = {
    "env": {},  # or variables such as BROKER_URL would override these
    "agent_supervisor": mode.CrashingSupervisor,
    "broker_commit_interval": 0.5,
    "stream_buffer_maxsize": 2,  # batches
    "key_serializer": "raw",
    "producer_acks": -1,
    "producer_linger": 0,
    "producer_max_batch_size": 2**19,
    "table_standby_replicas": 0,
    "topic_allow_declare": False,
    "topic_disable_leader": True,
    "web_enabled": False,
}

log = logging.getLogger(__name__)


def run(
    cluster: Cluster,
    group: str,
    topics: Sequence[str],
    ids: TopicIds,
    handle: Handler,
    watchdog: Watchdog,
    is_heavy: Callable[[bytes], bool] = lambda _: False,
) -> None:
    """Returns after SIGTERM or SIGINT. Any failure ends the process with status 1."""

    async def main() -> None:
        app = App(cluster, group, ids.first, is_heavy, **FAUST_SETTINGS)

        async def agent(stream: faust.StreamT[Any]) -> None:
            await _commit_loop(app, stream, handle, watchdog)

        app.agent(app.topic(*topics, schema=BatchSchema()), name="batches")(agent)
        await _serve(app, watchdog)

    for topic in topics:
        metrics.LOST.labels(topic)
    watchdog.start()
    asyncio.run(main())
    log.info("Stopped")


async def _commit_loop(app: App, stream: faust.StreamT[Any], handle: Handler, watchdog: Watchdog) -> None:
    # 1. Take a batch, with Faust's own acknowledgement off: it would acknowledge a failed batch too.
    async for event in stream.noack().events():
        records, unhandled = event.value.records, event.value.unhandled
        try:
            # 2. Process it, and wait until the broker holds all of its outputs.
            if unhandled:
                with metrics.BATCH_DURATION.time():
                    await handle(await _without_unread(app, unhandled), app.producer.client)
                unhandled.clear()
        except Exception as error:
            # Going on would commit past the failure.
            first = records[0]
            place = f"{first.topic} partition {first.partition} offset {first.offset}"
            abort(f"The batch at {place} failed: {_describe(error)}")
        # 3. Only now may its offsets be committed: on a timer, before a rebalance, and at shutdown.
        app.consumer.finish(event)
        watchdog.note_progress()
        metrics.delivered(records[0].topic, [record.timestamp or -1 for record in records])


async def _without_unread(app: App, records: Sequence[ConsumerRecord]) -> Sequence[ConsumerRecord]:
    """Rejects the records of a producer's batch that was too large to unpack, and returns the others."""
    detail = f"Its compressed batch unpacks to more than {MAX_BATCH_BYTES:,} bytes."
    unread = [(each, Rejection(Reason.BATCH_TOO_LARGE, detail)) for each in records if each.value is UNREAD]
    await reject(app.producer.client, app.cluster.topic("rejected"), unread)
    counting.count([why for _, why in unread])
    return [record for record in records if record.value is not UNREAD]


async def _serve(app: App, watchdog: Watchdog) -> None:
    stopping = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    try:
        async with asyncio.TaskGroup() as tasks:
            starting = tasks.create_task(app.start())
            monitoring = tasks.create_task(_monitor(app, watchdog))
            await stopping.wait()
            log.info("Stopping")
            watchdog.note_shutdown()
            monitoring.cancel()
            await app.stop()
            starting.cancel()
    except ExceptionGroup as errors:
        abort(f"Cannot go on: {_describe(errors.exceptions[0])}")


async def _monitor(app: App, watchdog: Watchdog) -> None:
    """Publishes the lag, and tells the watchdog when silence only means that there is nothing to do."""
    assigned = None
    while True:
        await asyncio.sleep(CHECK_SECONDS)
        if app.crash_reason:
            raise app.crash_reason
        try:
            lag = await app.consumer.lag()
        except ConsumerNotStarted:
            continue
        if not app.is_assigned():
            watchdog.waiting_for = "the consumer group"
            continue
        if assigned != set(lag):
            assigned = set(lag)
            metrics.LAG.clear()
            log.info("Consuming", extra={"partitions": [f"{topic}:{n}" for topic, n in sorted(assigned)]})
        for partition, records in lag.items():
            metrics.LAG.labels(*partition).set(records or 0)
        watchdog.waiting_for = "the broker"
        if await app.reaches_broker():
            watchdog.waiting_for = "a batch to be fetched, processed and delivered"
            if not app.consumer.unacked and all(records == 0 for records in lag.values()):
                watchdog.note_progress()


def _describe(error: BaseException) -> str:
    if isinstance(error, GroupAuthorizationFailedError):
        return f"this user lacks the READ right on the consumer group ({error})."
    if isinstance(error, KafkaError | Error):
        return str(error)
    log.error("Unexpected error", exc_info=error)
    return type(error).__name__  # its message may quote a document
