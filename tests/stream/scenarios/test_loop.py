"""The learning loop from end to end, embedded and on Kafka. Each scenario has a task of its own."""

import json
import random
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cache
from types import SimpleNamespace

import pytest
from tests import cvs
from tests.reviewers import relabelled, shuffled
from tests.stream.scenarios.systems import Embedded, OnKafka, correction
from training.citations.anystyle import aligned

import tagengine
from tagengine import Example, Span
from tagengine.core.bundled import find
from tagengine.evaluation.scores import score
from tagengine.features.decision_list import ALL
from tagengine.formats import read_examples
from tagengine.methods.blank import blank
from tagstream.learning.model_store import ModelStore
from tagstream.learning.releases import Lineage, Release, Releases
from tagstream.learning.review import key_of
from tagstream.learning.state import LearningState
from tagstream.learning.store import now

RETRAIN_EVERY = 1


@pytest.fixture(scope="module", params=["embedded", "kafka"])
def system(request, reference, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "kafka":
        system = OnKafka(folder, RETRAIN_EVERY, request.getfixturevalue("broker"))
    else:
        system = Embedded(folder, RETRAIN_EVERY)
    with closing(system):
        system.start()
        yield system
        for service in list(system.services):
            system.stop(service)


@pytest.fixture(scope="module")
def corpus(reference):
    @cache
    def in_random_order(name, split):
        examples = list(read_examples([reference / "corpora" / name / f"{split}.jsonl"]))
        examples = list({example.text: example for example in examples}.values())
        return random.Random(0).sample(examples, len(examples))

    return in_random_order


@pytest.fixture(scope="module")
def trained(corpus):
    """A model of the first `count` training examples, made once for both forms."""

    @cache
    def train(name, count, method="chain", select=False, **haste):
        examples, features = corpus(name, "train")[:count], None if select else ALL
        model = tagengine.train(examples, name, method, features=features, options=haste)
        # With the usual options again, so that retraining is not hasty too.
        return type(model)(blank(examples, find(name), method).task, model.decision_list, model.arrays)

    return train


def served_f1(system, task, examples):
    tagged = system.tag(task, [example.text for example in examples])
    found = [[Span(s["start"], s["end"], s["label"]) for s in message["spans"]] for message in tagged]
    return score(examples, found).overall.f1


def served_version(system, task):
    return system.tag(task, ["University of Oslo, Norway"])[0]["model"]


@pytest.mark.parametrize("method", ["chain", "naive-bayes", "bayes-net"])
def test_corrections_make_a_new_version_which_is_swapped_in_while_documents_flow(
    system, corpus, trained, method
):
    task, examples = f"swap-{method}", corpus("affiliations", "train")
    first = system.publish(task, trained("affiliations", 30, method))
    texts, versions, done = [example.text for example in examples[-5:]], [], threading.Event()

    def flow():
        while not done.wait(0.05):
            versions.extend(message["model"] for message in system.tag(task, texts))

    with ThreadPoolExecutor() as pool:
        flowing = pool.submit(flow)
        try:
            system.until(lambda: versions or flowing.done())
            decision = system.teach(task, examples[30:130])
            second = system.served(task)
            system.until(lambda: versions[-len(texts) :] == [second] * len(texts) or flowing.done())
        finally:
            done.set()
        flowing.result()  # raises if a document did not come back

    assert (decision.action, decision.lineage.corrections) == ("promote", 100)
    assert second != first
    assert list(dict.fromkeys(versions)) == [first, second]
    system.run("models", "export", task, "--out", system.folder / "exported.model")
    exported = tagengine.load(system.folder / "exported.model")
    assert (exported.method, exported.version) == (method, second)


def test_a_model_fed_corrections_ends_as_good_as_one_trained_on_all_at_once(system, corpus, trained):
    dev = corpus("affiliations", "dev")
    system.publish("learning", trained("affiliations", 100, select=True))
    before = served_f1(system, "learning", dev)
    assert system.teach("learning", corpus("affiliations", "train")[100:1100]).action == "promote"
    at_once = trained("affiliations", 1100)
    target = score(dev, at_once.tag([example.text for example in dev])).overall.f1
    after = served_f1(system, "learning", dev)
    print(f"F1 {before:.1f}, then {after:.1f}; trained at once, {target:.1f}")
    assert before < target - 1.5 < after


def test_a_new_style_is_learned_and_the_old_is_not_forgotten(system, corpus, trained, reference):
    styles, dev = aligned(reference), corpus("citations", "dev")
    random.Random(0).shuffle(styles)
    system.publish("styles", trained("citations", None, epochs=3))
    before = [served_f1(system, "styles", examples) for examples in (styles[300:], dev)]
    assert system.teach("styles", styles[:300]).action == "promote"
    after = [served_f1(system, "styles", examples) for examples in (styles[300:], dev)]
    print(f"F1 on the new style and on the old: {before}, then {after}")
    assert after[0] > before[0]
    assert after[1] > before[1] - 1


def test_careless_work_and_a_new_convention_wait_for_a_person_and_hold_up_nothing(system, corpus):
    task, examples, dev = "screened", corpus("affiliations", "train"), corpus("affiliations", "dev")
    system.publish(task, tagengine.load("affiliations"))
    before = served_f1(system, task, dev)
    batches = [
        shuffled(examples[:60]),
        relabelled(examples[60:460], department="institution"),
        examples[460:560],
    ]
    system.run("models", "pin", task)
    for batch in batches:
        system.send(task, batch, "kim")
    system.run("models", "unpin", task)
    [answer] = system.run("models", "retrain", task, "--wait").splitlines()
    assert "60 corrections by kim" in answer and "400 corrections by kim (department → institution" in answer
    assert system.served(task) and served_f1(system, task, dev) > before - 0.7

    careless, convention = json.loads(system.run("models", task, "--json"))[0]["held"]
    assert f"Held: {convention['name']}, 400 corrections" in system.run("models", task)
    assert convention["examples"][0]["old"] == "department"
    system.run("models", "reject", task, careless["name"])
    system.run("models", "approve", task)
    assert system.served(task) and served_f1(system, task, relabelled(dev, department="institution")) > 88
    assert system.run("models", "retrain", task, "--wait") == "refuse: There is nothing new to learn.\n"


def test_a_clock_that_is_ahead_outlives_neither_a_later_correction_nor_an_erasure(system, trained):
    task, soon = "clocks", now() + 300_000
    system.publish(task, trained("affiliations", 30))
    early = [{"id": id, "task": task, "text": f"Oslo {id}", "spans": [], "author": "early"} for id in "ab"]
    with system.not_reading_feedback():
        system.submit([each | {"timestamp": soon} for each in early], clock=soon)
        system.run("forget", "a")
        system.submit([early[1] | {"author": "late"}])
    system.correct(task, [Example("Oslo c", [], "c")])
    system.run("models", "retrain", task, "--wait")
    counted = map(json.loads, system.run("feedback", "export", "--task", task).splitlines())
    assert [(each["id"], each["author"]) for each in counted] == [("b", "late"), ("c", "reviewer")]


def test_a_forgotten_document_leaves_the_corrections_the_queue_the_models_and_the_disk(system, trained):
    planted, task = "Zyxwv Qujor", "erasure"
    texts = {"planted": f"{planted} ?? 7 q, xx", "other": "Oslo University, Norway"}
    examples = [Example(text, [Span(0, 4, "city")], id) for id, text in texts.items()]

    def on_disk():
        # In another process: closing a file here would drop this process's SQLite locks on it.
        status = subprocess.call(
            ["grep", "-qsF", planted, *system.erasable_files()], stdin=subprocess.DEVNULL
        )
        return {0: True, 1: False}.get(status)  # or else the broker replaced a segment meanwhile

    def in_logs():
        logs = ("examples", "review", "models", "releases")
        values = ((log, record.value or b"") for log in logs for record in system.learning.store.read(log))
        return {log for log, value in values if planted.encode() in value}

    system.publish(task, trained("affiliations", 30))
    system.tag_documents([{"id": "planted", "task": task, "text": texts["planted"]}])
    system.until(lambda: in_logs() == {"review"})
    asleep = LearningState(
        system.learning.store, {}
    )  # reads the sample now, and nothing more until it is erased
    assert any(planted in item.text for item in asleep.queue.catch_up().items.values())
    tainted = system.teach(task, examples).lineage.model
    assert in_logs() == {"examples", "review"}
    assert on_disk()
    system.run("models", "pin", task)

    assert "the pin gave way" in system.run("forget", "planted")
    assert system.served(task) == served_version(system, task) != tainted.name
    assert system.state(task).live.corrections == 1
    exported = system.run("feedback", "export", "--task", task)
    assert planted not in exported
    assert texts["other"] in exported
    system.tag_documents([{"id": id, "task": task, "text": texts["planted"]} for id in ("planted", "copy")])
    if isinstance(system, OnKafka):
        system.hasten_compaction()
    system.until(lambda: on_disk() is False)
    assert in_logs() == set()
    if isinstance(system, OnKafka):
        key = key_of(task, "planted")
        system.until(lambda: all(record.key != key for record in system.learning.store.read("review")))
    for late in (asleep, LearningState(system.learning.store, {})):
        while item := late.queue.claim("kim", task):
            assert planted not in item.text
            late.queue.skip("kim", task, item.id)
        assert planted not in repr([late.queue.items, late.corrections.kept])
    assert in_logs() == set()
    chunks = [r.value for r in system.learning.store.read("models") if r.key.startswith(tainted.sha256)]
    assert not any(chunks[-tainted.chunks :])


def test_a_new_tagger_starts_on_the_live_model(system, trained):
    bundled = served_version(system, "citations")
    live = system.publish("citations", trained("citations", 30))
    system.replace_taggers()
    assert served_version(system, "citations") == live != bundled


def test_a_model_with_a_corrupt_chunk_is_never_used(system, trained):
    task, store, better = "corruption", system.learning.store, trained("affiliations", 100, select=True)
    first = system.publish(task, trained("affiliations", 30))

    def append_damaged(log, records):
        key, value = next(iter(records.items()))
        return store.append(log, records | {key: value[:-1] + bytes([value[-1] ^ 1])})

    file = ModelStore(SimpleNamespace(append=append_damaged)).put(better.version, better.to_bytes())
    state = system.state(task)
    lineage = Lineage(file, file, state.definition)
    assert Releases(store).propose(
        Release(task=task, parent=state.head, action="publish", by="test", lineage=lineage)
    )
    system.until(lambda: system.taggers[0].metric("tagstream_model_load_failures_total", task=task))
    assert served_version(system, task) == first

    assert system.publish(task, better) == served_version(system, task) != first


def test_a_pipeline_of_toml_and_examples_is_trained_published_run_and_corrected(system):
    for name, examples in reversed(cvs.examples(40).items()):
        toml, data, model = (system.folder / f"{name}.{suffix}" for suffix in ("toml", "jsonl", "model"))
        toml.write_text(cvs.TOML[name])
        data.write_text("\n".join(json.dumps(correction(name, example)) for example in examples))
        system.run("train", data, "--task", toml, "--features=all", "--out", model)
        system.run("models", "publish", model)
        system.served(name)

    def tagged():
        return system.tag("cv", [cvs.CV])[0]

    def learned(message):
        system.submit([message])
        system.until(lambda: system.state(message["task"]).live.corrections == 1)
        system.served(message["task"])

    first = tagged()
    assert first["xml"] == cvs.XML
    job = first["stages"][-1]
    learned(job | {"spans": [span for span in job["spans"] if span["label"] != "role"]})
    assert tagged()["xml"] == cvs.XML.replace("<role>Driver</role>", "Driver")
    system.run("models", "rollback", "job")
    system.served("job")
    assert tagged()["xml"] == cvs.XML

    name, jobs = first["spans"]
    second_job = {"start": job["start"], "end": jobs["end"], "label": "jobs"}
    learned(first | {"spans": [name, second_job]})
    assert [each["role"] for each in tagged()["values"]["jobs"][0]["job"]] == [["Driver"]]
    queued = system.learning.queue.catch_up().items.values()
    assert ("job-list", job["text"], first["id"]) in {(item.task, item.text, item.part_of) for item in queued}

    (toml := system.folder / "job.toml").write_text('stages.role = "cv"')
    with pytest.raises(AssertionError, match="cycle: job → cv → job-list → job"):
        system.run("models", "publish", toml)
