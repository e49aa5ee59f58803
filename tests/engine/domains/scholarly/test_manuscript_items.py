"""The bundled stages of `manuscript`, on layouts that people use."""

import json
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

import tagengine
from tagengine import Document, Span
from tagengine.formats import jsonl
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
PROSE = (
    "Students who work at night report more stress than those who do not, but few studies have asked why "
    "this is so. We followed two groups for a year, and measured how long they slept <here> & there. Smith "
    "(2010) showed that such diaries can be trusted when they are kept every day."
)
PAPER = f"""Stress Among University Students
Anna Berg1,2, Chidi Okafor2*
1 {FUDAN}; 2 {SZEGED}
† These authors contributed equally to this work.
* Corresponding author. E-mail: c@example.org

Abstract
We asked whether night work causes stress among students, and found that it does.

1. Introduction
{PROSE}

References
{LIST}
Acknowledgements
We thank the students who kept diaries for us.
"""
# A marker, a width, an indent, and what follows each reference.
LAYOUTS = {
    "one a line": ("[{}] ", 999, "", "\n"),
    "wrapped": ("{}. ", 80, "", "\n"),
    "CRLF": ("{}) ", 60, "", "\r\n"),
    "bare numbers": ("{} ", 80, "", "\n"),
    "no numbers": ("", 999, "", "\n"),
    "blank lines": ("", 80, "", "\n\n"),
    "hanging indent": ("", 72, "    ", "\n"),
}


@pytest.fixture(scope="module")
def manuscript():
    return tagengine.load("manuscript")


def items(manuscript, text):
    return {" ".join(r.document.text.split()): r.id for r in manuscript.results([text])[0].parts}


def laid_out(layout):
    marker, width, indent, gap = LAYOUTS[layout]
    wrapped = (
        textwrap.wrap(marker.format(n) + text, width, subsequent_indent=indent)
        for n, text in enumerate(CITED, 1)
    )
    return "".join(("\r\n" if "\r" in gap else "\n").join(lines) + gap for lines in wrapped)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("heading", ["", "REFERENCES\n", "7. Literaturverzeichnis\n", "## 参考文献\n"])
def test_layouts(manuscript, layout, heading):
    assert list(items(manuscript, heading + laid_out(layout))) == CITED


@pytest.mark.parametrize(
    "ending",
    [
        f"Appendix A\n{PROSE}",
        "Figure 1. Counts, 2010-2020.",
        "Table 2.\nHours of sleep\nNights 5.1 (0.4)\nDays 7.3 (0.2)",
        f"\nFigure legends\n\nFigure 1. {PROSE}",
    ],
)
def test_what_follows_a_list_neither_joins_nor_erases_it(manuscript, ending):
    assert list(items(manuscript, f"{PROSE}\nReferences\n{LIST}{ending}")) == CITED


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_whole_paper(manuscript, line_end):
    assert list(items(manuscript, PAPER.replace("\n", line_end))) == [f"1 {FUDAN}", f"2 {SZEGED}", *CITED]


@pytest.mark.parametrize("form", ["{number:>4}  {line}\n\n", "{number}\t{line}\n", "{line} {number}\n"])
def test_line_numbers_and_double_spacing_change_nothing(manuscript, form):
    lines = [line for each in PAPER.splitlines() for line in textwrap.wrap(each, 70)]
    text = "".join(form.format(number=number, line=line) for number, line in enumerate(lines, 1))
    [plain, numbered] = manuscript.results([PAPER, text])
    assert [each.id for each in numbered.parts] == [each.id for each in plain.parts]
    values = [tagengine.values.of(each) for each in (plain, numbered)]
    for source, found in zip((PAPER, text), values, strict=True):
        names = [source[each.pop("start") : each.pop("end")] for each in found["authors"]]
        assert names == ["Anna Berg", "Chidi Okafor"]
    assert values[0] == values[1]
    assert "".join(etree.fromstring(jsonl.message(numbered).xml).itertext()) == text
    assert all(text[span.start : span.end] == span.text for span in numbered.spans)


def test_a_reference_goes_on_past_a_running_header(manuscript):
    head, rest = "Stress Among Students 14", LIST.replace("fjords and", "fjords\n{}\nand")
    text = rest.format(head)
    at = text.index(head)
    zones = [
        Span(0, at - 1, "references"),
        Span(at, at + len(head), "margin"),
        Span(at + len(head) + 1, len(text) - 1, "references"),
    ]
    [result] = manuscript.results([Document(text, corrected=zones)])
    message = json.loads(jsonl.write(result))
    assert [" ".join(each.document.text.split()) for each in result.parts] == CITED
    assert (
        message["items"][0]["values"]["title"]
        == "Tides of the inner fjords and the animals that live in them"
    )
    titles = [span["text"] for span in message["spans"] if span["label"] == "title"]
    assert titles[:2] == ["Tides of the inner fjords", "and the animals that live in them"]
    assert "".join(etree.fromstring(message["xml"]).itertext()) == text


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (f"{FUDAN}; {SZEGED}", [FUDAN, SZEGED]),
        (f"¹{FUDAN} ²{SZEGED}", [f"¹{FUDAN}", f"²{SZEGED}"]),
        (f"A. Berg and B. Li\n{FUDAN}\nand {SZEGED}\nReceived 3 May 2020", [FUDAN, SZEGED]),
        ("Jane Doe\n" + FUDAN.replace(", ", "\n", 2) + "\nj@example.org", [FUDAN.replace(",", "", 2)]),
        (f"{FUDAN}\n\n{LIST}\nAuthor details\n{SZEGED}", [FUDAN, *CITED, SZEGED]),
        ("These authors contributed equally to this work.", []),
        (f"1. Introduction\n{PROSE}\n2. Methods\nSee pp. 1-9.\n3. Results", []),
        ("", []),
    ],
)
def test_author_blocks(manuscript, text, wanted):
    assert list(items(manuscript, text)) == wanted


def test_ids_outlast_additions_renumbering_and_rewrapping(manuscript):
    before = items(manuscript, "\n".join(f"[{n}] {text}" for n, text in enumerate(CITED[1:], 1)))
    after = items(manuscript, laid_out("CRLF"))
    assert len(before) == 3 and before.items() < after.items()
    assert [*items(manuscript, f"1 {FUDAN}").values()] == [*items(manuscript, f"b {FUDAN}").values()]
    [twice] = manuscript.results([Document(f"[1] {CITED[0]}\n[2] {CITED[0]}")])
    assert len({part.id for part in twice.parts}) == 2


def test_wrapping_does_not_change_the_fields(manuscript):
    plain, wrapped = (
        [(s.label, s.text.split()) for s in each]
        for each in manuscript.tag([LIST, laid_out("hanging indent")])
    )
    assert plain and wrapped == plain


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
