"""A manuscript's values, from stages that have been told the right spans."""

import pytest
from tests.examples import marked

import tagengine
from tagengine import Document, Span, values
from tagengine.core.layout import Stretch
from tagengine.domains.scholarly import blanking
from tagengine.domains.scholarly.values import markers

OSLO, LIMA, PUNE = (
    "University of Oslo, Norway",
    "Hospital Central, Lima, Peru",
    "Institute of Science, Pune, India",
)


def read(header):
    """The values of a header in markup, with each affiliation's id replaced by its last word."""
    example = marked(header)
    stages = [tagengine.load_model("header").remembering([example])]
    document = Document(example.text, corrected=[Span(0, len(example.text), "front")])
    [result] = tagengine.load("manuscript", stages).results([document])
    names, found = {each.id: each.document.text.split()[-1] for each in result.parts}, values.of(result)
    for owner in (found, *found.get("authors", [])):
        owner["affiliations"] = [names[id] for id in owner.get("affiliations", [])]
    return found


def by_author(header, key):
    return {author["family"]: author.get(key) for author in read(header)["authors"]}


@pytest.mark.parametrize(
    "header",
    [
        f"[authors|Anna Berg1,2, Chidi Okafor2*]\n[affiliation|1 {OSLO}]\n[affiliation|2 {LIMA}]",
        f"[authors|Anna Berg¹⁻², and Chidi Okafor²]\n[affiliation|¹{OSLO}]; [affiliation|²{LIMA}]",
        f"[authors|Anna Bergᵃᵇ & Chidi Okaforᵇ,*]\n[affiliation|ᵃ {OSLO}]\n[affiliation|ᵇ {LIMA}]",
        f"[authors|Anna Berg, MD,†‡ Chidi Okafor, PhD‡]\n[affiliation|†{OSLO}]\n[affiliation|‡{LIMA}]",
        f"[authors|¹,²Anna Berg, ²Chidi Okafor]\n[affiliation|¹{OSLO}]\n[affiliation|²{LIMA}]",
        f"[authors|Anna Berg 12, Chidi Okafor 2]\n[affiliation|1\n{OSLO}]\n[affiliation|2\n{LIMA}]",
        f"[authors|Anna Berg]\n[affiliation|{OSLO}]\n[affiliation|{LIMA}]\n"
        f"[authors|Chidi Okafor]\n[affiliation|{LIMA}]",
        f"[authors|Anna Berg, Chidi Okafor]\n[abstract|We ask.]\nA. Berg\n[affiliation|{OSLO}]\n"
        f"A. Berg · C. Okafor\n[affiliation|{LIMA}]",
    ],
)
def test_authors_are_linked_to_their_affiliations(header):
    assert by_author(header, "affiliations") == {"Berg": ["Norway", "Peru"], "Okafor": ["Peru"]}
    assert read(header)["affiliations"] == ["Norway", "Peru"]


def test_a_lone_affiliation_is_everyones():
    header = f"[authors|Anna Berg and Chidi Okafor*]\n[affiliation|{OSLO}]"
    assert by_author(header, "affiliations") == {"Berg": ["Norway"], "Okafor": ["Norway"]}


def test_without_a_sign_of_which_is_whose_nobody_is_linked():
    found = read(f"[authors|Anna Berg and Chidi Okafor]\n[affiliation|{OSLO}]\n[affiliation|{LIMA}]")
    assert [each["affiliations"] for each in found["authors"]] == [[], []]
    assert found["affiliations"] == ["Norway", "Peru"]


def test_an_editors_affiliation_and_a_repeated_name_are_not_the_authors():
    found = read(
        f"[title|Sleep]\n[authors|Anna Berg1, Chidi Okafor2]\n[affiliation|1 {OSLO}]\n"
        f"[affiliation|2 {LIMA}]\nWrite to [authors|C. Okafor]\n"
        f"Editor: [editors|Ravi Rao], [affiliation|{PUNE}]"
    )
    assert [each["family"] for each in found["authors"]] == ["Berg", "Okafor"]
    assert found["affiliations"] == ["Norway", "Peru"]


@pytest.mark.parametrize(
    ("note", "wanted"),
    [
        ("* E-mail: lab7@example.org", (None, "lab7@example.org")),
        ("a.berg@example.org; chidi@example.org", ("a.berg@example.org", "chidi@example.org")),
        ("{aberg, okafor}@example.org", ("aberg@example.org", "okafor@example.org")),
        ("x1@example.org (A. Berg)", ("x1@example.org", None)),
        ("x1@example.org; x2@example.org", (None, None)),
    ],
)
def test_addresses(note, wanted):
    assert (
        tuple(by_author(f"[authors|Anna Berg, Chidi Okafor*]\n[abstract|We ask.]\n{note}", "email").values())
        == wanted
    )


