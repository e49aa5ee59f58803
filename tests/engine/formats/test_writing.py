"""Output for other tools, checked against their schemas and by pandoc."""

import json
import re
import subprocess

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from tests.needs import tool

import tagengine
from tagengine import Task
from tagengine.core.documents import Document, Span
from tagengine.core.errors import InputError
from tagengine.core.results import Item, Result
from tagengine.domains.scholarly.formats import bibliography, jats
from tagengine.formats import WRITERS, inline, read_documents
from tagengine.formats.writing import schema

TASKS = {kind: Task(f"{kind}s", (*labels, "a -- b"), root=kind) for kind, labels in jats.ELEMENTS.items()}
MANUSCRIPT = Task("manuscript", root="manuscript")
TEI = {"t": "http://www.tei-c.org/ns/1.0"}

ARTICLE = (
    "<author>Ng AB, de la Cruz C Jr, et al.</author> <title>Marshes & mud</title>. "
    "<journal>Estuaries</journal> "
    "<date>2020 Jun</date>;<volume>12</volume>(<issue>3</issue>):<pages>1203-9</pages>. "
    "<doi>doi:10.1000/xyz123</doi>"
)
CHAPTER = (
    "<author>Li, C.</author> (<date>1999a</date>). <title>Mud</title>. In <editor>B. Jones</editor> (Ed.), "
    "<booktitle>Shores</booktitle>. <location>London</location>: <publisher>Sage</publisher>."
)
BOOK = "<author>Li, C.</author> <booktitle>Shores</booktitle>. <publisher>Sage</publisher>."
TWO_PLACES = (
    "<marker>1</marker> <department>Physics</department>, <institution>UiO</institution>, <city>Oslo</city>, "
    "<country>Norway</country>; <marker>2</marker> <institution>Emory</institution>, "
    "<country>Georgia</country> <postcode>30322</postcode>"
)


def tagged(markup, kind="citation", id="a"):
    example = inline.read_typed(markup)
    return Result(Document(example.text, id), TASKS[kind], "model", list(example.spans))


def manuscript(parts, id=None):
    return Result(Document("", id), MANUSCRIPT, "model", [], items=[Item(0, part) for part in parts])


def tree(format, *results):
    return etree.fromstring(WRITERS[format].document(results))


def texts(elements):
    return [element.xpath("string()") for element in elements]


PIECES = st.text(max_size=6) | st.sampled_from(
    [
        *(
            "Ng, A. B., ",
            "C. Li Jr",
            " and ",
            "et al.",
            "The WHO Group",
            "1999a",
            "12-9",
            "S1",
            "Norway",
            "Proc.",
        ),
        *(
            "doi:10.1000/x",
            "10.48550/arXiv.2101.00001",
            "PMID: 123",
            "<&>",
            "]]>",
            "--",
            "\r\n",
            "\0",
            "; ",
            " ",
        ),
    ]
)
IDS = st.none() | st.sampled_from(["a", "a-2", "1", "_1", ""]) | st.text(max_size=3)


@st.composite
def results(draw, kind):
    text, spans = "", []
    labels = st.none() | st.sampled_from(TASKS[kind].labels)
    for field, label in draw(
        st.lists(st.tuples(st.lists(PIECES, max_size=4).map("".join), labels), max_size=8)
    ):
        if field and label:
            spans.append(Span(len(text), len(text) + len(field), label, field, draw(st.floats(0, 1))))
        text += field
    return Result(Document(text, draw(IDS)), TASKS[kind], "model", spans)


MANUSCRIPTS = st.builds(manuscript, st.lists(results("citation") | results("affiliation"), max_size=3), IDS)
BATCHES = st.one_of(st.lists(each, max_size=3) for each in (*map(results, TASKS), MANUSCRIPTS))


@pytest.fixture(scope="module")
def csl_schema(reference):
    return jsonschema.Draft7Validator(json.loads((reference / "samples/csl-data.schema.json").read_bytes()))


