import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

import tagengine
from tagengine import Example, InputError, Span, Task


def test_a_model_carries_its_lexicon_files(tmp_path):
    (tmp_path / "fruit.txt").write_bytes(b"\xef\xbb\xbfpear\r\n\r\nblood orange \r\n")
    (tmp_path / "shop.toml").write_text(
        '[lexicons.fruit]\nfile = "fruit.txt"\nlabel = "fruit"\n', "utf-8-sig"
    )
    content = tagengine.train([], tmp_path / "shop.toml", "rules").to_bytes()
    (tmp_path / "fruit.txt").unlink()
    [spans] = tagengine.from_bytes(content).tag(["A Pear and a blood orange"])
    assert [span.text for span in spans] == ["Pear", "blood orange"]


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ('lables = ["a"]', "unknown field `lables`"),
        ('labels = ["a", "a"]', "twice"),
        ('tokenizer = "coarse"', "tokenizer"),
        ('root = "a b"', "not an XML name"),
        ('[patterns.p]\nregex = "("', "bad regular expression"),
        ('labels = ["a"]\n[patterns.p]\nregex = "x"\nlabel = "b"', "does not list"),
        ('[lexicons.l]\nfile = "absent.txt"', "absent.txt"),
        ("labels = [", "Invalid"),
    ],
)
def test_errors_name_file_and_cause(tmp_path, toml, cause):
    (tmp_path / "t.toml").write_text(toml)
    with pytest.raises(InputError, match=f"t.toml: .*{cause}"):
        Task.read(tmp_path / "t.toml")


@given(st.text(min_size=1))
def test_any_label_has_an_xml_name(label):
    name = Task(name="t").element(label)
    assert etree.fromstring(f"<{name}/>").tag == name


def test_labels_in_another_case_take_the_tasks_spelling():
    task = Task(name="t", labels=("skill", "title", "PER"), rename={"occupation": "title"})
    example = Example(
        "abcd", [Span(n, n + 1, name) for n, name in enumerate(["Skill", "Occupation", "PER", "X"])]
    )
    assert [span.label for span in task.adapt(example).spans] == ["skill", "title", "PER", "X"]
