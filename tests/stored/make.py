"""Writes a folder of files as this release stores them: `python -m tests.stored.make NAME`.

Add a folder when a format changes. Never write one again: it stands for the files that users have.
"""

import json
import sys
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace
from tests.examples import corrections, notices, triples

import tagengine
from tagengine import Document, Task
from tagengine.core.task import Pattern
from tagengine.features.decision_list import ALL
from tagengine.methods import METHODS
from tagstream.embedded.store import SqliteStore
from tagstream.learning.corrections import Withdrawal
from tagstream.learning.live import LiveModels
from tagstream.learning.review import Sampler
from tagstream.learning.state import LearningState
from tagstream.learning.trainer import Trainer

TASK = Task(
    name="notices",
    labels=("speaker", "time", "room"),
    patterns={"clock": Pattern(regex=r"\d [ap]m", label="time")},
)


def behaviour(model, texts):
    found = model.tag(texts)
    return {
        "version": model.version,
        "spans": [[list(triple) for triple in triples(spans)] for spans in found],
        "confidences": [span.confidence for spans in found for span in spans],
    }


def contents(store, texts):
    learning, live = LearningState(store, {}), LiveModels(store, {})
    live.refresh()
    state = learning.registry.state(TASK.name)
    return behaviour(live.models[TASK.name], texts) | {
        "corrections": [
            [each.id, each.text, each.revision] for each in learning.corrections.catch_up().live()
        ],
        "history": [release.action for release in learning.registry.releases.history],
        "guard": [
            example.text for example in learning.registry.definition(state.definition).guard_examples()
        ],
        "review": sorted(item.text for item in learning.queue.catch_up().items.values()),
    }


def fill(store, model):
    learning = LearningState(store, {})
    learning.publisher.publish_model(model, "admin", notices(2, seed=2))
    learning.accept(corrections(notices(4, seed=3)))
    learning.withdraw(Withdrawal(id="3-0", until=learning.present()))
    learning.forget("3-1")
    Trainer(learning).round()
    results = model.results([Document(f"Nothing in {number}") for number in range(2)])
    learning.queue.append(Sampler().choose(results))


def main(name):
    (folder := Path(__file__).with_name(name)).mkdir()
    texts, expected = [example.text for example in notices(3, seed=1)], {}
    for method in METHODS.own:
        # The default features, but for the large lexicons that a model file would carry.
        features = tuple(each for each in METHODS[method].default_features if "lexicon:" not in each)
        model = tagengine.train(notices(20), replace(TASK, features=features), method, features=ALL)
        model.save(folder / f"{method}.model")
        expected[method] = behaviour(model, texts)
    with closing(SqliteStore(folder)) as store:
        fill(store, tagengine.load(folder / "naive-bayes.model"))
        expected["store"] = contents(store, texts)
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in {"texts": texts, **expected}.items())
    (folder / "expected.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
