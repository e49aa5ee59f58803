"""feedback, models and forget on the SQLite form, as a user runs them."""

import getpass
import json
import sqlite3
import subprocess
import threading
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner
from tests.stream.kafka.harness import until

import tagengine
from tagengine import Example, Span
from tagengine.core.bundled import superseded
from tagstream.cli import main
from tagstream.embedded.store import SqliteStore
from tagstream.learning.state import LearningState
from tagstream.learning.trainer import Trainer

TRIPS = "".join(
    f"<who>{who}</who> went to <city>{city}</city> today\n"
    for who in ("Ana", "Bo", "Chidi")
    for city in ("Oslo", "Lima", "Accra")
)
TASK = 'labels = ["who", "city"]\n'


@pytest.fixture(autouse=True)
def learning(tmp_path, monkeypatch):
    """The trainer's view of a data folder in which a model of trips is live."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TAGSTREAM_MODEL", "trips.model")
    Path("trips.txt").write_text(TRIPS)
    run("train trips.txt --out trips.model")
    run("models publish trips.model --author ops")
    with closing(SqliteStore(Path("tagstream-data"))) as store:
        yield LearningState(store, {})


def run(line, status=0):
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def record(id, text=None, label="who", **more):
    text = text or f"Dara flew to Pune with {id}"
    return json.dumps({"id": id, "text": text, "spans": [{"start": 0, "end": 4, "label": label}], **more})


def send(*lines, status=0):
    Path("sent.jsonl").write_text("\n".join(lines))
    return run("feedback sent.jsonl --task trips", status)


def exported(options=""):
    return {
        each["id"]: each for each in map(json.loads, run(f"feedback export {options}").stdout.splitlines())
    }


def facts(task="trips"):
    return json.loads(run(f"models {task} --json").stdout)[0]


def learn(learning, *lines):
    send(*lines)
    return Trainer(learning).round()[-1].lineage.model.name


def test_bad_records_are_named_and_the_good_ones_sent():
    lines = (
        record("a"),
        "{oops",
        record("b", label="woh"),
        record("c", text="x"),
        record("d", task="no"),
        "[]",
    )
    report = send(*lines, record("e"), status=1).stderr
    for line, cause in enumerate(
        ["broken JSON", "nearest are who", "outside the text", "one of: trips", "object"], 2
    ):
        assert any(f"sent.jsonl, line {line}: " in each and cause in each for each in report.splitlines())
    assert "Sent 2 corrections" in report and "5 bad records" in report
    assert exported().keys() == {"a", "e"}


@pytest.mark.parametrize(
    "content",
    [
        "<who>Ana</who> left\n<woh>Bo</woh> left\n<who>Cy</who> left\n",
        "\ufeff<who>Ana</who> left\r\n<who>Bo</city> left\r\n\r\n<who>Cy</who> left",
        "<documents><d><who>Ana</who> left</d>\n<d><woh>Bo</woh></d><d><who>Cy</who> left</d></documents>",
    ],
)
def test_every_format_reads_on_past_a_bad_record(content):
    Path("mixed").write_bytes(content.encode())
    assert "mixed, line 2: " in run("feedback send mixed --task trips", 1).stderr
    assert {each["text"] for each in exported().values()} == {"Ana left", "Cy left"}


def test_a_file_that_breaks_off_says_so():
    Path("cut.xml").write_text("<documents><d><who>Ana</who> left</d>\n<d><who>Bo")
    assert "rest of the file was not read" in run("feedback cut.xml --task trips", 1).stderr
    assert len(exported()) == 1


def test_a_missing_or_unknown_task_is_explained():
    assert "give --task (trips)" in run("feedback trips.txt", 1).stderr
    for line in ("feedback trips.txt --task trip", "feedback list --task trip", "models trip"):
        assert "The tasks are: trips" in run(line, 1).stderr


def test_lines_keep_their_origin_and_the_later_one_wins():
    revisions = [record(f"b{number % 3}", text="Dara left", author=f"take {number}") for number in range(20)]
    send(record("a", author="kim", timestamp="2024-05-01T00:00:00Z"), *revisions)
    a, b = exported().values()
    assert (a["author"], a["timestamp"]) == ("kim", 1714521600000)
    assert (b["id"], b["author"]) == ("b1", "take 19")
    send(record("c"))
    assert exported()["c"]["author"] == getpass.getuser()


def test_an_export_can_be_trained_on_and_sent_again():
    run("feedback trips.txt --task trips")
    run("feedback export --out all.jsonl")
    before = exported()
    assert "from 9 examples" in run("train all.jsonl --out again.model").stderr
    run("feedback all.jsonl")
    assert exported() == before
    run("feedback withdraw --all")
    assert "earlier withdrawal: 9" in run("feedback all.jsonl").stderr


@pytest.mark.parametrize(
    ("options", "gone"),
    [
        ("--id a --id c", "ac"),
        ("--author kim", "ab"),
        ("--until 2024-05-02", "ab"),
        ("--until 2024-05-02T23:30:00", "ab"),
        ("--until 2024-05-02T23:30+02:00", "a"),
        ("--since 2024-05-02 --author kim", "b"),
        ("--all --task trips", "abc"),
    ],
)
def test_withdraw_takes_what_the_same_options_select(options, gone):
    send(
        record("a", author="kim", timestamp="2024-05-01T10:00:00Z"),
        record("b", author="kim", timestamp="2024-05-02T23:30:00.5Z"),
        record("c", author="lou", timestamp="2024-05-03T00:00:00Z"),
    )
    assert exported(options.replace("--all", "")).keys() == set(gone)
    assert f"Withdrew {len(gone)} " in run(f"feedback withdraw {options}").stderr
    assert exported().keys() == set("abc") - set(gone)


@pytest.mark.parametrize(
    "options", ["", "--task trips", "--since soon", "--since 2024-05-02 --until 2024-05-01"]
)
def test_withdraw_refuses_what_was_surely_not_meant(options):
    send(record("a"))
    run(f"feedback withdraw {options}", 2)
    assert exported()


def test_a_withdrawal_spares_later_corrections():
    run("feedback withdraw --until 2999-01-01")
    send(record("a"))
    assert exported()


def test_users_text_is_shown_inert():
    hostile = "[red]\x1b]0;x\x07\x9b2J\u202e\n"
    listed = send(record(hostile, text=f"Dara {hostile}", author=hostile)) and run("feedback list").stdout
    run("models pin trips --author [red]\x1b[2J")
    for shown in (listed, run("models").stdout):
        assert "[red]" in shown and shown.replace("\n", "").isprintable()
    assert len(listed.splitlines()) == 2


def test_history_rollback_pin_and_export(learning):
    base = facts()["live"]
    run("models publish trips.model --guard trips.txt --author ops")
    learned = learn(learning, record("a"))
    [promotion] = [line for line in run("models").stdout.splitlines() if "promote" in line]
    assert promotion.split()[2:5] == [learned, "live", "trainer"] and "on 9 guard examples" in promotion

    run("models rollback trips --author kim")
    assert (facts()["live"], facts()["pinned"], facts()["history"][-1]["by"]) == (base, True, "kim")
    assert "Unpin it first" in run("models retrain trips", 1).stderr
    run(f"models export trips {learned} --out old.model")
    assert tagengine.load("old.model").version == learned
    assert base in run("models export trips nothing --out old.model", 1).stderr
    run(f"models pin trips {learned}")
    run("models unpin trips")
    assert (facts()["live"], facts()["pinned"]) == (learned, False)


def test_publishing_under_another_name_and_publishing_a_task(learning):
    run("models publish trips.model --task tours")
    run("models export tours --out tours.model")
    assert tagengine.load("tours.model").task.name == "tours"
    Path("trips.toml").write_text('labels = ["who", "city", "day"]')
    send(record("a", label="day"), status=1)
    assert "Changed labels: added day." in run("models publish trips.toml").stderr
    send(record("a", label="day"))
    assert "not a usable model" in run("models publish trips.txt", 1).stderr


def test_only_the_keys_given_change(learning, monkeypatch):
    monkeypatch.setenv("TAGSTREAM_MODEL", "postings")
    before = tagengine.load("postings").task
    Path("more.toml").write_text(f'name = "postings"\nlabels = {json.dumps([*before.labels, "shift"])}')
    assert "postings: Changed labels: added shift. The trainer" in run("models publish more.toml").stderr
    assert "Nothing changes" in run("models publish more.toml").stderr
    Trainer(learning).round()
    after = tagengine.from_bytes(learning.registry.export("postings")).task
    assert (after.root, after.html, after.split, after.labels[-1]) == ("posting", True, before.split, "shift")

    Path("postings.toml").write_text('labels = ["shift"]')
    assert "keeps these labels too: title," in run("models publish postings.toml").stderr
    Path("postings.toml").write_text('html = false\n[patterns.shift]\nregex = "nights"')
    report = run("models publish postings.toml").stderr
    assert "patterns: added shift; html: false, was true." in report and "keeps its own patterns" in report
    Path("postings.toml").write_text("patterns.shift = false")
    assert "Changed patterns: removed shift." in run("models publish postings.toml").stderr
    Trainer(learning).round()
    assert not tagengine.from_bytes(learning.registry.export("postings")).task.html


@pytest.mark.parametrize("name", ["trips", "new"])
@pytest.mark.parametrize(
    "key",
    [
        'features = ["tokn"]',
        'features = ["lexicon:tokn"]',
        'method = "tokn"',
        "options.tokn = 1",
        'methods.tokn.tokenizer = "fine"',
        "methods.bayes-net.options.tokn = 1",
    ],
)
def test_a_task_that_could_not_be_trained_is_refused(learning, name, key):
    Path(f"{name}.toml").write_text(TASK + key)
    assert "tokn" in run(f"models publish {name}.toml", 1).stderr
    assert {each.action for each in learning.registry.releases.catch_up().history} == {"publish"}
    assert list(learning.registry.tasks()) == ["trips"]


def test_retrain_waits_for_the_decision_and_approve_makes_it_live(learning):
    Path("trips.toml").write_text(TASK + "approval = true")
    run("models publish trips.toml")
    Trainer(learning).round()
    send(record("a"))
    assert "No decision within 0 s" in run("models retrain trips --wait --timeout 0", 1).stderr
    learning.registry.releases.catch_up()
    Trainer(learning).round()
    send(record("b", text="Emil flew to Graz"))

    stopping = threading.Event()
    trainer = threading.Thread(target=Trainer(learning).run, args=(3600, stopping))
    trainer.start()
    try:
        decision = run("models retrain trips --wait --timeout 60").stdout
    finally:
        stopping.set()
        trainer.join()
    waiting = facts()["waiting"]
    assert decision.startswith(
        f"hold {waiting}: Retrained with 2 new corrections. There was nothing to judge it by."
    )
    run("models approve trips")
    assert (facts()["live"], facts()["waiting"]) == (waiting, None)


def test_forget_erases_the_text_and_says_what_gave_way(learning):
    Path("trips.toml").write_text(TASK + "approval = true")
    learn(learning, record("secret", text="Dara Zyxwvut flew to Pune"))
    run("models publish trips.toml")
    Trainer(learning).round()
    waiting = learn(learning, record("b", text="Emil flew to Graz"))
    assert f"{waiting}, which was waiting" in run("forget b").stdout
    run("models pin trips")
    tainted = facts()["live"]
    assert b"Zyxwvut" in stored()

    report = run("forget secret unknown").stdout
    assert "secret: erased 1 correction" in report and "unknown: no correction" in report
    assert f"{facts()['live']} is live in place of {tainted}" in report
    assert "the pin gave way" in report and "approval gave way" in report and "Pruned 0" not in report
    assert facts()["kept"] == [facts()["base"]] and b"Zyxwvut" not in stored()


def test_forget_does_not_claim_success_while_a_reader_keeps_the_text_in_the_files(learning, monkeypatch):
    monkeypatch.setattr("tagstream.cli.forget.PURGE_SECONDS", 0)
    send(record("secret", text="Dara Zyxwvut flew to Pune"))
    stopping = threading.Event()
    trainer = threading.Thread(target=Trainer(learning).run, args=(3600, stopping))
    with closing(sqlite3.connect("tagstream-data/tagstream.sqlite")) as reader:
        rows = reader.execute("SELECT * FROM records")
        assert "another program is reading" in run("forget secret", 1).stderr
        trainer.start()
        rows.close()
        try:
            until(lambda: subprocess.call(["grep", "-rqs", "Zyxwvut", "tagstream-data"]) == 1)
        finally:
            stopping.set()
            trainer.join()


def stored():
    return b"".join(path.read_bytes() for path in Path("tagstream-data").iterdir())


def test_a_mistyped_data_dir_takes_no_corrections():
    assert "does not exist" in run("feedback trips.txt --task trips --data-dir typo", 1).stderr
    assert not Path("typo").exists()


def test_a_better_bundled_model_is_announced_and_adopted_with_the_corrections(learning, monkeypatch):
    monkeypatch.setenv("TAGSTREAM_MODEL", "affiliations")
    bundled = tagengine.load_model("affiliations")
    earlier = tagengine.train([Example("Oslo", [Span(0, 4, "city")])], bundled.task)
    learning.publisher.publish_model(earlier, "ops")
    Path("one.jsonl").write_text(record("a", "Dara, Pune", "institution", task="affiliations"))
    run("feedback one.jsonl")
    Trainer(learning).round()
    before = learning.registry.state("affiliations").live
    assert "Nothing changes" in run("models upgrade affiliations").output  # the base is the user's own

    monkeypatch.setattr("tagengine.core.bundled.superseded", lambda name: {earlier.version: "chain"})
    assert "tagstream models upgrade affiliations" in run("models list affiliations").output
    run("models upgrade affiliations")
    model, state = learning.registry.live_model("affiliations"), learning.registry.state("affiliations")
    assert (state.live.base.name, state.live.corrections) == (bundled.version, 1)
    assert [span.text for span in model.tag(["Dara, Pune"])[0]] == ["Dara"]
    assert "better" not in run("models list affiliations").output

    run("models rollback affiliations")
    learning.registry.releases.catch_up()
    assert learning.registry.state("affiliations").live.model == before.model


@pytest.mark.parametrize("task", ["citations", "affiliations"])
def test_no_bundled_model_is_listed_as_superseded(task):
    for version, method in superseded(task).items():
        assert tagengine.load_model(f"{task}:{method}").version != version