@pytest.fixture(scope="module")
def dev(reference):
    return {
        name: tagengine.load(name).results(list(read_documents([reference / f"corpora/{name}/dev.jsonl"])))
        for name in ("citations", "affiliations")
    }


@pytest.mark.parametrize("name", ["citations", "affiliations"])
def test_a_corpus_is_valid_jats_and_valid_inline_xml(dev, dtd, name):
    root = tree("jats", *dev[name])
    dtd.assertValid(root)
    assert len(root.xpath("ref | aff")) > 0.95 * len(dev[name])
    etree.XMLSchema(etree.XML(schema.write(dev[name][0].task))).assertValid(tree("xml", *dev[name]))


def test_a_corpus_is_valid_csl_that_pandoc_cites(dev, csl_schema, tmp_path):
    path = tmp_path / "works.json"
    path.write_bytes(WRITERS["csl"].document(dev["citations"]))
    csl_schema.validate(json.loads(path.read_bytes()))
    tool("pandoc")
    command = ["pandoc", "--citeproc", "--bibliography", path]
    page = subprocess.run(command, input=b"---\nnocite: '@*'\n---\n", capture_output=True, check=True).stdout
    assert page.count(b'class="csl-entry"') == len(dev["citations"])


@given(BATCHES)
def test_anything_is_valid_jats_and_well_formed_tei(dtd, batch):
    root = tree("jats", *batch)
    dtd.assertValid(root)
    for ids in root.xpath("//@id"), tree("tei", *batch).xpath("//@xml:id"):
        assert len(set(ids)) == len(ids)


@given(st.lists(results("citation"), max_size=3) | st.lists(MANUSCRIPTS, max_size=3))
def test_anything_is_valid_csl(csl_schema, batch):
    works = json.loads(WRITERS["csl"].document(batch))
    csl_schema.validate(works)
    citations = [work for result in batch for work in bibliography.works(result)]
    assert len({work["id"] for work in works}) == len(citations)


