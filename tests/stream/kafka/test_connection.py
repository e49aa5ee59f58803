import pytest
from tests.stream.kafka.harness import PASSWORD

SCRAM = f"--tls-ca ca.crt --sasl-username app --sasl-password {PASSWORD}"
PLAIN = f"{SCRAM} --sasl-mechanism PLAIN"
MUTUAL = "--tls-ca ca.crt --tls-cert app.crt --tls-key app.key"


@pytest.fixture
def via(ports, certificates, monkeypatch):
    monkeypatch.chdir(certificates)
    return lambda listener, options: [f"--broker=127.0.0.1:{ports[listener]}", *options.split()]


def grant_topic_rights(site):
    site.run("topics", "--partitions=1")
    site.set_right("READ", "documents")
    site.set_right("WRITE", "tagged")
    site.set_right("WRITE", "rejected")


@pytest.mark.parametrize(("listener", "options"), [("SSL", MUTUAL), ("SASL_SSL", SCRAM), ("SASL_SSL", PLAIN)])
def test_send_and_tail_over_each_secure_listener(site, via, listener, options):
    grant_topic_rights(site)
    site.set_right("WRITE", "documents")
    site.run("send", *via(listener, options), input="Oslo\n")
    assert site.read("documents", *via(listener, options)) == [{"text": "Oslo"}]


@pytest.mark.parametrize(
    ("listener", "options", "cause"),
    [
        ("SASL_SSL", f"{SCRAM}-not", "invalid credentials"),
        ("SASL_SSL", f"{SCRAM}-not --sasl-mechanism PLAIN", "Invalid username or password"),
        ("SASL_SSL", f"{SCRAM} --sasl-mechanism SCRAM-SHA-256", "--sasl-mechanism"),
        ("SASL_SSL", f"{SCRAM} --tls-ca other-ca.crt", "certificate is not trusted"),
        ("SASL_SSL", "--tls-ca ca.crt", "or SASL"),
        ("SSL", "--tls-ca ca.crt", "client certificate"),
        ("SSL", "", "expects TLS"),
        ("PLAINTEXT", SCRAM, "handshake did not finish"),
        ("SSL", "--tls-ca app.key", "Cannot read app.key"),
        ("SSL", f"{MUTUAL} --tls-key ca.key", "Cannot use app.crt"),
    ],
)
def test_a_failed_handshake_names_its_cause(site, via, listener, options, cause):
    result = site.attempt("worker", *via(listener, options))
    assert result.exit_code == 1
    assert cause in result.stderr
    assert PASSWORD not in result.output


def test_missing_rights_are_named(site, via):
    site.run("topics", "--partitions=1")
    site.set_right("DESCRIBE", "documents")
    site.set_right("WRITE", "tagged")
    problems = site.attempt("worker", *via("SASL_SSL", SCRAM)).stderr
    assert f"READ right on topic {site.prefix}documents" in problems
    assert f"WRITE right on topic {site.prefix}rejected" in problems
    assert "tagged" not in problems


def test_a_worker_needs_only_the_stated_rights_and_never_commits_what_it_cannot_deliver(site, via):
    grant_topic_rights(site)
    site.set_right("READ", "workers", kind="GROUP")
    worker = site.worker("--model=citations", *via("SASL_SSL", SCRAM))
    outsider = site.worker("--model=citations", "--group=forbidden", *via("SSL", MUTUAL))
    site.run("send", input="First\n")
    worker.until(lambda: site.committed() == 1)
    assert [message["text"] for message in site.read("tagged")] == ["First"]

    site.set_right("WRITE", "tagged", permission="DENY")
    site.run("send", input="Second\n")
    assert worker.exit_status() == 1
    assert "partition 0 offset 1 failed" in worker.events()[-1]["message"]
    assert site.committed() == 1
    assert PASSWORD not in worker.log.read_text()

    assert outsider.exit_status() == 1
    assert "READ right on the consumer group" in outsider.events()[-1]["message"]
