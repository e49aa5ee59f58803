import json

from tests.stream import papers

CITATION = "Okafor, N. (2019). Tidal marshes. Estuaries, 12(3), 45-67."


def test_every_record_is_tagged_or_rejected_and_the_worker_goes_on(site, tmp_path):
    site.create("tagged", max_message_bytes=20_000)
    site.create("rejected", max_message_bytes=20_000)
    site.run("topics", "--partitions=1")
    bad = [
        ("invalid_json", b'{"text": "planted'),
        ("invalid_json", b'{"text": "planted", "meta": %b}' % (b"[" * 64 + b"]" * 64)),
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
    assert rejected[7]["truncated"]

    plain, affiliation, *rest = site.read("tagged")
    assert (plain["task"], plain["text"]) == ("citations", CITATION)
    assert (affiliation["task"], affiliation["id"]) == ("affiliations", "9")
    assert [message["text"] for message in rest] == [f"{number}. {CITATION}" for number in range(200)]
    assert site.run("tail", "--format=xml", "--count=1") == plain["xml"] + "\n"
    first, second, *_ = site.records("tagged", 2)
    assert (first.key, first.headers, second.key) == (b"own-key", [("trace", b"7")], b"9")

    assert worker.metric("tagstream_documents_total", task="citations") == 201
    assert worker.metric("tagstream_rejections_total", reason="empty_document") == 2
    assert worker.metric("tagstream_spans_total", task="affiliations") == len(affiliation["spans"])
    assert [worker.get(path)[0] for path in ("/healthz", "/readyz", "/other")] == [200, 200, 404]
    assert "planted" not in worker.get("/metrics")[1]

    paper = f"University of Oslo, Oslo, Norway\n\nReferences\n[1] {CITATION}\n[2] {CITATION}\n"
    (file := tmp_path / "paper.txt").write_text(paper)
    site.run("send", file, "--task=manuscript")
    worker.until(lambda: site.committed() == len(bad) + 203)
    manuscript = site.read("tagged")[-1]
    assert [item["task"] for item in manuscript["items"]] == ["affiliations", "citations", "citations"]
    source = {"topic": site.prefix + "documents", "partition": 0, "offset": len(bad) + 202}
    assert (manuscript.pop("source"), manuscript.pop("release")) == (source, 0)
    assert manuscript == json.loads(site.run("tag", "manuscript", file, "--format=jsonl"))

    worker.process.terminate()
    assert worker.exit_status() == 0
    assert worker.events()[-1]["message"] == "Stopped"
    assert "planted" not in worker.log.read_text()


FAILING_MODEL = """
from tagengine import ModelError
from tagstream.cli import main
from tagstream.kafka.worker import Worker

async def handle(*_):
    raise ModelError("The model fails on every text.")

Worker.handle = handle
main()
"""


def test_an_error_in_an_agent_stops_the_process_with_nothing_committed(site):
    site.run("topics", "--partitions=1")
    site.run("send", input=CITATION)
    worker = site.start("worker", ["--model=citations"], ("-c", FAILING_MODEL))
    assert worker.exit_status() == 1
    assert worker.events()[-1]["message"].endswith("offset 0 failed: The model fails on every text.")
    assert site.committed() == 0 and site.read("rejected") == []


def test_a_backlog_of_files_does_not_starve_other_partitions(site):
    site.create("tagged", max_message_bytes=2**20)  # one partition, which shows the order of the work
    site.run("topics", "--partitions=4")
    topic, file = site.prefix + "documents", json.dumps(papers.message(papers.pdf())).encode()
    with site.producer() as producer:
        for partition in (0, 3):
            for _ in range(20):
                producer.send(topic, file, partition=partition)
        for partition in (1, 2):
            for _ in range(600):  # more than one turn's worth
                producer.send(topic, b"Ito K. Tides.", partition=partition)
    site.worker().until(lambda: site.committed() == 1240)
    sources = [message["source"] for message in site.read("tagged")]
    order = [source["partition"] for source in sources]
    last_short = max(at for at, partition in enumerate(order) if partition in (1, 2))
    assert {0, 3} <= set(order[:last_short]) and last_short < 1200 + 12
    for partition, count in enumerate([20, 600, 600, 20]):
        assert [each["offset"] for each in sources if each["partition"] == partition] == list(range(count))
