"""GROBID's routes, called by its own client and by hand, against `tagstream serve`."""

import hashlib
import json
from importlib.metadata import version
from textwrap import wrap

import bibtexparser
import pytest
import requests
from grobid_client.grobid_client import GrobidClient
from lxml import etree
from tests.pdfs import column, pdf, picture, text
from tests.stream.web.harness import ServeProcess

TEI = {"t": "http://www.tei-c.org/ns/1.0"}
BIBTEX = {"Accept": "application/xml;q=0.5, application/x-bibtex"}
TITLE = "Rest and recovery after night work"
ABSTRACT = (
    "We review what is known about sleep, memory and recovery among shift workers. Most studies find that "
    "two nights of rest restore attention, but that memory takes longer. Rosters can allow for it."
)
PARAGRAPH = (
    "Night work is common in hospitals, in transport and at sea [1]. Those who do it sleep less than others, "
    "and their sleep is lighter [2]. In this study we asked how long they need to recover, and whether the "
    "answer depends on their age. We followed each of them for a year, and tested them on every free day."
)
REFERENCES = [
    "Okafor N, Lindqvist M. Sleep restriction and working memory in shift workers. Sleep. 2019;14(3):211-29.",
    "Haldane RT, Ito K. Early mobilisation after hip fracture: a trial. Ann Surg. 2016;42(7):1203-9.",
    "Varga P, Müller L. Light & melatonin in night nurses. J Biol Rhythms. 2012;27(4):880-93.",
]
PLACES = [
    "Department of Marine Biology, University of Northgate, Aberdeen, UK",
    "School of Computer Science, Lakeshore University, Chicago, IL 60614, USA",
]


def section(heading, lines, y):
    return [text(heading, y=y, size=12, font="Times-Bold"), *column(lines, y=y + 18)]


PAPER = pdf(
    [
        text(TITLE, size=18, font="Times-Bold"),
        text("Ada Moreno^1^, Kenji Sato^2^", y=135, size=12),
        *column([f"^{number}^{place}" for number, place in enumerate(PLACES, 1)], y=160, size=9),
        *section("Abstract", wrap(ABSTRACT, 100), 210),
        *section("1. Introduction", wrap(PARAGRAPH, 100) * 6, 310),
    ],
    [
        *section("2. Discussion", wrap(PARAGRAPH, 100) * 4, 100),
        *section("References", [f"{number}. {each}" for number, each in enumerate(REFERENCES, 1)], 320),
    ],
)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with ServeProcess("--data-dir", tmp_path_factory.mktemp("data")) as process:
        yield process.client.address.rstrip("/")


@pytest.fixture
def post(address):
    def post(route, file=None, headers=None, **fields):
        files = None if file is None else {"input": ("paper.pdf", file)}
        return requests.post(f"{address}/api/{route}", fields, files=files, headers=headers, timeout=60)

    return post


def found(xml, path):
    return etree.XML(xml).xpath(path, namespaces=TEI)


def test_grobids_client_converts_a_paper(address, tmp_path):
    (tmp_path / "paper.pdf").write_bytes(PAPER)
    (tmp_path / "damaged.pdf").write_bytes(PAPER[:200])
    client = GrobidClient(address)
    assert client.ping() == (True, 200)
    ignored = {"consolidate_citations": True, "tei_coordinates": True, "segment_sentences": True}
    client.process(
        "processFulltextDocument", str(tmp_path), json_output=True, markdown_output=True, **ignored
    )

    paper = json.loads((tmp_path / "paper.json").read_text())
    assert (paper["biblio"]["title"], paper["biblio"]["authors"]) == (TITLE, ["Ada Moreno", "Kenji Sato"])
    assert paper["biblio"]["hash"] == hashlib.md5(PAPER).hexdigest().upper()
    assert [each["text"] for each in paper["biblio"]["abstract"]] == [ABSTRACT]
    assert any(PARAGRAPH in each["text"] for each in paper["body_text"])
    assert [each["year"] for each in paper["references"]] == [2019, 2016, 2012]
    markdown = (tmp_path / "paper.md").read_text()
    for part in (
        f"# {TITLE}",
        "Kenji Sato",
        "University of Northgate Aberdeen",
        PARAGRAPH,
        "Light & melatonin",
    ):
        assert part in markdown
    assert "2019" not in markdown.partition(ABSTRACT)[0]  # a reference's date is not the paper's
    assert "damaged" in (tmp_path / "damaged_400.txt").read_text()


@pytest.mark.parametrize(
    ("service", "path", "expected"),
    [
        ("processHeaderDocument", "//t:author/t:affiliation/@key | //t:listBibl", ["aff0", "aff1"]),
        ("processReferences", "t:text/t:back/t:div/t:listBibl/t:biblStruct/@xml:id", ["b0", "b1", "b2"]),
        ("processCitationList", "//t:note[@type='raw_reference']/text()", REFERENCES),
    ],
)
def test_grobids_client_calls_the_other_services(address, tmp_path, service, path, expected):
    (tmp_path / "a.pdf").write_bytes(PAPER)
    (tmp_path / "a.txt").write_text("\n".join(REFERENCES))
    GrobidClient(address).process(service, str(tmp_path), include_raw_citations=True)
    assert found((tmp_path / "a.grobid.tei.xml").read_bytes(), path) == expected


