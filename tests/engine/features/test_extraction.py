import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagengine import DecisionList, InputError, Task
from tagengine.core.task import Lexicon, Pattern
from tagengine.features import templates
from tagengine.features.attributes import ATTRIBUTES
from tagengine.features.decision_list import ALL, TOKEN_AND_DISTANCE
from tagengine.features.extraction import Extractor
from tagengine.features.keys import Vocabulary
from tagengine.features.tokens import Tokens

TEXT = 'Subject: Web Developer\n\nsend McCoy (the "web" lead) 12345 words'
EVERYTHING = (
    *(f"{name}@-2..2" for name in ATTRIBUTES),
    "token within 4",
    "character within 4",
    "shape & token@1",
)


def extractor(*features, decision_list=ALL):
    cues = {
        "lexicons": {"roles": Lexicon(entries=("web", "Web developer", "lead\t7"))},
        "patterns": {"zip": Pattern(regex=r"\) (\d{5})")},
    }
    return Extractor(Task(name="t", labels=("a",), features=features, **cues), decision_list)


@pytest.mark.parametrize(
    ("feature", "word", "content"),
    [
        ("token@-2", "Web", "subject"),
        ("token@-5", "Web", ""),
        ("character@-2", "Web", ":"),
        ("length@1", "Web", "9"),
        ("line_length@-1", "send", "0"),
        ("line_length@-2", "send", "4"),
        ("tokens_into_line", "Developer", "3"),
        ("characters_into_line", "McCoy", "5"),
        *[("capitalization", w, c) for w, c in [("Web", "first upper"), ("McCoy", "mixed"), ("(", "others")]],
        ("shape@-1 & shape & suffix2", "McCoy", "xx & XxXxx & oy"),
        ("shape", "12345", "99999"),
        ("gap", "send", "blank line"),
        ("line_head@-1", "lead", "subject"),
        ("heading", "lead", "subject"),
        ("enclosure", "web", "( and quotes"),
        ("punctuation_before & punctuation_after", "the", '( & "'),
        ("mention & mention_cue & mention_head", "web", "second of two & : & subject"),
        ("lexicon:roles & lexicon:roles@1", "Web", "first & last"),
        ("lexicon:roles", "web", "whole"),
        ("lexicon:roles", "lead", "class 7"),
        ("pattern:zip@-1 & pattern:zip", "12345", "no & whole"),
    ],
)
def test_contents(feature, word, content):
    tokens, features = Tokens(["One more text.", TEXT], "fine"), extractor(feature)
    token = np.searchsorted(tokens.ends, tokens.text.index(word), "right")
    assert features.show(tokens, features.table(tokens), token, 0) == content


texts = st.lists(st.text('aB1 .\n("é中', max_size=25), min_size=1, max_size=3)


@given(texts)
def test_a_text_has_the_same_features_in_any_batch(texts):
    features = extractor(*EVERYTHING)
    alone = np.hstack([features.keys(Tokens([text], "fine")) for text in texts])
    assert (features.keys(Tokens(texts, "fine")) == alone).all()


@given(st.lists(st.sampled_from("abc"), max_size=8))
def test_keys_agree_with_plain_features(words):
    padded = ["", *words, ""]
    keys = extractor("token@-1 & token@1", "token within 4").keys(Tokens([" ".join(words)], "fine"))
    pairs = set()
    for token in range(len(padded)):
        window = [padded[min(max(token + step, 0), len(padded) - 1)] for step in range(-2, 2)]
        counted = [(word, window.count(word)) for word in dict.fromkeys(window) if word]
        pairs |= set(zip([(window[1], window[3]), *counted], filter(None, keys[:, token]), strict=True))
    assert len(pairs) == len(dict(pairs)) == len({key for _, key in pairs})


def test_rows_are_those_of_the_keys():
    features, tokens = extractor(*EVERYTHING), Tokens([TEXT, "", "web"], "fine")
    keys = features.keys(tokens)
    vocabulary = Vocabulary(np.unique(keys)[1::2])
    assert (features.rows(tokens, vocabulary) == vocabulary.rows(keys)).all()


def test_only_what_the_list_accepts_is_computed():
    features = extractor(*templates.thesis_features(), decision_list=TOKEN_AND_DISTANCE)
    assert features.columns == [("token",)]
    assert len(features.slots) == 10


def test_a_rule_on_content_keeps_its_templates():
    decision_list = DecisionList.parse("content = web and distance = 1 -> keep\nlength > 200 -> keep")
    features = extractor("token@0..1", "length", "shape", decision_list=decision_list)
    assert [str(features.templates[index]) for index in features.accepted] == ["token@1", "length@0"]


@given(st.sets(st.integers(1, 2**64 - 1)))
def test_vocabulary_finds_its_keys_only(keys):
    keys = np.array(sorted(keys), np.uint64)
    rows = Vocabulary(keys[::2]).rows(keys)
    assert rows.tolist() == [0 if index % 2 else index // 2 + 1 for index in range(len(keys))]


@pytest.mark.parametrize(
    "line", ["tokn", "token@2..1", "token@999", "shape within 4", "token@0..1 & shape", ""]
)
def test_bad_templates(line):
    with pytest.raises(InputError, match="feature"):
        templates.parse([line])
