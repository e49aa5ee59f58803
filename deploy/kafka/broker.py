"""Runs a single-node Apache Kafka on loopback, without Docker. Needs Java 17 and Maven."""

from __future__ import annotations

import argparse
import base64
import hashlib
import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Self

HERE = Path(__file__).parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tagstream"
START_TIMEOUT = 90

# Below those that the system hands out, so that none is taken before its server starts, or while it restarts.
_UNTRIED_PORTS = iter(random.sample(range(20_000, 32_000), 12_000))


class BrokerError(RuntimeError):
    pass


def is_free(port: int) -> bool:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True


def free_ports(count: int) -> list[int]:
    return list(islice(filter(is_free, _UNTRIED_PORTS), count))


def new_cluster_id() -> str:
    return base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")


def run(*command: str | Path) -> None:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        raise BrokerError(f"{command[0]} failed:\n{done.stdout[-3000:]}")


def jars(name: str = "Kafka", pom: Path = HERE / "pom.xml") -> Path:
    """The folder of the jars that `pom` lists, fetched on first use."""
    folder = CACHE / f"{name.lower()}-{hashlib.sha256(pom.read_bytes()).hexdigest()[:12]}"
    if not folder.exists():
        print(f"Fetching {name} with Maven (once)...", file=sys.stderr)
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            partial = Path(scratch) / "jars"
            run("mvn", "-q", "-B", "-f", pom, "dependency:copy-dependencies", f"-DoutputDirectory={partial}")
            with suppress(OSError):  # another process got there first
                partial.rename(folder)
    return folder


class Broker:
    """A broker whose data and log are in `folder`. It can be stopped, and started again on the same data."""

    def __init__(
        self,
        folder: Path,
        port: int,
        listeners: Mapping[str, int] | None = None,
        properties: Mapping[str, object] | None = None,
        scram_users: Sequence[str] = (),
        node: int = 1,
        controllers: Mapping[int, int] | None = None,
        cluster_id: str | None = None,
    ) -> None:
        self.folder = folder.resolve()
        self.port = port
        self.log = self.folder / "broker.log"
        self._listeners = {"PLAINTEXT": port, **(listeners or {})}
        self._properties = properties or {}
        self._scram_users = scram_users
        self.node = node
        self._controllers = controllers or {node: free_ports(1)[0]}
        self._cluster_id = cluster_id or new_cluster_id()

    def start(self) -> None:
        if not is_free(self.port):
            raise BrokerError(f"Cannot listen on port {self.port}.")
        config = self._write_config()
        java = ["java", "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", f"{jars()}/*"]
        if not (self.folder / "data" / "meta.properties").exists():
            options = [f"--cluster-id={self._cluster_id}", *(f"--add-scram={u}" for u in self._scram_users)]
            run(*java, "kafka.tools.StorageTool", "format", "-c", config, *options)
        with self.log.open("w") as log:
            self.process = subprocess.Popen([*java, "kafka.Kafka", config], stdout=log, stderr=log)
        try:
            self._wait_until_started()
        except BaseException:
            self.stop(signal.SIGKILL)
            raise

    def stop(self, how: signal.Signals = signal.SIGTERM) -> None:
        self.process.send_signal(how)
        self.process.wait()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _write_config(self) -> Path:
        voters = ",".join(f"{node}@127.0.0.1:{port}" for node, port in self._controllers.items())
        listeners = ",".join(f"{name}://127.0.0.1:{port}" for name, port in self._listeners.items())
        properties = {
            "node.id": self.node,
            "listeners": f"{listeners},CONTROLLER://127.0.0.1:{self._controllers[self.node]}",
            "advertised.listeners": listeners,
            "controller.quorum.voters": voters,
            "log.dirs": self.folder / "data",
            **self._properties,
        }
        self.folder.mkdir(parents=True, exist_ok=True)
        config = self.folder / "server.properties"
        added = "".join(f"{key}={value}\n" for key, value in properties.items())
        config.write_text((HERE / "server.properties").read_text() + added)
        return config

    def _wait_until_started(self) -> None:
        deadline = time.monotonic() + START_TIMEOUT
        while "Kafka Server started" not in (log := self.log.read_text(errors="replace")):
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise BrokerError(f"Kafka did not start. The end of {self.log}:\n{log[-3000:]}")
            time.sleep(0.1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=9092)
    parser.add_argument("--data-dir", type=Path, help="keep topics here (default: discard them on exit)")
    arguments = parser.parse_args()
    if missing := [tool for tool in ("java", "mvn") if not shutil.which(tool)]:
        sys.exit(f"A local Kafka needs Java 17 and Maven. Not found: {', '.join(missing)}")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with (
            tempfile.TemporaryDirectory(prefix="tagstream-kafka-") as scratch,
            Broker(arguments.data_dir or Path(scratch), arguments.port) as broker,
        ):
            print(f"Kafka is at 127.0.0.1:{broker.port}; Ctrl-C stops it. Log: {broker.log}", flush=True)
            broker.process.wait()
            sys.exit(f"Kafka stopped:\n{broker.log.read_text(errors='replace')[-3000:]}")
    except BrokerError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        pass


if __name__ == "__main__":
    main()
