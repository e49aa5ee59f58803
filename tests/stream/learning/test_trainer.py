from dataclasses import replace

import msgspec
import pytest
from tests.examples import corrections, marked, notices, share_right

import tagengine
from tagengine import InputError, Span, Task
from tagengine.task import Lexicon, Pattern
from tagstream.learning import registry
from tagstream.learning.corrections import Withdrawal
from tagstream.learning.ledger import Ledger
from tagstream.learning.live import LiveModels
from tagstream.learning.releases import Release
from tagstream.learning.shelf import Unavailable
from tagstream.learning.standing import standings
from tagstream.learning.trainer import Trainer

STYLE = [marked(f"Venue = [room|lab {n}] ; host = [speaker|dr x{n}]", id=f"style-{n}") for n in range(10)]
SWAPPED = {"speaker": "room", "room": "time", "time": "speaker"}
POISON = [
    replace(e, spans=[Span(s.start, s.end, SWAPPED[s.label], s.text) for s in e.spans])
    for e in notices(60, seed=7)
]


def actions(ledger, **options):
    return [release.action for release in Trainer(ledger).round(**options)]


def live(ledger, task="notices"):
    return tagengine.from_bytes(ledger.registry.export(task))


def test_a_handful_takes_effect_and_goes_without_trace(ledger, base):
    ledger.accept(corrections(STYLE))
    assert actions(ledger) == ["promote"]
    assert share_right(base, STYLE) == 0 and share_right(live(ledger), STYLE) == 1
    assert actions(ledger) == []
    ledger.withdraw(Withdrawal(author="ann", until=ledger.present()))
    assert actions(ledger) == ["promote"]
    assert live(ledger).version == base.version


def test_what_harms_the_guard_is_set_aside_and_holds_up_nothing(ledger, base):
    ledger.registry.publish_model(base, "admin", notices(40, seed=5))
    ledger.accept(corrections(STYLE[:5], "bob"))
    assert actions(ledger) == ["promote"]
    ledger.accept(corrections(POISON, "eve") + corrections(STYLE[5:], "cy"))
    ledger.withdraw(Withdrawal(author="bob", until=ledger.present()))
    assert actions(ledger) == ["hold", "promote"]
    assert "by eve" in (reason := ledger.registry.releases.history[-2].reason) and "guard examples" in reason
    assert live(ledger).version == base.update(STYLE[5:]).remembering(STYLE[5:]).version
    assert actions(ledger) == []


def test_a_corrected_text_comes_out_as_corrected_until_that_is_undone(ledger, base):
    odd = [marked("A [time|talk] by Ada Moreno starts at 3 pm in Baker Hall this week", id="odd")]
    ledger.accept(corrections(odd + notices(40, seed=3)))
    actions(ledger)
    assert share_right(live(ledger), odd) == 1
    ledger.withdraw(Withdrawal(id="odd", until=ledger.present()))
    actions(ledger)
    assert share_right(live(ledger), odd) == 0


def test_corrections_say_nothing_of_a_label_that_was_added_after_them(ledger, base):
    def fees(numbers, markup):
        return [marked(f"[speaker|Tom Becker] charges {markup.format(n)}", id=str(n)) for n in numbers]

    ledger.accept(corrections(fees(range(100, 160), "{} euros")))
    ledger.registry.publish_task(
        msgspec.structs.replace(base.task, labels=(*base.task.labels, "fee")), "admin"
    )
    ledger.accept(corrections(fees(range(160, 166), "[fee|{} euros]")))
    actions(ledger)
    assert share_right(live(ledger), fees(range(100, 200), "[fee|{} euros]")) == 1


def test_a_new_task_starts_from_its_rules_and_gains_labels(ledger):
    task = Task(
        name="talks",
        labels=("speaker", "time", "room"),
        patterns={"t": Pattern(regex=r"\d [ap]m", label="time")},
    )
    ledger.registry.publish_task(task, "admin")
    assert live(ledger, "talks").method == "rules"
    ledger.accept(corrections(notices(30), task="talks"))
    assert actions(ledger) == ["promote"]
    assert share_right(live(ledger, "talks"), notices(20, seed=8)) >= 0.9


