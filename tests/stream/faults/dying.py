"""The command line, but killed when half of a trained model's chunks are on the broker."""

import os
import signal

from tagstream.cli import main
from tagstream.kafka.store import KafkaStore

append = KafkaStore.append


def append_half(store, log, records):
    if log == "models" and len(records) > 1:
        append(store, log, dict(list(records.items())[: len(records) // 2]))
        os.kill(os.getpid(), signal.SIGKILL)
    return append(store, log, records)


if __name__ == "__main__":
    KafkaStore.append = append_half
    main()
