"""What every method promises."""

import contextlib
import io
import random
import zipfile
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from tests.examples import NAMES, ROOMS, marked, notices, share_right, triples

import tagengine
from tagengine import Example, InputError, Task
from tagengine.core.documents import MAX_TEXT_LENGTH
from tagengine.core.task import Lexicon, Pattern
from tagengine.methods import METHODS, model_file
from tagengine.methods.feature_model import PIECE_LENGTH

LEARNED = [name for name in METHODS.own if name != "rules"]
TASK = Task(
    name="notices",
    labels=("speaker", "time", "room"),
    patterns={"time": Pattern(regex=r"\d [ap]m", label="time")},
    lexicons={
        "names": Lexicon(entries=tuple(NAMES), label="speaker"),
        "rooms": Lexicon(entries=tuple(ROOMS), label="room"),
    },
)


@pytest.fixture(scope="module", params=METHODS.own)
def model(request):
    return tagengine.train(notices(120), TASK, request.param)


def test_finds_the_fields_of_new_texts(model):
    assert share_right(model, notices(40, seed=1)) >= 0.9


@given(st.lists(st.text() | st.sampled_from([e.text for e in notices(5)]), max_size=4))
def test_spans_are_flat_and_the_same_in_any_batch(model, texts):
    tagged = model.tag(texts)
    assert tagged == [model.tag([text])[0] for text in texts]
    for text, spans in zip(texts, tagged, strict=True):
        assert all(span.text == text[span.start : span.end] != "" for span in spans)
        assert all(0 <= span.confidence <= 1 for span in spans)
        assert all(before.end <= after.start for before, after in pairwise(spans))


def test_a_long_text_keeps_its_offsets(model):
    text = "😀\n\n" + "A talk by Ada Moreno starts at 3 pm in Baker Hall this week\n\n" * 1500
    [spans] = model.tag([text])
    assert spans[-1].start > PIECE_LENGTH
    assert {span.text for span in spans} == {"Ada Moreno", "3 pm", "Baker Hall"}
    with pytest.raises(InputError, match="over the limit"):
        model.tag(["x" * (MAX_TEXT_LENGTH + 1)])


def test_every_span_is_explained(model):
    text = notices(1, seed=4)[0].text
    explanations = model.explain(text)
    assert [explanation.span for explanation in explanations] == model.tag([text])[0] != []
    assert all(any(reason.weight > 0 for reason in explanation.reasons) for explanation in explanations)


def test_an_update_with_no_examples_changes_no_span(model):
    texts = [example.text for example in notices(9, seed=2)]
    assert list(map(triples, model.update([]).tag(texts))) == list(map(triples, model.tag(texts)))


def test_a_saved_model_is_the_same_model(model, tmp_path):
    model.save(tmp_path / "m")
    loaded, texts = tagengine.load(tmp_path / "m"), [example.text for example in notices(9, seed=2)]
    assert (loaded.version, loaded.task, loaded.tag(texts)) == (model.version, model.task, model.tag(texts))


def test_the_same_data_and_seed_give_the_same_file(model):
    assert tagengine.train(notices(120), TASK, model.method).to_bytes() == model.to_bytes()


def test_a_damaged_file_gives_an_error_or_a_working_model(model):
    chance, refused = random.Random(0), 0
    with zipfile.ZipFile(io.BytesIO(model.to_bytes())) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    for _ in range(25):
        name = chance.choice(list(members))
        content = bytearray(members[name])
        at = chance.choice([chance.randrange(len(content)), -chance.randrange(1, min(len(content), 400))])
        content[at : at + chance.choice([1, 1, 3]) or None] = chance.choice([b"9", b"\xff", b"\x7f"])
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for member, original in members.items():
                archive.writestr(member, content if member == name else original)
        refused += 1
        with contextlib.suppress(InputError):
            tagengine.from_bytes(packed.getvalue()).tag([notices(1)[0].text])
            refused -= 1
    assert refused


def test_a_newer_format_asks_for_an_upgrade(model, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(model_file, "FORMAT", model_file.FORMAT + 1)
        content = model.to_bytes()
    with pytest.raises(InputError, match="upgrade"):
        tagengine.from_bytes(content)


@pytest.mark.parametrize("method", LEARNED)
def test_an_update_learns_a_new_label_and_keeps_the_old(method):
    base = tagengine.train(notices(120), TASK, method)
    version = base.version
    fees = [marked(f"Tickets cost [fee|{price} euros] on the door") for price in range(10, 30)]
    updated = base.update(fees, task=replace(TASK, labels=("fee", *TASK.labels)))
    assert share_right(updated, [marked("Tickets cost [fee|15 euros] on the door")]) == 1
    assert share_right(updated, notices(40, seed=1)) >= 0.9
    assert tagengine.from_bytes(base.to_bytes()).version == version


@pytest.mark.parametrize("method", LEARNED)
def test_a_label_that_an_example_does_not_cover_is_unknown(method):
    covers = frozenset({"time", "room"})
    partial = [
        Example(e.text, [s for s in e.spans if s.label in covers], labels=covers) for e in notices(300, 3)
    ]
    assert share_right(tagengine.train(notices(40) + partial, TASK, method), notices(40, seed=1)) >= 0.9


def test_a_misspelt_label_or_option_is_named():
    with pytest.raises(InputError, match="no label 'speakr'; the nearest are speaker"):
        tagengine.train([marked("[speakr|Ada]")], TASK)
    with pytest.raises(InputError, match=r"epoch.*its options: epochs"):
        tagengine.train(notices(3), options={"epoch": "3"})


def test_the_more_confident_rule_wins_and_then_the_longer():
    patterns = {
        "short": Pattern(regex="b", label="short"),
        "long": Pattern(regex="b c", label="long"),
        "sure": Pattern(regex=r"a (b)", label="sure", confidence=0.9),
    }
    model = tagengine.train([], Task(name="t", patterns=patterns), "rules")
    assert list(map(triples, model.tag(["a b c", "x b c"]))) == [[(2, 3, "sure")], [(2, 5, "long")]]
