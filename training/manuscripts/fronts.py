"""Publishers' front matter, written out again as authors write a title page. It is model-labelled."""

from __future__ import annotations

import re
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from lxml import etree
from training.manuscripts.typesetting import Paragraph, Piece

SIGNS = (*[list(map(str, range(1, 99)))] * 3, list("abcdefghijklmn"))
_CONTACT = re.compile(r"(?i:[;.,]\s*(?:e-?mails?|tel|fax)\b|;?\s*\S+@).*|;?\s*\((?:[A-Z]\.-?){2,}\).*")
_DEGREES = ("MD", "PhD", "M.D.", "Ph.D.", "MD, PhD", "MSc", "MPH", "RN", "MBBS", "DVM", "BSc", "FRCP")
_NOTES = (
    "Running title: {short}", "Running head: {short}", "Short title: {short}", "Word count: {number}",
    "Number of figures: 4; number of tables: 2", "Abstract: 243 words. Main text: {number} words",
    "†These authors contributed equally to this work.", "# Equal contribution", "Tel: +44 20 7946 {number}",
    "Conflict of interest: none declared.", "Phone: 555-{number}; Fax: 555-0100",
)  # fmt: skip
_DETAILS = (
    "Author details",
    "AUTHOR INFORMATION",
    "Authors and Affiliations",
    "Author affiliations",
    "Affiliations",
)
_KINDS = ("Title page", "TITLE PAGE", "Original Article", "Research Article", "ARTICLE", "Review", "Preprint")
_LETTERS = (
    "Corresponding author: ",
    "Correspondence: ",
    "Correspondence to: ",
    "E-mail: ",
    "Email: ",
    "To whom correspondence should be addressed. ",
)


class Person(NamedTuple):
    given: str
    family: str
    places: list[int]
    """Indexes of affiliations."""
    email: str
    orcid: str


class Front(NamedTuple):
    title: str
    authors: list[Person]
    affiliations: list[str]
    abstract: list[str]
    keywords: list[str]
    doi: str


def plain(element: etree._Element | None) -> str:
    return "" if element is None else " ".join("".join(element.xpath(".//text()")).split())


def read(article: etree._Element) -> Front:
    meta = article.find(".//article-meta")
    affs = meta.xpath(
        ".//aff[not(parent::contrib-group[contrib/@contrib-type='editor'])][not(starts-with(@id, 'edit'))]"
    )
    texts = list(dict.fromkeys(filter(None, map(_affiliation, affs))))
    authors = []
    for each in meta.xpath(".//contrib[@contrib-type='author'][.//surname][not(ancestor::collab)]"):
        ids = " ".join(each.xpath("xref[@ref-type='aff']/@rid")).split()
        own = [
            _affiliation(aff)
            for aff in affs
            if aff.get("id") in ids or aff.getparent() is each or len(affs) == 1
        ]
        given, family, email, orcid = (
            plain(each.find(f".//{tag}")) for tag in ("given-names", "surname", "email", "contrib-id")
        )
        authors.append(
            Person(given, family, sorted({texts.index(text) for text in own if text}), email, orcid[-19:])
        )
    parts = meta.xpath(
        "abstract[not(@abstract-type)][1]//*[self::p or self::title[parent::sec]][not(ancestor::p)]"
    )
    abstract = "".join(plain(each).rstrip(":") + (": " if each.tag == "title" else "\n") for each in parts)
    return Front(
        plain(meta.find("title-group/article-title")),
        authors,
        texts,
        [each for each in abstract.splitlines() if each.strip()],
        [text for text in map(plain, meta.iterfind("kwd-group[1]/kwd")) if text],
        plain(meta.find("article-id[@pub-id-type='doi']")),
    )


