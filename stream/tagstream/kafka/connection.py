"""One set of connection settings for both Kafka clients, and failures that name their cause."""

from __future__ import annotations

import asyncio
import ssl
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from aiokafka import AIOKafkaClient
from aiokafka import errors as aiokafka_errors
from aiokafka.conn import create_conn
from aiokafka.protocol.metadata import MetadataRequest
from kafka import KafkaProducer, errors

from tagengine.core.errors import OutageError
from tagstream.kafka import oauth
from tagstream.runtime.settings import FAILOVER_SECONDS, Cluster, Security, SetupError, distrust

HANDSHAKE_SECONDS = 5
# A bare hang-up is not among them: a broker that is stopping does that too.
_REFUSALS = (ValueError, ssl.SSLError, aiokafka_errors.BrokerResponseError)
# Kafka's own `retriable` will not do: it is false for BrokerNotAvailable, and true for a missing topic.
_SETUP_ERRORS = (
    errors.AuthorizationError,
    errors.SaslAuthenticationFailedError,
    errors.UnknownTopicOrPartitionError,
    errors.InvalidTopicError,
    errors.InvalidPartitionsError,
    errors.InvalidReplicationFactorError,
    errors.InvalidConfigurationError,
    errors.PolicyViolationError,
    errors.MessageSizeTooLargeError,
    errors.RecordListTooLargeError,
)


def client_options(cluster: Cluster) -> dict[str, Any]:
    """Keyword arguments that all of aiokafka's clients take. `connect` adapts them to kafka-python."""
    options = {
        "bootstrap_servers": list(cluster.brokers),
        "request_timeout_ms": int(1000 * cluster.request_timeout),
    }
    return options | _handshake_options(cluster.security)


@contextmanager
def connect(cluster: Cluster, client_class: Any, **options: Any) -> Iterator[Any]:
    """A kafka-python client whose errors become messages for the user."""
    # A client would spend all of its time to start on one broker that does not answer.
    options["bootstrap_servers"] = [asyncio.run(_probe(cluster))]
    # By default, a client may wait 30 s before it tries a restarted broker again.
    options = client_options(cluster) | {"reconnect_backoff_max_ms": 1000} | options
    if cluster.security.oauth_token_url:
        options["sasl_oauth_token_provider"] = oauth.Provider(cluster.security)
    if client_class is KafkaProducer:
        options["delivery_timeout_ms"] = 1000 * FAILOVER_SECONDS + options["request_timeout_ms"]
    with translating_errors(cluster), closing(client_class(**options)) as client:
        yield client


@contextmanager
def translating_errors(cluster: Cluster) -> Iterator[None]:
    try:
        yield
    except errors.KafkaError as error:
        raise error_class(error)(f"Kafka at {','.join(cluster.brokers)} failed: {error}") from None


def error_class(error: errors.KafkaError) -> type[SetupError | OutageError]:
    return SetupError if isinstance(error, _SETUP_ERRORS) else OutageError


def _handshake_options(security: Security) -> dict[str, Any]:
    protocol = "SSL" if security.encrypted else "PLAINTEXT"
    options = {"client_id": "tagstream", "security_protocol": protocol, "ssl_context": security.ssl_context()}
    if security.sasl_username:
        options["security_protocol"] = f"SASL_{protocol}"
        options["sasl_mechanism"] = security.sasl_mechanism
        if security.oauth_token_url:
            options["sasl_oauth_token_provider"] = oauth.AsyncProvider(security)
        else:
            options["sasl_plain_username"] = security.sasl_username
            options["sasl_plain_password"] = security.sasl_password
    return options


async def _probe(cluster: Cluster) -> str:
    """The first broker to take a bare connection. Both clients hide a failed handshake behind retries."""
    if cluster.security.oauth_token_url:
        oauth.tokens(cluster.security).current()
    deadline = time.monotonic() + cluster.connect_timeout
    while True:
        failures: dict[str, Exception] = {}
        attempts = [_attempt(broker, cluster.security) for broker in cluster.brokers]
        for attempt in asyncio.as_completed(attempts):
            broker, failure = await attempt
            if not failure:
                return broker
            failures[broker] = failure
        may_be_starting = any(isinstance(error, ConnectionRefusedError) for error in failures.values())
        if not may_be_starting or time.monotonic() > deadline:
            lines = [f"Cannot connect to Kafka at {at}: {_explain(error)}" for at, error in failures.items()]
            refused = any(isinstance(error, _REFUSALS) for error in failures.values())
            raise (SetupError if refused else OutageError)("\n".join(lines))
        await asyncio.sleep(0.25)


async def _attempt(broker: str, security: Security) -> tuple[str, Exception | None]:
    try:
        await asyncio.wait_for(_handshake(broker, security), HANDSHAKE_SECONDS)
    except (OSError, ValueError, aiokafka_errors.KafkaError) as error:
        return broker, error
    return broker, None


async def _handshake(broker: str, security: Security) -> None:
    options = _handshake_options(security)
    ((host, port, _),) = AIOKafkaClient(bootstrap_servers=broker).hosts
    connection = await create_conn(host, port, **options)
    try:
        # A SASL listener hangs up on a client without credentials only at its first real request.
        reply = await connection.send(MetadataRequest([]))
    finally:
        connection.close()
    if security.oauth_token_url and not reply.brokers:  # aiokafka overlooks the refusal itself
        raise ValueError(
            "it did not accept the access token. Check --oauth-scope, --oauth-audience and "
            "--oauth-extension; the broker's log has its reason."
        )


def _explain(error: Exception) -> str:
    match error:
        case ConnectionRefusedError():
            return "connection refused. Check --broker, or start a local broker with `make kafka`."
        case ssl.SSLCertVerificationError():
            return distrust(error, "--tls-ca")
        case aiokafka_errors.UnsupportedSaslMechanismError() | aiokafka_errors.IllegalSaslStateError():
            return f"it does not offer this SASL mechanism ({error}). Check --sasl-mechanism."
        case aiokafka_errors.BrokerResponseError():
            return f"{error}. Check the SASL user name, password and mechanism."
        case ssl.SSLError() | ConnectionError() | TimeoutError() | aiokafka_errors.KafkaError():
            return (
                f"the handshake did not finish ({str(error) or type(error).__name__}). Check the address, "
                "and whether this listener expects TLS (--tls), a client certificate (--tls-cert) or SASL."
            )
    return str(error)
