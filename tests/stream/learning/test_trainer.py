from dataclasses import replace

import msgspec
import pytest
from tests.examples import corrections, marked, notices, share_right

import tagengine
from tagengine import InputError, Span, Task
from tagengine.core.task import Lexicon, Pattern
from tagstream.learning import registry
from tagstream.learning.corrections import Withdrawal
from tagstream.learning.live import LiveModels
from tagstream.learning.model_store import Unavailable
from tagstream.learning.releases import Release
from tagstream.learning.state import LearningState
from tagstream.learning.status import statuses
from tagstream.learning.trainer import Trainer

STYLE = [marked(f"Venue = [room|lab {n}] ; host = [speaker|dr x{n}]", id=f"style-{n}") for n in range(10)]
SWAPPED = {"speaker": "room", "room": "time", "time": "speaker"}
POISON = [
    replace(e, spans=[Span(s.start, s.end, SWAPPED[s.label], s.text) for s in e.spans])
    for e in notices(60, seed=7)
]


def actions(learning, **options):
    return [release.action for release in Trainer(learning).round(**options)]


def live(learning, task="notices"):
    return tagengine.from_bytes(learning.registry.export(task))


def test_a_handful_takes_effect_and_goes_without_trace(learning, base):
    learning.accept(corrections(STYLE))
    assert actions(learning) == ["promote"]
    assert share_right(base, STYLE) == 0 and share_right(live(learning), STYLE) == 1
    assert actions(learning) == []
    learning.withdraw(Withdrawal(author="ann", until=learning.present()))
    assert actions(learning) == ["promote"]
    assert live(learning).version == base.version


def test_what_harms_the_guard_is_set_aside_and_holds_up_nothing(learning, base):
    learning.publisher.publish_model(base, "admin", notices(40, seed=5))
    learning.accept(corrections(STYLE[:5], "bob"))
    assert actions(learning) == ["promote"]
    learning.accept(corrections(POISON, "eve") + corrections(STYLE[5:], "cy"))
    learning.withdraw(Withdrawal(author="bob", until=learning.present()))
    assert actions(learning) == ["hold", "promote"]
    assert (
        "by eve" in (reason := learning.registry.releases.history[-2].reason) and "guard examples" in reason
    )
    assert live(learning).version == base.update(STYLE[5:]).remembering(STYLE[5:]).version
    assert actions(learning) == []


def test_a_corrected_text_comes_out_as_corrected_until_that_is_undone(learning, base):
    odd = [marked("A [time|talk] by Ada Moreno starts at 3 pm in Baker Hall this week", id="odd")]
    learning.accept(corrections(odd + notices(40, seed=3)))
    actions(learning)
    assert share_right(live(learning), odd) == 1
    learning.withdraw(Withdrawal(id="odd", until=learning.present()))
    actions(learning)
    assert share_right(live(learning), odd) == 0


def test_corrections_say_nothing_of_a_label_that_was_added_after_them(learning, base):
    def fees(numbers, markup):
        return [marked(f"[speaker|Tom Becker] charges {markup.format(n)}", id=str(n)) for n in numbers]

    learning.accept(corrections(fees(range(100, 160), "{} euros")))
    learning.publisher.publish_task(
        msgspec.structs.replace(base.task, labels=(*base.task.labels, "fee")), "admin"
    )
    learning.accept(corrections(fees(range(160, 166), "[fee|{} euros]")))
    actions(learning)
    assert share_right(live(learning), fees(range(100, 200), "[fee|{} euros]")) == 1


def test_a_new_task_starts_from_its_rules_and_gains_labels(learning):
    task = Task(
        name="talks",
        labels=("speaker", "time", "room"),
        patterns={"t": Pattern(regex=r"\d [ap]m", label="time")},
    )
    learning.publisher.publish_task(task, "admin")
    assert live(learning, "talks").method == "rules"
    learning.accept(corrections(notices(30), task="talks"))
    assert actions(learning) == ["promote"]
    assert share_right(live(learning, "talks"), notices(20, seed=8)) >= 0.9


def test_the_rules_are_not_lost_when_a_learned_model_replaces_them(learning):
    rooms = Lexicon(entries=("Baker Hall", "the old boathouse"), label="room")
    fees = Pattern(regex=r"\d+ euros", label="fee")
    labels = ("speaker", "time", "room", "fee")
    task = Task(name="talks", labels=labels, lexicons={"rooms": rooms}, patterns={"fees": fees})
    learning.publisher.publish_task(task, "admin")
    learning.accept(corrections(notices(30), task="talks"))
    actions(learning)
    [spans] = live(learning, "talks").tag(["We paid 40 euros to rent the old boathouse again"])
    assert live(learning, "talks").method == "chain"
    assert {("fee", "40 euros"), ("room", "the old boathouse")} <= {(s.label, s.text) for s in spans}