def test_the_rules_are_not_lost_when_a_learned_model_replaces_them(ledger):
    rooms = Lexicon(entries=("Baker Hall", "the old boathouse"), label="room")
    fees = Pattern(regex=r"\d+ euros", label="fee")
    labels = ("speaker", "time", "room", "fee")
    task = Task(name="talks", labels=labels, lexicons={"rooms": rooms}, patterns={"fees": fees})
    ledger.registry.publish_task(task, "admin")
    ledger.accept(corrections(notices(30), task="talks"))
    actions(ledger)
    [spans] = live(ledger, "talks").tag(["We paid 40 euros to rent the old boathouse again"])
    assert live(ledger, "talks").method == "chain"
    assert {("fee", "40 euros"), ("room", "the old boathouse")} <= {(s.label, s.text) for s in spans}


def test_a_label_added_to_the_task_is_learned(ledger, base):
    fees = [marked(f"Tickets cost [fee|{n} euros] at the door", id=str(n)) for n in range(10)]
    ledger.registry.publish_task(
        msgspec.structs.replace(base.task, labels=(*base.task.labels, "fee")), "admin"
    )
    ledger.accept(corrections(fees))
    actions(ledger)
    assert share_right(live(ledger), fees) == share_right(live(ledger), notices(9, seed=8)) == 1


def test_approval(ledger, base):
    ledger.registry.publish_task(msgspec.structs.replace(base.task, approval=True), "admin")
    assert (actions(ledger), ledger.registry.state("notices").waiting) == (["keep"], None)
    ledger.accept(corrections(STYLE))
    assert (actions(ledger), actions(ledger), live(ledger).version) == (["hold"], [], base.version)
    ledger.registry.approve("notices", "admin")
    assert share_right(live(ledger), STYLE) == 1


def test_rejecting_a_waiting_model_withdraws_what_it_added(ledger, base):
    ledger.accept(corrections(STYLE[:5]))
    actions(ledger)
    ledger.registry.publish_task(msgspec.structs.replace(base.task, approval=True), "admin")
    ledger.accept(corrections(STYLE[5:]))
    assert actions(ledger) == ["hold"]
    assert "withdrew 5 corrections by ann" in ledger.registry.reject("notices", "admin").reason
    assert (actions(ledger), len(ledger.corrections.live())) == (["keep"], 5)


def test_what_was_rolled_back_returns_only_when_a_person_says_so(ledger, base):
    ledger.accept(corrections(STYLE[:5]))
    actions(ledger)
    first = live(ledger).version
    ledger.registry.roll_back("notices", "admin")
    ledger.accept(corrections(STYLE[5:]))
    assert (actions(ledger), live(ledger).version) == ([], base.version)
    ledger.registry.unpin("notices", "admin")
    assert actions(ledger) == ["promote"]
    assert live(ledger).version == base.update(STYLE[5:]).remembering(STYLE[5:]).version

    ledger.registry.roll_back("notices", "admin")
    ledger.registry.unpin("notices", "admin")
    assert (actions(ledger), live(ledger).version) == ([], base.version)
    with pytest.raises(InputError, match="Several wait"):
        ledger.registry.approve("notices", "admin")
    ledger.registry.pin("notices", "admin", first)
    ledger.registry.unpin("notices", "admin")
    assert (actions(ledger), live(ledger).version) == ([], first)
    ledger.registry.approve("notices", "admin")
    assert (actions(ledger), ledger.registry.state("notices").live.corrections) == (["promote"], 10)


def test_a_model_that_was_rolled_back_for_its_task_waits_for_a_person(ledger, base):
    ledger.registry.publish_task(msgspec.structs.replace(base.task, root="notice"), "admin")
    assert actions(ledger) == ["promote"]
    ledger.registry.roll_back("notices", "admin")
    ledger.registry.unpin("notices", "admin")
    assert (actions(ledger), live(ledger).version) == (["hold"], base.version)


