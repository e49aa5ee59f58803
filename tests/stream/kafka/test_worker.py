import json
import signal
from contextlib import closing

import pytest
from kafka import KafkaConsumer
from kafka.partitioner import murmur2
from tests.stream.kafka.harness import until

CITATION = "Okafor, N. (2019). Tidal marshes. Estuaries, 12(3), 45-67."


@pytest.mark.parametrize("model", ["citations", "citations:naive-bayes", "citations:bayes-net"])
def test_two_workers_tag_a_corpus_as_the_command_does_though_one_is_killed(site, reference, model):
    corpus = reference / "corpora/citations/dev.jsonl"
    lines = corpus.read_bytes().splitlines(keepends=True)
    site.run("topics", "--partitions=4")
    victim, survivor = site.worker("--model", model), site.worker("--model", model)
    expected = [
        json.loads(line) for line in site.run("tag", model, corpus, "--format=jsonl").split("\n")[:-1]
    ]
    for worker in victim, survivor:
        worker.until(lambda w=worker: [len(e["partitions"]) for e in w.events("Consuming")[-1:]] == [2])

    site.run("send", input=b"".join(lines[:300]))
    victim.until(lambda: victim.metric("tagstream_documents_total"))
    # Frozen first, so that it is certain to die with records waiting in its partitions.
    victim.process.send_signal(signal.SIGSTOP)
    site.run("send", input=b"".join(lines[300:]))
    victim.process.kill()
    assert site.committed() < len(lines)

    survivor.until(lambda: site.committed() == len(lines))
    tagged = {message["id"]: message for message in site.read("tagged")}
    assert len(tagged) == len(lines)
    assert tagged == {message["id"]: message for message in expected}
    assert sum(len(message["spans"]) for message in expected) > len(lines)
    assert site.read("rejected") == []


def test_every_record_is_tagged_or_rejected_and_the_worker_goes_on(site):
    site.create("tagged", max_message_bytes=20_000)
    site.create("rejected", max_message_bytes=20_000)
    site.run("topics", "--partitions=1")
    bad = [
        ("invalid_json", b'{"text": "planted'),
        ("invalid_utf8", b"planted \xff"),
        ("unknown_task", b'{"text": "planted", "task": "planted"}'),
        ("invalid_field", b'{"body": "planted"}'),
        ("empty_document", b""),
        ("empty_document", None),
        ("document_too_large", b"planted " * 10_000),
        ("output_too_large", b"planted " * 1_500),
    ]
    with site.producer() as producer:
        for _, value in bad:
            producer.send(site.prefix + "documents", value, b"bad")
        producer.send(site.prefix + "documents", CITATION.encode(), b"own-key", [("trace", b"7")])
        producer.send(site.prefix + "documents", b'{"id": 9, "task": "affiliations", "text": "Oslo, Norway"}')
        for number in range(200):  # together, far more than the topic takes in one batch
            producer.send(site.prefix + "documents", f"{number}. {CITATION}".encode())
    worker = site.worker("--max-text-length=50000", "--model=citations", "--model=affiliations")
    worker.until(lambda: site.committed() == len(bad) + 202)

    rejected = sorted(site.read("rejected"), key=lambda message: message["source"]["offset"])
    assert [message["reason"] for message in rejected] == [reason for reason, _ in bad]
    assert [message["source"] for message in rejected] == [
        {"topic": site.prefix + "documents", "partition": 0, "offset": offset} for offset in range(len(bad))
    ]
    assert rejected[0]["input"] == '{"text": "planted'
    assert rejected[6]["truncated"]

    plain, affiliation, *rest = site.read("tagged")
    assert (plain["task"], plain["text"]) == ("citations", CITATION)
    assert (affiliation["task"], affiliation["id"]) == ("affiliations", "9")
    assert [message["text"] for message in rest] == [f"{number}. {CITATION}" for number in range(200)]
    assert site.run("tail", "--format=xml", "--count=1") == plain["xml"] + "\n"
    first, second, *_ = records(site, "tagged", 2)
    assert (first.key, first.headers, second.key) == (b"own-key", [("trace", b"7")], b"9")

    assert worker.metric("tagstream_documents_total", task="citations") == 201
    assert worker.metric("tagstream_rejections_total", reason="empty_document") == 2
    assert worker.metric("tagstream_spans_total", task="affiliations") == len(affiliation["spans"])
    assert [worker.get(path)[0] for path in ("/healthz", "/readyz", "/other")] == [200, 200, 404]
    assert "planted" not in worker.get("/metrics")[1]

    worker.process.terminate()
    assert worker.exit_status() == 0
    assert worker.events()[-1]["message"] == "Stopped"
    assert "planted" not in worker.log.read_text()


