"""The size of the faults, traffic to suffer them, and the outcomes that must hold afterwards."""

import json
import os
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from pathlib import Path

LONG = os.environ.get("TAGSTREAM_FAULTS") == "long"
DEADLINE = 30
"""Seconds within which a process must be back at work, or have exited."""
MODEL = "--model=affiliations"
BAD_EVERY = 50


def document(number):
    task = "none such" if number % BAD_EVERY == 0 else "affiliations"
    return {"id": str(number), "task": task, "text": f"Room {number}, University of Oslo, Norway"}


def correction(number):
    text = f"Lab {number}, Oslo"
    spans = [{"start": len(text) - 4, "end": len(text), "label": "city"}]
    return {"id": str(number), "task": "affiliations", "text": text, "spans": spans, "labels": ["city"]}


@contextmanager
def flowing(site, role, message, per_second, at_least=0):
    """Sends throughout the block. After it, the list holds the numbers that the broker acknowledged."""
    sent, done = [], threading.Event()

    def flow():
        deliveries, numbers = [], count()
        with site.producer(
            linger_ms=20, max_block_ms=120_000, reconnect_backoff_max_ms=500, request_timeout_ms=3000
        ) as producer:
            while not done.wait(0.1) or len(deliveries) < at_least:
                for _ in range(per_second // 10):
                    value = json.dumps(message(next(numbers))).encode()
                    deliveries.append(producer.send(site.prefix + role, value))
            for number, delivery in enumerate(deliveries):
                delivery.get()
                sent.append(number)

    with ThreadPoolExecutor() as pool:
        sending = pool.submit(flow)
        try:
            yield sent
        finally:
            done.set()
        sending.result()


def is_drained(site, role="documents", group="workers"):
    return site.committed(group) == site.written(role)


def repeats(site, sent):
    """How many outputs came more than once. Every document must have its own, in the right topic."""
    tagged, rejected = ([int(each["id"]) for each in site.read(role)] for role in ("tagged", "rejected"))
    assert set(tagged) == {number for number in sent if number % BAD_EVERY}
    assert set(rejected) == {number for number in sent if not number % BAD_EVERY}
    return len(tagged) + len(rejected) - len(sent)


def corrected(site):
    return sorted(int(json.loads(line)["id"]) for line in site.run("feedback", "export").splitlines())


def peak_megabytes(*processes):
    """The highest resident size so far of any of them. Only the long form asks, and needs Linux."""
    statuses = (Path(f"/proc/{process.pid}/status").read_text() for process in processes)
    return max(int(re.search(r"VmHWM:\s*(\d+)", status)[1]) for status in statuses) * 1024 // 10**6
