"""A remembered text comes out as it was corrected."""

import numpy as np
import pytest
from msgspec.structs import replace
from tests.engine.methods.test_contract import TASK
from tests.examples import notices

import tagengine
from tagengine import Document, Example, InputError, Span
from tagengine.features.decision_list import ALL
from tagengine.methods import METHODS, model_file
from tagengine.methods.memory import REASON

TEXT, OTHER = (example.text for example in notices(2, seed=1))
ODD = Example(TEXT, [Span(1, 3, "Room"), Span(2, 3, "time"), Span(0, 9, "unknown")])
WANTED = [Span(1, 3, "room", TEXT[1:3], 1.0)]


@pytest.fixture(scope="module", params=METHODS.own)
def model(request):
    return tagengine.train(notices(60), TASK, request.param, features=ALL)


def test_only_that_text_changes(model):
    content = model.remembering([Example(TEXT, []), ODD]).to_bytes()
    loaded = tagengine.from_bytes(content)
    assert loaded.tag([OTHER, TEXT, f"{TEXT} "]) == [*model.tag([OTHER]), WANTED, *model.tag([f"{TEXT} "])]
    assert loaded.predict([TEXT]) == model.tag([TEXT])
    assert loaded.results([Document(TEXT)])[0].spans == WANTED
    assert [(each.span, each.reasons) for each in loaded.explain(TEXT)] == [(WANTED[0], [REASON])]
    assert loaded.version != model.version == model.remembering([]).version
    assert not any(TEXT[:8].encode() in array.tobytes() for array in loaded.arrays.values())


def test_uncovered_labels_are_predicted_where_there_is_room(model):
    own = {span.label: span for span in model.tag([TEXT])[0]}
    start = own["room"].start
    given = Span(start, start + 1, "time", TEXT[start])
    partly = model.remembering([Example(TEXT, [given], labels=frozenset({"time"}))])
    wanted = sorted([given, own["speaker"]], key=lambda span: span.start)
    assert partly.tag([TEXT]) == [wanted] == [[each.span for each in partly.explain(TEXT)]]


def test_memory_adds_up_and_an_update_replaces_only_its_texts(model):
    both = model.remembering([Example(OTHER, []), Example(TEXT, [])]).remembering([ODD])
    assert both.version == model.remembering([ODD, Example(OTHER, [])]).version
    assert both.tag([TEXT, OTHER]) == [WANTED, []]
    again = notices(2, seed=1)[1:]
    assert both.update(again).version == model.update(again).remembering([ODD]).version


def test_a_label_gained_later_is_not_covered():
    text, task = "Tea in the Annex", replace(TASK, labels=(*TASK.labels, "drink"))
    model = tagengine.train(notices(20), TASK, features=ALL).remembering([Example(text, [])])
    drinks = [Example(f"Tea in the {place}", [Span(0, 3, "drink")]) for place in "ABCDEFGH"]
    [spans] = model.update(drinks, task=task).remembering([ODD]).tag([text])
    assert [(span.label, span.text) for span in spans] == [("drink", "Tea")]


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("hashes", lambda array: array[::-1]),
        ("covered", lambda array: np.hstack([array, array])),
        ("bounds", lambda array: array + 1),
        ("spans", lambda array: array[::-1]),
        ("spans", lambda array: array + 3),
    ],
)
def test_a_damaged_memory_is_refused(name, damage):
    model = tagengine.train([], TASK, "rules").remembering(notices(3))
    header, arrays = model_file.unpack(model.to_bytes())
    arrays[f"memory.{name}"] = damage(arrays[f"memory.{name}"])
    with pytest.raises(InputError, match="memory"):
        tagengine.from_bytes(model_file.pack(header, arrays))
