import http.client
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import count

import pytest
from tests.stream.faults.load import LONG, MODEL, correction
from tests.stream.kafka.harness import until
from tests.stream.web.harness import ServeProcess

from tagstream.embedded.store import SqliteStore
from tagstream.learning.corrections import Corrections

BATCH = 20


def serving(folder):
    return ServeProcess(MODEL, f"--data-dir={folder}", "--retrain-every=3600")


def batch(number):
    return [correction(BATCH * number + each) for each in range(BATCH)]


def stored(folder):
    """The numbers of the batches in the file, each of which must be whole."""
    with closing(SqliteStore(folder)) as store:
        assert store._database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        ids = [int(each.id) for each in Corrections(store).catch_up().live()]
    batches = {id // BATCH for id in ids}
    assert len(ids) == BATCH * len(batches)
    return batches


def test_the_service_is_killed_while_it_writes(tmp_path, report):
    numbers, acknowledged, kills = count(), set(), 10 if LONG else 1

    def write(client):
        with suppress(OSError, http.client.HTTPException):
            for number in numbers:
                client("/v1/feedback", batch(number))
                acknowledged.add(number)

    for kill in range(1, kills + 1):
        with ThreadPoolExecutor() as pool, serving(tmp_path) as server:
            enough = len(acknowledged) + 20
            writers = [pool.submit(write, server.client) for _ in range(4)]
            until(lambda n=enough: len(acknowledged) > n)
            if kill == kills:
                report(
                    f"Embedded service killed {kills} times while four clients write",
                    "No acknowledged batch lost, and none kept in part",
                    server,
                )
        assert [writer.result() for writer in writers] == [None] * 4
    assert acknowledged <= stored(tmp_path)


@pytest.fixture
def small_disk(tmp_path):
    mount = ["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", tmp_path]
    try:
        subprocess.run(mount, check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("cannot mount a tmpfs; the web tests fill a file to SQLite's page limit instead")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def test_the_disk_fills_and_is_freed(small_disk, report):
    folder, ballast = small_disk / "data", small_disk / "ballast"
    ballast.write_bytes(bytes(3 * 2**20))
    with serving(folder) as server:
        client = server.client
        replies = ((number, client.send("/v1/feedback", batch(number))) for number in range(1000))
        refused, reply = next(each for each in replies if each[1].status != 200)
        assert refused > 0
        assert reply.refusal == (503, "store_unavailable") and "disk is full" in reply.json["detail"]
        assert client("/v1/tag", {"text": "University of Oslo, Norway"})["spans"]
        assert client("/v1/models")["affiliations"]["corrections"] == BATCH * refused

        ballast.unlink()
        client("/v1/feedback", batch(refused + 1))
        report(
            "Embedded service on a full disk",
            "Corrections get 503 until there is room; tagging goes on",
            server,
        )
    assert stored(folder) == {*range(refused), refused + 1}
