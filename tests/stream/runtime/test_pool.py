import os
import signal
import time
from contextlib import closing
from multiprocessing.connection import Connection

import pytest
from tests.children import children

from tagengine.core.processes import Killed
from tagstream.runtime.pool import Pool


def answer_in_part(then):
    def send_half(pipe, data):
        os.write(pipe.fileno(), data[: len(data) // 2])
        os.kill(os.getpid(), then)

    Connection._send = send_half
    return "an answer"


def test_results_and_errors_come_from_other_processes():
    with closing(Pool(2)) as pool:
        assert pool.submit(os.getppid).result(60) == os.getpid()
        with pytest.raises(ValueError, match="no number"):
            pool.submit(int, "no number").result(60)
        assert [pool.submit(int, "7").result(60) for _ in range(2)] == [7, 7]


def test_an_interrupt_does_not_reach_a_process_that_is_still_starting():
    before = children()
    with closing(Pool(1)) as pool:
        [child] = children() - before
        os.kill(child, signal.SIGINT)
        assert pool.submit(os.getpid).result(60) == child


def test_a_process_killed_partway_through_its_answer_is_noticed():
    with closing(Pool(2)) as pool, pytest.raises(Killed):
        pool.submit(answer_in_part, signal.SIGKILL).result(60)


@pytest.mark.parametrize("call", [(time.sleep, 3600), (answer_in_part, signal.SIGSTOP)])
def test_closing_abandons_the_call_in_hand(call):
    with closing(Pool(1)) as pool:
        pool.submit(os.getpid).result(60)
        unfinished = pool.submit(*call)
        with pytest.raises(TimeoutError):
            unfinished.result(0.5)
    assert isinstance(unfinished.exception(0), Killed)
