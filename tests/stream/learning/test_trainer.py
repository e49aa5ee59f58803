from dataclasses import replace

import msgspec
import pytest
from tests.examples import corrections, marked, notices, share_right

import tagengine
from tagengine import InputError, Span, Task
from tagengine.task import Pattern
from tagstream.learning import candidates, registry
from tagstream.learning.corrections import Withdrawal
from tagstream.learning.ledger import Ledger
from tagstream.learning.live import LiveModels
from tagstream.learning.shelf import Unavailable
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


@pytest.mark.parametrize("guard", ["guard examples", "earlier corrections"])
def test_poison_is_refused_but_a_withdrawal_beside_it_is_not(ledger, base, guard):
    ledger.registry.publish_model(base, "admin", notices(40, seed=5) if guard == "guard examples" else [])
    ledger.accept(corrections(notices(60, seed=6)) + corrections(STYLE, "bob"))
    assert actions(ledger) == ["promote"]
    ledger.accept(corrections(POISON, "eve"))
    ledger.withdraw(Withdrawal(author="bob", until=ledger.present()))
    assert actions(ledger) == ["promote", "refuse"]
    assert guard in ledger.registry.releases.history[-1].reason
    assert share_right(live(ledger), STYLE) == 0 and share_right(live(ledger), notices(20, seed=8)) == 1
    assert actions(ledger) == []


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


def test_a_label_added_to_the_task_is_learned(ledger, base):
    fees = [marked(f"Tickets cost [fee|{n} euros]", id=str(n)) for n in range(10)]
    ledger.registry.publish_task(
        msgspec.structs.replace(base.task, labels=(*base.task.labels, "fee")), "admin"
    )
    ledger.accept(corrections(fees))
    actions(ledger)
    assert share_right(live(ledger), fees) == share_right(live(ledger), notices(9, seed=8)) == 1


def test_approval(ledger, base):
    ledger.registry.publish_task(msgspec.structs.replace(base.task, approval=True), "admin")
    assert actions(ledger) == ["hold"]
    ledger.registry.approve("notices", "admin")
    ledger.accept(corrections(STYLE))
    assert (actions(ledger), actions(ledger), live(ledger).version) == (["hold"], [], base.version)
    ledger.registry.approve("notices", "admin")
    assert share_right(live(ledger), STYLE) == 1


def test_a_rollback_pins_until_unpinned(ledger, base):
    ledger.accept(corrections(STYLE[:5]))
    actions(ledger)
    ledger.registry.roll_back("notices", "admin")
    ledger.accept(corrections(STYLE[5:]))
    assert (actions(ledger), live(ledger).version) == ([], base.version)
    ledger.registry.unpin("notices", "admin")
    assert actions(ledger) == ["promote"]


def test_forgetting_overrides_a_pin_and_prunes_what_learned_from_it(ledger, base):
    ledger.accept(corrections(STYLE))
    [learned] = Trainer(ledger).round()
    ledger.registry.pin("notices", "admin")
    ledger.forget("style-0")
    assert actions(ledger, erasures_only=True) == ["promote"]
    assert live(ledger).version == base.update(STYLE[1:]).version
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


def test_whoever_asked_for_a_retraining_hears_that_it_failed(ledger):
    ledger.accept(corrections(STYLE))
    ledger.registry.request("notices", "admin")
    with pytest.raises(ZeroDivisionError):
        Trainer(ledger, lambda job: 1 / 0).round()
    assert "failed with ZeroDivisionError" in ledger.registry.releases.history[-1].reason
    assert actions(ledger) == ["promote"]


def test_of_two_trainers_the_first_wins(ledger, store, base):
    ledger.accept(corrections(STYLE))

    def overtaken(job):
        Trainer(Ledger(store, {"notices": base})).round()
        return candidates.make(job)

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
