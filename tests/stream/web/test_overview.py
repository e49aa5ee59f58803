from tests.stream.kafka.harness import until

from tagstream.tagging import traffic


def test_the_overview_shows_what_was_tagged_and_rejected(client, monkeypatch):
    monkeypatch.setattr(traffic, "INTERVAL_SECONDS", 0)
    client("/v1/tag", ["Speaker: Ada Moreno", {"id": "empty", "text": " "}])
    client.send("/v1/feedback", {"id": "wrong", "text": "Ada"})
    [point] = until(
        lambda: [each for each in client("/v1/overview")["server"]["points"] if each["documents"]]
    )
    assert 0 < point["confidence"] <= 1
    overview = client("/v1/overview")
    assert max(each["lag"] for each in overview["server"]["points"]) == 2
    rejections = [(each["id"], each["reason"]) for each in overview["server"]["rejections"]]
    assert rejections == [("empty", "empty_document"), ("wrong", "invalid_correction")]
    assert overview["cluster"] is None


def test_traffic_keeps_only_the_latest():
    kept = traffic.Traffic()
    for number in range(1000):
        kept.lagging(number)
        kept.rejected(number, "i" * 10_000, "reason", "d" * 10_000)
        kept.close_interval()
    series = kept.series()
    assert [point.lag for point in series.points] == list(range(700, 1000))
    assert [(len(each.id), len(each.detail)) for each in series.rejections] == [(300, 300)] * 50


def test_a_skipped_document_can_be_taken_back_until_someone_else_has_it(guarded):
    one = guarded.named("one")
    one("/v1/tag", {"id": "a", "text": "Speaker: Ada Moreno"})
    mine = {"task": "notices", "id": "a", "seat": "left"}
    one("/v1/review/skip", mine)
    one("/v1/review/hold", mine)
    assert one("/v1/review/claim", {"seat": "right"})["item"] is None
    one("/v1/review/skip", mine)
    assert one("/v1/review/claim", {"seat": "right"})["item"]["id"] == "a"
    assert one.send("/v1/review/hold", mine).refusal == (409, "conflict")
