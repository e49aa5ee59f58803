"""The yardstick for a worker: an ordinary Faust agent that only copies records, and awaits their delivery."""

import asyncio
import sys
import tempfile

import faust


async def main(broker: str, source: str, target: str, folder: str) -> None:
    app = faust.App(
        f"{target}-agent",
        broker=f"kafka://{broker}",
        env={},
        datadir=folder,
        key_serializer="raw",
        value_serializer="raw",
        broker_max_poll_records=1000,
        producer_max_batch_size=2**18,
        topic_allow_declare=False,
        topic_disable_leader=True,
        web_enabled=False,
    )
    copies = app.topic(target)

    @app.agent(app.topic(source))
    async def copy(stream: faust.StreamT) -> None:
        async for values in stream.take(256, within=0.02):
            await asyncio.gather(*[await copies.send(value=value) for value in values])

    await app.start()
    await asyncio.Event().wait()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(*sys.argv[1:], scratch))
