"""PDF and DOCX on Kafka."""

import json

from tests.stream import papers
from tests.stream.kafka.harness import until
from tests.stream.stores import web_store

WORKER = ("--model=citations", "--model=affiliations", "--task=manuscript")


def test_files_are_tagged_or_rejected_however_they_come(site, tmp_path):
    site.create("documents", max_message_bytes=200_000)
    site.run("topics", "--partitions=1")
    files = {
        "a.pdf": papers.pdf(),
        "b.docx": papers.docx(),
        "c.pdf": papers.DAMAGED,
        "d.pdf": papers.DAMAGED * 2,
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    stopped = site.attempt("send", *(tmp_path / name for name in files), "--task=manuscript")
    assert (
        stopped.exit_code == 1 and "d.pdf makes a record of" in stopped.stderr and '"uri"' in stopped.stderr
    )
    uris = [
        (tmp_path / "a.pdf").as_uri(),
        (tmp_path / "gone.pdf").as_uri(),
        tmp_path.parent.as_uri() + "/a.pdf",
    ]
    site.run("send", input="\n".join(json.dumps({"uri": uri}) for uri in uris))
    with site.producer() as producer:
        for name in ("a.pdf", "c.pdf"):
            producer.send(site.prefix + "documents", files[name])
    worker = site.worker(*WORKER, f"--allow-uri={tmp_path}")
    worker.until(lambda: site.committed() == 8)

    sent, word, by_uri, as_bytes = site.results()
    assert sent == json.loads(site.run("tag", "manuscript", tmp_path / "a.pdf", "--format=jsonl"))
    assert by_uri == as_bytes and by_uri["spans"] == sent["spans"] and word["items"]
    damaged, *_, raw = rejected = site.read("rejected")
    reasons = ["unreadable_file", "unreadable_uri", "uri_not_allowed", "unreadable_file"]
    assert [each["reason"] for each in rejected] == reasons
    assert json.loads(damaged["input"])["id"] == damaged["id"] == str(tmp_path / "c.pdf")
    assert raw["input"].startswith("%PDF-1.7") and raw["truncated"] and raw["size"] == len(papers.DAMAGED)
    assert all(len(json.dumps(each)) < 1000 for each in rejected)


def test_each_slow_file_is_committed_alone_and_an_outage_rejects_nothing(site):
    site.run("topics", "--partitions=1")
    with web_store() as store:

        def slowly(handler):
            until(lambda: site.committed() == 1)
            until(lambda: worker.get("/readyz")[0] != 200)  # no progress for longer than the stall timeout
            handler.reply(200, papers.pdf())

        store.answers, store.otherwise = {"/0": (200, papers.pdf()), "/1": slowly}, (503,)
        site.run("send", input="\n".join(json.dumps({"uri": f"{store.url}/{n}"}) for n in range(3)))
        worker = site.worker(*WORKER, f"--allow-uri={store.url}", "--stall-timeout=4")
        assert worker.exit_status() == 1
    assert worker.events()[-1]["message"].endswith(
        f"offset 2 failed: {store.url}/ cannot be read: status 503."
    )
    assert len(site.read("tagged")) == 2 and site.read("rejected") == []
