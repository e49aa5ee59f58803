"""The heads that job boards and forums put above an advert, and adverts that are little more than a head."""

from __future__ import annotations

import re

from training.postings.grammar import Grammar


def invent_job(say: Grammar) -> dict[str, tuple[str, str]]:
    """Fixes the grammar's names, and returns each in full and in short."""
    short = say("%a_name")
    company = short + say("{|||| %business| %business|%legal| %business%legal}")
    if say.random.random() < 0.45:
        company = say("%an_institution")
        short = say.random.choice([company, "".join(re.findall("[A-Z]", company))])
    title, place = say("%a_title"), say("%a_place")
    site = re.sub("[^a-z]", "", short.lower()) + say("{.com|.com|.io|.org|.co.uk|.de}")
    say.fix(title=title, company=company, short=short, place=place, site=site)
    return {
        "title": (title, " ".join(re.split(r", | [-–(]", title)[0].split()[-2:])),
        "company": (company, short),
        "location": (place, place.partition(",")[0]),
    }


def board(say: Grammar) -> str:
    """Any part may be missing, so that no field is always in one place."""
    chance = say.random.random
    head = [say("{%title_line|%title_line|%title_line|%board_head}")] * (chance() < 0.6)
    if chance() < 0.12:
        head = [re.sub(r"(?<=<title>)[^<]+", lambda match: match[0].upper(), line) for line in head]
    fields = _some(say, "%header_line", 6) * (chance() < 0.5)
    head.insert(0, fields.pop() if fields and chance() < 0.3 else "")
    return _lines(*head, *fields, _paragraph(say, "{%hiring|%hiring|}", "{%aside|%terms||}"))


def forum(say: Grammar) -> str:
    cells = [say("%title_cell"), say("%place_cell")]
    others = _some(say, "%other_cell", 3)
    if say.random.random() < 0.5:
        cells += others
        others = []
    if say.random.random() < 0.5:
        say.random.shuffle(cells)
    cells.insert(0 if say.random.random() < 0.88 else say.random.randint(1, 2), say("%company_cell"))
    return _lines(
        say("%separator").join(cells + others), *_some(say, "{%hiring|%requirement|%aside|%apply}", 3)
    )


def notice(say: Grammar) -> str:
    if say.random.random() < 0.6:
        rest = _some(say, "{%header_line|%header_line|%terms|%requirement|%aside}", 4)
        return _lines(say("%title_line"), *rest)
    return _paragraph(say, "%hiring", "{%terms|%terms|%aside}", "{%requirement|%apply|%terms|}")


def card(say: Grammar) -> str:
    """A job board's summary: bare fields, one a line."""
    place = say("{%l|%l|%full\n%l|%full, %l|%l\n%full}")
    terms = [say("{%pay|%pay|%pay + benefits|}"), say("{%e|%e|}")]
    say.random.shuffle(terms)
    return _lines(say("%t"), place, *terms, say("{%requirement|%apply|%hiring|}"))


def _some(say: Grammar, template: str, most: int) -> list[str]:
    return [say(template) for _ in range(say.random.randint(1, most))]


def _paragraph(say: Grammar, *templates: str) -> str:
    return " ".join(filter(None, map(say, templates)))


def _lines(*lines: str) -> str:
    return "\n".join(filter(None, lines))
