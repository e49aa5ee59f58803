"""What authors do to references that no style does."""

from __future__ import annotations

import re
from itertools import pairwise
from random import Random

from training.citations.works import LANGUAGES, arxiv_id
from training.markup import filled, joined

from tagengine import Example, Span

ENDINGS = (
    " PMID: {pubnum}.", " PubMed PMID: {pubnum}.", " [CrossRef] [PubMed]", " [PubMed] [Google Scholar]",
    ", {arxiv}.", " [{arxiv}].", ", {prefixed}.", " [{prefixed}]", " {prefixed} [hep-ph].",
)  # fmt: skip
_EDITORS_CUE = re.compile(r",? ?\((?:[Ee]ds?|Hrsg|Hg)\.?\)")
_NUMBER_CUES = (" Nr. ", ", Nr. ", " No. ", ", no. ", ", Bd. ", ", Band ", ", Heft ", " ")
_GERMAN_NUMBERS = (
    ", H. {issue}", ", Heft {issue}", ", Band {volume}", ", Bd. {volume}", ", Jg. {volume}",
    ", Jg. {volume}, H. {issue}", ", {volume}. Jg., Heft {issue}", ", {volume}. Jahrgang, Nr. {issue}",
    " {volume}, H. {issue}", " {volume}/{issue}",
)  # fmt: skip


def edited(example: Example, start: int, end: int, new: str) -> Example:
    """With new text for a stretch that is a whole span, or lies between spans."""
    by = len(new) - (end - start)
    spans = [
        Span(s.start + by * (s.start >= end), s.end + by * (s.end > start), s.label) for s in example.spans
    ]
    return Example(example.text[:start] + new + example.text[end:], spans)


def by_hand(example: Example, chance: Random) -> Example:
    """The editors may go unannounced, and a series may be numbered in other words."""
    for span, after in reversed(list(pairwise(example.spans))):
        cue = _EDITORS_CUE.match(example.text, span.end, after.start)
        if cue and span.label == "editor" and span != example.spans[0] and chance.random() < 0.2:
            example = edited(example, *cue.span(), "")
        elif (
            (span.label, after.label) == ("series", "volume")
            and span.end < after.start
            and chance.random() < 0.6
        ):
            example = edited(example, span.end, after.start, chance.choice(_NUMBER_CUES))
    return example


def fields_of(example: Example) -> dict[str, str]:
    return {span.label: example.text[span.start : span.end] for span in example.spans}


def in_brazilian(fields: dict[str, str], chance: Random) -> Example:
    """ABNT gives a journal's place and a thesis's leaves, which its CSL styles mostly leave out."""
    words = LANGUAGES["pt"]
    place = chance.choice(words["places"])
    fields = fields | {
        "location": place,
        "note": chance.choice(words["theses"]),
        "institution": chance.choice(words["universities"]).format(place),
        "leaves": f"{chance.randint(40, 400)}{chance.choice([' f', ' f', 'f', ' p'])}",
    }
    article = "{journal}, {location}, v. {volume}, n. {issue}, p. {pages}, {date}."
    thesis = f"{{date}}. {{leaves}}. {{note}} {chance.choice('-–')} {{institution}}, {{location}}, {{date}}."
    template = "{author}. {title}. " + chance.choice([article, article, thesis])
    return filled(template, fields, [label for label in fields if label != "leaves"])


def in_medline(fields: dict[str, str], chance: Random) -> Example:
    """The commonest style of all, with issues that look like years or notes."""
    number, part = chance.randint(1, 12), chance.randint(1, 4)
    long = str(chance.randint(3000, 10500))
    issue = chance.choice([long, long, f"{number} Pt {part}", f"Pt {number}", f"{number} Suppl {part}"])
    day = chance.choice(["", "", " Jan", " Sep 14"])
    template = "{author}. {title}. {journal}. {date};{volume}({issue}):{pages}."
    return filled(template, fields | {"date": fields["date"] + day, "issue": issue}, list(fields))


def with_page_like_a_year(fields: dict[str, str], chance: Random) -> Example:
    """In the styles of astronomy and physics, only its place tells such a page from the year."""
    template = chance.choice(
        [
            "{author}, {date}, {journal}, {volume}, {pages}",
            "{author} {date}, {journal}, {volume}, {pages}",
            "{author}, {journal} {volume}, {pages} ({date}).",
            "{author}, {journal} {volume} ({date}) {pages}.",
            "{author}, {journal}, {date}, {volume}, {pages}.",
            "{author}, {journal} {date}, {volume}, {pages}.",
        ]
    )
    first = chance.randint(1900, 2030)
    pages = f"{first}{chance.choice(['', '', f'–{first + 9}'])}"
    return filled(template, fields | {"pages": pages}, [*fields, "pages"])


def in_german(fields: dict[str, str], chance: Random) -> Example:
    """An article as German authors cite one by hand."""
    opening = chance.choice(
        ["{author} ({date}): {title}", "{author}, {date}: {title}", "{author} ({date}), {title}"]
    )
    source = chance.choice([". In: {journal}", ". In: {journal}", ", in: {journal}", ". {journal}"])
    pages = chance.choice([", S. {pages}.", ", S. {pages}.", ", {pages}.", ": {pages}.", "."])
    return filled(opening + source + chance.choice(_GERMAN_NUMBERS) + pages, fields, list(fields))


def with_punctuation_in_quotes(example: Example) -> Example:
    return Example(re.sub("”([,.])", r"\1”", example.text), example.spans)


def _bare(example: Example) -> Example:
    """Without its number and its last full stop."""
    start = example.spans[0].start
    return Example(
        example.text[start:].rstrip("."),
        [
            Span(s.start - start, min(s.end, len(example.text.rstrip("."))) - start, s.label)
            for s in example.spans
        ],
    )


def several(untitled: list[Example], chance: Random) -> Example:
    lead = chance.choice(["", "", "{}) ", "({}) "])
    parts = [
        joined([Example(lead.format(letter), []), _bare(chance.choice(untitled))], "") for letter in "abc"
    ]
    return joined([joined(parts[: chance.randint(2, 3)], "; "), Example(".", [])], "")


def with_ending(example: Example, chance: Random) -> Example:
    ending, arxiv = chance.choice(ENDINGS), arxiv_id(chance)
    fields = {"pubnum": str(chance.randint(10**6, 4 * 10**7)), "arxiv": arxiv, "prefixed": f"arXiv:{arxiv}"}
    tail = filled(ending, fields, list(fields))
    first = re.search(r"PMID|\d|arXiv", tail.text)
    tail.spans = [Span(first.start(), span.end, "pubnum") for span in tail.spans]
    return joined([_bare(example) if ending[0] == "," else example, tail], "")


def with_article_number(example: Example, chance: Random) -> Example:
    """As IEEE prints one in place of pages: after the date."""
    if len(example.spans) < 3 or [span.label for span in example.spans[-2:]] != ["pages", "date"]:
        return example
    *_, before, _, date = example.spans
    fields = {
        "date": example.text[date.start : date.end],
        "pages": str(chance.randint(10, 10 ** chance.randint(3, 7))),
    }
    tail = filled(
        f", {{date}}, {chance.choice(['Art. no.', 'Art. no.', 'Article', 'Article No.'])} {{pages}}.",
        fields,
        list(fields),
    )
    return joined([Example(example.text[: before.end], example.spans[:-2]), tail], "")