def test_an_icon_is_read_but_not_shown_to_the_models():
    link = "https://orcid.org/0000-0002-1825-0097"
    text = f"Sleep after night work\nAnna Berg¹ {link} ,², Chidi Okafor²\n¹{OSLO}\n²{LIMA}"
    icon = Stretch(text.index(link), text.index(link) + len(link), role="link")
    [result] = tagengine.load("manuscript").results([Document(text, layout=[icon])])
    found = [
        (each["family"], each.get("orcid"), len(each["affiliations"]))
        for each in values.of(result)["authors"]
    ]
    assert found == [("Berg", "0000-0002-1825-0097", 2), ("Okafor", None, 1)]


@pytest.mark.parametrize(
    "header",
    [
        "[authors|Anna Berg https://orcid.org/0000-0002-1825-0097, Chidi Okafor]",
        "[authors|Anna Berg, Chidi Okafor]\nORCID iDs\nAnna Berg: https://orcid.org/0000-0002-1825-0097",
    ],
)
def test_orcids(header):
    assert by_author(header, "orcid") == {"Berg": "0000-0002-1825-0097", "Okafor": None}


@pytest.mark.parametrize(("markers", "is_own"), [("²", True), ("¹,²", False)])
def test_what_an_authors_own_footnote_gives_is_theirs(markers, is_own):
    header = (
        f"[authors|Anna Berg¹, Chidi Okafor{markers}]\n"
        f"[affiliation|¹ {OSLO}]. E-mail: x1@example.org ORCID:\n0000-0002-1825-0097\n[affiliation|² {LIMA}]"
    )
    found = [(each.get("email"), each.get("orcid")) for each in read(header)["authors"]]
    assert found == [("x1@example.org", "0000-0002-1825-0097") if is_own else (None, None), (None, None)]


def test_the_papers_own_citation_shows_where_a_family_name_begins():
    header = "[authors|Ana Garcia Lund, Mary Jane Okafor]\nCitation: [source|Garcia Lund A, Okafor MJ (2020)]"
    assert by_author(header, "given") == {"Garcia Lund": "Ana", "Okafor": "Mary Jane"}


def test_the_other_fields():
    found = read(
        "[title|Journal of Rest]\n[identifier|doi:10.1000/rest.7]\n[title|Sleep after night\nwork*]\n"
        "[authors|Anna Berg]\nAbstract\n[abstract|We ask how nurses re-\ncover, and]\n[copyright|© 2020]\n"
        "[abstract|we find out.]\nKeywords: [keywords|sleep; shift work, nights; mem-\nory.]"
    )
    assert (found["title"], found["doi"]) == ("Sleep after night work", "10.1000/rest.7")
    assert found["abstract"] == "We ask how nurses recover, and we find out."
    assert found["keywords"] == ["sleep", "shift work, nights", "memory"]


def test_paragraphs_go_on_past_a_running_header():
    example = marked(
        "[body|Introduction\nNurses who work at night sleep less than those who work by\n"
        "day, and they recover slowly.\nWe followed forty of them for a year, and we asked each to de-]\n"
        "[margin|Journal of Rest 7]\n[body|scribe every night in a diary that she kept beside her bed.]\n"
        "[statement|We thank them.]"
    )
    found = values.of(
        tagengine.load("manuscript").results([Document(example.text, corrected=example.spans)])[0]
    )
    assert found["body"] == [
        "Introduction",
        "Nurses who work at night sleep less than those who work by day, and they recover slowly.",
        "We followed forty of them for a year, and we asked each to describe every night in a diary that she "
        "kept beside her bed.",
    ]
    assert found["back"] == ["We thank them."]


@pytest.mark.parametrize("sign", ["———.", "---.", "______.", "—.", "⸻.", "Idem.", "Ders."])
def test_a_sign_for_the_same_authors(sign):
    text = (
        f"References\n\nQuill, Ada. 1990. Rivers. Oslo: North Press.\n\n"
        f"{sign} 1994. Lakes. Oslo: North Press.\n\n"
        f"{sign} 1996. Seas. Oslo: North Press.\n\nRao, Ravi. 2001. Hills. Pune: East Press."
    )
    [result] = tagengine.load("manuscript").results([text])
    assert [[name["family"] for name in values.of(each)["authors"]] for each in result.parts] == [
        ["Quill"]
    ] * 3 + [["Rao"]]
    assert (result.links[0].source, result.links[0].target) == (
        result.parts[1].id,
        result.parts[0].id,
    )


def test_a_dash_with_others_stands_for_the_first_authors_each_time():
    entries = ["Quill, Ada.", "——— and Ravi Rao.", "——— and Mia Lund."]
    text = "References\n\n" + "\n\n".join(f"{each} 1990. Rivers. Oslo: North Press." for each in entries)
    last = tagengine.load("manuscript").results([text])[0].parts[-1]
    assert [name["family"] for name in values.of(last)["authors"]] == ["Quill", "Lund"]


def test_markers_are_read_only_if_an_affiliation_has_them():
    assert markers.listed("1-3,7, MD https://orcid.org/0000-0002-1825-0004", "1234") == ["1", "2", "3"]


def test_the_numbers_of_a_list_are_not_line_numbers():
    text = "".join(f"{number} Berg A. Tides. Mar Biol 2001; {number}:1-9.\n" for number in range(1, 40))
    assert blanking.legible(Document(text)) == text
