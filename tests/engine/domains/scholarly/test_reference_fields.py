"""What the words around a reference's spans settle."""

import time

import pytest
from tests.examples import values_of

from tagengine import Example, Span
from tagengine.domains.scholarly.values import identifiers
from tagengine.formats import inline


def values(markup):
    return values_of("citation", inline.read_typed(f"{markup} "))


@pytest.mark.parametrize(
    ("markup", "accessed"),
    [
        ("Accessed <date>9 Oct. 2020</date>.", "2020-10-09"),
        ("(<date>accessed Mar. 2, 2022</date>)", "2022-03-02"),
        ("<note>Accessed April</note> <volume>17</volume>, <date>2021</date>.", "2021-04-17"),
        ("[cited <date>2019 Jul 4</date>]", "2019-07-04"),
        ("<note>Retrieved May 5, 2020, from</note>", "2020-05-05"),
        ("Retrieved from https://example.org/b on <date>1st June 2018</date>", "2018-06-01"),
        ("Zuletzt abgerufen am <date>03.04.2021</date>", "2021-04-03"),
        ("consulté le <date>12 juillet 2016</date>", "2016-07-12"),
        ("Acesso em: <date>5 de out. de 2019</date>", "2019-10-05"),
        ("Consultado el <date>03/04/2021</date>", "2021-04-03"),
        ("(дата обращения: <date>15.02.2020</date>)", "2020-02-15"),
        ("[<date>15.02.2020</date>]", "2020-02-15"),
        ("Accessed <date>March 2020</date>", "2020-03"),
        ("Accessed <date>04/23/2021</date>", "2021-04-23"),
        ("Accessed <date>03/04/2021</date>", None),
        ("Accessed <date>31 Feb 2021</date>", None),
    ],
)
def test_an_access_date_is_no_year(markup, accessed):
    found = values(f"<title>Tides</title>. <url>https://example.org/a</url> {markup}")
    assert (found.get("accessed"), found.get("year"), found.get("volume")) == (accessed, None, None)
    assert (found["type"], found["url"]) == ("webpage", "https://example.org/a")


def test_a_year_stands_beside_an_access_date_or_a_title_that_looks_like_one():
    found = values("<title>Tides</title>. <date>2015 [cited 2019 Jul 4</date>].")
    assert (found["year"], found["accessed"]) == (2015, "2019-07-04")
    assert values("<title>The most cited 2019 papers</title>") == {"title": "The most cited 2019 papers"}


FIRST = (
    "<author>A. Ng</author>, <journal>Ice</journal> <volume>5</volume>, <pages>33</pages> (<date>2001</date>)"
)
PLACE = "<volume>7</volume>, <pages>11</pages> (<date>2004</date>)"


@pytest.mark.parametrize(
    ("markup", "second"),
    [
        (f"{FIRST}; <author>C. Li</author>, <journal>Mud</journal> {PLACE}", ("Li", "Mud")),
        (f"a) {FIRST} b) <author>C. Li</author>, <journal>Mud</journal> {PLACE}", ("Li", "Mud")),
        (f"{FIRST}, <author>C. Li</author>, <journal>Mud</journal> {PLACE}", ("Li", "Mud")),
        (f"{FIRST}; <author>C. Li</author>, <journal>ibid.</journal> {PLACE}", ("Li", "Ice")),
        (f"{FIRST}, ibid. {PLACE}", ("Ng", "Ice")),
        (f"{FIRST}; ibid. <date>2004</date>, <volume>7</volume>, <pages>5</pages>", ("Ng", "Ice")),
        (f"{FIRST}; {PLACE}", ("Ng", "Ice")),
    ],
)
def test_several_references(markup, second):
    found = values(markup)
    one, two = found.pop("references")
    assert found == one == values(FIRST)
    assert (two["authors"][0]["family"], two["journal"], two["volume"], two["year"]) == (*second, "7", 2004)


