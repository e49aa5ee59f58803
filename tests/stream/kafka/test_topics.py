import pytest

from tagstream.kafka.inspection import Found
from tagstream.kafka.topics import TOPICS


def test_creates_what_is_missing_and_reports_how_the_rest_differs(site):
    site.create("tagged", max_message_bytes=5000)
    report = site.run("topics", "--partitions=2")
    assert f"{site.prefix}documents: created (partitions: 2, replicas: 1)" in report
    assert f"{site.prefix}tagged: exists (partitions: 1, replicas: 1)" in report
    assert "max.message.bytes is 5000" in report

    again = site.run("topics")
    assert "created" not in again
    assert f"documents: exists (partitions: 2, replicas: 1)\n{site.prefix}tagged" in again  # with no notes


def test_a_refusal_gives_the_brokers_reason(site):
    result = site.attempt("topics", "--replicas=3")
    assert result.exit_code == 1
    assert "only 1 broker" in result.stderr


def test_commands_name_a_missing_topic(site):
    for command, topic in [("worker", "documents"), ("send", "documents"), ("tail", "tagged")]:
        result = site.attempt(command)
        assert result.exit_code == 1
        assert f"{site.prefix}{topic} does not exist" in result.stderr


def test_a_worker_refuses_to_read_its_own_output(site):
    result = site.attempt("worker", "--tagged-topic", site.prefix + "documents")
    assert "need different names" in result.stderr


@pytest.mark.parametrize(
    ("brokers", "replicas", "in_sync", "kinds"),
    [
        (1, 1, 1, []),
        (2, 1, 1, ["replicas"]),
        (2, 2, 1, []),
        (5, 2, 2, ["replicas"]),
        (5, 3, 1, ["in_sync"]),
        (5, 3, 2, []),
    ],
)
def test_a_topic_is_weak_only_if_the_cluster_could_do_better(brokers, replicas, in_sync, kinds):
    configs = TOPICS["examples"].configs | {"min.insync.replicas": str(in_sync)}
    assert list(Found("examples", TOPICS["examples"], 1, replicas, brokers, configs).weaknesses()) == kinds
