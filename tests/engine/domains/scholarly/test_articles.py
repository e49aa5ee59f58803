"""A manuscript as JATS and as TEI."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from tests.engine.formats.test_writing import TEI, manuscript, tagged, texts, tree

from tagengine.core.documents import Document
from tagengine.core.results import Result
from tagengine.domains.scholarly.formats import jats_edits
from tagengine.domains.scholarly.formats.mending import mended_item
from tagengine.domains.scholarly.values.manuscripts import Author, Manuscript
from tagengine.formats import WRITERS, source
from tagengine.formats.writing.output import Draft, Output
from tagengine.values.text import mended

WRAPPED = (
    "<author>Ng AB,\nLi C.</author> <title>Sedi-\n      \n ment in self-\nmade ﬁelds</title>.   "
    "<journal>Estuaries</journal> <date>2020</date>;<volume>12</volume>:<pages>1203–\n9</pages>. "
    "<url>https://example.org/salt-\nmarsh/\nmud</url> <doi>doi:10.1000/\nxyz123</doi>"
)


def paper(id="papers/1.pdf", doi="10.1000/1"):
    places = [
        tagged(
            "(<marker>1</marker>) <institution>Univer-\nsity of Oslo</institution>,\n"
            "<country>Norway</country>.; and",
            "affiliation",
            "oslo",
        ),
        tagged(", Somewhere;", "affiliation", "2"),
        tagged("<institution>The Editor's College</institution>", "affiliation", "editor"),
    ]
    result = manuscript([*places, tagged(WRAPPED, id="ng")], id)
    result.values = Manuscript(
        title="Mud & <front-stub>",
        authors=[
            Author(family="Ng", given="Ann B.", email="ng@example.org", affiliations=["oslo", "2", "gone"]),
            Author(family="Li", orcid="0000-0002-1825-0097", affiliations=["2"]),
            Author(literal="The Mud Group"),
        ],
        abstract="First.\nSecond.",
        keywords=["mud", "salt"],
        doi=doi,
        affiliations=["oslo", "2"],
        back=["No conflicts."],
        body=["One.", "Two."],
    )
    return result


@pytest.mark.parametrize("format", ["jats", "jats-element"])
def test_one_manuscript_is_a_plain_article(format):
    article = tree(format, paper())
    assert article.tag == "article" and article.find("sub-article") is None
    meta = article.find("front/article-meta")
    assert meta.findtext("title-group/article-title") == "Mud & <front-stub>"
    assert meta.findtext("article-id[@pub-id-type='doi']") == "10.1000/1"
    ng, li, group = meta.findall("contrib-group/contrib")
    assert ng.xpath("xref/@rid") == meta.xpath("aff/@id") == ["oslo", "_2"]
    assert texts(ng.xpath("name/* | email")) == ["Ng", "Ann B.", "ng@example.org"]
    assert li.findtext("contrib-id") == "https://orcid.org/0000-0002-1825-0097"
    assert group.findtext("collab") == "The Mud Group"
    assert texts(meta.xpath("abstract/p | kwd-group/kwd")) == ["First.", "Second.", "mud", "salt"]
    assert texts(article.findall("body/p")) == ["One.", "Two."]
    assert texts(article.findall("back/notes/p")) == ["No conflicts."]
    assert article.xpath("back/ref-list/ref//article-title/text()") == ["Sediment in self-made fields"]


@pytest.mark.parametrize("format", ["jats", "jats-element"])
@pytest.mark.parametrize("results", [[], [paper()], [paper(), paper()], [manuscript([])]])
def test_articles_are_valid(format, results, dtd):
    output = Output(WRITERS[format], WRITERS[format].frames["manuscript"])
    dtd.assertValid(etree.XML(output.header + output.write(Draft(WRITERS[format], results)) + output.footer))


def test_several_manuscripts_stream_as_sub_articles():
    writer = WRITERS["jats"]
    output = Output(writer, writer.frames["manuscript"])
    pieces = [output.write(Draft(writer, results)) for results in ([paper()], [], [paper()], [paper()])]
    assert [piece.count(b"<sub-article") for piece in pieces] == [0, 0, 2, 1]
    second = etree.fromstring(output.header + b"".join(pieces) + output.footer).findall("sub-article")[1]
    assert second.xpath(".//contrib[1]/xref/@rid") == second.xpath(".//aff/@id") == ["oslo-2", "_2-2"]


def test_items_are_on_one_line_without_separators():
    article = tree("jats", paper())
    assert texts(article.iter("aff")) == ["1University of Oslo, Norway", "Somewhere"]
    assert texts(article.find(".//aff").iterchildren("*")) == ["1", "University of Oslo", "Norway"]
    assert texts(article.iter("mixed-citation")) == [
        "Ng AB, Li C. Sediment in self-made fields. Estuaries 2020;12:1203–9. "
        "https://example.org/salt-marsh/mud doi:10.1000/xyz123"
    ]
    assert texts(article.xpath("//ref//surname | //lpage | //pub-id")) == ["Ng", "Li", "9", "10.1000/xyz123"]


@given(st.lists(st.sampled_from(["ab", "C", "self", "1", "ﬁ", *"-–\u00ad\n\r\f\u00a0 ", "  "])).map("".join))
def test_an_item_is_mended_as_values_are(text):
    item = Result(Document(text), tagged("x").task, "model", [])
    assert mended_item(item).document.text == mended(text)


def test_feedback_knows_each_manuscript_by_its_id(tmp_path):
    for results in [paper()], [paper("a b", None), paper("c")]:
        (path := tmp_path / "out.xml").write_bytes(WRITERS["jats"].document(results))
        with source.opened(path, None) as opened:
            found = list(jats_edits.read(opened))
        assert [edit[-1] for edit, _ in found] == [each.id for each in results for _ in range(3)]
        assert not any(why is None for _, why in found)  # none seems edited


def test_one_manuscript_is_one_tei_in_grobids_shape():
    root = tree("tei", paper())
    own = "t:teiHeader/t:fileDesc/t:sourceDesc/t:biblStruct"
    for path, expected in {
        "/t:TEI/t:teiHeader/t:fileDesc/t:titleStmt/t:title[@type='main']/text()": ["Mud & <front-stub>"],
        f"{own}/t:idno[@type='DOI']/text()": ["10.1000/1"],
        f"{own}/t:analytic/t:author[1]/t:persName/*/text()": ["Ann", "B", "Ng"],
        f"{own}/t:analytic/t:author[1]/t:email/text()": ["ng@example.org"],
        f"{own}/t:analytic/t:author[2]/t:idno[@type='ORCID']/text()": ["0000-0002-1825-0097"],
        f"{own}/t:analytic/t:author/t:affiliation/@key": ["oslo", "2", "2"],
        "//t:affiliation/t:orgName/text()": ["University of Oslo"],
        "//t:profileDesc/t:textClass/t:keywords/t:term/text()": ["mud", "salt"],
        "//t:profileDesc/t:abstract/t:div/t:p/text()": ["First.", "Second."],
        "t:text/t:body/t:div/t:p/text()": ["One.", "Two."],
        "t:text/t:back/t:div[@type='annex']/t:div/t:p/text()": ["No conflicts."],
        "t:text/t:back/t:div[@type='references']/t:listBibl/t:biblStruct/@xml:id": ["ng"],
    }.items():
        assert root.xpath(path, namespaces=TEI) == expected


def test_several_manuscripts_are_a_tei_corpus_and_no_affiliation_is_lost():
    unlinked = paper()
    unlinked.values.authors.clear()
    root = tree("tei", paper(), unlinked)
    assert root.xpath("/t:teiCorpus/t:TEI[2]//t:author/t:affiliation/@key", namespaces=TEI) == [
        "oslo-2",
        "2-2",
    ]
