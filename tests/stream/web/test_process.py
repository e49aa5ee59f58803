import json
import signal
import socket
from urllib.parse import urlsplit

import pytest
from click.testing import CliRunner
from tests.examples import notices
from tests.stream.kafka.harness import until
from tests.stream.web.harness import SECRETS, TOKENS, ServeProcess, message

from tagstream.cli import main


@pytest.fixture
def arguments(model, tmp_path):
    model.save(tmp_path / "notices.model")
    return [f"--model={tmp_path / 'notices.model'}", f"--data-dir={tmp_path / 'data'}"]


def test_acknowledged_corrections_survive_sigkill_and_are_learned(arguments, model, tmp_path):
    corrections = [message(example) for example in notices(5, seed=7)]
    with ServeProcess(*arguments) as first:
        for correction in corrections:
            first.client("/v1/feedback", correction)
        first.kill()

    (tmp_path / "tokens").write_text(TOKENS.replace(",", "\r\n"), "utf-8-sig")
    with ServeProcess(*arguments, "--retrain-every=0.5", f"--tokens-file={tmp_path / 'tokens'}") as second:
        client = second.client.named("root")
        assert client.task()["corrections"] == 5
        until(lambda: client.task()["learned"] == 5)
        assert client("/v1/tag", corrections[0])["model"] == client.task()["live"] != model.version
        with socket.create_connection(("127.0.0.1", urlsplit(client.address).port)) as connection:
            connection.sendall(f"GET / HTTP/1.1\r\nAuthorization: {SECRETS['root']}\0\r\n\r\n".encode())
            assert b" 400 " in connection.recv(100)
        second.send_signal(signal.SIGTERM)
        log = second.communicate(timeout=60)[1]
    assert (second.returncode, json.loads(log.splitlines()[-1])["message"]) == (0, "Stopped")
    assert all(map(json.loads, log.splitlines()))
    assert SECRETS["root"] not in log and corrections[0]["spans"][0]["text"] not in log


@pytest.mark.parametrize("seconds", ["nan", "inf", "1e300", "0"])
def test_seconds_that_no_timer_takes_are_refused(seconds):
    for option in "--retrain-every", "--shutdown-timeout", "--connect-timeout":
        result = CliRunner().invoke(main, ["serve", f"{option}={seconds}"], catch_exceptions=False)
        assert result.exit_code == 2 and option in result.stderr


def test_a_start_that_cannot_work_says_why(arguments, monkeypatch):
    monkeypatch.setattr("tagstream.monitoring.logs.configure", lambda level: None)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for option, cause in {
            f"--port={taken.getsockname()[1]}": "already in use",
            "--tokens=,": "empty",
            "--task=other": "No model serves",
        }.items():
            result = CliRunner().invoke(main, ["serve", *arguments, option], catch_exceptions=False)
            assert result.exit_code == 1 and cause in result.stderr
