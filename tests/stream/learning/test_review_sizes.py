"""Long documents are reviewed, but neither the log nor the queue grows with their length."""

from contextlib import closing

from tagengine import Document, Task
from tagengine.core.results import Result
from tagstream.embedded.store import SqliteStore
from tagstream.learning import review
from tagstream.learning.state import LearningState


def results(task, length, count):
    return [Result(Document("x" * length, str(id)), Task(name=task), "model", []) for id in range(count)]


def test_a_long_document_counts_as_several_against_its_own_tasks_rate():
    batch = results("long", 10 * review.USUAL_ITEM_BYTES, 50) + results("short", 10, 50)
    chosen = review.Sampler(30, audit_share=0).choose(batch + results("huge", review.MAX_ITEM_BYTES, 1))
    assert [item.task for item in chosen.values()] == ["long"] * 3 + ["short"] * 22


def test_the_queue_is_bounded_in_bytes_and_keeps_what_is_claimed(tmp_path, monkeypatch):
    monkeypatch.setattr(review, "QUEUE_BYTES", 100_000)
    with closing(SqliteStore(tmp_path)) as store:
        learning = LearningState(store, {})
        for result in results("long", 20_000, 40):
            item = review.Item.of(result, result, audit=True)
            review.save(store, {review.key_of("long", item.id): item}, learning.registry.releases)
            assert learning.queue.claim("ana").id == "0"
        assert 4 < len(learning.queue.items) <= 12
