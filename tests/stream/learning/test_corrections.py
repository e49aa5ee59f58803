import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.examples import corrections, marked

from tagengine import Document, InputError, Span, Task
from tagengine.core.results import Result
from tagstream.learning.corrections import Corrections, Withdrawal
from tagstream.learning.feedback import read_corrections
from tagstream.learning.review import Item, Queue, Sampler, key_of
from tagstream.learning.store import digest, now
from tagstream.runtime.messages import Rejection

FIRST, SECOND, TIED = (
    corrections([marked(text, id="a")], author, time)[0]
    for text, author, time in [("[room|X] y", "ann", 1), ("X [room|y]", "bob", 2), ("[room|X y]", "cy", 2)]
)
RECORDS = [FIRST, SECOND, TIED, Withdrawal(author="cy", until=5)]


@given(st.permutations(RECORDS), st.lists(st.sampled_from(RECORDS)))
def test_order_and_replay_change_nothing(records, replayed):
    fold = Corrections(None)
    for position, entry in enumerate(records + replayed):
        fold.apply(position, getattr(entry, "revision", digest(entry)), entry)
    assert fold.live() == [SECOND]


def test_the_newest_correction_of_a_text_counts_once_and_texts_that_share_an_id_all_count(learning):
    older = corrections([marked("[room|X] y", id=id) for id in "bcd"], time=1)
    other = corrections([marked("[room|Z] y", id="a")], time=3)
    learning.accept([TIED, SECOND, *older, *other])
    assert learning.corrections.live() == [SECOND, *other]


def test_no_clock_puts_a_correction_after_its_receipt(learning):
    def received(at, **more):
        message = {"id": "a", "task": "notices", "text": "X y", "spans": [], **more}
        return read_corrections(json.dumps(message).encode(), learning.registry.tasks(), at)[0]

    start, soon = now() - 1000, now() + 300_000
    ahead, later = received(start, timestamp=soon), received(start + 1, author="bob")
    learning.accept([later, ahead])
    assert learning.corrections.live() == [later]
    learning.forget("a")
    unread, replayed = received(start, timestamp=soon + 1), received(now() + 1000, timestamp=soon)
    learning.accept([unread, replayed])
    assert learning.corrections.live() == []


def test_withdrawing_a_revision_brings_back_the_one_before(learning):
    learning.accept([FIRST, SECOND])
    assert learning.withdraw(Withdrawal(since=2, until=2)) == [SECOND]
    assert learning.corrections.live() == [FIRST]


def test_a_replay_cannot_bring_forgotten_text_back(learning, store):
    secret = corrections([marked("[speaker|Zyxwvut] spoke", id="s")])
    learning.accept(secret)
    assert learning.forget("s").corrections == secret
    learning.accept(secret)
    assert learning.purge(0)
    assert not any(b"Zyxwvut" in file.read_bytes() for file in store.path.parent.iterdir())


def test_foreign_records_are_skipped_and_later_formats_stop_the_reader(learning, store):
    store.append("examples", {"junk": b"\xff{", "other": b'{"format": 1}'})
    learning.accept([FIRST])
    assert learning.corrections.live() == [FIRST]
    store.append("examples", {"new": b'{"format": 3}'})
    with pytest.raises(InputError, match="Upgrade"):
        learning.corrections.catch_up()


@pytest.mark.parametrize(
    ("change", "reason", "detail"),
    [
        ({"spans": [{"start": 0, "end": 9, "label": "room"}]}, "invalid_correction", "outside the text"),
        ({"spans": [{"start": 0, "end": 1, "label": "room", "text": "y"}]}, "invalid_correction", "quotes"),
        ({"spans": [{"start": 0, "end": 1, "label": "rom"}]}, "unknown_label", "nearest are room"),
        ({"task": "notes"}, "unknown_task", "notices"),
        ({"timestamp": "2999-01-01T00:00:00Z"}, "invalid_correction", "future"),
        ({"timestamp": 1_700_000_000}, "invalid_correction", "timestamp"),
    ],
)
def test_bad_corrections(learning, change, reason, detail):
    message = json.dumps({"task": "notices", "text": "X y", "spans": []} | change).encode()
    with pytest.raises(Rejection, match=detail) as raised:
        read_corrections(message, learning.registry.tasks(), now())
    assert raised.value.reason == reason


def enqueue(learning, **items):
    learning.queue.append(
        {
            key_of("notices", id): Item(
                task="notices", id=id, model="m1", text=f"X {id}", spans=[Span(0, 1, "room")],
                confidence=confidence, audit=audit, time=now() - 100 + number,
            )
            for number, (id, (confidence, audit)) in enumerate(items.items())
        }
    )  # fmt: skip


def test_reviewers_get_different_documents_least_confident_first(learning, store):
    enqueue(learning, a=(0.7, False), b=(0.2, False), c=(0.5, False), d=(0.1, True), e=(0.99, True))
    elsewhere = Queue(store, Corrections(store))
    assert [learning.queue.claim("ann").id, elsewhere.claim("bob").id, learning.queue.claim("ann").id] == [
        "b",
        "c",
        "b",
    ]
    learning.queue.skip("ann", "notices", "b")
    assert [learning.queue.claim("ann").id, learning.queue.claim("cy").id] == ["a", "e"]


def test_only_a_random_document_counts_towards_audited_accuracy(learning):
    enqueue(learning, a=(0.9, True), b=(0.1, False))
    learning.accept(corrections([marked(f"[room|X] [time|{id}]", id=id) for id in "ab"]))
    [(key, (documents, score))] = learning.audits().items()
    assert (key, documents, score.precision, score.recall) == (("notices", "m1"), 1, 100, 50)
    assert learning.queue.claim("ann") is None


def test_sampling_is_bounded_and_prefers_doubt():
    results = [
        Result(Document("x", str(n)), Task(name="t"), "m", [Span(0, 1, "a", "x", n / 1000)])
        for n in range(1000)
    ]
    documents = results
    sampler = Sampler(per_minute=8, audit_share=0)
    assert [item.id for item in sampler.choose(documents[::-1]).values()] == list("012345")
    assert sum(item.audit for item in Sampler(per_minute=8, audit_share=1).choose(documents).values()) == 2
