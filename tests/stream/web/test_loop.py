import threading
from concurrent.futures import ThreadPoolExecutor

import msgspec
from lxml import etree
from tests.examples import marked, notices
from tests.stream.kafka.harness import until
from tests.stream.web.harness import message

from tagengine import InputError
from tagstream.learning.retraining import Retraining
from tagstream.learning.state import LearningState

NEW = message(marked("Join [speaker|Quillon Zarathel] beside [room|the old pier] at [time|noon]", id="new"))


def retrained(client):
    before = len(client.task()["history"])
    client("/v1/models/notices/retrain", b"")
    until(lambda: any(each["by"] == "trainer" for each in client.task()["history"][before:]))
    return client.task()


def test_retrain_roll_back_and_unpin(client, model):
    client("/v1/feedback", NEW)
    task = retrained(client)
    assert (task["corrections"], task["learned"], task["history"][-1]["action"]) == (1, 1, "promote")
    assert client("/v1/tag", NEW)["model"] == task["live"] != model.version
    assert client("/v1/models/notices/rollback", {})["model"] == model.version
    assert client("/v1/tag", NEW)["model"] == model.version and client.task()["pinned"]
    assert client.send("/v1/models/notices/retrain", {}).refusal == (409, "conflict")
    client("/v1/models/notices/pin", {"version": task["live"]})
    client("/v1/models/notices/unpin", {})
    assert (client.task()["live"], client.task()["pinned"]) == (task["live"], False)
    assert client.send("/v1/models/other/pin", {}).refusal == (404, "unknown_task")


def test_a_model_waits_for_approval(store, model, serve):
    LearningState(store, {"notices": model}).publisher.publish_task(
        msgspec.structs.replace(model.task, approval=True), "a"
    )
    client = serve(retrain_every=0.1)
    client("/v1/feedback", NEW)
    waiting = until(lambda: client.task()["waiting"])
    assert client.send("/v1/models/notices/approve", {"version": "other"}).status == 409
    client.send("/v1/models/notices/approve", {"version": waiting})
    assert client("/v1/tag", NEW)["model"] == waiting != model.version


def test_feedback_in_a_batch(client, store):
    typo = NEW | {"spans": [{"start": 0, "end": 4, "label": "spaeker"}]}
    revisions = [NEW | {"spans": [{"start": 0, "end": end, "label": "room"}]} for end in range(1, 21)]
    rejected, not_an_object, *accepted = client("/v1/feedback", [typo, 5, *revisions])
    assert rejected["reason"] == "unknown_label" and "speaker" in rejected["detail"]
    assert not_an_object["reason"] == "invalid_correction"
    assert {each["id"] for each in accepted} == {"new"}
    assert [each.spans for each in LearningState(store, {}).corrections.catch_up().live()] == [
        ((0, 20, "room"),)
    ]
    assert etree.fromstring(client.send("/v1/feedback?format=xml", NEW).body).tag == "accepted"
    assert client.send("/v1/feedback", typo).status == 422


def test_a_reviewer_undoes_only_their_own(guarded):
    one, two, root = map(guarded.named, ("one", "two", "root"))
    first, second = one("/v1/feedback", NEW), one("/v1/feedback", NEW | {"spans": []})
    assert two.send("/v1/feedback/withdraw", second).refusal == (403, "forbidden")
    assert two("/v1/feedback/withdraw", {"id": "new"}) == {"withdrawn": 0}
    assert one("/v1/feedback/withdraw", second) == {"withdrawn": 1}
    assert one.task()["corrections"] == 1
    for everything in ({}, {"task": "notices"}, {"idd": "new"}):
        assert root.send("/v1/feedback/withdraw", everything).status == 422
    assert root("/v1/feedback/withdraw", {"author": first["author"]}) == {"withdrawn": 1}
    assert one.task()["corrections"] == 0
    one("/v1/feedback", NEW)
    assert one.task()["corrections"] == 1