def test_raw_text_and_ids_are_given_on_request(post):
    counted = "//t:note[starts-with(@type, 'raw_')] | //t:abstract//t:p[@xml:id]"
    assert found(post("processFulltextDocument", PAPER).content, counted) == []
    reply = post(
        "processFulltextDocument", PAPER, includeRawCitations=1, includeRawAffiliations="true", generateIDs=1
    )
    assert len(found(reply.content, counted)) == len(REFERENCES) + len(PLACES) + 1
    assert reply.headers["Content-Type"] == "application/xml; charset=utf-8"


def test_put_does_what_post_does(address, post):
    reply = requests.put(f"{address}/api/processCitation", {"citations": REFERENCES[0]}, timeout=60)
    assert (reply.status_code, reply.text) == (200, post("processCitation", citations=REFERENCES[0]).text)


def test_only_the_pages_asked_for_are_tagged(post):
    assert post("processReferences", PAPER, start=-1, end=1).status_code == 204
    assert TITLE not in (second := post("processFulltextDocument", PAPER, start=2).text)
    assert "Okafor" in second


def test_bibtex(post):
    def entries(reply):
        assert reply.headers["Content-Type"].startswith("application/x-bibtex")
        return bibtexparser.parse_string(reply.text).entries

    [own] = entries(post("processHeaderDocument", PAPER, BIBTEX))
    assert (own["title"], own["author"]) == (TITLE, "Moreno, Ada and Sato, Kenji")
    for reply in (
        post("processReferences", PAPER, BIBTEX),
        post("processCitationList", None, BIBTEX, citations=REFERENCES),
    ):
        assert [each["year"] for each in entries(reply)] == ["2019", "2016", "2012"]
    [one] = entries(post("processCitation", None, BIBTEX, citations=REFERENCES[0], includeRawCitations=1))
    assert one["raw"] == REFERENCES[0]


def test_strings_give_fragments(post):
    citation = post("processCitation", citations=REFERENCES[2].replace("melatonin", "mela-\ntonin")).content
    assert found(citation, "/biblStruct/analytic/title/text()") == ["Light & melatonin in night nurses"]
    assert found(citation, "//surname/text() | //@xml:id") == ["Varga", "Müller"]
    assert found(post("processAffiliations", affiliations=PLACES[0]).content, "/affiliation//@key") == ["GB"]
    both = post("processAffiliations", affiliations="; ".join(PLACES)).content
    assert found(both, "/xml/affiliation/address/country/@key") == ["GB", "US"]
    for route, names in ("Header", "Ada Moreno1 and Kenji Sato2*"), ("Citation", "Moreno, A., & Sato, K."):
        persons = post(f"process{route}Names", names=names).text
        assert found(f"<all>{persons}</all>", "t:persName/t:surname/text()") == ["Moreno", "Sato"]


def test_a_list_has_one_entry_for_each_string(post):
    reply = post("processCitationList", citations=[" ".join(REFERENCES[:2]), "", "?", REFERENCES[2]])
    entries = found(reply.content, "//t:biblStruct")
    assert [each.findtext(".//t:date", None, TEI) for each in entries] == ["2019", None, None, "2012"]


@pytest.mark.parametrize(
    ("route", "fields", "status", "cause"),
    [
        ("processCitation", {"citations": " "}, 204, ""),
        ("processCitationList", {"citations": ["", ""]}, 204, ""),
        ("processAffiliations", {"affiliations": ""}, 204, ""),
        ("processHeaderNames", {"names": ""}, 204, ""),
        ("processCitation", {}, 400, "no field `citations`"),
        ("processCitation", {"citations": b"\xff"}, 400, "UTF-8"),
        ("processCitationList", {"citations": ["a"] * 10_001}, 413, "10,000 fields"),
        ("processReferences", {}, 400, "no field `input`"),
        ("processReferences", {"file": b""}, 400, "empty"),
        ("processReferences", {"file": b"<html>Not found</html>"}, 400, "neither a PDF"),
        ("processReferences", {"file": pdf([picture()])}, 400, "scan"),
        ("processReferences", {"file": pdf([text(TITLE)], encrypt="secret")}, 400, "password"),
        ("processReferences", {"file": PAPER, "start": "x"}, 400, "`start`"),
        ("processReferences", {"file": PAPER, "start": 3}, 400, "The last that has is 2"),
    ],
)
def test_statuses(post, route, fields, status, cause):
    reply = post(route, **fields)
    assert reply.status_code == status and cause in reply.text


def test_it_names_itself_and_counts_its_requests(address, post):
    def get(path):
        return requests.get(f"{address}{path}", timeout=60)

    assert get("/api/isalive").text == "true"
    assert get("/api/version").json() == {"version": version("tagstream"), "revision": "tagstream"}
    post("processCitation", citations=REFERENCES[0])
    assert 'route="/api/processCitation"' in get("/metrics").text