def _affiliation(aff: etree._Element) -> str:
    pieces = aff.xpath(
        ".//text()[not(ancestor::label or ancestor::sup or ancestor::institution-id or ancestor::email)]"
    )
    text = ""
    for piece in filter(str.strip, pieces):
        is_cut = piece.is_text and re.search(r"[\w.)]\s*$", text) and piece.strip()[0].isalnum()
        text = (
            f"{text.rstrip()}, " if is_cut and piece.getparent().tag not in ("italic", "bold", "sc") else text
        ) + piece
    return _CONTACT.sub("", " ".join(text.split())).strip(" ,;")


def written(front: Front, chance: Random) -> Iterator[Paragraph]:
    def paragraph(kind: str, *pieces: Piece) -> Paragraph:
        return Paragraph("front", [piece for piece in pieces if piece.text], kind)

    def field(names: tuple[str, ...], *texts: str, label: str) -> Iterator[Paragraph]:
        name = chance.choice(names)
        name = name.upper() if chance.random() < 0.2 else name
        if name and chance.random() < (0.75 if label == "abstract" else 0.2):
            yield paragraph("heading", Piece(name + chance.choice(["", "", ":"])))
            name = ""
        for text in texts:
            yield paragraph(
                "text", Piece(name and name + chance.choice([": ", ": ", ". ", " ", "—"])), Piece(text, label)
            )
            name = ""

    if chance.random() < 0.25:
        yield paragraph("note", Piece(chance.choice(_KINDS)))
    title = chance.choices([front.title, front.title.upper(), front.title.title()], [8, 1, 2])[0]
    yield paragraph("title", Piece("Title: " * (chance.random() < 0.08)), Piece(title, "title"))
    notes = [
        each.format(short=" ".join(title.split()[:6]), number=chance.randint(1000, 9999))
        for each in chance.sample(_NOTES, chance.choice([0, 0, 1, 2, 3]))
    ]
    if notes and notes[0].startswith(("Running", "Short")):
        yield paragraph("note", Piece(notes.pop(0)))
    signs = chance.choice(SIGNS)
    signs = signs if len(front.affiliations) > 1 or chance.random() < 0.4 else [""]
    writer = chance.choice(front.authors)
    is_blockwise = len(front.authors) <= 4 and chance.random() < 0.2
    if is_blockwise:
        for author in front.authors:
            yield paragraph("note", Piece(f"{author.given} {author.family}", "authors"))
            yield from (
                paragraph("note", Piece(front.affiliations[at], "affiliation")) for at in author.places
            )
            if author.email:
                yield paragraph("note", Piece(author.email, "email"))
    else:
        names = [piece._replace(label="authors") for piece in byline(front, signs, writer, chance)]
        yield paragraph("note", Piece("Authors: " * (chance.random() < 0.08)), *names)
    places = [] if is_blockwise else [paragraph("note", *each) for each in _places(front, signs, chance)]
    if places and chance.random() < 0.15:
        places.insert(
            0,
            paragraph(
                "heading", Piece(chance.choice(["Affiliations", "Affiliations:", "Author affiliations"]))
            ),
        )
    if chance.random() < 0.8:
        address = writer.email or f"{writer.family.lower()}@example.org"
        name = f"{writer.given} {writer.family}, " * (chance.random() < 0.4)
        places.append(
            paragraph(
                "note",
                Piece(chance.choice(["*", "* ", ""]) + chance.choice(_LETTERS) + name),
                Piece(address, "email"),
            )
        )
    if chance.random() < 0.3:
        places += (
            paragraph(
                "note",
                Piece(f"{each.given} {each.family}: "),
                Piece(f"https://orcid.org/{each.orcid}", "identifier"),
            )
            for each in front.authors
            if each.orcid
        )
    places += (paragraph("note", Piece(note)) for note in notes)
    separator = chance.choice([", ", "; ", "; ", " · "])
    summary = [
        list(field(("Abstract",) * 8 + ("Summary", ""), *front.abstract, label="abstract")),
        list(
            field(
                ("Keywords", "Keywords", "Key words", "Index Terms"),
                separator.join(front.keywords),
                label="keywords",
            )
        )
        if front.keywords
        else [],
    ][:: -1 if chance.random() < 0.15 else 1]
    for block in [places, *summary] if chance.random() < 0.9 else [*summary, places]:
        yield from block


