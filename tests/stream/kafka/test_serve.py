from tests.examples import marked
from tests.stream.kafka.harness import until
from tests.stream.web.harness import ServeProcess, message


def test_serve_appends_feedback_to_kafka_and_follows_releases(site, tmp_path):
    site.run("topics")
    correction = message(marked("[institution|Example University], [city|Oslo]", id="a"))
    with ServeProcess(
        "--model=affiliations", f"--data-dir={tmp_path / 'data'}", **site.environment
    ) as server:
        client = server.client
        version = client("/v1/tag", correction)["model"]
        assert client("/v1/feedback", correction)["id"] == "a"
        assert [(each["id"], each["author"]) for each in site.read("feedback")] == [("a", "local")]
        assert client("/v1/models/affiliations/pin", {})["model"] == version
        assert client("/v1/models")["affiliations"]["pinned"]
        assert client("/v1/forget", {"id": "a"})["finished"]
        until(lambda: 0 in [point["lag"] for point in client("/v1/overview")["cluster"]["points"]])
        server.terminate()
        assert server.wait(60) == 0
    assert not (tmp_path / "data").exists()
