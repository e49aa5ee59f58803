import pytest

from tagengine.core.errors import InputError
from tagstream.kafka.connection import client_options
from tagstream.runtime.settings import Cluster, Security

LOGIN = {"sasl_username": "app", "sasl_password": "hunter2"}


@pytest.mark.parametrize(
    ("security", "protocol"),
    [
        (Security(), "PLAINTEXT"),
        (Security(tls=True), "SSL"),
        (Security(**LOGIN), "SASL_SSL"),
        (Security(tls=False, **LOGIN), "SASL_PLAINTEXT"),
    ],
)
def test_a_password_is_encrypted_unless_that_is_refused(security, protocol):
    cluster = Cluster(security=security)
    assert client_options(cluster)["security_protocol"] == protocol
    assert "hunter2" not in repr(cluster)


@pytest.mark.parametrize(
    "settings", [{"sasl_username": "app"}, {"tls_key": "k"}, {"tls": False, "tls_ca": "c"}]
)
def test_contradictory_or_partial_security_is_refused(settings):
    with pytest.raises(InputError):
        Security(**settings)
