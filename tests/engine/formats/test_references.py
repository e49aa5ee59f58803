"""References as publishers' checks and reference managers take them."""

import json

import bibtexparser
import pytest
import rispy
from bibtexparser import middlewares
from hypothesis import given
from hypothesis import strategies as st
from tests.engine.formats.test_jats_seal import assert_unchanged
from tests.engine.formats.test_writing import (  # noqa: F401
    ARTICLE,
    BATCHES,
    CHAPTER,
    MANUSCRIPT,
    TEI,
    TWO_PLACES,
    dev,
    manuscript,
    results,
    tagged,
    texts,
    tree,
)

from tagengine import Task
from tagengine.core.documents import Document, Span
from tagengine.core.results import Item, Result
from tagengine.domains.scholarly.formats import bibliography, jats_reading
from tagengine.formats import WRITERS

BOOK = (
    "[12] <collaboration>Food and Drug Office</collaboration> (<date>2019</date>). <title>Mud</title>. "
    "<publisher>Sage</publisher>, <date>2020</date>. <url>https://doi.org/10.1000/a_b</url> "
    "PMID: <pubnum>123456</pubnum>. <note>Accessed 9 Oct. 2021</note>."
)
TWO = (
    "3. a) <author>A. Ng</author>, <journal>Ice</journal> <date>2010</date>, <volume>16</volume>, "
    "<pages>e512</pages>; b) <author>C. Li</author>, <journal>Mud</journal> <date>2013</date>, "
    "<volume>15</volume>, <pages>88</pages>."
)


def written(format, *each):
    return WRITERS[format].document(each).decode()


def entries(*each):
    steps = [middlewares.SeparateCoAuthors(), middlewares.SplitNameParts()]
    library = bibtexparser.parse_string(written("bibtex", *each), append_middleware=steps)
    assert not library.failed_blocks
    return library.entries


@pytest.mark.parametrize("format", ["jats", "jats-element"])
def test_jats_follows_the_recommendations(format, dtd):
    dtd.assertValid(root := tree(format, tagged(BOOK)))
    for path, expected in {
        "ref/label/text()": ["[12]"],
        "//@publication-type": ["book"],
        "//source/text() | //article-title": ["Mud"],
        "//year/text()": ["2019"],
        "//pub-id/text()": ["10.1000/a_b", "123456"],
        "//@pub-id-type": ["doi", "pmid"],
        "//date-in-citation[@content-type='access-date']/@iso-8601-date": ["2021-10-09"],
    }.items():
        assert root.xpath(path) == expected


def test_mixed_citations_keep_their_text_and_read_back():
    book = tagged(BOOK)
    [ref] = tree("jats", book)
    assert texts([ref]) == [book.document.text]
    assert [span.label for span in jats_reading.example(ref[1]).spans] == [
        *("collaboration", "date", "title", "publisher", "date", "doi", "pubnum", "date")
    ]
    assert_unchanged([book, tagged(TWO)])


def test_a_manuscripts_numbers_are_labels():
    whole = manuscript([item := tagged(ARTICLE)])
    spans = [Span(0, 6, "marker", "[Ng20]"), Span(7, 7 + len(item.document.text), "reference")]
    listed = Result(Document(f"[Ng20] {item.document.text}"), Task("list", root="reference-list"), "", spans)
    zones = Result(whole.document, MANUSCRIPT, "", [], [Item(11, listed)])
    whole.stages, whole.items = [Item(0, zones)], [Item(18, item)]
    assert tree("jats", whole).xpath("//ref/label/text()") == ["[Ng20]"]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("article no. <pages>17</pages>", ["elocation-id"]),
        ("p. <pages>17</pages>", ["fpage"]),
        ("<pages>5-7</pages>, <pages>206-214</pages>", ["fpage", "lpage", "page-range"]),
    ],
)
def test_a_reference_has_one_first_page_or_article_number(markup, expected):
    citation = tree("jats", tagged(f"<journal>Mud</journal>, {markup}.")).find(".//mixed-citation")
    assert sorted(each.tag for each in citation.iterchildren("*")) == [*expected, "source"]


def test_element_citations_hold_values():
    [citation] = tree("jats-element", tagged(ARTICLE)).iter("element-citation")
    assert (citation.findtext("fpage"), citation.findtext("lpage")) == ("1203", "1209")
    assert [each.tag for each in citation[0]] == ["name", "name", "etal"]
    assert citation.xpath("text()") == []


@given(BATCHES)
def test_anything_is_a_valid_element_citation(dtd, batch):
    dtd.assertValid(tree("jats-element", *batch))