@given(results("citation") | results("affiliation"))
def test_no_text_is_lost(result):
    text = re.sub("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "\ufffd", result.document.text)
    is_nothing = result.task.root == "affiliation" and {span.label for span in result.spans} <= {"marker"}
    for format, path in {
        "jats": "//ref | //aff",
        "tei": "//t:note[starts-with(@type, 'raw_')]",
        "tei-inline": "//t:bibl | //t:affiliation",
    }.items():
        assert "".join(texts(tree(format, result).xpath(path, namespaces=TEI))) == (
            "" if is_nothing else text
        )


@given(results("citation"))
def test_the_schema_accepts_any_inline_xml(result):
    validator = etree.XMLSchema(etree.XML(schema.write(result.task)))
    validator.assertValid(tree("xml", result, result))
    validator.assertValid(etree.XML(WRITERS["xml"].document([result], alone=True)))


@pytest.mark.parametrize(
    "xml", ["<citation><city/></citation>", "<citation><title><date/></title></citation>", "<affiliation/>"]
)
def test_the_schema_refuses_other_xml(xml):
    assert not etree.XMLSchema(etree.XML(schema.write(TASKS["citation"]))).validate(etree.XML(xml))


def test_jats_marks_the_parts_of_fields():
    article, chapter = tree("jats", tagged(ARTICLE), tagged(CHAPTER)).iter("mixed-citation")
    assert [(each.tag, each.text) for each in article.iter("*") if not len(each)] == [
        *[("surname", "Ng"), ("given-names", "AB"), ("surname", "de la Cruz"), ("given-names", "C")],
        *[("suffix", "Jr"), ("etal", "et al."), ("article-title", "Marshes & mud"), ("source", "Estuaries")],
        *[("year", "2020"), ("volume", "12"), ("issue", "3"), ("fpage", "1203"), ("lpage", "9")],
        ("pub-id", "10.1000/xyz123"),
    ]
    assert (article.get("publication-type"), chapter.get("publication-type")) == ("journal", "book")
    assert (chapter.findtext("chapter-title"), chapter.find("year").get("iso-8601-date")) == ("Mud", "1999")
    assert chapter.findtext("person-group[@person-group-type='editor']/*/surname") == "Jones"


def test_a_string_gives_as_many_affiliations_as_it_holds():
    root = tree("jats", tagged(TWO_PLACES, "affiliation"), tagged("All contributed equally", "affiliation"))
    assert [(aff.get("id"), aff.findtext("label"), aff.find("country").get("country")) for aff in root] == [
        ("a", "1", "NO"),
        ("a-2", "2", None),
    ]


def test_only_the_doubtful_item_is_flagged():
    result = tagged(TWO_PLACES, "affiliation")
    result.spans[-1].confidence = 0.15
    sure, comment, doubtful = tree("jats", result)
    assert (sure.get("specific-use"), doubtful.get("specific-use")) == (None, "doubtful")
    assert comment.text == " tagstream: check the postcode (confidence 0.15) "


def test_several_small_doubts_add_up_to_a_flag():
    result = tagged(ARTICLE)
    for span in result.spans[:3]:
        span.confidence = 0.5
    assert result.confidence == 0.125
    assert tree("jats", result).find(".//mixed-citation").get("specific-use") == "doubtful"


def test_tei_has_grobids_structure():
    article, book = tree("tei", tagged(ARTICLE), tagged(BOOK)).iterfind(".//t:biblStruct", TEI)
    places = tree("tei", tagged(TWO_PLACES, "affiliation"))
    for root, path, expected in [
        (article, "t:analytic/t:title[@level='a'][@type='main']/text()", ["Marshes & mud"]),
        (article, "t:analytic/t:author[1]/t:persName/*/text()", ["A", "B", "Ng"]),
        (article, "t:analytic/t:idno[@type='DOI']/text()", ["10.1000/xyz123"]),
        (article, "t:monogr/t:title[@level='j']/text()", ["Estuaries"]),
        (article, "t:monogr/t:imprint/t:biblScope/@*", ["volume", "issue", "page", "1203", "1209"]),
        (article, "t:monogr/t:imprint/t:date[@type='published']/@when", ["2020"]),
        (book, "t:analytic", []),
        (book, "t:monogr/t:title[@level='m']/text() | t:monogr//t:surname/text()", ["Shores", "Li"]),
        (places, "//t:affiliation/t:orgName/@type", ["department", "institution", "institution"]),
        (places, "//t:address/t:settlement/text() | //t:address/t:country/@key", ["Oslo", "NO"]),
    ]:
        assert root.xpath(path, namespaces=TEI) == expected


def test_csl_holds_values():
    article, chapter, book = json.loads(WRITERS["csl"].document([*map(tagged, (ARTICLE, CHAPTER, BOOK))]))
    assert article["author"][1] == {"family": "de la Cruz", "given": "C", "suffix": "Jr"}
    assert (article["page"], article["DOI"]) == ("1203-1209", "10.1000/xyz123")
    assert chapter["issued"] == {"date-parts": [[1999]]}
    assert [(w["id"], w["type"], w["title"], w.get("container-title")) for w in (article, chapter, book)] == [
        ("a", "article-journal", "Marshes & mud", "Estuaries"),
        ("a-2", "chapter", "Mud", "Shores"),
        ("a-3", "book", "Shores", None),
    ]


def test_postings_are_an_array_of_json_ld_or_one_object_alone():
    advert = Result(Document("Chef", "a"), Task("postings", root="posting"), "model", [Span(0, 4, "title")])
    alone = json.loads(WRITERS["jsonld"].document([advert], alone=True))
    assert (alone["@type"], alone["title"]) == ("JobPosting", "Chef")
    assert json.loads(WRITERS["jsonld"].document([advert, advert])) == [alone, alone]


def test_a_format_refuses_what_it_cannot_hold():
    citation, affiliation = tagged(BOOK), tagged(TWO_PLACES, "affiliation")
    with pytest.raises(InputError, match="csl is for citations and manuscripts"):
        WRITERS["csl"].document([affiliation])
    with pytest.raises(InputError, match="cannot mix"):
        WRITERS["jats"].document([citation, affiliation])
