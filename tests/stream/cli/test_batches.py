import collections
import contextlib
import functools
import itertools
import operator
import os
import signal
import threading

import pytest
from tests.children import children
from tests.stream.kafka.harness import until

from tagengine import OutageError
from tagengine.core.documents import Document
from tagengine.core.errors import InputError
from tagstream.cli import batches
from tagstream.cli.batches import BATCH_CHARACTERS, BATCH_DOCUMENTS, map_batches


def test_order_is_kept():
    documents = [Document(str(number)) for number in range(10 * BATCH_DOCUMENTS)]
    assert [document for batch in map_batches(list, documents, 1) for document in batch] == documents


def test_a_large_input_moves_to_other_processes_in_order(monkeypatch):
    monkeypatch.setattr(batches, "SECONDS_ALONE", 1e-9)
    endless = (Document("a" * BATCH_CHARACTERS, str(number)) for number in itertools.count())
    # A marker that has been through another process comes back as a copy.
    marker = []
    answers = map_batches(functools.partial(operator.add, [marker]), endless, 2)
    from_others, before = 0, children()
    with contextlib.closing(answers):
        for number, (returned, document) in enumerate(answers):
            assert document.id == str(number)
            from_others += returned is not marker
            if from_others == 50:
                break
        os.kill((children() - before).pop(), signal.SIGKILL)
        with pytest.raises(OutageError, match="fewer --jobs"):
            collections.deque(answers, 0)


def meet_another(parent, folder, batch):
    """Whether two processes have been at work at once. Batches that warm a process up do not count."""
    if os.getpid() != parent and len(batch) > 1:
        (folder / str(os.getpid())).touch()
        return until(lambda: len(list(folder.iterdir())) > 1, 30)
    return False


def test_the_other_processes_work_at_once(monkeypatch, tmp_path):
    monkeypatch.setattr(batches, "SECONDS_ALONE", 1e-9)
    monkeypatch.setattr(batches, "SECONDS_TO_FILL", 30)
    endless = itertools.repeat(Document("a" * (BATCH_CHARACTERS // 2)))
    with contextlib.closing(
        map_batches(functools.partial(meet_another, os.getpid(), tmp_path), endless, 2)
    ) as answers:
        assert any(answers)


def test_a_document_is_answered_before_the_next_arrives():
    answered = threading.Semaphore(0)

    def conversation():
        for text in "abc":
            yield Document(text)
            assert answered.acquire(timeout=30)

    sizes = []
    for size in map_batches(len, conversation(), 2):
        sizes.append(size)
        answered.release()
    assert sizes == [1, 1, 1]


def test_endless_input_is_read_only_a_few_batches_ahead():
    read = itertools.count()
    document = Document("a" * BATCH_CHARACTERS)
    sizes = list(itertools.islice(map_batches(len, (document for _ in read), 2), 100))
    assert sizes == [1] * 100
    assert next(read) <= 100 + 2 * 2 + 3


def test_what_was_read_before_an_error_is_not_lost():
    def failing():
        yield from [Document("a")] * 5
        raise InputError("broken")

    sizes = []
    with pytest.raises(InputError, match="broken"):
        for size in map_batches(len, failing(), 2):
            sizes.append(size)
    assert sum(sizes) == 5
