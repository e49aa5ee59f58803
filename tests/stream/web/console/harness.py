"""The console's server on either transport, and what a person does on a page."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

from axe_playwright_python.sync_playwright import Axe
from kafka import KafkaConsumer, TopicPartition
from playwright.sync_api import expect
from tests.stream.kafka.harness import until
from tests.stream.web.harness import Client

from tagstream.kafka.store import KafkaStore
from tagstream.kafka.trainer import FeedbackAgent
from tagstream.learning.state import LearningState
from tagstream.learning.trainer import Trainer
from tagstream.runtime.settings import Cluster
from tagstream.web import service
from tagstream.web.server import Settings, serving


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def tag(page, text):
    page.get_by_label("Text to tag").fill(text)
    click(page, "Tag")
    expect(page.locator(".document")).to_have_text(text)


def field(page, label):
    return page.locator(f"mark[data-label={label}]")


def on_screen(page):
    return page.locator(".id").text_content()


def accepted(page, count):
    expect(page.get_by_text(re.compile(f"^{count} documents? accepted"))).to_be_visible()


def assert_accessible(page):
    """axe-core finds nothing serious. It judges colours in the theme that the page has now."""
    found = Axe().run(page).response["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    assert not [
        (each["id"], node["html"], node["failureSummary"]) for each in serious for node in each["nodes"]
    ]


def aside(function, *arguments):
    """Connecting to Kafka calls asyncio.run, which cannot share a thread with Playwright."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


class Embedded(ExitStack):
    """`serve()` gives a client. `learning` reads the same store; call it through `aside`."""

    def __init__(self, store, model):
        super().__init__()
        self.store, self.models = store, {"notices": model}
        self.reading = threading.Event()
        """With a broker, clear it to keep the trainer from reading corrections."""
        self.reading.set()

    def serve(self, models=None, **settings):
        self.models, self.settings = models or self.models, Settings(port=0, **settings)
        self.learning = LearningState(self.store, self.models)
        return Client(aside(self.enter_context, serving(self.store, self.models, self.settings)))

    def settle(self):
        """Returns once every acknowledged correction is in the store."""

    def stored(self):
        """Each correction that is not withdrawn, oldest first."""
        self.settle()
        return [each.correction for each in aside(self.learning.corrections.catch_up).standing()]


class Brokered(Embedded):
    """What `serve --broker` and `trainer` run, in threads, which start far sooner than processes."""

    def __init__(self, site, model):
        aside(site.run, "topics", "--partitions=1")
        self.cluster = Cluster((site.address,), site.prefix)
        super().__init__(KafkaStore(self.cluster), model)
        self.callback(self.store.close)
        self._site, self._read, self._stopping = site, 0, threading.Event()

    def serve(self, models=None, **settings):
        client = super().serve(models, **settings)
        own = LearningState(self.enter_context(closing(KafkaStore(self.cluster))), self.models)
        trainer = Trainer(own, service.TrainingProcess())
        for job, *arguments in (self._relay, own), (trainer.run, self.settings.retrain_every, self._stopping):
            (thread := threading.Thread(target=job, args=arguments, daemon=True)).start()
            self.callback(thread.join)
        self.callback(self._stopping.set)
        return client

    def settle(self):
        self.reading.set()
        written = self._site.written("feedback")
        until(lambda: self._read >= written)

    def _relay(self, learning):
        agent = FeedbackAgent(self.cluster, learning, None)
        options = {"auto_offset_reset": "earliest", "fetch_max_wait_ms": 50}
        with closing(KafkaConsumer(bootstrap_servers=self._site.address, **options)) as consumer:
            consumer.assign([TopicPartition(self.cluster.topic("feedback"), 0)])
            records = []
            while not self._stopping.is_set():
                records += [record for part in consumer.poll(50).values() for record in part]
                if records and self.reading.is_set():
                    agent.accept(records)
                    self._read, records = self._read + len(records), []
