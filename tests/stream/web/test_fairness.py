import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from tests.stream import papers
from tests.stream.kafka.harness import until

from tagstream.web import app, bodies, tagging

FORM = b'--b\r\nContent-Disposition: form-data; name="input"; filename="a"\r\n\r\n%b\r\n--b--\r\n'
MULTIPART = {"Content_Type": "multipart/form-data; boundary=b"}
SMALL = b"Ada speaks at 3 pm"
HEAVY = {
    "long text": ("/v1/tag", b"word " * bodies.LIGHT_BYTES, {}),
    "file": ("/v1/tag", papers.pdf(["A title", "A line"]), {}),
    "content": ("/v1/tag", papers.message(papers.docx(["A line"])), {}),
    "uri in a batch": ("/v1/tag", ["text", {"uri": "file:///a.pdf"}], {}),
    "upload": ("/v1/tag", FORM % papers.docx(["A line"]), MULTIPART),
    "GROBID": ("/api/processReferences", FORM % papers.pdf(["A title", "A line"]), MULTIPART),
}


@pytest.mark.parametrize("kind", HEAVY)
def test_a_small_request_is_answered_while_heavy_ones_fill_their_threads_and_queue(kind, serve, monkeypatch):
    path, body, headers = HEAVY[kind]
    most, released, tag = app.THREADS["tagging"] + 1, threading.Event(), tagging.outcomes_of

    def held(call, *arguments):
        if call.body != SMALL:
            released.wait()
        return tag(call, *arguments)

    monkeypatch.setattr(tagging, "outcomes_of", held)
    monkeypatch.setattr(app, "MAX_IN_FLIGHT", most)
    client = serve()
    with ThreadPoolExecutor(most + 1) as callers:
        try:
            calls = [callers.submit(client.send, path, body, **headers) for _ in range(most + 1)]
            [refused] = until(lambda: [call for call in calls if call.done()])
            assert refused.result().status == 503
            assert client("/v1/tag", SMALL)["text"] == SMALL.decode()
        finally:
            released.set()
    assert sum(call.result().status == 503 for call in calls) == 1
