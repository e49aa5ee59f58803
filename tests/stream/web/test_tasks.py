"""Making and teaching a task, and deciding once, over HTTP."""

import json
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest
from tests.examples import marked, notices
from tests.stream.kafka.harness import until
from tests.stream.web.harness import message

import tagengine

LABELS = ["speaker", "time", "room"]


def unlabelled(examples):
    return [{"id": each.id, "text": each.text} for each in examples]


@pytest.mark.parametrize("name", ["a b/c", "{x}%2F?#é"])
def test_a_task_of_any_name_learns_from_uploads_ahead_of_the_timer(serve, name):
    client, part, examples = serve(retrain_every=600), quote(name, safe=""), notices(8, seed=3)
    task = {"name": name, "labels": LABELS[:2]}
    assert client("/v1/tasks", task) == client("/v1/tasks", task) == task
    assert client.send("/v1/tasks", task | {"labels": ["other"]}).refusal == (409, "conflict")
    assert client(f"/v1/tasks/{part}/labels", {"labels": ["time", "room"]})["labels"] == LABELS
    for queued in (8, 0):
        assert client(f"/v1/tasks/{part}/documents", unlabelled(examples)) == {"sent": 8, "queued": queued}

    right, suggested = {each.id: each for each in examples}, []
    while item := client("/v1/review/claim", {"task": name})["item"]:
        suggested.append(len(item["spans"]))
        client("/v1/feedback", message(right[item["id"]]) | {"task": name})
        until(lambda: client("/v1/models")[name]["learned"] >= min(len(suggested), 4))
    assert (len(suggested), suggested[0]) == (8, 0) and all(suggested[-3:])

    curves, status = client(f"/v1/models/{part}/accuracy"), client("/v1/models")[name]
    assert curves["uploaded"][0]["f1"] == 0 < curves["uploaded"][-1]["f1"]
    assert not curves["audited"] and not status["audited"]
    exported = client.send(f"/v1/models/{part}/export?version={status['live']}").body
    assert tagengine.from_bytes(exported).version == status["live"]
    lines = client.send(f"/v1/tasks/{part}/examples").body.splitlines()
    assert {json.loads(line)["id"] for line in lines} == right.keys()


def test_an_upload_is_whole_or_refused_and_replaces_nothing(client, monkeypatch):
    path = "/v1/tasks/notices/documents"
    for bad in ({"text": 5}, {"text": "Two", "task": "other"}):
        assert client.send(path, [{"text": "One"}, bad]).status == 422
    for text in ("One", "Two"):
        assert client(path, [{"id": "1", "text": text}])["queued"] == 1
    monkeypatch.setattr("tagstream.learning.uploads.QUEUE_LENGTH", 3)
    assert "2 wait already" in client.send(path, [{"text": "Three"}, {"text": "Four"}]).json["detail"]
    assert client("/v1/review")["notices"]["doubtful"] == 2
    for task in ({"name": "..", "labels": ["a"]}, {"name": "a", "labels": []}):
        assert client.send("/v1/tasks", task).status == 422


def test_requests_with_one_key_decide_once_even_on_two_servers(serve):
    one, two = serve(), serve()
    for count, place in enumerate(["pier", "barn"], 1):
        one("/v1/feedback", message(marked(f"Tea on the [room|old {place}]", id=place)))
        one("/v1/models/notices/retrain", {})
        until(lambda count=count: one.task()["learned"] == count)
    with ThreadPoolExecutor(6) as pool:
        replies = list(
            pool.map(lambda each: each("/v1/models/notices/rollback", {"key": "k"}), [one, two] * 3)
        )
    assert replies == replies[:1] * 6
    assert [each["action"] for each in one.task()["history"]].count("pin") == 1
    [group] = one.task()["held"]
    assert (one.task()["learned"], group["corrections"]) == (1, 1)
    first, again = (each("/v1/models/notices/reject", {"key": "k"}) for each in (one, two))
    assert first == again and first["group"] == group["name"]


def test_a_long_document_is_shown_around_what_changes(client):
    filler = "and so on " * 100
    client("/v1/feedback", message(marked(f"{filler}🎉 [room|so] on {filler}", id="long")))
    client("/v1/models/notices/retrain", {})
    until(lambda: client.task()["learned"])
    client("/v1/models/notices/rollback", {})
    [document] = client("/v1/models/notices/changes")["documents"]
    [(passage, field)] = [(each, field) for each in document["passages"] for field in each["after"]]
    assert (passage["text"][field["start"] : field["end"]], field["changed"]) == ("so", True)
    assert len(passage["text"]) < document["length"]
