"""The files in deploy/, and the compose file's services as local processes."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import yaml
from deploy.kafka.broker import free_ports
from tests.needs import tool
from tests.stream.kafka.harness import PASSWORD, until

ROOT = Path(__file__).parents[3]
DEPLOY = ROOT / "deploy"
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
ALERTS = {
    rule["alert"]: rule["expr"]
    for group in yaml.safe_load((DEPLOY / "prometheus/alerts.yml").read_text())["groups"]
    for rule in group["rules"]
}
DASHBOARD = json.loads((DEPLOY / "grafana/dashboards/tagstream.json").read_text())


def promtool(*arguments, input=None):
    done = subprocess.run([tool("promtool"), *arguments], input=input, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


class Stack:
    """Each service keeps its command and variables. Paths and addresses are mapped to this machine's, and
    each logs in to the broker as the user named after its role."""

    def __init__(self, folder, connection):
        self.folder, self._connection = folder, connection
        self.secrets = folder / "secrets"
        self.secrets.mkdir()
        names = ["worker", "worker-2", "trainer", "console", "prometheus"]
        self.ports = dict(zip(names, free_ports(len(names)), strict=True))
        self._processes = {}

    def close(self):
        for process in self._processes.values():
            process.kill()
            process.wait()

    def local(self, text):
        places = {
            "/secrets": self.secrets,
            "/opt/image": DEPLOY / "image",
            "/etc/prometheus": self.folder,
            "/prometheus": self.folder / "tsdb",
        }
        return re.sub(f"(?<![^= ])({'|'.join(places)})", lambda found: str(places[found[1]]), text)

    def login(self, role):
        return self._connection | {"TAGSTREAM_SASL_USERNAME": role, "TAGSTREAM_SASL_PASSWORD": PASSWORD}

    def environment(self, name):
        service = name.split("-")[0]
        own = {key: self.local(value) for key, value in SERVICES[service].get("environment", {}).items()}
        address = {"TAGSTREAM_HOST": "127.0.0.1", "TAGSTREAM_PORT": str(self.ports.get(name, 0))}
        return os.environ | own | address | self.login(service)

    def start(self, name, *arguments, program=(sys.executable, "-m", "tagstream")):
        service = SERVICES[name.split("-")[0]]
        command = [self.local(word) for word in [*service.get("entrypoint", program), *service["command"]]]
        with (self.folder / f"{name}.log").open("w") as log:
            self._processes[name] = subprocess.Popen(
                [*command, *arguments], env=self.environment(name), stdout=log, stderr=log
            )
        return self._processes[name]

    def finish(self, name):
        assert self.start(name).wait(90) == 0, self.log(name)
        del self._processes[name]

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def until(self, condition):
        def holds():
            for name, process in self._processes.items():
                assert process.poll() is None, self.log(name)
            return condition()

        return until(holds)

    def is_healthy(self, name):
        _, *command = SERVICES[name.split("-")[0]]["healthcheck"]["test"]
        return subprocess.run(command, env=self.environment(name), capture_output=True).returncode == 0

    def start_prometheus(self):
        config = yaml.safe_load(self.local((DEPLOY / "prometheus/prometheus.yml").read_text()))
        config["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s"}
        for job in config["scrape_configs"]:
            targets = [f"{each['names'][0]}:{each['port']}" for each in job.pop("dns_sd_configs", [])]
            ((service, port),) = (each.split(":") for each in targets or job["static_configs"][0]["targets"])
            assert port == SERVICES[service]["environment"]["TAGSTREAM_PORT"]
            replicas = [port for name, port in self.ports.items() if name.startswith(service)]
            job["static_configs"] = [{"targets": [f"127.0.0.1:{port}" for port in replicas]}]
        (self.folder / "prometheus.yml").write_text(yaml.safe_dump(config))
        shutil.copy(DEPLOY / "prometheus/alerts.yml", self.folder)
        address = f"--web.listen-address=127.0.0.1:{self.ports['prometheus']}"
        self.start("prometheus", address, program=[tool("prometheus")])