def test_every_format_has_an_entry_for_each_reference():
    two = tagged(TWO)
    for format, path in {
        "jats": "ref/mixed-citation/source/text()",
        "jats-element": "ref/element-citation/source/text()",
        "tei": "//t:biblStruct//t:title/text()",
        "tei-inline": "//t:bibl/t:title/text()",
    }.items():
        assert tree(format, two).xpath(path, namespaces=TEI) == ["Ice", "Mud"]
    assert tree("jats", two).xpath("//elocation-id/text() | //fpage/text()") == ["e512", "88"]
    assert [work["container-title"] for work in json.loads(written("csl", two))] == ["Ice", "Mud"]
    assert [(each.key, each["journal"]) for each in entries(two)] == [("a", "Ice"), ("a-2", "Mud")]
    assert [each["year"] for each in rispy.loads(written("ris", manuscript([two])))] == ["2010", "2013"]


def test_each_inline_affiliation_has_its_own_author():
    root = tree("tei-inline", tagged(TWO_PLACES, "affiliation"))
    assert [len(each) for each in root.xpath("//t:analytic/t:author", namespaces=TEI)] == [1, 1]


def test_bibtex():
    article, chapter, book = entries(tagged(ARTICLE), tagged(CHAPTER, id="A"), tagged(BOOK, id="x, y}"))
    assert [(each.entry_type, each.key) for each in (article, chapter, book)] == [
        *[("article", "a"), ("incollection", "a-2"), ("book", "x__y_")]
    ]
    assert [(name.von, name.last, name.jr, name.first) for name in article["author"]] == [
        ([], ["Ng"], [], ["A.", "B."]),
        (["de", "la"], ["Cruz"], ["Jr"], ["C"]),
        ([], ["others"], [], []),
    ]
    assert (article["title"], article["pages"]) == (r"Marshes \& mud", "1203--1209")
    assert (chapter["booktitle"], chapter["editor"][0].last) == ("Shores", ["Jones"])
    assert [name.last for name in book["author"]] == [["{Food and Drug Office}"]]
    assert (book["doi"], book["urldate"]) == ("10.1000/a_b", "2021-10-09")


def test_ris():
    article, chapter, book = rispy.loads(written("ris", *map(tagged, (ARTICLE, CHAPTER, BOOK))))
    assert [each["type_of_reference"] for each in (article, chapter, book)] == ["JOUR", "CHAP", "BOOK"]
    assert article["authors"] == ["Ng, AB", "de la Cruz, C, Jr"]
    assert (article["secondary_title"], article["start_page"], article["end_page"]) == (
        "Estuaries",
        "1203",
        "1209",
    )
    assert chapter["secondary_authors"] == ["Jones, B."]
    assert (book["authors"], book["access_date"]) == (["Food and Drug Office,"], "2021/10/09")


def test_users_text_is_escaped():
    title = "a} 5% \\b & {c\nER  - \r\nTY  - JOUR\n@misc{d,"
    result = tagged(ARTICLE)
    result.document, result.spans = Document(title), [Span(0, len(title), "title")]
    [entry], [record] = entries(result), rispy.loads(written("ris", result))
    assert record["title"] == " ".join(title.split())
    assert entry["title"] == (
        r"a\textbraceright{} 5\% \textbackslash{}b \& \textbraceleft{}c {ER} - {TY} - {JOUR} "
        r"{@}misc\textbraceleft{}d,"
    )


def assert_all_read_back(batch):
    count = sum(1 for result in batch for _ in bibliography.works(result))
    assert len({each.key for each in entries(*batch)}) == count
    assert len({each["id"] for each in rispy.loads(written("ris", *batch))}) == count


@given(st.lists(results("citation"), max_size=3))
def test_anything_reads_back(batch):
    assert_all_read_back(batch)


def test_a_corpus_reads_back(dev, dtd):  # noqa: F811
    assert_all_read_back(dev["citations"])
    dtd.assertValid(tree("jats-element", *dev["citations"]))


def test_editors_who_were_tagged_as_authors_keep_their_et_al():
    result = tagged("<author>Ng A, et al.</author>, editors. <booktitle>Mud</booktitle>. <date>1999</date>.")
    assert b"and others" in WRITERS["bibtex"].document([result])


def test_an_edition_of_an_authors_book_is_no_chapter():
    result = tagged("<author>Ng, A.</author> <booktitle>Mud</booktitle> (<editor>C. Li</editor>, Ed.).")
    assert WRITERS["bibtex"].document([result]).startswith(b"@book")
