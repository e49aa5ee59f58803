"""A cluster like those that are rented: a policy on new topics, and OAuth sessions that expire."""

import json
import random
import signal
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from deploy.kafka import broker as brokers
from tests.needs import tool
from tests.stream.kafka.harness import Site, until
from tests.stream.kafka.token_endpoint import SECRET, TokenEndpoint
from tests.stream.web.harness import Client

import tagengine
from tagengine import Document, Task
from tagengine.core.results import Result
from tagstream.kafka import inspection
from tagstream.kafka.store import KafkaStore
from tagstream.learning import review
from tagstream.learning.model_store import ModelStore
from tagstream.learning.state import LearningState
from tagstream.monitoring import metrics
from tagstream.runtime.settings import Cluster
from tagstream.web.server import Settings, serving


@pytest.fixture(scope="module")
def managed(certificates, tmp_path_factory):
    tool("mvn")
    folder = tmp_path_factory.mktemp("managed")
    (jars := folder / "jars").mkdir()
    for jar in brokers.jars().iterdir():
        (jars / jar.name).symlink_to(jar)
    source = Path(__file__).with_name("ManagedPolicy.java")
    subprocess.run([tool("javac"), "-proc:none", "-cp", f"{jars}/*", "-d", folder, source], check=True)
    subprocess.run([tool("jar"), "cf", jars / "policy.jar", "ManagedPolicy.class"], cwd=folder, check=True)
    properties = {
        "create.topic.policy.class.name": "ManagedPolicy",
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": certificates / "broker.pem",
        "sasl.enabled.mechanisms": "OAUTHBEARER",
        "connections.max.reauth.ms": 3_600_000,  # a session then ends with its token
        "listener.name.sasl_ssl.oauthbearer.sasl.jaas.config": (
            "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required "
            'unsecuredLoginStringClaim_sub="broker" unsecuredValidatorRequiredScope="kafka";'
        ),
    }
    port, oauth_port = brokers.free_ports(2)
    broker = brokers.Broker(folder, port, {"SASL_SSL": oauth_port}, properties)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(brokers, "jars", lambda: jars)
        broker.start()
    yield broker, oauth_port
    broker.stop(signal.SIGKILL)


@pytest.fixture
def site(managed, tmp_path):
    with closing(Site(managed[0], tmp_path)) as site:
        yield site


def under(site, rules):
    """Puts the site's topics under those rules of ManagedPolicy."""
    site.prefix = site.environment["TAGSTREAM_PREFIX"] = f"{site.prefix}{rules}."
    return Cluster((site.address,), site.prefix)


def notes(site, output):
    by_role = {}
    for line in output.splitlines():
        if not line.startswith(" "):
            role = line.removeprefix(site.prefix).split(":")[0]
        by_role[role] = by_role.get(role, "") + line + "\n"
    return by_role


def test_topics_get_all_that_is_allowed_and_each_difference_has_its_effect(site):
    under(site, "8mib-fixed-explicit")
    report = notes(site, site.run("topics"))
    assert all(": created" in each for each in report.values()) and len(report) == 8
    assert "is 8388608; tagstream would set 67108864. A document with a larger result" in report["tagged"]
    assert "segment.ms is 604800000; tagstream would set 86400000. A record may outlive" in report["tagged"]
    assert "sender's clock" in report["feedback"]
    assert "`forget` erased may stay" in report["examples"]
    assert "retention.ms" not in "".join(report.values())
    assert report["releases"].count("\n") == 1


def test_a_size_that_cannot_be_set_is_the_clusters_own(site):
    under(site, "unsized")
    report = notes(site, site.run("topics"))
    assert "is 1048588; tagstream would set 16777216. A larger document cannot" in report["documents"]
    assert "no harm" in report["models"]


@pytest.mark.parametrize(
    ("rules", "refused"),
    [("plain", []), ("finite", ["releases"]), ("finite-plain", ["examples", "models", "releases"])],
)
def test_a_topic_that_would_lose_what_was_learned_is_not_created(site, rules, refused):
    under(site, rules)
    result = site.attempt("topics", "--partitions=1")
    report = notes(site, result.stdout)
    assert result.exit_code == bool(refused)
    assert [role for role, each in report.items() if "not created" in each] == refused
    assert all("retention.ms=-1 (a week at most)" in report[role] for role in refused)
    assert "will lose" not in result.stdout
    existing = {name for name in site.admin.list_topics() if name.startswith(site.prefix)}
    assert existing == {site.prefix + role for role in report if role not in refused}


def test_a_refusal_that_no_setting_mends_gives_the_clusters_reason(site):
    under(site, "narrow")
    assert "two partitions at most" in site.attempt("topics").stderr
    site.run("topics", "--partitions=2")


