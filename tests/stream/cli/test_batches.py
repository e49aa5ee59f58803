import itertools
import os
import threading

import pytest

from tagengine.documents import Document
from tagengine.errors import InputError
from tagstream.cli.batches import BATCH_CHARACTERS, BATCH_DOCUMENTS, map_batches


def test_order_is_kept():
    documents = [Document(str(number)) for number in range(10 * BATCH_DOCUMENTS)]
    assert [document for batch in map_batches(list, documents) for document in batch] == documents


def test_a_document_is_answered_before_the_next_arrives():
    answered = threading.Semaphore(0)

    def conversation():
        for text in "abc":
            yield Document(text)
            assert answered.acquire(timeout=30)

    sizes = []
    for size in map_batches(len, conversation()):
        sizes.append(size)
        answered.release()
    assert sizes == [1, 1, 1]


def test_endless_input_is_read_only_a_few_batches_ahead():
    read = itertools.count()
    document = Document("a" * BATCH_CHARACTERS)
    sizes = list(itertools.islice(map_batches(len, (document for _ in read)), 100))
    assert sizes == [1] * 100
    assert next(read) <= 100 + os.cpu_count() + 3


def test_what_was_read_before_an_error_is_not_lost():
    def failing():
        yield from [Document("a")] * 5
        raise InputError("broken")

    sizes = []
    with pytest.raises(InputError, match="broken"):
        for size in map_batches(len, failing()):
            sizes.append(size)
    assert sum(sizes) == 5
