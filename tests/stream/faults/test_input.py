import json

from kafka.partitioner import murmur2
from tests.stream.faults.load import LONG, MODEL

from tagstream.kafka.driver import MAX_BATCH_BYTES

AFFILIATION = "Department of Physics, University of Oslo, Norway; "


def test_reads_a_foreign_topic_with_transactions_and_compression(site, report):
    topic = site.prefix + "theirs"
    site.environment |= {"TAGSTREAM_DOCUMENTS_TOPIC": topic, "TAGSTREAM_TEXT_FIELD": "payload.body"}
    site.run("topics", "--partitions=3")
    worker = site.worker(MODEL, "--id-field=payload.ref", "--group", site.prefix + "ours")

    def send(producer, id):
        producer.send(
            topic, json.dumps({"payload": {"ref": id, "body": AFFILIATION * 5}}).encode(), partition=0
        )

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
    for record in site.records("tagged", len(expected)):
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

    # A batch past the limit is not unpacked: each of its offsets is rejected, and the next is tagged.
    count, oversized = MAX_BATCH_BYTES // 2**20 + 1, codecs if LONG else ["zstd"]
    done = site.committed("ours")
    for codec in oversized:
        with site.producer(compression_type=codec, batch_size=2**27, linger_ms=60_000) as producer:
            for _ in range(count):
                producer.send(topic, b"x" * 2**20, partition=0)
            producer.flush()
            send(producer, f"after {codec}")
    worker.until(lambda: site.committed("ours") == done + len(oversized) * (count + 1))
    rejected = site.read("rejected")
    assert {message["reason"] for message in rejected} == {"batch_too_large"}
    assert len({message["source"]["offset"] for message in rejected}) == len(oversized) * count
    assert {f"after {codec}" for codec in oversized} <= {message["id"] for message in site.read("tagged")}
    report(
        "Transactions, four codecs, and a batch over the limit in each",
        "Aborted records skipped; oversized batches rejected",
        worker.process,
    )
