import json
import random
import signal
import time

from msgspec.structs import replace
from tests.stream.faults.load import DEADLINE, LONG, MODEL, document, flowing, is_drained, repeats
from tests.stream.kafka.harness import until

import tagengine

PARTITIONS = 6
# On a busy machine a freeze outlasts the usual timeout, and the worker would rightly exit as it wakes.
OPTIONS = (MODEL, "--stall-timeout=300")


def test_workers_are_killed_frozen_stopped_and_added(site, report):
    site.run("topics", f"--partitions={PARTITIONS}")
    workers, chance, recoveries = [site.worker(*OPTIONS) for _ in range(3)], random.Random(0), []

    def settle():
        """Until those left share all the partitions, and each has tagged since."""

        def shares():
            held = [worker.partitions() for worker in workers]
            return all(held) and sum(map(len, held)) == len(set().union(*held)) == PARTITIONS

        began = time.monotonic()
        until(shares, DEADLINE)
        for worker in workers:
            before = worker.metric("tagstream_documents_total")
            until(lambda w=worker, n=before: w.metric("tagstream_documents_total") > n, DEADLINE)
        recoveries.append(time.monotonic() - began)

    def take():
        return workers.pop(chance.randrange(len(workers)))

    rounds, size = (5, {"per_second": 1000, "at_least": 100_000}) if LONG else (1, {"per_second": 200})
    for worker in workers:
        worker.wait_until_ready()
    with flowing(site, "documents", document, **size) as sent:
        for _ in range(rounds):
            settle()
            killed, frozen = take(), take()
            killed.process.kill()
            frozen.process.send_signal(signal.SIGSTOP)
            workers.append(site.worker(*OPTIONS))
            settle()
            frozen.process.send_signal(signal.SIGCONT)  # it wakes with partitions that are no longer its own
            workers.append(frozen)
            settle()
            if LONG:
                workers.append(site.worker(*OPTIONS))
            (stopped := workers.pop(0)).process.terminate()
            assert stopped.process.wait(DEADLINE) == 0
        settle()
    until(lambda: is_drained(site))
    report(
        f"{len(sent):,} documents; workers killed, frozen and stopped {rounds} times each, and replaced",
        f"{repeats(site, sent):,} repeated; all at work again within {max(recoveries):.0f} s",
        *(worker.process for worker in workers),
    )


def test_each_method_tags_a_corpus_as_the_command_does_though_a_worker_is_killed(site, reference, tmp_path):
    corpus, models, documents, expected = reference / "corpora/citations/dev.jsonl", [], [], {}
    for method in "chain", "naive-bayes", "bayes-net":
        model, path = tagengine.load(f"citations:{method}"), tmp_path / f"{method}.model"
        type(model)(replace(model.task, name=method), model.decision_list, model.arrays).save(path)
        models.append(f"--model={path}")
        for line in site.run("tag", path, corpus, "--format=jsonl").split("\n")[:-1]:
            message = json.loads(line)
            expected[method, message["id"]] = message
            documents.append(json.dumps({key: message[key] for key in ("id", "task", "text", "meta")}) + "\n")
    random.Random(0).shuffle(documents)
    site.run("topics", "--partitions=4")
    victim, survivor = site.worker(*models), site.worker(*models)
    for worker in victim, survivor:
        worker.until(lambda w=worker: len(w.partitions()) == 2)

    site.run("send", input="".join(documents[:300]))
    victim.until(lambda: victim.metric("tagstream_documents_total"))
    # Frozen first, so that it is certain to die with records waiting in its partitions.
    victim.process.send_signal(signal.SIGSTOP)
    site.run("send", input="".join(documents[300:]))
    victim.process.kill()
    assert site.committed() < len(documents)

    survivor.until(lambda: site.committed() == len(documents))
    assert {(message["task"], message["id"]): message for message in site.results()} == expected
    assert sum(len(message["spans"]) for message in expected.values()) > len(expected) == len(documents)
    assert site.read("rejected") == []
