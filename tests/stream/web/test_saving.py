"""Saves that say what they were based on, repeats, and previews."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from tests.examples import notices
from tests.stream.web.harness import Client, message

import tagengine
from tagstream.web.server import Settings, serving

TEXT = {"task": "notices", "text": "Ada Moreno at 3 pm"}


def fix(label, **fields):
    return TEXT | {"spans": [{"start": 0, "end": 3, "label": label}]} | fields


def standing(client):
    return client("/v1/feedback/standing", TEXT)["standing"]


@pytest.fixture(params=[False, True], ids=["direct", "unread by a trainer"])
def client(request, serve, store):
    store.relays_feedback = request.param
    return serve()


def test_a_save_replaces_only_the_correction_that_it_was_based_on(client):
    assert standing(client) is None
    with ThreadPoolExecutor() as pool:
        saves = [fix(label, based_on=None) for label in ("speaker", "room", "time")]
        replies = pool.map(lambda each: client.send("/v1/feedback", each), saves)
    assert sorted(reply.status for reply in replies) == [200, 409, 409]
    first = standing(client)
    receipt = client("/v1/feedback", TEXT | {"spans": [], "based_on": first["revision"]})
    late = fix("room", based_on=first["revision"])
    assert client.send("/v1/feedback", late).refusal == (409, "conflict")
    client("/v1/feedback/withdraw", receipt)
    assert standing(client) == first
    client("/v1/feedback", TEXT | {"spans": []})  # one that says nothing replaces whatever stands
    assert standing(client)["spans"] == []
    client("/v1/forget", {"id": first["id"]})
    assert standing(client) is None


def test_a_repeat_gets_the_first_receipt_and_replaces_nothing(client):
    save = fix("speaker", based_on=None, save_id="a")
    receipt = client("/v1/feedback", save)
    client("/v1/feedback", fix("room"))
    assert client("/v1/feedback", save) == receipt
    assert standing(client)["spans"][0]["label"] == "room"


def test_a_preview_completes_a_partial_correction_and_refuses_bad_edits(client):
    (example,) = notices(1, seed=5)
    document = {"task": "notices", "text": example.text}
    client("/v1/feedback", message(example) | {"spans": [], "labels": ["room"]})
    found = client("/v1/preview", {"documents": [document], "output": "bibtex"})
    assert {span["label"] for span in found["tagged"][0]["spans"]} == {"speaker", "time"}
    assert (found["output"], bool(found["output_error"])) == (None, True)
    for edit in fix("no such label"), fix("room", text="A"), fix("room", task="other"):
        assert client.send("/v1/preview", {"documents": [document], "edits": [edit]}).status == 422


def test_an_edit_to_a_web_page_is_of_its_visible_text(store):
    page = "<html><body><nav>Home</nav><h1>Nurse</h1><p>Report to the Ward&nbsp;Manager.</p></body></html>"
    with serving(store, {"postings": tagengine.load("postings")}, Settings(port=0)) as address:
        asked = {"documents": [{"text": page}]}
        (part,) = Client(address)("/v1/preview", asked)["parts"]
        start = part["text"].index("Ward")
        edit = part | {"spans": [{"start": start, "end": start + 12, "label": "title"}]}
        (tagged,) = Client(address)("/v1/preview", asked | {"edits": [edit]})["tagged"]
    assert (tagged["text"], tagged["values"]["title"]) == (part["text"], "Ward Manager")


def test_an_edit_to_any_stage_shows_in_the_preview(store):
    models = {name: tagengine.load(name) for name in ("citations", "affiliations")}
    with serving(store, models, Settings(port=0)) as address:
        client = Client(address)
        text = client("/v1/tasks")["manuscript"]["samples"][0].replace(", ", ",\n  ", 12)
        asked = {"documents": [{"task": "manuscript", "text": text}]}
        plain = client("/v1/preview", asked)
        assert plain["tagged"] == [client("/v1/tag", asked["documents"][0])]
        for part in plain["parts"]:
            for span in part["spans"]:
                own, whole = max(each for each in part["anchors"] if each[0] <= span["start"])
                assert text[whole + span["start"] - own] == span["text"][0]
        by_task = {part["task"]: part for part in plain["parts"]}
        assert len(by_task) == 6
        for task, part in by_task.items():
            edit = {"task": task, "text": part["text"], "spans": []}
            edited = client("/v1/preview", asked | {"edits": [edit]})
            assert next(each for each in edited["parts"] if each["id"] == part["id"])["spans"] == []
            assert edited["tagged"] != plain["tagged"]