@pytest.mark.parametrize(
    "markup",
    [
        f"<author>B. Wu</author>; {FIRST}",
        f"{FIRST}, translated in <journal>Mud</journal> {PLACE}",
        f"{FIRST}. Also in <author>C. Li</author>, <booktitle>Shores</booktitle>, <date>2004</date>",
        f"{FIRST}; <date>2002</date>; <pages>4</pages>",
    ],
)
def test_fields_that_repeat_are_one_reference(markup):
    assert "references" not in values(markup)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(2019), 1903.04567.", ["1903.04567"]),
        ("55 [0812.1234v2]", ["0812.1234v2"]),
        ("Ice 3, 2003.1234", []),
        ("Ice 3, 1213.1234", []),
        ("pp. 1203.1209", []),
        ("Report No. 2011.12345", []),
        ("10.1109/ICE. 2012.62478", ["10.1109/ICE"]),
        ("10.1080/0123.2011.12345", ["10.1080/0123.2011.12345"]),
    ],
)
def test_arxiv_ids_without_a_prefix(text, expected):
    assert [each.value for each in identifiers.find(text)] == expected


@pytest.mark.parametrize(
    ("markup", "page"),
    [
        ("<pages>Art. no. 8801234</pages>", "8801234"),
        ("<pages>eabc1234</pages>", "eabc1234"),
        ("<pages>e2021GL093000</pages>", "e2021GL093000"),
        ("Article <pubnum>12</pubnum>", "12"),
        ("e01234.", "e01234"),
    ],
)
def test_an_article_number_is_the_first_page(markup, page):
    assert values(f"<journal>Ice</journal> <volume>3</volume>, {markup}")["first_page"] == page


@pytest.mark.parametrize(
    ("markup", "role"),
    [
        ("<author>Ng, A.</author> (Eds.). <title>Mud</title>", "editors"),
        ("<author>Ng, A. (Hrsg.)</author>: <title>Mud</title>", "editors"),
        ("<author>Ng A</author>, editor. <title>Mud</title>", "editors"),
        ("<author>Ng, A.</author> <title>Editors at work</title>", "authors"),
        ("<author>Ng, A.</author> Ed. <editor>C. Li</editor>", "authors"),
    ],
)
def test_editors_are_told_by_their_cue(markup, role):
    assert [name["family"] for name in values(markup)[role]] == ["Ng"]


@pytest.mark.parametrize(
    ("markup", "title"),
    [
        ("<title>Mud</title>. <booktitle>A ﬁeld guide</booktitle>", "Mud. A field guide"),
        ("<title>Mud</title>: <title>a guide</title>", "Mud: a guide"),
        ("<title>Mud</title>. In <booktitle>Shores</booktitle>", "Mud"),
        ("<title>Mud</title>. <booktitle>Shores</booktitle>, <pages>1-9</pages>", "Mud"),
        ("<title>Mud</title>. <booktitle>Proc. of ICE</booktitle>", "Mud"),
    ],
)
def test_a_subtitle_belongs_to_its_title(markup, title):
    assert values(markup)["title"] == title


@pytest.mark.parametrize(
    ("markup", "kind"),
    [
        ("<journal>Software Reports</journal> <volume>3</volume>", "article"),
        ("<booktitle>Proceedings of the Academy</booktitle> <volume>3</volume>, <pages>1</pages>", "article"),
        ("In <booktitle>Proc. of ICE</booktitle>", "paper"),
        ("In <booktitle>Shores</booktitle>", "chapter"),
        ("<publisher>Sage</publisher>", "book"),
        ("<note>Tese (Doutorado)</note>, <institution>USP</institution>", "thesis"),
        ("<pubnum>Tech. Rep. 12</pubnum>", "report"),
        ("<journal>bioRxiv</journal>", "preprint"),
        ("[Data set]. <publisher>Zenodo</publisher>", "dataset"),
        ("<note>R package version 1.2</note>", "software"),
        ("<pubnum>US Patent 123</pubnum>", "patent"),
    ],
)
def test_the_kind_of_work(markup, kind):
    assert values(f"<author>Ng A</author>. <title>A thesis on software</title>. {markup}")["type"] == kind


@pytest.mark.parametrize(
    "unit", ["accessed ", "cited from x", "www.", "1501.", "(", " ", "Art. ", "version 1"]
)
@pytest.mark.parametrize("label", ["note", "title", "pages", "author"])
def test_long_fields_take_linear_time(unit, label):
    text, began = unit * (100_000 // len(unit)), time.process_time()
    values_of("citation", Example(text, [Span(0, 50_000, label)]))
    assert time.process_time() - began < 2
