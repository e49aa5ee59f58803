"""Where a command finds the loop's state, and the models that it starts from."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

import tagengine
from tagengine.core.errors import InputError
from tagstream.cli.options.service import CLUSTER_OPTIONS, broker_option, bundle, option, take_cluster
from tagstream.learning.store import Store
from tagstream.runtime.processes import long_lived
from tagstream.runtime.settings import STARTING_MODELS, Cluster


@dataclass(frozen=True)
class StoreLocation:
    data_dir: Path
    cluster: Cluster | None
    """None for the embedded form."""

    @contextmanager
    def open(self, create: bool = False) -> Iterator[Store]:
        # Here, to keep them out of the start-up of `tag`.
        from tagstream.embedded.store import FILE_NAME, SqliteStore
        from tagstream.kafka.store import KafkaStore

        if not (self.cluster or create or (self.data_dir / FILE_NAME).exists()):
            raise InputError(
                f"{self.data_dir / FILE_NAME} does not exist. Give --broker to use Kafka, "
                "or the --data-dir of `tagstream serve`."
            )
        store = KafkaStore(self.cluster) if self.cluster else SqliteStore(self.data_dir)
        with closing(store):
            yield store


def _location(values: dict[str, Any]) -> StoreLocation:
    cluster = take_cluster(values)
    return StoreLocation(values.pop("data_dir"), cluster if cluster.brokers else None)


store_options = bundle(
    "location",
    _location,
    option(
        "--data-dir",
        type=click.Path(file_okay=False, path_type=Path),
        default="./tagstream-data",
        help="The folder of the SQLite file, when no broker is set.",
    ),
    broker_option(help="Use the service on these Kafka brokers, not a SQLite file."),
    *CLUSTER_OPTIONS,
)

models_option = option(
    "--model",
    "model_names",
    multiple=True,
    default=STARTING_MODELS,
    help="A model file, a bundled task, or TASK:METHOD, used until its task has a release. Can be repeated.",
)


def load_models(names: Sequence[str]) -> dict[str, tagengine.Model[Any]]:
    models: dict[str, tagengine.Model[Any]] = {}
    for name in names:
        with long_lived():  # or each full collection would pause tagging to walk all of numba
            model = tagengine.load_model(name)
        if models.setdefault(model.task.name, model) is not model:
            raise InputError(f"{name} is a second model for the task '{model.task.name}'. Choose one.")
    return models
