import json
import logging
import subprocess
import sys

from tagstream.monitoring.logs import REPEAT_SECONDS, JsonFormatter, RepeatFilter


def test_an_exception_is_logged_without_its_message(caplog):
    try:
        int("someone's text")
    except ValueError:
        logging.getLogger("tagstream").exception("Failed", extra={"task": "citations"})
    line = JsonFormatter().format(caplog.records[0])
    assert {"message": "Failed", "task": "citations", "error": "ValueError"}.items() <= json.loads(
        line
    ).items()
    assert "someone" not in line


def test_a_thread_that_fails_is_logged_in_the_same_way():
    program = """
import threading, tagstream.monitoring.logs
tagstream.monitoring.logs.configure("info")
threading.Thread(target=int, args=["someone's text"]).start()
"""
    log = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    assert json.loads(log)["error"] == "ValueError" and "someone" not in log


def test_a_repeated_warning_is_held_back_for_a_while():
    repeats = RepeatFilter()
    times = [100, 101, 100 + REPEAT_SECONDS]
    records = [logging.makeLogRecord({"levelno": logging.WARNING, "created": time}) for time in times]
    assert [repeats.filter(record) for record in records] == [True, False, True]
