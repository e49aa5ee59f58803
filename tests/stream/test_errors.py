"""Each failure says whose fault it is."""

import socket
from contextlib import closing

import pytest
from kafka import errors
from tests.examples import notices

import tagengine
from tagengine import InputError, ModelError, OutageError
from tagstream.embedded.store import SqliteStore
from tagstream.kafka import topics
from tagstream.kafka.connection import translating_errors
from tagstream.learning.live import LiveModels
from tagstream.learning.model_store import ModelStore
from tagstream.learning.state import LearningState
from tagstream.runtime.settings import Cluster, SetupError


def test_a_broker_that_is_not_there_is_an_outage():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        cluster = Cluster(brokers=(f"127.0.0.1:{unused.getsockname()[1]}",), connect_timeout=0)
        with pytest.raises(OutageError, match="connection refused"):
            topics.require(cluster, {"documents": "READ"})


@pytest.mark.parametrize(
    ("failure", "expected"),
    [
        (errors.KafkaTimeoutError, OutageError),
        (errors.BrokerNotAvailableError, OutageError),
        (errors.KafkaStorageError, OutageError),
        (errors.NotEnoughReplicasError, OutageError),
        (errors.TopicAuthorizationFailedError, SetupError),
        (errors.GroupAuthorizationFailedError, SetupError),
        (errors.ClusterAuthorizationFailedError, SetupError),
        (errors.UnknownTopicOrPartitionError, SetupError),
    ],
)
def test_a_failure_of_kafka_is_an_outage_unless_the_setup_is_wrong(failure, expected):
    with pytest.raises(expected), translating_errors(Cluster(brokers=("kafka:9092",))):
        raise failure()


@pytest.mark.parametrize("failure", [OutageError, InputError, ModelError])
def test_only_a_bad_model_file_is_set_aside_for_a_while(failure, tmp_path, monkeypatch):
    def fail(*_):
        raise failure("no")

    model = tagengine.train(notices(10), tagengine.Task(name="notices"))
    with closing(SqliteStore(tmp_path)) as store:
        LearningState(store, {}).publisher.publish_model(model, "admin")
        live = LiveModels(store, {})
        with monkeypatch.context() as patch:
            patch.setattr(ModelStore, "get", fail)
            if failure is OutageError:
                with pytest.raises(OutageError):
                    live.refresh()
            else:
                live.refresh()
        live.refresh()
        assert list(live.models) == (["notices"] if failure is OutageError else [])
