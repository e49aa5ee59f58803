"""The two forms of the product behind one interface. Everything is changed from outside, as a user would."""

import json
import os
import subprocess
import sys
import urllib.request
import uuid
from contextlib import ExitStack, closing, contextmanager, nullcontext, suppress

from click.testing import CliRunner
from deploy.kafka.broker import free_ports
from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition
from kafka.admin import ConfigResource
from prometheus_client.parser import text_string_to_metric_families
from tests.stream.kafka.harness import until

from tagstream.cli import main
from tagstream.embedded.store import SqliteStore
from tagstream.kafka.store import KafkaStore
from tagstream.learning.state import LearningState
from tagstream.runtime.settings import Cluster


def correction(task, example):
    spans = [{"start": span.start, "end": span.end, "label": span.label} for span in example.spans]
    return {"id": example.id, "task": task, "text": example.text, "spans": spans}


class Service:
    def __init__(self, system, *arguments):
        (self.port,) = free_ports(1)
        self.log = system.folder / f"{arguments[0]}-{self.port}.log"
        command = [sys.executable, "-m", "tagstream", *arguments, f"--port={self.port}"]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, env=os.environ | system.environment, stderr=log)
        system.services.append(self)
        system.closing.enter_context(self.process)
        system.closing.callback(self.process.kill)

    def request(self, path, body=None):
        content = None if body is None else json.dumps(body).encode()
        url, headers = f"http://127.0.0.1:{self.port}{path}", {"Content-Type": "application/json"}
        with urllib.request.urlopen(urllib.request.Request(url, content, headers)) as response:
            return response.read().decode()

    def is_ready(self):
        with suppress(OSError):
            return self.request("/readyz") is not None
        return False

    def metric(self, name, **labels):
        return sum(
            sample.value
            for family in text_string_to_metric_families(self.request("/metrics"))
            for sample in family.samples
            if sample.name == name and labels.items() <= sample.labels.items()
        )


