import json

import pytest
from benchmarks.splitting import LAYOUTS, share_right
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

import tagengine
from tagengine import Document
from tagengine.domains.scholarly.splitter.parts import split
from tagengine.formats import jsonl, read_examples
from tagengine.formats.writing import schema

CITED = [
    "Berg A, Okafor C. Tides of the inner fjords and the animals that live in them. Mar Biol 2001; 12:1-9.",
    "van der Meer, K., & Li, B. (2010). A long history of very short lists. London: Harbour Press.",
    "World Lighthouse Council. (2019). Report on the lamps of the northern coasts. Bergen: WLC.",
    "J. Szabo and M. Rossi, Phys. Rev. B 36, 5291 (1987).",
]
FUDAN = "Department of Physics, Fudan University, Shanghai, China"
SZEGED = "Institute of Mathematics, University of Szeged, Szeged, Hungary"
LIST = "".join(f"{number}. {text}\n" for number, text in enumerate(CITED, 1))
PAPER = f"""Stress Among University Students
Anna Berg1,2, Chidi Okafor2*
1 {FUDAN}; 2 {SZEGED}
† These authors contributed equally to this work.
* Corresponding author: Chidi Okafor, University of Szeged, Hungary. E-mail: c@example.org

Contents
1. Introduction ..... 1
References ..... 9

1. Introduction
Smith, J. (2010) showed that this is what we have <here> & there.

References
{LIST}
Acknowledgements
Berg, A. (2020) is thanked.
"""


@pytest.fixture(scope="module")
def manuscript():
    return tagengine.load("manuscript")


def found(text):
    return [" ".join(text[start:end].split()) for start, end, _ in split(text)]


def items(manuscript, text):
    return {" ".join(r.document.text.split()): r.id for r in manuscript.results([Document(text)])[0].parts}


def laid_out(lay_out):
    return "".join("".join(lay_out(number, text)) for number, text in enumerate(CITED, 1))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("heading", ["", "REFERENCES\n", "7. Literaturverzeichnis\n", "## 参考文献\n"])
def test_layouts(layout, heading):
    assert found(heading + laid_out(LAYOUTS[layout])) == CITED


@pytest.mark.parametrize("layout", LAYOUTS)
def test_lists_of_dev_citations(reference, layout):
    citations = [each.text for each in read_examples([reference / "corpora/citations/dev.jsonl"])]
    floor = 93 if "nothing else" in layout else 97
    assert share_right(citations, LAYOUTS[layout], in_paper=True) >= floor


@pytest.mark.parametrize(
    "ending",
    [
        "Appendix A\n5. Berg, A. 2001, 1-9.",
        "Figure 1. Counts, 2010-2020.",
        "\nWe know that it is over, at last.",
    ],
)
def test_what_ends_a_list(ending):
    assert found(f"References\n{LIST}{ending}") == CITED


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_whole_paper(line_end):
    assert found(PAPER.replace("\n", line_end)) == [f"1 {FUDAN}", f"2 {SZEGED}", *CITED]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (f"{FUDAN}; {SZEGED}", [FUDAN, SZEGED]),
        (f"¹{FUDAN} ²{SZEGED}", [f"¹{FUDAN}", f"²{SZEGED}"]),
        (f"A. Berg and B. Li\n{FUDAN}\nand {SZEGED}\nReceived 3 May 2020", [FUDAN, SZEGED]),
        ("Jane Doe\n" + FUDAN.replace(", ", "\n", 2) + "\nj@example.org", [FUDAN.replace(",", "", 2)]),
        (f"a {FUDAN}\nCorrespondence to:\nAnna Berg\n{SZEGED}", [f"a {FUDAN}"]),
        (f"{FUDAN}\n\n{LIST}\nAuthor details\n{SZEGED}", [FUDAN, *CITED, SZEGED]),
        ("These authors contributed equally to this work.", []),
        ("1. Introduction\nWe did it in 2019.\n2. Methods\nSee pp. 1-9.\n3. Results", []),
        ("", []),
    ],
)
def test_author_blocks(manuscript, text, wanted):
    assert list(items(manuscript, text)) == wanted


def test_ids_outlast_additions_renumbering_and_rewrapping(manuscript):
    before = items(manuscript, "\n".join(f"[{n}] {text}" for n, text in enumerate(CITED[1:], 1)))
    after = items(manuscript, laid_out(LAYOUTS["`1)`, wrapped at 60, CRLF"]))
    assert len(before) == 3 and before.items() < after.items()
    assert [*items(manuscript, f"1 {FUDAN}").values()] == [*items(manuscript, f"b {FUDAN}").values()]
    [twice] = manuscript.results([Document(f"[1] {CITED[0]}\n[2] {CITED[0]}")])
    assert len({part.id for part in twice.parts}) == 2


def test_wrapping_does_not_change_the_fields(manuscript):
    plain, wrapped = manuscript.tag([LIST, laid_out(LAYOUTS["No numbers, wrapped at 72, hanging indent"])])
    assert plain and [(s.label, s.text.split()) for s in wrapped] == [
        (s.label, s.text.split()) for s in plain
    ]


def test_the_message(manuscript):
    record = json.loads(jsonl.write(manuscript.results([Document(PAPER)])[0]))
    root = etree.fromstring(record["xml"])
    etree.XMLSchema(etree.fromstring(schema.write(manuscript.task, manuscript.tasks).encode())).assertValid(
        root
    )
    assert [each.tag for each in root] == ["affiliation"] * 2 + ["citation"] * 4
    assert [each.get("id") for each in root] == [item["id"] for item in record["items"]]
    _, szeged, first, *_ = record["items"]
    assert (PAPER[first["start"] : first["end"]], first["values"]["year"]) == (CITED[0], 2001)
    [values] = szeged["values"]["affiliations"]
    assert values["country_code"] == "HU" and PAPER[values["start"] : values["end"]].endswith(SZEGED)


@given(
    st.lists(st.sampled_from([*PAPER.splitlines(True), *CITED, "\r\n", "\n", "  ", "[2]", "7\n", "; and "]))
)
def test_any_text_is_kept(manuscript, pieces):
    text = "".join(pieces)
    [result] = manuscript.results([Document(text)])
    assert "".join(etree.fromstring(json.loads(jsonl.write(result))["xml"]).itertext()) == text
    assert all(text[span.start : span.end] == span.text for span in result.spans)
    assert all(part.document.text.strip() for part in result.parts)
