import json

import pytest

from tagengine.core.documents import MAX_TEXT_LENGTH, Document, Example, Span
from tagengine.core.errors import InputError
from tagengine.formats import jsonl, read_documents, read_examples
from tagengine.formats.source import MAX_RECORD_LENGTH

CITY = {"start": 3, "end": 9, "label": "city"}
EXAMPLE = Example("in Tromsø", [Span(3, 9, "city", "Tromsø")])
LINE = json.dumps({"text": "in Tromsø", "spans": [CITY]}, ensure_ascii=False)
XML = "<note>in <city>Tromsø</city></note>"


@pytest.fixture
def saved(tmp_path):
    def save(content, name="input"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return [str(tmp_path / name)]

    return save


@pytest.mark.parametrize(
    "content",
    [
        f"{LINE}\n{LINE}\n",
        f"[\n{LINE},\n{LINE}\n]\n",
        f"{json.dumps(json.loads(LINE), indent=2)}\n" * 2,
        f'{{"xml": "{XML}"}}\n' * 2,
        "in <city>Tromsø</city>\n" * 2,
        f"{XML}\n{XML}\n",
        f"<documents>\n{XML}\n<!-- checked -->\n{XML}\n</documents>\n",
    ],
)
@pytest.mark.parametrize(
    "vary",
    [
        str,
        str.rstrip,
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\n" + text.replace("\n", "\n \n"),
    ],
    ids=["clean", "no last newline", "BOM", "CRLF", "CR", "blank lines"],
)
def test_every_format_gives_the_same_examples_however_it_was_saved(saved, content, vary):
    assert list(read_examples(saved(vary(content)))) == [EXAMPLE, EXAMPLE]


@pytest.mark.parametrize(
    ("split", "texts"),
    [
        ("lines", ["[1] a", " b", "c"]),
        ("paragraphs", ["[1] a\r\n b", "c"]),
        ("none", ["[1] a\r\n b\n\n \nc\n"]),
    ],
)
def test_splitting_plain_text(saved, split, texts):
    assert [document.text for document in read_documents(saved("[1] a\r\n b\n\n \nc\n"), split)] == texts


def test_documents_keep_their_id_task_and_meta(saved):
    paths = saved('{"id": 7, "task": "t", "text": "a", "meta": {"k": [1]}, "other": 0}\n{"text": "b"}')
    assert list(read_documents(paths)) == [Document("a", "7", "t", {"k": [1]}), Document("b")]


@pytest.mark.parametrize(
    ("read", "content", "message"),
    [
        (read_documents, b"fine\nTroms\xf8\n", "line 2: this is not UTF-8"),
        *(
            (read_documents, "fine".encode(f"utf-16{order}"), "line 1: this is not UTF-8")
            for order in ("", "le", "be")
        ),
        (read_documents, '{"text": "a"}\n\n{"text": "b\n', "line 3: broken JSON"),
        (read_documents, '{"body": "a"}', 'line 1: a document needs "text"'),
        (read_documents, '[{"text": "a"},\n3]', "line 2: expected a JSON object"),
        (
            read_documents,
            '{"text": "a", "meta": ' + "[" * 65 + "]" * 65 + "}",
            "line 1: .*nested more than 64",
        ),
        (read_examples, '{"text": "a"}', 'line 1: an example needs "text" and "spans"'),
        (read_examples, "<a>fine</a>\n<city>Oslo", "line 2: malformed XML.*city"),
        (read_examples, "<documents>\n<a>\n<b></a>", "line 3: malformed XML"),
        (read_examples, '<?xml version="1.0"?>\n<other/>', "line 2: the root must be <documents>"),
        (read_examples, "<documents>\n<a>x</a>\nlost</documents>", "line 2: text stands outside"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else None,
)
def test_errors_name_the_file_line_and_cause(saved, read, content, message):
    with pytest.raises(InputError, match=f"input, {message}"):
        list(read(saved(content)))


@pytest.mark.parametrize("length", [MAX_TEXT_LENGTH + 1, MAX_RECORD_LENGTH + 100_000])
@pytest.mark.parametrize("layout", ["{}", '{{"text": "{}"}}', "<documents><a>{}</a></documents>"])
def test_oversized_documents_are_refused(saved, layout, length):
    with pytest.raises(InputError, match=r"line 1: .*(longer than|too long)"):
        list(read_documents(saved(layout.format("a" * length))))


def test_a_broken_first_line_does_not_turn_a_jsonl_file_into_plain_text(saved):
    with pytest.raises(InputError, match="line 1: broken JSON"):
        list(read_documents(saved("{text: 'a'}", "DATA.JSONL")))


def test_xml_cannot_pull_in_another_file(saved):
    (other,) = saved("private", "other.txt")
    paths = saved(f'<!DOCTYPE documents [<!ENTITY e SYSTEM "{other}">]><documents><a>&e;</a></documents>')
    with pytest.raises(InputError, match="entities are not read"):
        list(read_documents(paths))


@pytest.mark.parametrize("text", [{}, {"text": "in Tromsø"}])
def test_spans_win_over_xml(text):
    assert jsonl.example({**text, "spans": [CITY], "xml": "<note><x>in</x> Tromsø</note>"}) == EXAMPLE


def test_an_example_may_name_the_labels_it_covers():
    assert jsonl.example({"xml": XML, "labels": ["city", "date"]}).labels == {"city", "date"}
    with pytest.raises(InputError, match="lacks 'city'"):
        jsonl.example({"xml": XML, "labels": ["date"]})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"end": 10}, "outside the text"),
        ({"start": -1}, "outside the text"),
        ({"start": 9}, "is empty"),
        ({"start": 3.5}, r"spans\[0\].start"),
        ({"label": ""}, r"spans\[0\].label"),
        ({"text": "Oslo"}, "not at those offsets"),
    ],
)
def test_spans_are_checked(change, message):
    with pytest.raises(InputError, match=message):
        jsonl.example({"text": "in Tromsø", "spans": [CITY | change]})


def test_offsets_may_be_written_as_whole_floats():
    assert jsonl.example({"text": "in Tromsø", "spans": [CITY | {"start": 3.0}]}) == EXAMPLE
