from msgspec.structs import replace

from tagengine import load_model
from tagstream.learning import releases
from tagstream.learning.live import LiveModels
from tagstream.learning.state import LearningState
from tagstream.tagging.batch import pipeline_of


def test_a_release_grows_with_each_change_of_a_stage_whatever_the_clocks_say(store, monkeypatch):
    starting = {name: load_model(name) for name in ("citations", "affiliations")}
    learning, live, seldom = LearningState(store, starting), *(LiveModels(store, starting) for _ in range(2))
    propose, times = releases.Releases.propose, iter(range(1000, 0, -1))
    monkeypatch.setattr(
        releases.Releases,
        "propose",
        lambda self, release: propose(self, replace(release, time=next(times))),
    )

    def numbers(live=live):
        live.refresh()
        return [live.serving.release(pipeline_of(task, live.models)) for task in ("manuscript", "citations")]

    assert numbers() == [0, 0]
    learning.publisher.publish_model(starting["citations"], "me")
    seldom.refresh()
    seen = [numbers()]
    learning.publisher.publish_model(load_model("citations:naive-bayes"), "me")
    seen.append(numbers())
    learning.decisions.roll_back("citations", "me")
    seen.append(numbers())
    assert 0 < seen[0][0] < seen[1][0] < seen[2][0] and all(outer == own for outer, own in seen)
    assert live.models["citations"].version == starting["citations"].version
    assert numbers(seldom) == seen[2]  # which never saw the model in between

    learning.decisions.unpin("citations", "me")
    assert numbers() == seen[2]
    learning.publisher.publish_model(load_model("affiliations:naive-bayes"), "me")
    outer, own = numbers()
    assert outer > own == seen[2][1]
    assert numbers(LiveModels(store, starting)) == [outer, own]
