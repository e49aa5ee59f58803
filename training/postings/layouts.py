"""How the lines of the grammar make up a whole advert."""

from __future__ import annotations

import re

from training.postings.grammar import Grammar


def invent_job(say: Grammar) -> None:
    short = say("%a_name")
    company = short + say("{|||| %business| %business|%legal| %business%legal}")
    if say.random.random() < 0.1:
        short = company = say("%an_institution")
    say.fix(
        title=say("%a_title"),
        company=company,
        short=short,
        place=say("%a_place"),
        site=re.sub("[^a-z]", "", short.lower()) + say("{.com|.com|.io|.org|.co.uk|.de}"),
    )


def advert(say: Grammar) -> str:
    invent_job(say)
    [layout] = say.random.choices([_board, _forum, _notice, _card], [6, 3, 1, 1])
    return say("{\n|\n\n|\n\n}").join(filter(None, layout(say)))


def _board(say: Grammar) -> list[str]:
    """Any part may be missing, so that no field is always in one place."""
    chance = say.random.random
    head = [say("{%title_line|%title_line|%title_line|%board_head}")] * (chance() < 0.5)
    if chance() < 0.12:
        head = [re.sub(r"(?<=<title>)[^<]+", lambda match: match[0].upper(), line) for line in head]
    fields = _some(say, "%header_line", 6) * (chance() < 0.5)
    head.insert(0, fields.pop() if fields and chance() < 0.3 else "")
    company = [
        say("{%about_heading|}"),
        _paragraph(say, "%about", "{%about|%aside|%prose}", "{%aside|%prose|}"),
    ]
    job = [
        say("{%section|%section:|}"),
        _paragraph(say, "{%hiring|%hiring|%hiring|%prose}", "{%prose|%hiring|%terms|%aside}"),
    ]
    parts = [company * (chance() < 0.7), job]
    say.random.shuffle(parts)
    return [
        *head,
        "\n".join(fields),
        *parts[0],
        *parts[1],
        _list(say, "%section", "%prose", 3),
        _list(say, "%needs", "{%requirement|%requirement|%prose}", 4),
        _list(say, "{Benefits|What We Offer|Perks}", "%benefit", 3) * (chance() < 0.3),
        *_some(say, "{%terms|%apply|%header_line|%footer|%footer}", 2),
    ]


def _forum(say: Grammar) -> list[str]:
    cells = [say("%title_cell"), say("%place_cell")]
    others = _some(say, "%other_cell", 3)
    if say.random.random() < 0.5:
        cells += others
        others = []
    if say.random.random() < 0.5:
        say.random.shuffle(cells)
    cells.insert(0 if say.random.random() < 0.88 else say.random.randint(1, 2), say("%company_cell"))
    return [
        say("%separator").join(cells + others),
        _paragraph(say, "{%about|%about|%aside|%hiring|%requirement}", "{%aside|%prose|}"),
        *_some(say, "{%hiring|%requirement|%prose|%apply}", 3),
    ]


def _notice(say: Grammar) -> list[str]:
    if say.random.random() < 0.4:
        return ["\n".join([say("%title_line"), *_some(say, "%header_line", 4)])]
    return [_paragraph(say, "%hiring", "{%terms|%terms|%aside}", "{%requirement|%apply|%terms|}")]


def _card(say: Grammar) -> list[str]:
    """A job board's summary: bare fields, one a line."""
    place = say("{%l|%l|%full\n%l|%full, %l|%l\n%full}")
    terms = [say("{%pay|%pay|%pay + benefits|}"), say("{%e|%e|}")]
    say.random.shuffle(terms)
    return ["\n".join(filter(None, [say("%t"), place, *terms, say("{%requirement|%apply|%hiring|}")]))]


def _some(say: Grammar, template: str, most: int) -> list[str]:
    return [say(template) for _ in range(say.random.randint(1, most))]


def _paragraph(say: Grammar, *templates: str) -> str:
    return " ".join(filter(None, map(say, templates)))


def _list(say: Grammar, heading: str, item: str, most: int) -> str:
    bullet = say("%bullet")
    return "\n".join([say(heading + "{|:}"), *(bullet + line for line in _some(say, item, most))])
