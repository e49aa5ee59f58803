import signal
import subprocess
from contextlib import closing

import pytest
from deploy.kafka.broker import Broker, free_ports
from tests.needs import tool
from tests.stream.kafka.harness import PASSWORD, Site

from tagstream.kafka.rights import ROLES


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    """A folder with NAME.crt and NAME.key for two authorities, and for the broker and the user `app`."""
    folder = tmp_path_factory.mktemp("certificates")
    signed = "-CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1"
    authority = "-addext keyUsage=keyCertSign"
    for name, options in {"ca": authority, "other-ca": authority, "broker": signed, "app": signed}.items():
        command = (
            f"openssl req -x509 -newkey rsa:2048 -nodes -subj /CN={name} -keyout {name}.key -out {name}.crt"
        )
        subprocess.run([*command.split(), *options.split()], cwd=folder, check=True, capture_output=True)
    (folder / "broker.pem").write_text(
        (folder / "broker.key").read_text() + (folder / "broker.crt").read_text()
    )
    return folder


@pytest.fixture(scope="session")
def ports():
    tool("java"), tool("mvn")
    return dict(zip(["PLAINTEXT", "SSL", "SASL_SSL"], free_ports(3), strict=True))


@pytest.fixture(scope="session")
def broker(ports, certificates, tmp_path_factory):
    security = "org.apache.kafka.common.security"
    properties = {
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": certificates / "broker.pem",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": certificates / "ca.crt",
        "ssl.principal.mapping.rules": "RULE:^CN=(.*)$/$1/",
        "listener.name.ssl.ssl.client.auth": "required",
        "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512",
        "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config": (
            f"{security}.scram.ScramLoginModule required;"
        ),
        "listener.name.sasl_ssl.plain.sasl.jaas.config": (
            f'{security}.plain.PlainLoginModule required user_app="{PASSWORD}";'
        ),
        "log.cleaner.backoff.ms": 500,
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS",  # the plaintext listener sets up topics and rights
    }
    users = [f"SCRAM-SHA-512=[name={name},password={PASSWORD}]" for name in ("app", *ROLES)]
    broker = Broker(tmp_path_factory.mktemp("kafka"), ports["PLAINTEXT"], ports, properties, users)
    broker.start()
    yield broker
    broker.stop(signal.SIGKILL)


@pytest.fixture
def site(broker, tmp_path):
    with closing(Site(broker, tmp_path)) as site:
        yield site