def test_a_label_added_to_the_task_is_learned(learning, base):
    fees = [marked(f"Tickets cost [fee|{n} euros] at the door", id=str(n)) for n in range(10)]
    learning.publisher.publish_task(
        msgspec.structs.replace(base.task, labels=(*base.task.labels, "fee")), "admin"
    )
    learning.accept(corrections(fees))
    actions(learning)
    assert share_right(live(learning), fees) == share_right(live(learning), notices(9, seed=8)) == 1


def test_approval(learning, base):
    learning.publisher.publish_task(msgspec.structs.replace(base.task, approval=True), "admin")
    assert (actions(learning), learning.registry.state("notices").waiting) == (["keep"], None)
    learning.accept(corrections(STYLE))
    assert (actions(learning), actions(learning), live(learning).version) == (["hold"], [], base.version)
    learning.decisions.approve("notices", "admin")
    assert share_right(live(learning), STYLE) == 1


def test_rejecting_a_waiting_model_withdraws_what_it_added(learning, base):
    learning.accept(corrections(STYLE[:5]))
    actions(learning)
    learning.publisher.publish_task(msgspec.structs.replace(base.task, approval=True), "admin")
    learning.accept(corrections(STYLE[5:]))
    assert actions(learning) == ["hold"]
    assert "withdrew 5 corrections by ann" in learning.decisions.reject("notices", "admin").reason
    assert (actions(learning), len(learning.corrections.live())) == (["keep"], 5)


def test_what_was_rolled_back_returns_only_when_a_person_says_so(learning, base):
    learning.accept(corrections(STYLE[:5]))
    actions(learning)
    first = live(learning).version
    learning.decisions.roll_back("notices", "admin")
    learning.accept(corrections(STYLE[5:]))
    assert (actions(learning), live(learning).version) == ([], base.version)
    learning.decisions.unpin("notices", "admin")
    assert actions(learning) == ["promote"]
    assert live(learning).version == base.update(STYLE[5:]).remembering(STYLE[5:]).version

    learning.decisions.roll_back("notices", "admin")
    learning.decisions.unpin("notices", "admin")
    assert (actions(learning), live(learning).version) == ([], base.version)
    with pytest.raises(InputError, match="Several wait"):
        learning.decisions.approve("notices", "admin")
    learning.decisions.pin("notices", "admin", first)
    learning.decisions.unpin("notices", "admin")
    assert (actions(learning), live(learning).version) == ([], first)
    learning.decisions.approve("notices", "admin")
    assert (actions(learning), learning.registry.state("notices").live.corrections) == (["promote"], 10)


def test_a_model_that_was_rolled_back_for_its_task_waits_for_a_person(learning, base):
    learning.publisher.publish_task(msgspec.structs.replace(base.task, root="notice"), "admin")
    assert actions(learning) == ["promote"]
    learning.decisions.roll_back("notices", "admin")
    learning.decisions.unpin("notices", "admin")
    assert (actions(learning), live(learning).version) == (["hold"], base.version)


def test_an_unknown_action_stops_the_learning_of_its_task_alone(learning, base):
    other = type(base)(msgspec.structs.replace(base.task, name="other"), base.decision_list, base.arrays)
    head = learning.publisher.publish_model(other, "admin").id
    learning.registry.releases.propose(
        Release(task="other", parent=head, action="freeze", by="a later version")
    )
    learning.accept(corrections(STYLE) + corrections(STYLE, task="other"))
    with pytest.raises(InputError, match="'freeze'"):
        actions(learning)
    assert (share_right(live(learning), STYLE), share_right(live(learning, "other"), STYLE)) == (1, 0)
    assert "'freeze'" in statuses(learning)["other"].trouble
    with pytest.raises(InputError, match="Upgrade"):
        learning.decisions.request("other", "admin")


def test_forgetting_overrides_a_pin_and_prunes_what_learned_from_it(learning, base):
    learning.accept(corrections(STYLE))
    [learned] = Trainer(learning).round()
    learning.decisions.pin("notices", "admin")
    learning.forget("style-0")
    assert actions(learning, erasures_only=True) == ["promote"]
    assert live(learning).version == base.update(STYLE[1:]).remembering(STYLE[1:]).version
    assert learning.registry.state("notices").pinned
    with pytest.raises(Unavailable):
        learning.registry.model_store.get(learned.lineage.model)


