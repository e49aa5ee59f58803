"""A model file that is well-formed but wrong gives a clear error or a working model."""

import copy
import io
import math
import os
import random
import zipfile
from collections import Counter

import msgspec
import numpy as np
import pytest
from tests.examples import NAMES, notices

import tagengine
from tagengine import InputError, Task
from tagengine.core.task import Lexicon, Pattern
from tagengine.features.decision_list import ALL
from tagengine.methods import METHODS, model_file

ROUNDS = int(os.environ.get("TAGSTREAM_FUZZ_ROUNDS", 150))
TASK = Task(
    name="notices",
    labels=("speaker", "time", "room"),
    features=("token@-1..1", "shape & gap", "token within 4", "pattern:time", "lexicon:names"),
    patterns={"time": Pattern(regex=r"\d [ap]m", label="time")},
    lexicons={"names": Lexicon(entries=tuple(NAMES), label="speaker")},
)
ODD = [
    *(None, True, False, -1, 0, 1, 2, 2**31, 2**63, 10**30, 0.5, 1e-300, 1e300, [], {}, [[]], [0, 2**40]),
    *("", " ", "time", "new", "\t9", "a\t999999999", "()", "(a)|", "commas", "odds-ratio", *METHODS),
    *("token@-64..64", "token within 128", "pattern:none", "bias", "otherwise -> drop", "tag = <time> -> 10"),
    *("<u8", ">i4", "|i1", "<f2", "<c8", "|b1", "O", "V0", "<U1", "(2,)i4", "i4,i4", "<M8[s]"),
]


@pytest.fixture(scope="module", params=METHODS.own)
def model(request):
    trained = tagengine.train(notices(12), TASK, request.param, features=ALL)
    return trained.keeping_rules(notices(12)).remembering(notices(2, seed=1))


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


def damage_tree(tree, chance):
    node, key = chance.choice(list(places(tree)))
    odd = copy.deepcopy(chance.choice(ODD))
    match chance.randrange(5):
        case 0:
            del node[key]
        case 1 if isinstance(node, list):
            node.insert(key, odd)
        case 2 | 3:  # a value of the right type gets further
            node[key] = chance.choice([each for each in ODD if type(each) is type(node[key])])
        case _:
            node[key] = odd


def damaged_array(array, chance):
    if chance.random() < 0.5 and array.size and array.dtype != bool:
        kind = np.finfo if array.dtype.kind == "f" else np.iinfo
        extremes = [0, 1, 7, kind(array.dtype).min, kind(array.dtype).max]
        value = chance.choice(extremes + [math.nan] * (kind is np.finfo))
        array = array.copy()
        array.flat[chance.choice([slice(None), chance.randrange(array.size)])] = value
        return array
    shapes = [array[1:], array[:0], array[..., 1:], array[..., :0], array.T, array[None], array[::-1]]
    return chance.choice([*shapes, np.concatenate([array, array]), np.zeros((), array.dtype), array > 0])


def damaged(model, chance):
    task = msgspec.json.decode(msgspec.json.encode(model.task))
    task["options"] = msgspec.structs.asdict(model.options)
    header, arrays = {"task": task, "decision_list": str(model.decision_list)}, dict(model.arrays)
    part = chance.choice(["header", "options", "manifest", "array", "array"])
    part = "header" if part == "options" and not task["options"] else part
    if part == "array":
        name = chance.choice(sorted(arrays))
        arrays[name] = damaged_array(arrays[name], chance)
    elif part != "manifest":
        damage_tree(header if part == "header" else task["options"], chance)
    content = model_file.pack(header, arrays)
    if part != "manifest":
        return content
    with zipfile.ZipFile(io.BytesIO(content)) as archive, zipfile.ZipFile(packed := io.BytesIO(), "w") as new:
        manifest = msgspec.json.decode(archive.read("model.json"))
        damage_tree(manifest["arrays"], chance)
        new.writestr("model.json", msgspec.json.encode(manifest))
        for name in arrays:
            new.writestr(name, archive.read(name))
    return packed.getvalue()


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # absurd weights overflow
def test_a_damaged_model_is_refused_or_works(model):
    examples, outcomes = notices(3, seed=1), Counter()
    texts = ["", *(example.text for example in examples)]
    for number in range(ROUNDS):
        try:
            loaded = tagengine.from_bytes(damaged(model, random.Random(number)))
            for text, spans in zip(texts, loaded.tag(texts), strict=True):
                assert all(span.text == text[span.start : span.end] != "" for span in spans)
            loaded.explain(texts[-1])
            loaded.update(examples).tag(texts)
        except InputError:
            outcomes["refused"] += 1
        else:
            outcomes["works"] += 1
    assert len(outcomes) == 2


def test_a_file_that_unpacks_past_the_limit_is_refused(model, monkeypatch):
    monkeypatch.setattr(model_file, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(InputError, match="limit"):
        tagengine.from_bytes(model.to_bytes())
