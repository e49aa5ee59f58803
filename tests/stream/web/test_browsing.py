import logging
from itertools import count, permutations
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.examples import marked
from tests.stream.kafka.harness import until
from tests.stream.web.harness import message

from tagstream.learning import agreement
from tagstream.learning.corrections import Correction
from tagstream.learning.state import LearningState

DAY = 86_400_000
EVE = 18_262 * DAY  # 1 January 2020
ADA = "Speaker: [speaker|Ada Moreno] Room: [room|Hall 4] Time: [time|3 pm]"


def sent(text, id="a", **more):
    return message(marked(text, id=id)) | more


def listed(client, query="", search=""):
    reply = client.send(f"/v1/feedback?{query}", Tagstream_Search=quote(search))
    assert reply.status == 200, reply.body
    return reply.json


def ids(*asked, **more):
    return [each["id"] for each in listed(*asked, **more)["corrections"]]


def test_pages_stay_stable_while_corrections_come_and_go(client):
    client("/v1/feedback", [sent(f"Talk {n}", f"d{n}", timestamp=EVE + n // 4) for n in range(23)])
    seen, cursor = [], ""
    for turn in count():
        page = listed(client, f"limit=5&cursor={cursor}")
        seen += [each["id"] for each in page["corrections"]]
        if not (cursor := page["next"]):
            break
        client("/v1/feedback", [sent(f"New {turn}", "new"), sent(f"Tie {turn}", "tie", timestamp=EVE + 5)])
        client("/v1/forget", {"id": seen[-1]})  # the very one that the cursor names
    assert seen == [f"d{n}" for n in reversed(range(23))]


def test_filters_states_and_a_search_that_reaches_no_log(client, store, model, caplog):
    caplog.set_level(logging.DEBUG)
    texts = ["Old", "Old", "Held", "Refused", "Gone", "Long " * 99 + "Straße 100% Ünal"]
    client(
        "/v1/feedback",
        [
            sent(text, str(n), author="ab"[n % 2], timestamp=EVE + (n + 1) * DAY + 5)
            for n, text in enumerate(texts)
        ],
    )
    corrections = LearningState(store, {"notices": model}).corrections.catch_up()
    corrections.rule("held", "careless", corrections.standing()[2:4])
    corrections.rule("rejected", "careless", corrections.standing()[3:4])
    client("/v1/feedback/withdraw", {"id": "4"})
    states = ["replaced", "current", "held", "rejected", "withdrawn", "current"]
    assert [each["state"] for each in listed(client)["corrections"]] == states[::-1]
    page = listed(client, "state=held&author=a&task=notices")
    assert [(each["id"], each["group"]) for each in page["corrections"]] == [("2", "careless")]
    assert (page["total"], page["states"]["replaced"], page["states"]["current"]) == (1, 1, 0)
    assert ids(client, "since=2020-01-03&until=2020-01-04") == ["2", "1"]
    assert ids(client, f"since={EVE + 2 * DAY + 5}&until=2020-01-04T00:00:00Z") == ["1"]
    assert ids(client, search="STRASSE long") == ids(client, search="100% ünal") == ["5"]
    assert listed(client, search="ünal")["corrections"][0]["excerpt"].endswith("100% Ünal")
    assert ids(client, search="old 0") == ["0"] and ids(client, search="(.*") == []
    for query in ("q=Ünal", "state=Ünal", "limit=0", "limit=501", "cursor=Ünal", "since=Ünal", "until=²"):
        assert client.send(f"/v1/feedback?{quote(query, '=')}").refusal == (422, "invalid_field")
    assert client.send("/v1/feedback", Tagstream_Search="ab " * 99).status == 422
    assert client.send("/v1/feedback?task=other").status == 404
    assert "nal" not in str([(each.getMessage(), vars(each)) for each in caplog.records]) + caplog.text
    assert b"100%" not in client.send("/metrics").body


def test_what_a_correction_changed_outlasts_the_learning_of_it(client, model):
    def changes(index):
        revision = listed(client)["corrections"][index]["revision"]
        before = client(f"/v1/feedback/revisions/{revision}")["before"]
        pairs = [
            [side and (side["label"], side["text"]) for side in each.values()] for each in before["changes"]
        ]
        return before["model"] or before["correction"]["author"], pairs

    tagged = client("/v1/tag", {"text": marked(ADA).text})
    first, *rest = tagged["spans"]
    client("/v1/feedback", tagged | {"spans": rest, "author": "one"})
    client("/v1/models/notices/retrain", {})
    until(lambda: client("/v1/tag", {"text": tagged["text"]})["model"] != model.version)
    assert changes(0) == (model.version, [[(first["label"], first["text"]), None]])

    client("/v1/feedback", sent(ADA, author="two"))
    client("/v1/feedback", sent("[time|Speaker]: [speaker|Ada] Moreno Room: [time|Hall 4] Time: 3 pm"))
    assert changes(0) == (
        "two",
        [
            [None, ("time", "Speaker")],
            [("speaker", "Ada Moreno"), ("speaker", "Ada")],
            [("room", "Hall 4"), ("time", "Hall 4")],
            [("time", "3 pm"), None],
        ],
    )
    client("/v1/feedback/withdraw", {"author": "local"})
    client("/v1/feedback", sent("Speaker: Ada Moreno Room: [room|Hall 4] Time: 3 pm", labels=["room"]))
    assert changes(0) == ("two", [])


def test_agreement_needs_an_overlap(client):
    client(
        "/v1/feedback",
        [
            sent("Speaker: Ada Moreno Room: Hall 4 Time: 3 pm", author="a"),
            sent(ADA, author="a"),
            sent(ADA.replace("[time|3 pm]", "3 pm"), id="another id", author="b"),
            sent(ADA, author="withdrawn"),
            sent("[speaker|Bo] alone", author="alone"),
            sent("[speaker|Bo] alone", author="alone"),
            sent("[speaker|Cy] at 4", author="names", labels=["speaker"]),
            sent("Cy at [time|4]", author="times", labels=["time"]),
        ],
    )
    client("/v1/feedback/withdraw", {"author": "withdrawn"})
    assert [tuple(each.values()) for each in client("/v1/reviewers?task=notices")] == [
        ("a", 2, 1, pytest.approx(0.8)),
        ("alone", 2, 0, None),
        ("b", 1, 1, pytest.approx(0.8)),
        ("names", 1, 0, None),
        ("times", 1, 0, None),
        ("withdrawn", 0, 0, None),
    ]


LABELS = st.sampled_from("xyz")


@given(
    st.lists(
        st.tuples(st.sets(st.tuples(st.integers(0, 2), LABELS)), st.none() | st.sets(LABELS)), max_size=5
    )
)
def test_agreement_from_totals_equals_that_of_each_pair(drawn):
    corrections, expected = [], {}
    for author, (spans, labels) in enumerate(drawn):
        spans = tuple((at, at + 1, label) for at, label in spans if labels is None or label in labels)
        corrections.append(Correction("t", "i", "abc", spans, labels and tuple(labels), str(author), 0))
    for one, other in permutations(corrections, 2):
        if both := set.intersection(*(set("xyz" if c.labels is None else c.labels) for c in (one, other))):
            mine, theirs = ({span for span in c.spans if span[2] in both} for c in (one, other))
            same, fields = expected.get(one.author, (0, 0))
            expected[one.author] = same + len(mine & theirs), fields + len(mine) + len(theirs)
    assert {author: (same, fields) for author, same, fields in agreement._compared(corrections)} == expected