def test_review_from_claim_to_audited_accuracy(guarded, model):
    one, two = guarded.named("one"), guarded.named("two")
    one("/v1/tag", [message(example) for example in notices(3, seed=5)])
    assert one("/v1/review") == {"notices": {"doubtful": 0, "audit": 3}}
    first = one("/v1/review/claim", {})["item"]
    second = one("/v1/review/claim", {"besides": [first]})["item"]
    third = two("/v1/review/claim", {"task": "notices"})["item"]
    assert len({first["id"], second["id"], third["id"]}) == 3
    one("/v1/feedback", first)
    one("/v1/review/skip", second)
    assert one("/v1/review/claim", {}) == {"item": None}
    assert two("/v1/review/claim", {"besides": [third]})["item"] == second
    assert one.task()["audited"] == {
        model.version: {"documents": 1, "precision": 100, "recall": 100, "f1": 100}
    }


def test_forget_erases_the_text_and_the_model(guarded, model, tmp_path):
    root = guarded.named("root")

    def is_on_disk():
        return any(b"Zarathel" in file.read_bytes() for file in tmp_path.iterdir())

    root("/v1/tag", NEW)
    root("/v1/feedback", NEW)
    learned = retrained(root)["live"]
    root("/v1/models/notices/pin", {})
    assert is_on_disk()
    reply = root("/v1/forget", {"id": "new"})
    assert (reply["erased"], reply["retrained"], reply["finished"]) == (1, ["notices"], True)
    assert f"notices: the pin gave way, and now holds {model.version}." in reply["report"]
    assert not is_on_disk()
    assert root.task()["live"] == model.version and learned not in root.task()["kept"]
    root("/v1/tag", [NEW, NEW | {"id": "a copy"}])
    assert root("/v1/review/claim", {}) == {"item": None} and not is_on_disk()


def test_forget_claims_no_retraining_that_failed(guarded, monkeypatch):
    def fail(_):
        raise InputError("There is no memory left.")

    root = guarded.named("root")
    root("/v1/feedback", NEW)
    learned = retrained(root)["live"]
    with monkeypatch.context() as patch:
        for step in ("erase", "decide"):
            patch.setattr(Retraining, step, fail)
        reply = root("/v1/forget", {"id": "new"})
    assert (reply["finished"], reply["retrained"]) == (False, [])
    assert reply["problems"] == ["There is no memory left."]
    assert f"notices: {learned} has learned erased text, and is still live." in reply["report"]
    assert root("/v1/forget", {"id": "new"})["finished"] and root.task()["live"] != learned


def test_a_full_disk_is_never_acknowledged_and_tagging_goes_on(guarded, store):
    one, long = guarded.named("one"), NEW | {"text": NEW["text"] + " and so on" * 2000}
    with store._transaction() as database:
        database.execute("PRAGMA max_page_count = 1")  # no more than it has
    assert one("/v1/tag", long)["id"] == "new"
    reply = one.send("/v1/feedback", [long])
    assert reply.refusal == (503, "store_unavailable") and "disk is full" in reply.json["detail"]
    assert one("/v1/tag", long)["id"] == "new" and one.task()["corrections"] == 0
    with store._transaction() as database:
        database.execute("PRAGMA max_page_count = 100000")
    one("/v1/feedback", long)
    assert one.task()["corrections"] == 1


def test_a_stuck_store_holds_up_neither_tagging_nor_probes(guarded, store, monkeypatch):
    one, stuck, free, append = guarded.named("one"), threading.Event(), threading.Event(), store.append
    monkeypatch.setattr(store, "append", lambda *record: (stuck.set(), free.wait(), append(*record))[-1])
    with ThreadPoolExecutor(12) as pool:
        pending = [pool.submit(one, "/v1/feedback", NEW) for _ in range(12)]
        try:
            assert stuck.wait(60)
            assert one.send("/v1/tag", NEW).status == one.send("/readyz").status == 200
            assert not any(reply.done() for reply in pending)
        finally:
            free.set()
    assert all(reply.result()["id"] == "new" for reply in pending)
