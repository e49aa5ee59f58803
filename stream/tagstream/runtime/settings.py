"""What an operator can set. The command line and TAGSTREAM_* variables fill these in."""

from __future__ import annotations

import re
import ssl
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from tagengine.core.documents import MAX_TEXT_LENGTH
from tagengine.core.errors import InputError, OutageError
from tagengine.formats.paths import Paths
from tagstream.runtime.uris import AllowedUris

RETRAIN_EVERY = 60.0
REVIEW_RATE = 30
TOPIC_ROLES = ("documents", "tagged", "rejected", "feedback", "review", "examples", "models", "releases")
STARTING_MODELS = ("citations", "affiliations", "postings")
FAILOVER_SECONDS = 35
"""How long a write is tried again. Kafka takes 9 s or more to replace a leader that has gone silent."""


class SetupError(InputError):
    """The broker answered, and a password, certificate, topic or right is wrong: the operator's to fix."""


class TooLarge(SetupError):
    """A topic refused a record for its size. The others of that append may have been written."""


STORE_FAILURES = (OutageError, SetupError)
"""What a store raises through no fault of the request in hand."""


_STRICT_CHECKS = range(80, 95)  # OpenSSL's codes for what only VERIFY_X509_STRICT refuses
_TOKEN_URL = re.compile(
    r"(https://([\w.-]+|\[[\da-f:]+\])|http://(localhost|127\.0\.0\.1|\[::1\]))(:\d{1,5})?(/[!-~]*)?",
    re.I | re.A,
)


def trusting(authorities: Path | None) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=authorities)
    except OSError as error:
        raise InputError(f"Cannot read {authorities} as a PEM certificate: {error}") from None


def distrust(error: ssl.SSLCertVerificationError, option: str) -> str:
    advice = f"Check {option}."
    if error.verify_code in _STRICT_CHECKS:
        advice = (
            "Python 3.13 and later check certificates strictly against RFC 5280. Issue it, or its "
            "authority's, again with that mended, or run tagstream on Python 3.11 or 3.12."
        )
    return f"its certificate is not trusted ({error.verify_message}). {advice}"


@dataclass(frozen=True)
class Security:
    tls: bool | None = None
    tls_ca: Path | None = None
    tls_cert: Path | None = None
    tls_key: Path | None = None
    tls_key_password: str | None = field(default=None, repr=False)
    sasl_mechanism: str = "SCRAM-SHA-512"
    sasl_username: str | None = None
    sasl_password: str | None = field(default=None, repr=False)
    oauth_token_url: str | None = field(default=None, repr=False)
    oauth_scope: str | None = None
    oauth_audience: str | None = None
    oauth_ca: Path | None = None
    oauth_extensions: tuple[tuple[str, str], ...] = ()

    def __post_init__(self) -> None:
        oauth = (
            self.oauth_token_url,
            self.oauth_scope,
            self.oauth_audience,
            self.oauth_ca,
            self.oauth_extensions,
        )
        if self.sasl_mechanism != "OAUTHBEARER" and any(oauth):
            raise InputError("The --oauth-* options need --sasl-mechanism OAUTHBEARER.")
        if self.sasl_mechanism == "OAUTHBEARER" and not (self.oauth_token_url and self.sasl_username):
            raise InputError(
                "OAUTHBEARER needs --oauth-token-url, the client's id as --sasl-username, "
                "and its secret as TAGSTREAM_SASL_PASSWORD."
            )
        if self.oauth_token_url and not _TOKEN_URL.fullmatch(self.oauth_token_url):
            raise InputError(  # not echoed: a URL might hold a password
                "--oauth-token-url must be https://HOST/PATH, with no user or password in it. "
                "Only localhost may use http."
            )
        if bool(self.sasl_username) != bool(self.sasl_password):
            raise InputError("SASL needs both --sasl-username and TAGSTREAM_SASL_PASSWORD.")
        if self.tls_key and not self.tls_cert:
            raise InputError("--tls-key needs --tls-cert.")
        if self.tls is False and (self.tls_ca or self.tls_cert):
            raise InputError("--no-tls contradicts --tls-ca and --tls-cert.")

    @property
    def encrypted(self) -> bool:
        """Any credential turns TLS on, so a password goes out in the clear only on request."""
        return bool(self.tls_ca or self.tls_cert or self.sasl_username) if self.tls is None else self.tls

    def ssl_context(self) -> ssl.SSLContext | None:
        if not self.encrypted:
            return None
        context = trusting(self.tls_ca)
        if self.tls_cert:
            try:  # with no password at all, OpenSSL would prompt for one
                context.load_cert_chain(self.tls_cert, self.tls_key, self.tls_key_password or "")
            except OSError as error:
                raise InputError(
                    f"Cannot use {self.tls_cert}: {error}. It must be PEM, with its key in the same file or "
                    "in --tls-key. An encrypted key needs TAGSTREAM_TLS_KEY_PASSWORD."
                ) from None
        return context


@dataclass(frozen=True)
class Cluster:
    brokers: tuple[str, ...] = ("127.0.0.1:9092",)
    prefix: str = "tagstream."
    topic_names: Mapping[str, str] = field(default_factory=dict)
    other_feedback_topics: tuple[str, ...] = ()
    security: Security = Security()
    connect_timeout: float = 5
    request_timeout: float = 5

    def topic(self, role: str) -> str:
        return self.topic_names.get(role) or self.prefix + role


@dataclass(frozen=True)
class Process:
    """How a long-running process is watched and stopped."""

    host: str = "127.0.0.1"
    port: int | None = None
    stall_timeout: float = 45
    shutdown_timeout: float = 15


@dataclass(frozen=True)
class MessageFields(Paths):
    """Where a message keeps each part of a document, and what it may ask for."""

    takes_usual: bool = False
    """Whether a part that is not at its path is looked for under its usual name, as the console sends it."""
    max_text_length: int = MAX_TEXT_LENGTH
    uris: AllowedUris = field(default_factory=AllowedUris)
