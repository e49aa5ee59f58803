"""One manuscript, as its author might submit it: a title page, double spacing and line numbers."""

import subprocess
import textwrap

import pytest
from tests import needs, pdfs

import tagengine
from tagengine import values

TITLE = "Rest and recovery after night work among nurses in three northern hospitals"
TITLE_PAGE = [
    "Ada Moreno^1,2^*, Kenji Sato^2^",
    "^1^Department of Nursing, University of Northgate, Aberdeen, UK",
    "^2^School of Medicine, Lakeshore University, Chicago, IL 60614, USA",
    "*Corresponding author: a.moreno@example.org",
    "Running title: Recovery after night work",
]
ABSTRACT = (
    "Night work shortens sleep, but little is known about how long recovery takes. We followed forty nurses "
    "for a year, and found that most needed two full days to return to their usual hours of sleep."
)
BODY = [
    "Nurses who work at night sleep less than those who work by day [1]. The loss builds up over a run of "
    "shifts, and it is not clear how soon it is made good when the run ends, or whether age matters.",
    "We asked each nurse to keep a diary beside her bed, and to wear a watch that records movement [2]. The "
    "diaries were collected every month, and were read by two of us who did not know the rosters.",
    "Most nurses slept for nine hours on the first free day, and for eight on the second. Those who were "
    "over fifty took a day longer, which agrees with what has been found among drivers and pilots.",
]
CITED = [
    "Okafor N, Lindqvist M. Sleep restriction and memory in shift workers. J Occup Cogn. 2019;14:211-29.",
    "Haldane RT, Moreau C, Ito K. Watches that record sleep: a trial. Ann Sleep Med. 2016;42:1203-9.",
]
REST = [
    "Abstract", ABSTRACT, "Keywords: sleep; shift work; nursing", "Introduction", *BODY, "References",
    *(f"[{number}] {text}" for number, text in enumerate(CITED, 1)),
]  # fmt: skip


def as_pdf():
    def wrapped(paragraphs):
        return [line for each in paragraphs for line in textwrap.wrap(each, 88)]

    rest, pages, first = wrapped(REST), [], 1
    for number, lines in enumerate([[TITLE, *wrapped(TITLE_PAGE)], rest[:16], rest[16:]], 1):
        numbers = pdfs.column([str(first + at) for at in range(len(lines))], x=36, step=24, size=9)
        printed = [
            pdfs.text(line, y=100 + 24 * at, size=12, font="Times-Bold" if line == TITLE else pdfs.FONT)
            for at, line in enumerate(lines)
        ]
        pages.append([*numbers, *printed, pdfs.text(str(number), x=300, y=760, size=12)])
        first += len(lines)
    return tagengine.read(pdfs.pdf(*pages))


def as_docx():
    needs.tool("pandoc")
    markdown = "\n\n".join([f"**{TITLE}**", *(each.replace("*", r"\*") for each in TITLE_PAGE), *REST])
    return tagengine.read(
        subprocess.check_output(["pandoc", "-t", "docx", "-o", "-"], input=markdown.encode())
    )


def as_text():
    return "\n\n".join([TITLE, *TITLE_PAGE, *REST]).replace("^", "")


@pytest.mark.parametrize("form", [as_pdf, as_docx, as_text])
def test_every_form_gives_the_same(form):
    [result] = tagengine.load("manuscript").results([form()])
    found, (aberdeen, chicago, *cited) = values.of(result), result.parts
    for author in found["authors"]:  # where a name stands depends on the form
        name = result.document.text[author.pop("start") : author.pop("end")]
        assert name.split() == [author["given"], author["family"]]
    assert found == {
        "title": TITLE,
        "authors": [
            {
                "family": "Moreno",
                "given": "Ada",
                "email": "a.moreno@example.org",
                "affiliations": [aberdeen.id, chicago.id],
            },
            {"family": "Sato", "given": "Kenji", "affiliations": [chicago.id]},
        ],
        "affiliations": [aberdeen.id, chicago.id],
        "abstract": ABSTRACT,
        "keywords": ["sleep", "shift work", "nursing"],
        "body": ["Introduction", *BODY],
    }
    assert [" ".join(each.document.text.split()) for each in cited] == CITED