def test_old_models_are_pruned_but_never_the_base(learning, base, monkeypatch):
    monkeypatch.setattr(registry, "KEPT_MODELS", 1)
    versions = []
    for example in STYLE[:3]:
        learning.accept(corrections([example]))
        versions += [release.lineage.model.name for release in Trainer(learning).round()]
    assert all(learning.registry.export("notices", version) for version in [base.version, *versions[1:]])
    with pytest.raises(InputError, match="no model"):
        learning.registry.export("notices", versions[0])


def test_a_failed_retraining_shows_its_cause_once_and_is_tried_again(learning):
    def failing(*_):
        raise InputError("the disk is made of cheese")

    learning.accept(corrections(STYLE))
    for _ in range(2):
        with pytest.raises(InputError):
            Trainer(learning, failing).round()
    assert [each.action for each in statuses(learning)["notices"].history] == ["publish", "fail"]
    assert statuses(learning)["notices"].trouble == "Retraining failed: the disk is made of cheese."
    assert (actions(learning), statuses(learning)["notices"].trouble) == (["promote"], None)


def test_of_two_trainers_the_first_wins(learning, store, base):
    learning.accept(corrections(STYLE))

    def overtaken(function, *arguments):
        Trainer(LearningState(store, {"notices": base})).round()
        return function(*arguments)

    assert Trainer(learning, overtaken).round() == []
    assert [release.action for release in learning.registry.releases.history] == ["publish", "promote"]


def test_a_corrupt_model_is_never_served_and_is_made_again(learning, store, base):
    learning.accept(corrections(STYLE))
    [release] = Trainer(learning).round()
    store.append("models", {f"{release.lineage.model.sha256}/0": b"x" * 100})
    serving = LiveModels(store, {"notices": base})
    serving.refresh()
    assert serving.models["notices"] is base
    assert actions(learning) == ["promote"]
    serving.refresh()
    assert serving.models["notices"].version == release.lineage.model.name


def test_a_damaged_definition_stops_only_the_training_of_its_own_task(learning, store, base):
    other = type(base)(msgspec.structs.replace(base.task, name="other"), base.decision_list, base.arrays)
    damaged = learning.publisher.publish_model(other, "admin").lineage.definition
    store.append("models", {f"{damaged.sha256}/0": b"damaged"})
    learning = LearningState(store, {"notices": base})  # as after a restart
    assert learning.registry.tasks()["other"].labels == base.task.labels
    learning.accept(corrections(STYLE) + corrections(STYLE, task="other"))
    with pytest.raises(Unavailable, match="the task other"):
        actions(learning)
    assert (share_right(live(learning), STYLE), share_right(live(learning, "other"), STYLE)) == (1, 0)

    learning.publisher.publish_task(other.task, "admin")
    actions(learning)
    assert share_right(live(learning, "other"), STYLE) == 1


def test_an_erasure_does_not_smuggle_in_a_change_that_waits_for_approval(learning, base):
    learning.accept(corrections(STYLE))
    actions(learning)
    learning.publisher.publish_task(msgspec.structs.replace(base.task, approval=True, root="other"), "admin")
    assert actions(learning) == ["hold"]
    learning.forget("style-0")
    assert actions(learning, erasures_only=True) == ["promote"]
    assert live(learning).task.root == base.task.root


def test_a_pin_does_not_strand_a_change_to_the_rules(learning):
    def pets(*entries):
        return Task(name="pets", lexicons={"pets": Lexicon(entries=entries, label="pet")})

    learning.publisher.publish_task(pets("cat"), "admin")
    learning.publisher.publish_task(pets("cat", "dog"), "admin")
    learning.decisions.pin("pets", "admin")
    learning.decisions.unpin("pets", "admin")
    assert actions(learning) == ["promote"]
    assert len(live(learning, "pets").tag(["a cat and a dog"])[0]) == 2


def test_a_rollback_skips_a_model_that_learned_what_is_now_set_aside(learning, base):
    for part in (STYLE[:3], STYLE[3:6]):
        learning.accept(corrections(part))
        actions(learning)
    learning.corrections.rule("held", "group-1", learning.corrections.standing()[:3])
    assert actions(learning) == ["promote"]
    learning.decisions.roll_back("notices", "admin")
    assert live(learning).version == base.version