def test_an_existing_topic_that_expires_is_reported_and_measured(site):
    site.create("examples", max_message_bytes=2**24)
    assert "will lose what was learned" in notes(site, site.run("topics", "--partitions=1"))["examples"]
    inspection.measure(Cluster((site.address,), site.prefix), ["examples", "models"])
    ours = [each for each in metrics.WEAK_TOPIC.collect()[0].samples if site.prefix in each.labels["topic"]]
    assert len(ours) == 6
    assert [each.labels for each in ours if each.value] == [
        {"topic": site.prefix + "examples", "kind": "expiry"}
    ]


def test_models_samples_and_corrections_keep_to_small_topics(site):
    cluster = under(site, "small")
    site.run("topics", "--partitions=1")
    with closing(KafkaStore(cluster)) as store:
        files, content = ModelStore(store), random.Random(0).randbytes(700_000)
        assert files.get(file := files.put("model", content)) == content
        assert file.chunks == 11

        learning = LearningState(store, {})
        results = [Result(Document("x" * n, str(n)), Task(name="t"), "model", []) for n in (1, 150_000, 2)]
        items = {each.id: review.Item.of(each, each, audit=True) for each in results}
        review.save(store, items, learning.registry.releases)
        assert {record.key for record in store.read("review")} == {"1", "2"}

    corrections = [
        {"id": id, "task": "affiliations", "text": text, "spans": [{"start": 0, "end": 4, "label": "city"}]}
        for id, text in {"a": "Oslo", "long": "Oslo " * 30_000, "b": "Rome"}.items()
    ]
    result = site.attempt("feedback", "send", input="\n".join(map(json.dumps, corrections)))
    assert result.exit_code == 1
    assert "long: The correction makes a record of" in result.stderr and "Sent 2 corr" in result.stderr
    assert {each["id"] for each in site.read("feedback")} == {"a", "b"}

    models = {"affiliations": tagengine.load_model("affiliations")}
    with closing(KafkaStore(cluster)) as store, serving(store, models, Settings(port=0), None) as address:
        replies = Client(address)("/v1/feedback", corrections)
        assert [each.get("reason") for each in replies] == [None, "document_too_large", None]


def test_send_keeps_its_batches_within_the_topics_limit_and_in_order(site):
    site.create("documents", max_message_bytes=10_000)
    lines = [f"{number} {'x' * 500}" for number in range(400)]
    site.run("send", input="\n".join(lines))
    assert [each["text"] for each in site.read("documents")] == lines


@pytest.fixture
def endpoint():
    with closing(TokenEndpoint()) as endpoint:
        yield endpoint


@pytest.fixture
def login(managed, certificates, endpoint):
    return [
        f"--broker=127.0.0.1:{managed[1]}",
        f"--tls-ca={certificates / 'ca.crt'}",
        *("--sasl-mechanism=oauthbearer", "--sasl-username=app", f"--sasl-password={SECRET}"),
        *(f"--oauth-token-url={endpoint.url}", "--oauth-scope=kafka", "--oauth-extension=logicalCluster=a"),
    ]


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--sasl-password=hunter2", "401 (invalid_client)"),
        ("--oauth-scope=other", "not accept the access token"),
    ],
)
def test_a_refused_login_names_its_cause(site, login, endpoint, option, cause):
    result = site.attempt("worker", *login, option)
    assert result.exit_code == 1
    assert cause in result.stderr
    assert not any(secret in result.output for secret in ["hunter2", SECRET, *endpoint.issued])


def test_a_worker_outlives_its_tokens_and_an_outage_of_their_endpoint(site, login, endpoint):
    endpoint.lifetime = 2
    site.run("topics", "--partitions=1", *login)
    worker = site.worker("--model=affiliations", "--review-rate=10000", *login)
    sent = []

    def tags_and_samples():
        """aiokafka writes to `tagged`, and kafka-python to `review`."""
        sampled = site.written("review")
        sent.extend(texts := [f"Zorblax {len(sent) + number} Quux, Oslo" for number in range(50)])
        site.run("send", input="\n".join(texts))
        worker.until(lambda: site.committed() == len(sent))
        return site.written("review") > sampled

    until(tags_and_samples)
    renewed = len(endpoint.issued) + 2
    worker.until(lambda: len(endpoint.issued) >= renewed)
    until(tags_and_samples)
    endpoint.forced_reply, asked = (503, {}), len(endpoint.forms)
    worker.until(lambda: len(endpoint.forms) >= asked + 3)  # a second apart, so the last token has expired
    endpoint.forced_reply = None
    until(tags_and_samples)

    assert {each["text"] for each in site.read("tagged", *login)} == set(sent)
    assert worker.events("No new access token")
    assert not any(secret in worker.log.read_text() for secret in [SECRET, *endpoint.issued])
