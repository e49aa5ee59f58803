"""Options that the service commands share. Each is also a TAGSTREAM_* variable."""

from __future__ import annotations

import dataclasses
import functools
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

import click

from tagengine.core.documents import MAX_TEXT_LENGTH, TextType
from tagengine.formats.paths import Paths
from tagengine.values import KINDS
from tagstream.runtime.settings import (
    RETRAIN_EVERY,
    REVIEW_RATE,
    TOPIC_ROLES,
    Cluster,
    MessageFields,
    Process,
    Security,
)
from tagstream.runtime.uris import AllowedUris

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]


class Seconds(click.FloatRange):
    name = "seconds"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not (seconds := super().convert(value, param, ctx)) <= 10**9:  # no timer takes more, or nan
            self.fail(f"{value} is not a number of seconds that can be waited.", param, ctx)
        return seconds


FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_MECHANISMS = click.Choice(["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER"], case_sensitive=False)


def option(flag: str, *names: str, **attributes: Any) -> Decorator:
    variable = "TAGSTREAM_" + flag.split("/")[0].removeprefix("--").replace("-", "_").upper()
    return click.option(flag, *names, envvar=variable, show_envvar=True, show_default=True, **attributes)


def bundle(name: str, build: Callable[[dict[str, Any]], object], *options: Decorator) -> Decorator:
    """Adds options to a command, which gets them as one argument. `build` pops those that it uses."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def bundled(**values: Any) -> Any:
            settings = build(values)
            return command(**{name: settings}, **values)

        decorated: Command = bundled
        for add in reversed(options):
            decorated = add(decorated)
        return decorated

    return decorate


def _take(settings_class: Any, values: dict[str, Any]) -> Any:
    return settings_class(
        **{field.name: values.pop(field.name) for field in dataclasses.fields(settings_class)}
    )


def take_cluster(values: dict[str, Any]) -> Any:
    values["feedback_topic"], *others = dict.fromkeys(values["feedback_topic"] or [None])
    values["other_feedback_topics"] = tuple(others)
    values["security"] = _take(Security, values)
    values["topic_names"] = {role: values.pop(f"{role}_topic") for role in TOPIC_ROLES}
    return _take(Cluster, values)


def _brokers(_context: click.Context, _parameter: click.Parameter, value: str | None) -> tuple[str, ...]:
    brokers = () if value is None else tuple(broker.strip() for broker in value.split(","))
    for broker in brokers:
        address = re.fullmatch(r"(?:[\w.-]+|\[[\da-fA-F:]+\]):(\d{1,5})", broker)
        if not address or int(address[1]) > 65535:  # not echoed: a URL might hold a password
            raise click.BadParameter("expected HOST:PORT, or several with commas between them.")
    return brokers


def _extensions(_context: click.Context, _parameter: click.Parameter, pairs: tuple[str, ...]) -> Any:
    if not all(re.fullmatch(r"(?!auth=)[A-Za-z]+=[ -~]+", pair) for pair in pairs):  # as RFC 7628 has it
        raise click.BadParameter("expected KEY=VALUE in ASCII, where KEY has only letters and is not 'auth'.")
    return tuple(tuple(pair.split("=", 1)) for pair in pairs)


broker_option = functools.partial(option, "--broker", "brokers", callback=_brokers, metavar="HOST:PORT[,...]")

CLUSTER_OPTIONS = (
    option("--prefix", default=Cluster.prefix, help="The start of the default topic and group names."),
    *(
        option(f"--{role}-topic", metavar="NAME", help="This topic's whole name; --prefix is not added.")
        for role in TOPIC_ROLES
        if role != "feedback"
    ),
    option(
        "--feedback-topic",
        metavar="NAME",
        multiple=True,
        help="This topic's whole name. If repeated, a trainer reads them all; others use the first.",
    ),
    option(
        "--connect-timeout",
        default=Cluster.connect_timeout,
        help="How long to wait for a broker to start.",
        type=Seconds(1),
    ),
    option(
        "--request-timeout",
        default=Cluster.request_timeout,
        help="How long to wait for a broker's reply before trying again.",
        type=Seconds(1),
    ),
    option("--tls/--no-tls", default=None, help="On by default once a CA, certificate or user is set."),
    option("--tls-ca", type=FILE, help="PEM certificates to trust instead of the system's."),
    option("--tls-cert", type=FILE, help="PEM client certificate, for mutual TLS."),
    option("--tls-key", type=FILE, help="The certificate's PEM key, if in a separate file."),
    option("--tls-key-password", help="The key's password. Prefer the variable: others can see arguments."),
    option("--sasl-mechanism", type=_MECHANISMS, default=Security.sasl_mechanism, help="How to sign in."),
    option("--sasl-username", help="The user, or OAuth client id."),
    option("--sasl-password", help="The password, or OAuth client secret. Prefer the variable."),
    option("--oauth-token-url", metavar="URL", help="Where OAUTHBEARER gets its tokens."),
    option("--oauth-scope", help="The scopes to ask for, with spaces between them."),
    option("--oauth-audience", help="The audience to ask for, if the provider needs one."),
    option("--oauth-ca", type=FILE, help="PEM certificates to trust for that URL instead of the system's."),
    option(
        "--oauth-extension",
        "oauth_extensions",
        metavar="KEY=VALUE",
        multiple=True,
        callback=_extensions,
        help="A SASL extension to send with the token. May be repeated.",
    ),
)

cluster_options = bundle(
    "cluster",
    take_cluster,
    broker_option(default=Cluster.brokers[0], help="The Kafka brokers."),
    *CLUSTER_OPTIONS,
)

log_level_option = option(
    "--log-level",
    type=click.Choice(["info", "warning", "error"], case_sensitive=False),
    default="info",
    help="What to log.",
)

trainer_group_option = option(
    "--trainer-group", metavar="NAME", help="The trainer's consumer group, instead of PREFIX + 'trainers'."
)

review_rate_option = option(
    "--review-rate",
    type=click.IntRange(0, 100_000),
    default=REVIEW_RATE,
    help="The most documents of each task to copy for review in a minute; 0 for none.",
)

retrain_every_option = option(
    "--retrain-every",
    type=Seconds(0, min_open=True),
    default=RETRAIN_EVERY,
    help="How often to learn from new corrections. With a broker, only `tagstream trainer` does.",
)

shutdown_timeout_option = option(
    "--shutdown-timeout",
    type=Seconds(1),
    default=Process.shutdown_timeout,
    help="How long stopping may take after SIGTERM or SIGINT; past it, the exit status is 1.",
)

process_options = bundle(
    "process",
    functools.partial(_take, Process),
    option("--host", default=Process.host, help="Address for /metrics, /healthz and /readyz."),
    option(
        "--port", type=click.IntRange(0, 65535), help="The port for those.  [default: first free from 9464]"
    ),
    option(
        "--stall-timeout", default=Process.stall_timeout, help="Exit if stuck this long.", type=Seconds(1)
    ),
    shutdown_timeout_option,
)

allow_uri_option = option(
    "--allow-uri",
    "uris",
    metavar="FOLDER|PREFIX",
    multiple=True,
    callback=lambda _context, _parameter, prefixes: AllowedUris(prefixes),
    help="Open a document's uri if it lies in this folder, or under this s3:// or https:// prefix. "
    "May be repeated.",
)


def _fields(_context: click.Context, _parameter: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    fields = {}
    for pair in pairs:
        key, _, path = pair.partition("=")
        known = [name for kind in KINDS.values() for name in kind.fields]
        if key not in known or not path:
            raise click.BadParameter(f"expected KEY=PATH, where KEY is one of {', '.join(known)}.")
        if key in fields:
            raise click.BadParameter(f"{key} is given twice.")
        fields[key] = path
    return fields


def path_options(option: Callable[..., Decorator] = option) -> list[Decorator]:
    """Those that fill in `Paths`."""
    return [
        *(
            option(
                f"--{part}-field", default=part, metavar="PATH", help=f"Dotted path to the {part} in JSON."
            )
            for part in ("text", "id", "task", "meta")
        ),
        option(
            "--field",
            "fields",
            metavar="KEY=PATH",
            multiple=True,
            callback=_fields,
            help="The path or column of a known value, which replaces the model's. May be repeated.",
        ),
        option(
            "--text-type",
            type=click.Choice(get_args(TextType), case_sensitive=False),
            help="The type of documents that state none.  [default: recognised]",
        ),
    ]


def take_paths(values: dict[str, Any]) -> Any:
    return _take(Paths, values)


def _take_fields(values: dict[str, Any]) -> MessageFields:
    limits = {name: values.pop(name) for name in ("max_text_length", "uris")}
    return MessageFields(**vars(take_paths(values)), **limits)


field_options = bundle(
    "fields",
    _take_fields,
    *path_options(),
    option(
        "--max-text-length",
        type=click.IntRange(1, MAX_TEXT_LENGTH),
        default=MAX_TEXT_LENGTH,
        help="Reject a text with more characters.",
    ),
    allow_uri_option,
)