class System:
    """`learning` is only looked at: polling it is cheaper than polling a command."""

    def __init__(self, folder, environment):
        self.folder, self.environment = folder, environment
        self.services, self.closing = [], ExitStack()

    def close(self):
        self.closing.close()

    def until(self, condition):
        def holds():
            for service in self.services:
                assert service.process.poll() is None, service.log.read_text()
            return condition()

        return until(holds)

    def run(self, *arguments):
        result = CliRunner().invoke(main, map(str, arguments), env=self.environment, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    def stop(self, service):
        self.services.remove(service)
        service.process.terminate()
        assert service.process.wait(60) == 0, service.log.read_text()

    def state(self, task):
        return self.learning.registry.releases.catch_up().states[task]

    def is_serving(self, task, version):
        return all(each.metric("tagstream_model_info", task=task, version=version) for each in self.taggers)

    def served(self, task):
        """The live version, once every tagger has it."""
        self.until(lambda: self.is_serving(task, self.state(task).live.model.name))
        return self.state(task).live.model.name

    def publish(self, task, model):
        model.save(path := self.folder / f"{task}.model")
        self.run("models", "publish", path, "--task", task)
        return self.served(task)

    def correct(self, task, examples, author="reviewer"):
        """Returns once they count."""
        self.submit([correction(task, example) | {"author": author} for example in examples])
        self._await(task, examples, author)

    def send(self, task, examples, author):
        """The same, as a file."""
        path = self.folder / "corrections.jsonl"
        path.write_text("\n".join(json.dumps(correction(task, example)) for example in examples))
        self.run("feedback", path, "--author", author)
        self._await(task, examples, author)

    def _await(self, task, examples, author):
        texts, known = {example.text for example in examples}, self.learning.corrections
        self.until(lambda: texts <= {e.text for e in known.catch_up().live(task) if e.author == author})

    def not_reading_feedback(self):
        return nullcontext()

    def teach(self, task, examples, author="reviewer"):
        """The decision on all of the corrections together: a pin keeps the timer from seeing only some."""
        self.run("models", "pin", task)
        self.correct(task, examples, author)
        self.run("models", "unpin", task)
        self.until(lambda: self.state(task).considered)
        self.served(task)
        return next(each for each in reversed(self.learning.registry.releases.history) if each.task == task)

    def tag(self, task, texts):
        """Returns only once every document has come back."""
        documents = [{"id": uuid.uuid4().hex, "task": task, "text": text} for text in texts]
        return self.tag_documents(documents)


class Embedded(System):
    def __init__(self, folder, retrain_every):
        super().__init__(folder, {"TAGSTREAM_DATA_DIR": str(folder / "data")})
        self.retrain_every = retrain_every
        self.learning = LearningState(self.closing.enter_context(closing(SqliteStore(folder / "data"))), {})

    def start(self):
        self.taggers = [Service(self, "serve", f"--retrain-every={self.retrain_every}")]
        self.until(self.taggers[0].is_ready)

    def replace_taggers(self):
        self.stop(self.taggers[0])
        self.start()

    def tag_documents(self, documents):
        tagged = json.loads(self.taggers[0].request("/v1/tag", documents))
        assert [each["id"] for each in tagged] == [each["id"] for each in documents]
        return tagged

    def submit(self, corrections, clock=None):
        self.taggers[0].request("/v1/feedback", corrections)

    def erasable_files(self):
        return list((self.folder / "data").iterdir())


class OnKafka(System):
    COMPACTED = ("examples", "models", "review")

    def __init__(self, folder, retrain_every, broker, workers=1):
        self.address, self.prefix = f"127.0.0.1:{broker.port}", f"{uuid.uuid4().hex[:8]}."
        super().__init__(folder, {"TAGSTREAM_BROKER": self.address, "TAGSTREAM_PREFIX": self.prefix})
        self.retrain_every, self.broker, self.workers = retrain_every, broker, workers
        self.run("topics", "--partitions=2")
        store = KafkaStore(Cluster((self.address,), self.prefix))
        self.learning = LearningState(self.closing.enter_context(closing(store)), {})
        self.producer = self._client(KafkaProducer)
        self.consumer = self._client(KafkaConsumer, auto_offset_reset="earliest")
        self.consumer.assign([TopicPartition(self.prefix + "tagged", number) for number in range(2)])

    def _client(self, kind, **options):
        return self.closing.enter_context(closing(kind(bootstrap_servers=self.address, **options)))

    def start(self):
        self.trainer = Service(self, "trainer", f"--retrain-every={self.retrain_every}")
        self.taggers = []
        self.replace_taggers()
        self.until(lambda: all(service.is_ready() for service in self.services))

    def replace_taggers(self):
        """Without waiting for the new ones, so that documents are there before them."""
        for worker in self.taggers:
            self.stop(worker)
        self.taggers = [Service(self, "worker") for _ in range(self.workers)]

    def tag_documents(self, documents):
        self._send("documents", documents)
        tagged = {}

        def any_within_a_second():
            return next(filter(None, (self.consumer.poll(20) for _ in range(50))), None)

        def all_came():
            while any(document["id"] not in tagged for document in documents):
                if not (fetched := any_within_a_second()):
                    return False
                messages = (json.loads(record.value) for records in fetched.values() for record in records)
                tagged.update((message["id"], message) for message in messages)
            return True

        self.until(all_came)
        for message in tagged.values():
            del message["source"], message["release"]  # which the embedded form has no use for
        return [tagged[document["id"]] for document in documents]

    def submit(self, corrections, clock=None):
        self._send("feedback", corrections, clock)

    @contextmanager
    def not_reading_feedback(self):
        self.stop(self.trainer)
        yield
        self.trainer = Service(self, "trainer", f"--retrain-every={self.retrain_every}")

    def _send(self, role, messages, clock=None):
        values = (json.dumps(each).encode() for each in messages)
        for sent in [self.producer.send(self.prefix + role, value, timestamp_ms=clock) for value in values]:
            sent.get()

    def hasten_compaction(self):
        soon = {"max.compaction.lag.ms": "1000", "file.delete.delay.ms": "0", "delete.retention.ms": "0"}
        resources = [ConfigResource("topic", self.prefix + role, soon) for role in self.COMPACTED]
        self._client(KafkaAdminClient).alter_configs(resources)

    def erasable_files(self):
        data = self.broker.folder / "data"
        logs = (*self.COMPACTED, "releases")
        return [path for role in logs for path in (data / f"{self.prefix}{role}-0").glob("*.log*")]