def byline(front: Front, signs: list[str], writer: Person, chance: Random) -> Iterator[Piece]:
    """With the labels of `names`."""
    before, between = chance.choice(["", "", "", " "]), chance.choice([",", ",", ",", ", "])
    separator, last = (
        chance.choice([", "] * 7 + ["; ", " | ", " · ", " "]),
        chance.choice(["", "", " and ", ", and ", " & "]),
    )
    has_degrees, comma_first, case = chance.random() < 0.12, chance.random() < 0.2, chance.random()
    has_orcids, abbreviates = chance.random() < 0.15, chance.random() < 0.12
    icon = chance.choice(["", "", " ID", " iD"])
    form, authors = chance.choice(["{}"] * 18 + ["[{}]", "({})"]), front.authors[:30]
    for number, author in enumerate(authors, 1):
        given = re.sub(r"(?<=\w)\w+", ".", author.given) if abbreviates else author.given
        given = (
            re.sub(r"(?<=\w)\w+|\W", "", given) if case > 0.96 else given.upper() if case < 0.06 else given
        )
        family = Piece(author.family.upper() if case < 0.09 else author.family, "family")
        yield from (Piece(given, "given"), Piece(" "), family)[:: -1 if case > 0.96 else 1]
        if has_degrees:
            yield from (Piece(chance.choice([", ", ", ", " "])), Piece(chance.choice(_DEGREES), "role"))
        after = "" if number == len(authors) else last if last and number == len(authors) - 1 else separator
        if comma_first and after.startswith(","):
            yield Piece(",")
            after = after[1:]
        marks = between.join(signs[at] for at in author.places if at < len(signs))
        if extra := "*" * (author is writer) or chance.choice("††‡#§¶¤☯✉") * (chance.random() < 0.05):
            marks += chance.choice(["", between]) * bool(marks) + extra
        if marks:
            yield from (Piece(before), Piece(form.format(marks), "marker", raised=True))
        if has_orcids and author.orcid:
            yield Piece(icon or f" https://orcid.org/{author.orcid}")
        yield Piece(after)


def details(front: Front, chance: Random) -> Iterator[Paragraph]:
    """The affiliations again, as some journals print them at the end."""
    yield Paragraph("front", [Piece(chance.choice(_DETAILS))], "heading")
    if chance.random() < 0.6:
        yield from (
            Paragraph("front", each, "note")
            for each in _places(front, chance.choice([*SIGNS, [""] * 9]), chance)
        )
        return
    between = chance.choice([" − ", " − ", " – ", ", ", " is with the ", " is at ", ": "])
    for author in front.authors[:8]:
        if author.places:
            pieces = [
                Piece(f"{author.given} {author.family}{between}"),
                Piece(front.affiliations[author.places[0]], "affiliation"),
            ]
            ending = [Piece("; "), Piece(f"orcid.org/{author.orcid}", "identifier")] * bool(author.orcid)
            yield Paragraph("front", pieces + ending, "note")


def _places(front: Front, signs: list[str], chance: Random) -> Iterator[list[Piece]]:
    form = chance.choice(["{}", "{}", "{} ", "{} ", "{} ", "{}. ", "{}) ", "({}) ", "{}\n"])
    stop, separator = chance.choice(["", "", "."]), chance.choice([""] * 6 + ["; ", ", ", " "])
    each = [
        [
            Piece(sign and form.format(sign), "affiliation", form[-2:] in ("{}", "} ")),
            Piece(text.rstrip(".") + stop, "affiliation"),
        ]
        for sign, text in zip(signs, front.affiliations[:20], strict=False)
    ]
    if separator:
        yield [piece for pieces in each for piece in (*pieces, Piece(separator.strip() + " ", "-"))][:-1]
    else:
        yield from each