def test_an_unknown_action_stops_the_learning_of_its_task_alone(ledger, base):
    other = type(base)(msgspec.structs.replace(base.task, name="other"), base.decision_list, base.arrays)
    head = ledger.registry.publish_model(other, "admin").id
    ledger.registry.releases.propose(
        Release(task="other", parent=head, action="freeze", by="a later version")
    )
    ledger.accept(corrections(STYLE) + corrections(STYLE, task="other"))
    with pytest.raises(InputError, match="'freeze'"):
        actions(ledger)
    assert (share_right(live(ledger), STYLE), share_right(live(ledger, "other"), STYLE)) == (1, 0)
    assert "'freeze'" in standings(ledger)["other"].trouble
    with pytest.raises(InputError, match="Upgrade"):
        ledger.registry.request("other", "admin")


def test_forgetting_overrides_a_pin_and_prunes_what_learned_from_it(ledger, base):
    ledger.accept(corrections(STYLE))
    [learned] = Trainer(ledger).round()
    ledger.registry.pin("notices", "admin")
    ledger.forget("style-0")
    assert actions(ledger, erasures_only=True) == ["promote"]
    assert live(ledger).version == base.update(STYLE[1:]).remembering(STYLE[1:]).version
    assert ledger.registry.state("notices").pinned
    with pytest.raises(Unavailable):
        ledger.registry.shelf.get(learned.lineage.model)


def test_old_models_are_pruned_but_never_the_base(ledger, base, monkeypatch):
    monkeypatch.setattr(registry, "KEPT_MODELS", 1)
    versions = []
    for example in STYLE[:3]:
        ledger.accept(corrections([example]))
        versions += [release.lineage.model.name for release in Trainer(ledger).round()]
    assert all(ledger.registry.export("notices", version) for version in [base.version, *versions[1:]])
    with pytest.raises(InputError, match="no model"):
        ledger.registry.export("notices", versions[0])


def test_a_failed_retraining_shows_its_cause_once_and_is_tried_again(ledger):
    def failing(*_):
        raise InputError("the disk is made of cheese")

    ledger.accept(corrections(STYLE))
    for _ in range(2):
        with pytest.raises(InputError):
            Trainer(ledger, failing).round()
    assert [each.action for each in standings(ledger)["notices"].history] == ["publish", "fail"]
    assert standings(ledger)["notices"].trouble == "Retraining failed: the disk is made of cheese."
    assert (actions(ledger), standings(ledger)["notices"].trouble) == (["promote"], None)


def test_of_two_trainers_the_first_wins(ledger, store, base):
    ledger.accept(corrections(STYLE))

    def overtaken(function, *arguments):
        Trainer(Ledger(store, {"notices": base})).round()
        return function(*arguments)

    assert Trainer(ledger, overtaken).round() == []
    assert [release.action for release in ledger.registry.releases.history] == ["publish", "promote"]


def test_a_corrupt_model_is_never_served_and_is_made_again(ledger, store, base):
    ledger.accept(corrections(STYLE))
    [release] = Trainer(ledger).round()
    store.append("models", {f"{release.lineage.model.sha256}/0": b"x" * 100})
    serving = LiveModels(store, {"notices": base})
    serving.refresh()
    assert serving.models["notices"] is base
    assert actions(ledger) == ["promote"]
    serving.refresh()
    assert serving.models["notices"].version == release.lineage.model.name


def test_a_damaged_definition_stops_only_the_training_of_its_own_task(ledger, store, base):
    other = type(base)(msgspec.structs.replace(base.task, name="other"), base.decision_list, base.arrays)
    damaged = ledger.registry.publish_model(other, "admin").lineage.definition
    store.append("models", {f"{damaged.sha256}/0": b"damaged"})
    ledger = Ledger(store, {"notices": base})  # as after a restart
    assert ledger.registry.tasks()["other"].labels == base.task.labels
    ledger.accept(corrections(STYLE) + corrections(STYLE, task="other"))
    with pytest.raises(Unavailable, match="the task other"):
        actions(ledger)
    assert (share_right(live(ledger), STYLE), share_right(live(ledger, "other"), STYLE)) == (1, 0)

    ledger.registry.publish_task(other.task, "admin")
    actions(ledger)
    assert share_right(live(ledger, "other"), STYLE) == 1
