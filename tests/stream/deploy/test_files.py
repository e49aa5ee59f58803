import shutil
import subprocess

import pytest
import yaml
from click.testing import CliRunner
from tests.needs import lacking
from tests.stream.deploy.deployment import ALERTS, DEPLOY, ROOT, SERVICES, promtool

from tagstream.cli import main
from tagstream.web.access import read_tokens

KUSTOMIZATION = yaml.safe_load((DEPLOY / "kubernetes/kustomization.yaml").read_text())
PODS = {
    resource["metadata"]["name"]: resource["spec"]["template"]["spec"]
    for name in KUSTOMIZATION["resources"]
    for resource in yaml.safe_load_all((DEPLOY / "kubernetes" / name).read_text())
    if "template" in resource["spec"]
}


def parsed(arguments, variables):
    """The command's options. A variable that it would ignore fails the test."""
    name, *rest = arguments
    command = main.get_command(None, name)
    assert set(variables) <= {parameter.envvar for parameter in command.params}
    with CliRunner().isolation(env=variables):
        return command.make_context(name, rest).params


def test_compose_accepts_the_file():
    for compose in (["docker", "compose"], ["docker-compose"]):
        if (
            shutil.which(compose[0])
            and not subprocess.run([*compose, "version"], capture_output=True).returncode
        ):
            subprocess.run([*compose, "config", "--quiet"], cwd=ROOT, check=True)
            return
    lacking("Docker Compose")


@pytest.mark.parametrize("service", SERVICES.values(), ids=SERVICES)
def test_a_compose_service_is_published_on_loopback_and_mounts_what_exists(service):
    assert all(port.startswith("127.0.0.1:") for port in service.get("ports", []))
    sources = [volume.split(":")[0] for volume in service.get("volumes", [])]
    assert all((ROOT / source).exists() for source in sources if source.startswith("."))


@pytest.mark.parametrize("name", ["worker", "trainer", "console"])
def test_a_compose_process_can_be_reached_from_other_containers(name):
    variables = dict(SERVICES[name]["environment"])
    if "TAGSTREAM_TOKENS_FILE" in variables:
        variables["TAGSTREAM_TOKENS_FILE"] = __file__
    options = parsed(SERVICES[name]["command"], variables)
    assert options["host"] == "0.0.0.0"
    assert options["brokers"][0] in SERVICES["kafka"]["environment"]["KAFKA_ADVERTISED_LISTENERS"]


@pytest.mark.parametrize("pod", PODS.values(), ids=PODS)
def test_a_kubernetes_pod_has_a_valid_command_and_probes_its_own_port(pod):
    (container,) = pod["containers"]
    (settings,) = KUSTOMIZATION["configMapGenerator"]
    variables = dict(literal.split("=") for literal in settings["literals"])
    assert any(
        variables["TAGSTREAM_TLS_CA"].startswith(each["mountPath"]) for each in container["volumeMounts"]
    )
    variables["TAGSTREAM_TLS_CA"] = __file__
    variables |= {each["name"]: each["valueFrom"]["secretKeyRef"]["key"] for each in container["env"]}
    options = parsed(container["args"], variables)
    ports = {port["name"]: port["containerPort"] for port in container.get("ports", [])}
    for probe in ("startupProbe", "livenessProbe", "readinessProbe") if "port" in options else ():
        assert (options["host"], options["port"]) == ("0.0.0.0", ports[container[probe]["httpGet"]["port"]])
    assert f"USER {pod['securityContext']['runAsUser']}:" in (DEPLOY / "Dockerfile").read_text()


def test_secrets_differ_between_installations_and_survive_a_restart(tmp_path):
    def make(name):
        (folder := tmp_path / name).mkdir(exist_ok=True)
        output = subprocess.check_output(["sh", DEPLOY / "image/make-secrets.sh", folder], text=True)
        files = {file.name: file.read_text().strip() for file in folder.glob("*/*")}
        assert not any(secret in output for secret in files.values())
        return files

    first = make("a")
    assert make("a") == first
    assert not set(make("b").values()) & set(first.values())
    (tmp_path / "a/prometheus/token").unlink()
    renewed = make("a")
    assert renewed["token"] in renewed["tokens"] and first["token"] not in renewed["tokens"]
    assert [token.caller.role for token in read_tokens(renewed["tokens"])] == ["admin", "reviewer"]


def test_promtool_accepts_the_configuration_and_the_alerts_pass_their_tests():
    promtool("check", "config", "--syntax-only", DEPLOY / "prometheus/prometheus.yml")
    promtool("check", "rules", "--lint-fatal", DEPLOY / "prometheus/alerts.yml")
    promtool("test", "rules", DEPLOY / "prometheus/alerts.test.yml")


@pytest.mark.parametrize("path", ["deploy/prometheus/alerts.test.yml", "docs/operations.md"])
def test_every_alert_is_tested_and_documented(path):
    assert [name for name in ALERTS if name not in (ROOT / path).read_text()] == []


def test_print_follows_the_names_given_and_needs_no_broker(monkeypatch):
    monkeypatch.delattr("tagstream.kafka.provisioning.connect")
    names = "--prefix=p. --tagged-topic=out --feedback-topic=one --feedback-topic=two --replicas=3"
    result = CliRunner().invoke(main, ["topics", "--print", *names.split()], catch_exceptions=False)
    rows = {" ".join(line.split()) for line in result.stdout.splitlines()}
    assert {"worker TOPIC out WRITE", "worker GROUP p.workers READ", "trainer TOPIC two READ"} <= rows
    assert {"console TOPIC one WRITE", "worker TOPIC p.review WRITE sampling for review"} <= rows
    assert "console TOPIC two WRITE" not in rows
    assert any(row.startswith("p.examples 1 3 cleanup.policy=compact ") for row in rows)
