import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagengine.features.tokens import TOKENIZERS, Kind, Tokens, kind_of


def words(text, tokenizer):
    tokens = Tokens([text], tokenizer)
    return [text[start:end] for start, end in zip(tokens.starts[1:-1], tokens.ends[1:-1], strict=True)]


@pytest.mark.parametrize(
    ("tokenizer", "text", "expected"),
    [
        ("fine", "Vol.12b, p_3\r\nend", ["Vol", ".", "12", "b", ",", "p", "_", "3", "end"]),
        ("fine", "Mu\u0308ller हिन्दी 👍🏽!", ["Mu\u0308ller", "हिन्दी", "👍🏽", "!"]),
        ("fine", "交通ab ที่นี่", ["交", "通", "ab", "ที่", "นี่"]),
        ("fine", "ᵃDept ²Lab", ["ᵃ", "Dept", "²", "Lab"]),
        ("fine", "\u0301a", ["\u0301", "a"]),
        (
            "cased",
            "aDept of McGill, CNRS2 E\u0301cole",
            ["a", "Dept", "of", "Mc", "Gill", ",", "CNRS", "2", "E\u0301cole"],
        ),
        (
            "thesis",
            "PHP/ASP john_doe@x.com (3rd)",
            ["PHP", "/", "ASP", "john_doe", "@", "x.com", "(", "3rd", ")"],
        ),
        ("words", "Ito, K. (2020): 1-14", ["Ito", "K", "(2020)", "1-14"]),
        ("commas", " Dept. of X ,, 1010 Wien\n", ["Dept. of X", "1010 Wien"]),
    ],
)
def test_tokenizers(tokenizer, text, expected):
    assert words(text, tokenizer) == expected


def test_punctuation_is_part_of_the_thesis_insertion_points():
    text = "PHP/ASP Web developer"
    tokens = Tokens([text], "thesis")
    assert tokens.starts[tokens.points].tolist() == [0, 4, 8, 12, len(text)]


@given(st.text(st.characters(exclude_categories=())))
def test_fine_tokens_hold_every_visible_character_once(text):
    assert "".join(words(text, "fine")) == "".join(
        c for c in text if kind_of(c) not in (Kind.SPACE, Kind.NEWLINE)
    )


@given(st.lists(st.text(), min_size=1, max_size=4), st.sampled_from(list(TOKENIZERS)))
def test_texts_in_a_batch_do_not_run_together(texts, tokenizer):
    tokens = Tokens(texts, tokenizer)
    batched = [tokens.text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)]
    assert batched == [word for text in texts for word in ["", *words(text, tokenizer), ""]]
