"""Drives the product against the test broker, as a user would."""

import json
import os
import subprocess
import sys
import time
import urllib.error
import urllib.request
import uuid
from contextlib import closing, suppress

from click.testing import CliRunner
from kafka import KafkaAdminClient, KafkaProducer
from kafka.admin import ACL, ACLOperation, ACLPermissionType, ResourcePattern, ResourceType
from kafka.errors import CoordinatorLoadInProgressError, CoordinatorNotAvailableError, NotCoordinatorError
from prometheus_client.parser import text_string_to_metric_families

from tagstream.cli import main

PASSWORD = "correct-horse-battery"


def until(condition, timeout=90):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.1)
    return result


class ServiceProcess:
    def __init__(self, command, arguments, environment, log):
        self.log = log
        program = [sys.executable, "-c", "from tagstream.cli import main; main()"]
        with log.open("w") as file:
            self.process = subprocess.Popen(
                [*program, command, "--port=0", *arguments], env=os.environ | environment, stderr=file
            )

    def events(self, message=None):
        """Raises unless every line of the log is JSON."""
        events = [json.loads(line) for line in self.log.read_text().split("\n")[:-1]]
        return [event for event in events if message in (None, event["message"])]

    def until(self, condition):
        def holds():
            assert self.process.poll() is None, self.log.read_text()
            return condition()

        return until(holds)

    def get(self, path):
        (start,) = self.until(lambda: self.events("Starting"))
        try:
            with urllib.request.urlopen(f"http://127.0.0.1:{start['port']}{path}") as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, ""

    def wait_until_ready(self):
        self.until(lambda: self.get("/readyz")[0] == 200)

    def metric(self, name, **labels):
        return sum(
            sample.value
            for family in text_string_to_metric_families(self.get("/metrics")[1])
            for sample in family.samples
            if sample.name == name and labels.items() <= sample.labels.items()
        )

    def exit_status(self):
        return self.process.wait(60)


class Site:
    """One test's own topics, group and workers."""

    def __init__(self, broker, folder):
        self.address = f"127.0.0.1:{broker.port}"
        self.prefix = f"{uuid.uuid4().hex[:8]}."
        self.environment = {"TAGSTREAM_BROKER": self.address, "TAGSTREAM_PREFIX": self.prefix}
        self.admin = KafkaAdminClient(bootstrap_servers=self.address)
        self._folder = folder
        self._services = []

    def close(self):
        for service in self._services:
            service.process.kill()
            service.process.wait()
        self.admin.close()

    def attempt(self, *arguments, input=None):
        arguments = [str(argument) for argument in arguments]
        if input is not None:
            file = self._folder / "input"
            file.write_bytes(input if isinstance(input, bytes) else input.encode())
            arguments.append(str(file))
        return CliRunner().invoke(main, arguments, env=self.environment, catch_exceptions=False)

    def run(self, *arguments, input=None):
        result = self.attempt(*arguments, input=input)
        assert result.exit_code == 0, result.output
        return result.stdout

    def worker(self, *arguments):
        return self._start("worker", arguments)

    def trainer(self, *arguments):
        return self._start("trainer", arguments)

    def _start(self, command, arguments):
        log = self._folder / f"{command}-{len(self._services)}.log"
        self._services.append(ServiceProcess(command, arguments, self.environment, log))
        return self._services[-1]

    def read(self, role, *arguments):
        return [
            json.loads(line) for line in self.run("tail", role, "--no-follow", *arguments).split("\n")[:-1]
        ]

    def producer(self, **options):
        return closing(KafkaProducer(bootstrap_servers=self.address, max_request_size=2**24, **options))

    def create(self, role, max_message_bytes):
        topic = {"num_partitions": 1, "configs": {"max.message.bytes": str(max_message_bytes)}}
        self.admin.create_topics({self.prefix + role: topic}, wait_for_metadata=True)

    def committed(self, group="workers"):
        """The sum of the group's committed offsets."""
        with suppress(CoordinatorLoadInProgressError, CoordinatorNotAvailableError, NotCoordinatorError):
            (offsets,) = self.admin.list_group_offsets(self.prefix + group).values()
            return sum(committed.offset for committed in offsets.values())
        return 0  # a new broker is still setting up its offsets topic

    def set_right(self, right, name, kind="TOPIC", permission="ALLOW"):
        resource = ResourcePattern(ResourceType[kind], self.prefix + name)
        acl = ACL("User:app", "*", ACLOperation[right], ACLPermissionType[permission], resource)
        assert not self.admin.create_acls([acl])["failed"]
        until(lambda: self.admin.describe_acls(acl)[0])
