from itertools import pairwise
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagengine.core.documents import Span
from tagengine.core.errors import InputError
from tagengine.core.task import Task
from tagengine.formats import inline

TASK = Task(name="notes")

awkward = st.sampled_from(
    [*"<>&\"'\r\n\t\0\x0b\x85\u2028\ud800\ufffe\uffff😀", "]]>", "&amp;", "<a>", "\r\n"]
)
texts = st.lists(awkward | st.characters(), max_size=30).map("".join)
labels = st.sampled_from(["author", "first name", "1st", "a:b", '<&">', "著者", "xml"])


@st.composite
def tagged_texts(draw):
    text = draw(texts)
    cuts = sorted(draw(st.sets(st.integers(0, len(text)))))
    pieces = [(start, end) for start, end in pairwise(cuts) if draw(st.booleans())]
    return text, [Span(start, end, draw(labels)) for start, end in pieces]


def as_xml_allows(text):
    """By the Char production of XML 1.0."""
    return "".join(
        c if c in "\t\n\r" or " " <= c <= "\ud7ff" or "\ue000" <= c <= "\ufffd" or c > "\uffff" else "\ufffd"
        for c in text
    )


def bounds(spans):
    return [(span.start, span.end, span.label) for span in spans]


@given(tagged_texts())
def test_xml_is_well_formed_and_stripping_its_tags_gives_the_text_back(tagged):
    text, spans = tagged
    root = ElementTree.fromstring(inline.write(text, spans, TASK))  # not the parser that reads it back
    assert "".join(root.itertext()) == as_xml_allows(text)
    assert [element.text for element in root] == [as_xml_allows(text[s.start : s.end]) for s in spans]


@given(tagged_texts(), texts)
def test_reading_reverses_writing(tagged, id):
    text, spans = tagged
    example = inline.read(inline.write(text, spans, TASK, id))
    assert (example.text, example.id) == (as_xml_allows(text), as_xml_allows(id))
    assert bounds(example.spans) == bounds(spans)


@given(
    st.lists(awkward | st.sampled_from(["<a>", "</a>", "<b x='1'>", "</b>", "<c/>", "&#0;", "x"])).map(
        "".join
    )
)
def test_any_markup_gives_an_example_or_a_clear_error(markup):
    for read in inline.read, inline.read_typed:
        try:
            example = read(markup)
        except InputError as error:
            assert str(error).startswith("malformed XML")
        else:
            assert all(span.text == example.text[span.start : span.end] != "" for span in example.spans)


@pytest.mark.parametrize(
    ("markup", "text", "spans"),
    [
        ("<who>Ng & Li</who>, p < 1 &amp; 2", "Ng & Li, p < 1 & 2", [(0, 7, "who")]),
        ("<who>Ng</who> <ng@example.org>", "Ng <ng@example.org>", [(0, 2, "who")]),
        ("<city>Oslo</city>", "Oslo", [(0, 4, "city")]),
        ("<note>in <city>Oslo</city></note>", "in Oslo", [(3, 7, "city")]),
        ("by <who><given>A</given> Ng</who>", "by A Ng", [(3, 4, "given"), (3, 7, "who")]),
        ("a\r\n<b>c</b>", "a\r\nc", [(3, 4, "b")]),
    ],
)
def test_tags_as_people_type_them(markup, text, spans):
    example = inline.read_typed(markup)
    assert (example.text, bounds(example.spans)) == (text, spans)


@pytest.mark.parametrize("depth", [100, 100_000])
def test_deep_nesting_is_refused(depth):
    with pytest.raises(InputError, match=r"deep|depth"):
        inline.read("<a>" * depth + "x" + "</a>" * depth)
