import itertools
import math
import re
from contextlib import closing, suppress
from urllib.parse import urlencode

import pytest
from click.testing import CliRunner
from kafka.admin import ACL, ACLOperation, ACLPermissionType, ResourcePattern, ResourceType
from tests.examples import marked
from tests.needs import tool
from tests.stream.deploy.deployment import ALERTS, DASHBOARD, ROOT, Stack, promtool
from tests.stream.kafka.harness import PASSWORD, until
from tests.stream.web.harness import Client, message

from tagstream.cli import main

PROCESSES = ["worker", "worker-2", "trainer", "console"]
VARIABLES = {"$__rate_interval": "1h", "$task": ".+"}


@pytest.fixture
def stack(site, ports, certificates, tmp_path):
    connection = {
        "TAGSTREAM_BROKER": f"127.0.0.1:{ports['SASL_SSL']}",
        "TAGSTREAM_TLS_CA": str(certificates / "ca.crt"),
        "TAGSTREAM_PREFIX": site.prefix,
    }
    with closing(Stack(tmp_path, connection)) as stack:
        yield stack


def grant_printed_rights(site):
    rows = [line.split() for line in site.run("topics", "--print").split("\n\n")[1].splitlines()[1:]]
    allow = ACLPermissionType.ALLOW
    acls = [
        ACL(f"User:{role}", "*", ACLOperation[right], allow, ResourcePattern(ResourceType[kind], name))
        for role, kind, name, right, *_ in rows
    ]
    assert not site.admin.create_acls(acls)["failed"]
    until(lambda: site.admin.describe_acls(acls[-1])[0])


def run(stack, role, *arguments):
    result = CliRunner().invoke(main, arguments, env=stack.login(role), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def values(prometheus, query):
    for variable, value in VARIABLES.items():
        query = query.replace(variable, value)
    series = prometheus(f"/api/v1/query?{urlencode({'query': query})}")["data"]["result"]
    return [value for each in series if not math.isnan(value := float(each["value"][1]))]


def test_the_compose_services_learn_with_only_the_printed_rights_and_fill_the_dashboard(stack, site):
    tool("prometheus")
    grant_printed_rights(site)
    stack.finish("secrets")
    stack.finish("topics")
    for name in PROCESSES:
        stack.start(name)
    stack.start_prometheus()
    prometheus = Client(f"http://127.0.0.1:{stack.ports['prometheus']}")
    token = re.search(r"admin:admin:(\w+)", (stack.secrets / "console/tokens").read_text())[1]
    console = Client(f"http://127.0.0.1:{stack.ports['console']}", token)

    def all_are_scraped():
        with suppress(ConnectionError):
            return prometheus.send("/-/ready").status == 200 and values(prometheus, "sum(up)") == [4]

    stack.until(all_are_scraped)
    for name in PROCESSES:
        stack.until(lambda name=name: stack.is_healthy(name))
    assert Client(console.address).send("/v1/models").status == 401

    numbers = itertools.count()

    def send_traffic():
        file = stack.folder / "affiliations.txt"
        lines = (f"Unit {next(numbers)}, Zorblax Quux, University of Oslo, Norway\n" for _ in range(300))
        file.write_text("".join(lines))
        run(stack, "sender", "send", "--task=affiliations", str(file))
        console("/v1/tag", {"text": "A. Bo. Dogs. 1999"})

    def audit_is_waiting():
        send_traffic()
        return console("/v1/review")["affiliations"]["audit"]

    stack.until(audit_is_waiting)
    (stack.folder / "stray.txt").write_text("Oslo\n")
    run(stack, "sender", "send", "--task=nothing", str(stack.folder / "stray.txt"))
    assert "unknown_task" in run(stack, "reader", "tail", "rejected", "--count=1")
    assert "<affiliation" in run(stack, "reader", "tail", "--count=1")

    claimed = []
    while not any(item["audit"] for item in claimed):
        claimed.append(console("/v1/review/claim", {"task": "affiliations", "besides": claimed})["item"])
    correction = message(marked("[laboratory|Zorblax Quux], [city|Oslo]", id="z"))
    assert console("/v1/feedback?task=affiliations", claimed[-1])["author"] == "admin"
    console("/v1/feedback?task=affiliations", correction)
    stack.until(lambda: values(prometheus, "sum(tagstream_corrections_total)") == [2])
    run(stack, "operator", "models", "retrain", "affiliations")
    stack.until(lambda: values(prometheus, 'tagstream_retrainings_total{outcome="promote"} == 1'))
    stack.until(lambda: console("/v1/tag?task=affiliations", correction)["model"] != claimed[0]["model"])
    version = console("/v1/tag?task=affiliations", correction)["model"]
    stack.until(lambda: values(prometheus, f'sum(tagstream_model_info{{version="{version}"}})') == [3])

    queries = [target["expr"] for panel in DASHBOARD["panels"] for target in panel.get("targets", [])]
    send_traffic()
    with suppress(AssertionError):  # the next line says which
        stack.until(lambda: all(values(prometheus, query) for query in queries))
    assert [query for query in queries if not values(prometheus, query)] == []
    for name in set(re.findall(r"\b(?:tagstream|process)_\w+", " ".join(ALERTS.values()))):
        assert values(prometheus, name), name

    stack.until(lambda: any(each["lag"] is not None for each in console("/v1/overview")["cluster"]["points"]))

    manual = (ROOT / "docs/operations.md").read_text()
    for name in PROCESSES:
        page = Client(f"http://127.0.0.1:{stack.ports[name]}", token).send("/metrics").body.decode()
        promtool("check", "metrics", input=page)
        assert set(re.findall(r"# TYPE (tagstream_\w+)", page)) <= set(re.findall(r"`(\w+)`", manual))
        assert "Zorblax" not in page
        log = stack.log(name)
        assert not re.search(f'"error","logger":"tagstream|lacks the|{PASSWORD}|{token}', log), log


@pytest.mark.parametrize("command", ["trainer", "serve"])
@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--sasl-password=wrong-password", "invalid credentials"),
        ("--tls-ca=other-ca.crt", "certificate is not trusted"),
        ("--sasl-username=reader", "lacks the READ and WRITE right on topic"),
    ],
)
def test_wrong_credentials_end_the_start_with_the_cause(
    stack, certificates, monkeypatch, command, option, cause
):
    monkeypatch.chdir(certificates)
    # Were the failure retried, as an absent broker is, this would not end for an hour.
    arguments = [command, option, "--port=0", "--connect-timeout=3600"]
    result = CliRunner().invoke(main, arguments, env=stack.login("app"), catch_exceptions=False)
    assert result.exit_code == 1
    assert cause in result.stderr
    assert "wrong-password" not in result.output
