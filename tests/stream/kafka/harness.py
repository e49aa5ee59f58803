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
from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition
from kafka.admin import ACL, ACLOperation, ACLPermissionType, ResourcePattern, ResourceType
from kafka.errors import CoordinatorLoadInProgressError, CoordinatorNotAvailableError, NotCoordinatorError
from prometheus_client.parser import text_string_to_metric_families
from tests.stream.web.harness import Client

from tagstream.cli import main

PASSWORD = "correct-horse-battery"


def until(condition, timeout=90):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.1)
    return result


class ServiceProcess:
    def __init__(self, command, arguments, environment, log, program):
        self.log = log
        with log.open("w") as file:
            self.process = subprocess.Popen(
                [sys.executable, *program, command, "--port=0", *arguments],
                env=os.environ | environment,
                stderr=file,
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

    def partitions(self):
        assert self.process.poll() is None, self.log.read_text()
        return {each for event in self.events("Consuming")[-1:] for each in event["partitions"]}

    def exit_status(self):
        return self.process.wait(60)


class ConsoleProcess(ServiceProcess):
    @property
    def client(self):
        (start,) = self.until(lambda: self.events("Listening"))
        return Client(start["address"])

    def get(self, path):
        reply = self.client.send(path)
        return reply.status, reply.body.decode()


class Site:
    """One test's own topics, group and workers, on a broker or on a list of them."""

    def __init__(self, broker, folder):
        brokers = broker if isinstance(broker, list) else [broker]
        self.address = ",".join(f"127.0.0.1:{each.port}" for each in brokers)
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
        return self.start("worker", arguments)

    def trainer(self, *arguments):
        return self.start("trainer", arguments)

    def console(self, *arguments):
        return self.start("serve", arguments)

    def start(self, command, arguments, program=("-m", "tagstream")):
        log = self._folder / f"{command}-{len(self._services)}.log"
        kind = ConsoleProcess if command == "serve" else ServiceProcess
        self._services.append(kind(command, arguments, self.environment, log, program))
        return self._services[-1]

    def read(self, role, *arguments):
        return [
            json.loads(line) for line in self.run("tail", role, "--no-follow", *arguments).split("\n")[:-1]
        ]

    def results(self):
        """The tagged messages, as `tagstream tag` would write them."""
        messages = self.read("tagged")
        for message in messages:
            del message["source"], message["release"]
        return messages

    def producer(self, **options):
        return closing(KafkaProducer(bootstrap_servers=self.address, max_request_size=2**24, **options))

    def create(self, role, max_message_bytes):
        topic = {"num_partitions": 1, "configs": {"max.message.bytes": str(max_message_bytes)}}
        self.admin.create_topics({self.prefix + role: topic}, wait_for_metadata=True)

    def replace(self, *roles):
        """Deletes the topics and creates them again."""
        names = [self.prefix + role for role in roles]
        self.admin.delete_topics(names)
        until(lambda: not set(names) & set(self.admin.list_topics()))
        self.run("topics", "--partitions=1")

    def committed(self, group="workers"):
        """The sum of the group's committed offsets."""
        # A new client each time, since one looks for the coordinator only once.
        with (
            suppress(CoordinatorLoadInProgressError, CoordinatorNotAvailableError, NotCoordinatorError),
            closing(KafkaAdminClient(bootstrap_servers=self.address)) as admin,
        ):
            (offsets,) = admin.list_group_offsets(self.prefix + group).values()
            return sum(committed.offset for committed in offsets.values())
        return 0  # a new broker is still setting up its offsets topic

    def written(self, role):
        """The sum of the topic's end offsets."""
        with closing(KafkaConsumer(bootstrap_servers=self.address)) as consumer:
            topic = self.prefix + role
            partitions = [TopicPartition(topic, number) for number in consumer.partitions_for_topic(topic)]
            return sum(consumer.end_offsets(partitions).values())

    def records(self, role, count):
        options = {"auto_offset_reset": "earliest", "consumer_timeout_ms": 30_000}
        with closing(
            KafkaConsumer(self.prefix + role, bootstrap_servers=self.address, **options)
        ) as consumer:
            return [next(consumer) for _ in range(count)]

    def set_right(self, right, name, kind="TOPIC", permission="ALLOW"):
        resource = ResourcePattern(ResourceType[kind], self.prefix + name)
        acl = ACL("User:app", "*", ACLOperation[right], ACLPermissionType[permission], resource)
        assert not self.admin.create_acls([acl])["failed"]
        until(lambda: self.admin.describe_acls(acl)[0])
