"""Applies the manifests to a real control plane on loopback, under the restricted pod security standard.

There is no node, so pods are admitted but never run.
"""

import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from deploy.kafka.broker import free_ports

TOOLS = ("etcd", "kube-apiserver", "kube-controller-manager", "kubectl", "openssl")
TIMEOUT = 120


def kubectl(*arguments: str, check: bool = True) -> subprocess.CompletedProcess[str]:
    command = ["kubectl", "--kubeconfig=kubeconfig", "--cache-dir=cache", "--warnings-as-errors", *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    if check and done.returncode:
        sys.exit(f"kubectl {' '.join(arguments)} failed:\n{done.stderr}")
    return done


def items(kind: str) -> Any:
    return json.loads(kubectl("get", kind, "--output=json").stdout)["items"]


def wait_for(what: str, condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        if time.monotonic() > deadline:
            sys.exit(f"Not true after {TIMEOUT} s: {what}.\n{Path('log').read_text()[-3000:]}")
        time.sleep(0.5)
    print(f"ok: {what}")


def start_control_plane(running: ExitStack) -> None:
    def start(command: str) -> None:
        process = running.enter_context(subprocess.Popen(command.split(), stdout=log, stderr=log))
        running.callback(process.kill)

    log = running.enter_context(Path("log").open("w"))  # noqa: SIM115
    (etcd, peers, port), token = free_ports(3), secrets.token_hex(16)
    subprocess.run(["openssl", "genrsa", "-out", "accounts.key", "2048"], check=True, capture_output=True)
    Path("tokens").write_text(f"{token},admin,admin,system:masters\n")
    server = {"server": f"https://127.0.0.1:{port}", "certificate-authority": "tls/apiserver.crt"}
    config = {
        "clusters": [{"name": "local", "cluster": server}],
        "users": [{"name": "admin", "user": {"token": token}}],
        "contexts": [{"name": "local", "context": {"cluster": "local", "user": "admin"}}],
        "current-context": "local",
    }
    Path("kubeconfig").write_text(json.dumps(config))
    store = f"http://127.0.0.1:{etcd}"
    start(
        f"etcd --listen-client-urls={store} --advertise-client-urls={store} --listen-peer-urls=http://127.0.0.1:{peers}"
    )
    start(
        f"kube-apiserver --etcd-servers={store} --bind-address=127.0.0.1 --secure-port={port} --cert-dir=tls "
        "--advertise-address=127.0.0.1 --endpoint-reconciler-type=none "
        "--service-cluster-ip-range=10.0.0.0/24 "
        "--token-auth-file=tokens --authorization-mode=RBAC --service-account-issuer=local "
        "--service-account-key-file=accounts.key --service-account-signing-key-file=accounts.key"
    )
    wait_for("the API server is ready", lambda: not kubectl("get", "--raw=/readyz", check=False).returncode)
    start(
        "kube-controller-manager --kubeconfig=kubeconfig --secure-port=0 --leader-elect=false "
        "--controllers=deployment,replicaset,job,serviceaccount,disruption,horizontalpodautoscaling"
    )
    wait_for("the controllers run", lambda: items("serviceaccounts"))


def check_manifests() -> None:
    def pods() -> list[str]:
        return sorted(pod["metadata"]["labels"]["app.kubernetes.io/component"] for pod in items("pods"))

    modes = (f"pod-security.kubernetes.io/{mode}=restricted" for mode in ("enforce", "warn"))
    kubectl("label", "namespace", "default", *modes)
    lax = ("run", "lax", "--image=none", "--dry-run=server")
    wait_for(
        "an unrestricted pod is refused", lambda: "violates PodSecurity" in kubectl(*lax, check=False).stderr
    )
    for _ in range(2):
        kubectl("apply", "--kustomize=manifests")
    wait_for("every pod is admitted", lambda: pods() == ["console", "topics", "trainer", "worker", "worker"])
    wait_for("the budget covers both workers", lambda: items("pdb")[0]["status"]["expectedPods"] == 2)

    kustomization = Path("manifests/kustomization.yaml")
    kustomization.write_text(kustomization.read_text().replace("# components:", "components:"))
    kubectl("apply", "--kustomize=manifests")
    wait_for(
        "the autoscaler holds the workers at its minimum",
        lambda: items("hpa")[0]["status"].get("desiredReplicas") == 2,
    )


def main() -> None:
    if missing := [tool for tool in TOOLS if not shutil.which(tool)]:
        sys.exit(f"Not found: {', '.join(missing)}. See docs/operations.md.")
    with tempfile.TemporaryDirectory() as folder, ExitStack() as running:
        shutil.copytree(Path(__file__).parent, Path(folder, "manifests"))
        os.chdir(folder)
        start_control_plane(running)
        check_manifests()


if __name__ == "__main__":
    main()
