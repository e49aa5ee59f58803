"""Getting tokens. test_managed.py takes them to a broker."""

import ssl
import subprocess
import time
from contextlib import closing

import pytest
from tests.stream.kafka.token_endpoint import SECRET, TokenEndpoint

from tagengine.core.errors import InputError, OutageError
from tagstream.kafka.oauth import Tokens
from tagstream.runtime.settings import Security, SetupError


def security(url, **settings):
    login = {"sasl_mechanism": "OAUTHBEARER", "sasl_username": "app", "sasl_password": SECRET}
    return Security(oauth_token_url=url, **login | settings)


@pytest.fixture
def endpoint():
    with closing(TokenEndpoint()) as endpoint:
        yield endpoint


def test_a_token_is_renewed_late_in_its_life_and_outlasts_an_outage_until_it_expires(endpoint, monkeypatch):
    tokens, start = Tokens(security(endpoint.url, oauth_scope="a b", oauth_audience="kafka")), time.time()

    def after(seconds):
        monkeypatch.setattr(time, "time", lambda: start + seconds)
        return tokens.current()

    assert after(0) == after(2000) != after(3000) == endpoint.issued[1]
    assert endpoint.forms == [{"grant_type": "client_credentials", "scope": "a b", "audience": "kafka"}] * 2
    endpoint.forced_reply = 503, {}
    assert after(6500) == after(6500.5) == endpoint.issued[1]
    assert len(endpoint.forms) == 3
    with pytest.raises(OutageError, match="answered 503"):
        after(6700)
    endpoint.forced_reply = None
    assert after(6702) == endpoint.issued[2]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((400, {"error": "invalid_scope", "error_description": SECRET}), r"400 \(invalid_scope\)"),
        ((307, {}), "answered 307"),
        ((200, [SECRET]), "without an access token"),
        ((200, {"access_token": "two\x01parts"}), "without an access token"),
    ],
)
def test_a_bad_reply_is_named_and_neither_quoted_nor_followed(endpoint, reply, cause, caplog):
    endpoint.forced_reply = reply
    with pytest.raises(SetupError, match=cause) as raised:
        Tokens(security(endpoint.url)).current()
    assert SECRET not in f"{raised.value} {[vars(record) for record in caplog.records]}"
    assert len(endpoint.forms) == 1


@pytest.mark.parametrize(
    "settings",
    [
        {"url": None},
        {"url": "http://login.invalid/token"},
        {"url": "http://localhost.invalid/token"},
        {"url": "https://app:hunter2@login.invalid/token"},
        {"url": "https://login.invalid/token", "sasl_mechanism": "PLAIN"},
    ],
)
def test_settings_that_could_give_the_secret_away_are_refused(settings):
    with pytest.raises(InputError, match="oauth") as raised:
        security(**settings)
    assert "hunter2" not in str(raised.value)


def test_the_endpoints_certificate_is_verified(certificates):
    with closing(TokenEndpoint(certificates / "broker.pem")) as endpoint:
        with pytest.raises(SetupError, match=r"not trusted .* Check --oauth-ca"):
            Tokens(security(endpoint.url, oauth_ca=certificates / "other-ca.crt")).current()
        assert [Tokens(security(endpoint.url, oauth_ca=certificates / "ca.crt")).current()] == endpoint.issued


def test_a_certificate_that_only_strict_checks_refuse_is_explained(tmp_path):
    new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
    for options in (
        "-subj /CN=lax -keyout ca.key -out ca.crt",  # as most guides make one: with no key usage
        "-subj /CN=a -keyout a.key -out a.crt -CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE "
        "-addext subjectAltName=IP:127.0.0.1",
    ):
        subprocess.run(f"{new} {options}".split(), cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / "a.pem").write_text((tmp_path / "a.key").read_text() + (tmp_path / "a.crt").read_text())
    with closing(TokenEndpoint(tmp_path / "a.pem")) as endpoint:
        tokens = Tokens(security(endpoint.url, oauth_ca=tmp_path / "ca.crt"))
        if ssl.create_default_context().verify_flags & ssl.VERIFY_X509_STRICT:
            with pytest.raises(SetupError, match=r"key usage.*Python 3\.13 and later"):
                tokens.current()
        else:
            assert [tokens.current()] == endpoint.issued
