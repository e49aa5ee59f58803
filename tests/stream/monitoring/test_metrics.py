import time

import numpy as np
import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st
from prometheus_client import REGISTRY, CollectorRegistry, Histogram, generate_latest

import tagengine
from tagengine.evaluation.scores import Score
from tagstream.monitoring import metrics
from tagstream.monitoring.bulk_histogram import BulkHistogram
from tagstream.runtime.settings import MessageFields
from tagstream.tagging import counting
from tagstream.tagging.batch import tag_messages


def value(name, **labels):
    return REGISTRY.get_sample_value(f"tagstream_{name}", labels) or 0


@given(st.lists(st.lists(st.integers(0, 12).map(lambda n: n / 4)), min_size=1))
def test_a_bulk_histogram_equals_the_clients_own(batches):
    ours, theirs = CollectorRegistry(), CollectorRegistry()
    bulk = BulkHistogram("h", "Help.", ["a"], (0.5, 1, 2), ours)
    plain = Histogram("h", "Help.", ["a"], buckets=(0.5, 1, 2), registry=theirs).labels("x")
    for batch in batches:
        bulk.observe(np.array(batch), "x")
        for each in batch:
            plain.observe(each)
    assert generate_latest(ours) == generate_latest(theirs)


def test_latency_skips_records_without_a_time_and_is_never_negative():
    now = int(time.time() * 1000)
    metrics.delivered("clocks", [-1, now + 10**7, now - 10**7])
    assert value("record_latency_seconds_count", topic="clocks") == 2
    assert value("record_latency_seconds_bucket", topic="clocks", le="3600.0") == 1
    assert value("record_latency_seconds_sum", topic="clocks") >= 10**4


def test_every_document_is_counted_and_a_bounded_sample_is_examined(monkeypatch):
    monkeypatch.setattr(counting, "_sample_due", {})
    monkeypatch.setattr(counting, "SAMPLE_SECONDS", 3600)
    models = {"affiliations": tagengine.load("affiliations")}
    values = [orjson.dumps({"text": "Zorblaxq University, London, France"})] * 100
    outcomes = tag_messages(values, models, "affiliations", MessageFields())

    def reading():
        names = ["documents_total", "unseen_words_ratio_count", "unseen_words_ratio_sum"]
        by_label = ["spans_total", "span_confidence_ratio_count"]
        return np.array(
            [value(name, task="affiliations") for name in names]
            + [value(name, task="affiliations", label="country") for name in by_label]
        )

    before = reading()
    counting.count(outcomes, models)
    counting.count(outcomes, models)
    assert reading() - before == pytest.approx([200, 1, 1 / 4, 200, counting.SAMPLE_DOCUMENTS])


def test_audits_are_summed_over_versions():
    metrics.audited({("t", "old"): (3, Score(1, 4, 4)), ("t", "new"): (2, Score(4, 4, 4))}, {"t": "new"})
    assert [value("audited_f1_ratio", task="t", models=each) for each in ("all", "live")] == [5 / 8, 1]
    assert [value("audited_documents", task="t", models=each) for each in ("all", "live")] == [5, 2]
