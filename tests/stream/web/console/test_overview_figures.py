"""The Overview and Prometheus, against what a client sees of an overload."""

import http.client
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import urlsplit

from playwright.sync_api import expect
from prometheus_client.parser import text_string_to_metric_families
from tests.stream.kafka.harness import until
from tests.stream.web.console.harness import assert_accessible

from tagstream.tagging import traffic
from tagstream.web import app, bodies, tagging

TEXT = "Speaker: Ada Moreno"


def scraped(client):
    found = Counter()
    for family in text_string_to_metric_families(client.send("/metrics").body.decode()):
        for name, labels, value, *_ in family.samples:
            if labels.get("route", "/v1/tag") == "/v1/tag":
                found[name.removeprefix("tagstream_"), labels.get("reason") or labels.get("code")] += value
    return found


def test_the_figures_are_those_of_a_client(deployment, visit, monkeypatch):
    released, tag, counted = threading.Event(), tagging.tag_messages, Counter()
    count = traffic.Traffic.count
    monkeypatch.setattr(traffic.Traffic, "count", lambda own, **n: (counted.update(n), count(own, **n)))
    monkeypatch.setattr(tagging, "tag_messages", lambda *given: released.wait() and tag(*given))
    monkeypatch.setattr(traffic, "INTERVAL_SECONDS", 3600)
    monkeypatch.setattr(app, "MAX_IN_FLIGHT", 10)
    monkeypatch.setitem(app.THREADS, "tagging", 1)
    client = deployment.serve()
    before = scraped(client)

    def timed(body):
        began = time.perf_counter()
        assert client.send("/v1/tag", body).status == 200
        return began, time.perf_counter()

    # One request is being tagged. Eight wait behind it, and so does one whose caller gives up.
    with ThreadPoolExecutor(9) as callers:
        try:
            calls = [callers.submit(timed, [TEXT, TEXT, " "]) for _ in range(9)]
            with closing(http.client.HTTPConnection(urlsplit(client.address).netloc)) as impatient:
                impatient.request("POST", "/v1/tag", TEXT)
                until(lambda: scraped(client)["http_unanswered_documents", None] == 28)
            all_waiting = time.perf_counter()
            assert [client.send("/v1/tag", TEXT).status for _ in range(20)] == [503] * 20
            time.sleep(0.2)  # longer than all of the tagging, so that leaving out the wait would show
        finally:
            waited = time.perf_counter() - all_waiting
            released.set()
    slowest = max(ended - began for began, ended in (call.result() for call in calls))
    too_large = {"Content_Length": str(bodies.MAX_BODY_BYTES + 1)}
    assert client.send("/v1/tag", b"", **too_large).status == 413
    assert client.send("/v1/feedback", b"", **too_large).status == 413
    assert client.send("/v1/tag", ["a"] * (bodies.MAX_BATCH + 1)).status == 413
    assert client.send("/v1/tag?format=csv", [TEXT, TEXT, " "]).status == 422  # tagged, and then refused
    assert client.send("/v1/tag?format=bibtex", [TEXT]).status == 406
    assert client.send("/v1/feedback", {"text": "Ada"}).status == 422
    until(lambda: scraped(client)["http_unanswered_documents", None] == 0)

    grown = scraped(client) - before
    reasons = {why: n for (name, why), n in grown.items() if name == "rejections_total"}
    assert reasons == {
        "busy": 20,
        "empty_document": 10,
        "body_too_large": 2,
        **dict.fromkeys(("abandoned", "batch_too_large", "unsuitable_format", "invalid_correction"), 1),
    }
    assert grown["documents_total", None] == 18
    assert counted == {"documents": 18, "rejections": 36}
    assert grown["http_request_duration_seconds_count", "200"] == 9
    assert grown["http_request_duration_seconds_sum", "200"] >= 9 * waited

    monkeypatch.setattr(traffic, "INTERVAL_SECONDS", 0)
    point = until(lambda: client("/v1/overview")["server"]["points"])[0]
    assert point["lag"] == 28
    assert waited <= point["latency_median"] <= slowest
    page = visit(client, "overview")
    expect(page.get_by_role("row").filter(has_text="busy")).to_have_count(20)
    expect(page.get_by_role("row").filter(has_text="body too large")).to_have_count(2)
    assert_accessible(page)
