"""Real references, and the lists that they can be written out as. The lists are model-labelled."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from random import Random

from lxml import etree
from training.citations import publishers
from training.manuscripts.fronts import plain
from training.manuscripts.typesetting import Paragraph, Piece
from training.markup import filled

_HEADINGS = (
    *["References"] * 14, "Bibliography", "Bibliography", "Literature cited", "Works Cited", "Reference list",
    "References and Notes", "References:", "Literatur", "Literaturverzeichnis", "Références", "Bibliographie",
    "Referencias", "Bibliografía", "Referências", "Bibliografia", "参考文献", "Список литературы",
)  # fmt: skip
_MARKERS = (
    *[""] * 9, "{}. ", "{}. ", "{}. ", "{}.\t", "[{}] ", "[{}] ", "[{}]\t", "{} ", "{} ", "{}\t", "{}) ",
    "({}) ", "{}.", "• ", "{}.\n", "[{}]\n",
)  # fmt: skip
# How a name is printed, what joins the last, and the reference.
_STYLES = (
    ("{family} {bare}", ", ",
     "{names}. {title}. ⟨{source}. ⟩⟨{publisher}; ⟩{year}⟨;{volume}⟩⟨({issue})⟩⟨:{pages}⟩.⟨ doi:{doi}⟩"),
    ("{family} {bare}", ", ",
     "{names} ({year}) {title}. {source}⟨ {volume}⟩⟨:{pages}⟩⟨. {publisher}⟩⟨. https://doi.org/{doi}⟩"),
    ("{family}, {dotted}", ", & ",
     "{names} ({year}). {title}. {source}⟨, {volume}⟩⟨({issue})⟩⟨, {pages}⟩.⟨ {publisher}.⟩"
     "⟨ https://doi.org/{doi}⟩"),
    ("{family}, {dotted}", " and ",
     "{names}, {year}. {title}. {source}⟨ {volume}⟩⟨, {pages}⟩.⟨ {publisher}.⟩"),
    ("{family}, {dotted}", " & ", "{names} {title}. {source}⟨ {volume}⟩⟨, {pages}⟩ ({year})."),
    ("{family}, {given}", ", and ",
     "{names}. {year}. “{title}.” {source}⟨ {volume}⟩⟨ ({issue})⟩⟨: {pages}⟩.⟨ {publisher}.⟩"),
    ("{given} {family}", ", and ",
     "{names}. {year}. {title}.⟨ In {source}⟩⟨, pages {pages}⟩.⟨ {publisher}.⟩"),
    ("{given} {family}", ", and ", "{names}. {title}. {source}⟨, {volume}⟩⟨:{pages}⟩, {year}."),
    ("{dotted} {family}", ", and ",
     "{names}, “{title},” {source}⟨, vol. {volume}⟩⟨, no. {issue}⟩⟨, pp. {pages}⟩, {year}."),
    ("{dotted} {family}", " and ", "{names}, {source}⟨ {volume}⟩⟨, {page}⟩ ({year})."),
    ("{family} {dotted}", ", ", "{names}, {year}, {source}⟨, {volume}⟩⟨, {page}⟩"),
)  # fmt: skip


def references(article: etree._Element, chance: Random) -> list[str]:
    """As the publisher printed them, or else all in one style."""
    style, has_dois, found = chance.choice(_STYLES), chance.random() < 0.4, []
    for citation in article.xpath("//ref/descendant::*[self::mixed-citation or self::element-citation][1]"):
        if citation.tag == "element-citation":
            found.append(_styled(citation, *style, has_dois))
        elif citation.find(".//surname") is None:
            found.append(" ".join("".join(citation.xpath(".//text()[not(parent::pub-id)]")).split()))
        else:
            printed = publishers.printed(citation)
            found.append(" ".join(printed.text.split()) if printed else _styled(citation, *style, has_dois))
    return [each for each in found if 25 < len(each) < 900]


def _styled(citation: etree._Element, name: str, last: str, template: str, has_dois: bool) -> str:
    people = []
    for each in citation.xpath(".//*[surname]")[:12]:
        given = plain(each.find("given-names"))
        initials = re.findall(r"[A-ZÀ-Ý]", given)
        dotted = " ".join(f"{letter}." for letter in initials)
        people.append(
            name.format(
                family=plain(each.find("surname")),
                bare="".join(initials),
                dotted=dotted,
                given=dotted if given.isupper() else given,
            )
        )
    tags = {"title": "article-title", "page": "fpage", "publisher": "publisher-name"}
    fields = {
        key: plain(citation.find(tags.get(key, key)))
        for key in (*tags, "source", "year", "volume", "issue", "lpage")
    }
    fields["names"] = last.join(filter(None, [", ".join(people[:-1]), *people[-1:]])) or plain(
        citation.find(".//collab")
    )
    fields["pages"] = "–".join(filter(None, [fields["page"], fields["lpage"]]))
    fields["doi"] = plain(citation.find("pub-id[@pub-id-type='doi']")) * has_dois
    if not fields["title"]:
        fields["title"], fields["source"] = fields["source"], ""
    text = filled(template, fields, ()).text if fields["names"] and fields["year"] and fields["title"] else ""
    return " ".join(text.split()).replace(" .", "")


def written(cited: Sequence[str], chance: Random) -> Iterator[Paragraph]:
    if heading := chance.choice(_HEADINGS) * (chance.random() < 0.7):
        heading = (
            chance.choice([*[""] * 12, "## ", f"{chance.randint(4, 9)}. ", f"{chance.randint(4, 9)} "])
            + heading
        )
        yield Paragraph(
            "references", [Piece(heading.upper() if chance.random() < 0.25 else heading)], "heading"
        )
    marker, first = chance.choice(_MARKERS), 1 if heading or chance.random() < 0.5 else chance.randint(2, 120)
    dash = chance.choice(["———", "——", "—", "---", "______", "⸻", "Idem", "Ders"]) * (chance.random() < 0.15)
    if "{" not in marker and chance.random() < 0.85:
        cited = sorted(cited, key=lambda each: re.sub(r"^(?:\w\.[ -]?)+", "", each).casefold())
    for number, text in enumerate(cited, first):
        if dash and number > first and chance.random() < 0.2:
            text = re.sub(r"^\D{5,120}?(?=[.,] \(?\d{4}| \(\d{4}|, “)", dash, text)
        sign = marker.format(number)
        yield Paragraph(
            "references",
            [Piece(sign.strip(), "marker"), Piece(sign[len(sign.strip()) :]), Piece(text, "reference")],
            "reference",
        )