def test_reads_a_foreign_topic_with_transactions_and_compression(site):
    topic = site.prefix + "theirs"
    site.environment |= {"TAGSTREAM_DOCUMENTS_TOPIC": topic, "TAGSTREAM_TEXT_FIELD": "payload.body"}
    site.run("topics", "--partitions=3")
    worker = site.worker("--model=citations", "--id-field=payload.ref", "--group", site.prefix + "ours")

    def send(producer, id):
        producer.send(topic, json.dumps({"payload": {"ref": id, "body": CITATION * 5}}).encode(), partition=0)

    with site.producer(transactional_id=site.prefix) as producer:
        producer.init_transactions()
        for number in range(6):
            producer.begin_transaction()
            send(producer, f"transaction {number}")
            producer.flush()
            producer.abort_transaction() if number % 2 else producer.commit_transaction()
    codecs = ["gzip", "snappy", "lz4", "zstd"]
    for codec in codecs:
        with site.producer(compression_type=codec) as producer:
            send(producer, codec)

    worker.until(lambda: site.committed("ours") == 6 * 2 + len(codecs))  # each transaction adds a marker
    expected = sorted(["transaction 0", "transaction 2", "transaction 4", *codecs])
    assert sorted(message["id"] for message in site.read("tagged")) == expected
    assert sorted(message["payload"]["ref"] for message in site.read("documents")) == expected
    for record in records(site, "tagged", len(expected)):
        assert record.partition == (murmur2(record.key) & 0x7FFFFFFF) % 3

    # One small compressed batch that unpacks to 20 MB is not taken whole.
    batches = worker.metric("tagstream_batch_duration_seconds_count")
    with site.producer(compression_type="zstd", batch_size=2**25, linger_ms=10_000) as producer:
        for _ in range(40):
            producer.send(topic, b'{"payload": {"body": "x"}}' + b" " * 2**19, partition=1)
    worker.until(lambda: site.committed("ours") == 6 * 2 + len(codecs) + 40)
    assert worker.metric("tagstream_batch_duration_seconds_count") - batches >= 10

    # A header name that is not UTF-8 makes aiokafka's own reader raise.
    class Latin1(str):
        def encode(self, *_):
            return super().encode("latin-1")

    for codec in None, "gzip":
        with site.producer(compression_type=codec, linger_ms=10_000) as producer:
            for name in "before", Latin1("café"), "after":
                producer.send(topic, f"{name}{'.' * 200}".encode(), headers=[(name, b"")], partition=2)
    worker.until(lambda: site.committed("ours") == 6 * 2 + len(codecs) + 40 + 6)
    texts = [message["text"].rstrip(".") for message in site.read("tagged")]
    assert [texts.count(name) for name in ("before", "café", "after")] == [2, 2, 2]


def test_workers_exit_with_the_cause_when_the_broker_stops_answering(site, broker):
    site.run("topics", "--partitions=1")
    site.run("send", input=f"{CITATION}\n" * 10)
    stalled = site.worker("--model=citations", "--stall-timeout=6")
    stopped = site.worker("--model=citations", "--shutdown-timeout=1")
    stalled.wait_until_ready()
    stopped.wait_until_ready()
    until(lambda: site.committed() == 10)

    broker.process.send_signal(signal.SIGSTOP)
    try:
        stopped.process.terminate()
        stalled.until(lambda: stalled.get("/readyz")[0] == 503)
        assert (stalled.exit_status(), stopped.exit_status()) == (1, 1)
    finally:
        broker.process.send_signal(signal.SIGCONT)
    assert "No progress for 6 s" in stalled.events()[-1]["message"]
    assert "Shutdown took over 1 s" in stopped.events()[-1]["message"]


def records(site, role, count):
    consumer = KafkaConsumer(
        site.prefix + role,
        bootstrap_servers=site.address,
        auto_offset_reset="earliest",
        consumer_timeout_ms=30_000,
    )
    with closing(consumer):
        return [next(consumer) for _ in range(count)]
