"""What the bundled citation models learn from.

Beside the two corpora there are model-labelled examples: the corpus's own references set again in styles
that it has few of, and broken into lines.
"""

from __future__ import annotations

import calendar
import re
import tomllib
from pathlib import Path
from random import Random
from string import ascii_uppercase
from typing import Any

from training.markup import filled, wrapped
from training.styles import aligned

from tagengine import Example, values
from tagengine.core import bundled as tasks
from tagengine.core.results import Result
from tagengine.formats import read_examples

RESTYLED, IN_EACH_SCRIPT, PREPRINTS, WEB_PAGES, WRAPPED = 2800, 70, 120, 120, 500
SCRIPTS = tomllib.loads(Path(__file__).with_name("citation_scripts.toml").read_text("utf-8"))

STYLES = tomllib.loads(Path(__file__).with_name("citation_styles.toml").read_text("utf-8"))
ISSUES = (
    "{n} Pt {m}", "Pt {n}", "Suppl {n}", "{n} Suppl", "{n} Suppl {m}", "Suppl. {m}", "{n}-{m}",
    "{n}, Part {m}", "{n} Pt B",
)  # fmt: skip
ENDINGS = (
    " doi:{doi}", " doi: {doi}.", " https://doi.org/{doi}", " doi: {doi}. PMID: {pubnum}.",
    " PMID: {pubnum}", " DOI {doi}", " [CrossRef] [PubMed]", " [PubMed] [Google Scholar]",
    " PubMed PMID: {pubnum}.",
)  # fmt: skip
PREPRINT_STYLES = (
    "{author}, {title}, {pubnum}.",
    "{author}. {title}. {pubnum}, {date}.",
    "{author}. ({date}). {title}. arXiv preprint {pubnum}.",
)
WEB_STYLES = (
    "{author}. {title}. {url} {note}.",
    "{author} ({date}) {title}. {url}. {note}",
    "{author}. {title}. {date}. Available from: {url} [{note}].",
    "{author}, {title}, {url} ({note}).",
)
GROUP_SCOPES = [
    "National", "European", "American", "World", "British", "International", "Royal", "Canadian",
    "United Nations", "Federal",
]  # fmt: skip
GROUP_FIELDS = [
    "Heart", "Trade", "Energy", "Diabetes", "Statistics", "Food", "Labour", "Research", "Environment",
    "Meteorological", "Cancer", "Medicines",
]  # fmt: skip
GROUP_KINDS = [
    "Organization", "Association", "Agency", "Council", "Society", "Commission", "Institute", "Office",
    "Foundation", "Programme",
]  # fmt: skip
GROUP_FORMS = (
    "{s} {f} {k}", "{s} {f} {k}", "{s} {k} for {f} and {g}", "Centers for {f} and {g}",
    "{k} for {s} {f}", "Department of {f}",
    "{s} {k}", "{s} {k} for {f} and {g} ({a})", "{s} {f} {k} ({a})", "{a} {f} Study Group",
    "{a} {y} {f} and {g} Collaborators", "The {a} Trial Investigators",
)  # fmt: skip


def styles(reference: Path) -> tuple[list[Example], list[Example]]:
    """AnyStyle's references: those to learn from, and a fifth kept back to measure on."""
    every = aligned(reference)
    return [example for number, example in enumerate(every) if number % 5], every[::5]


def examples(reference: Path) -> list[Example]:
    chance, task = Random(0), tasks.find("citations")
    labels = task.labels
    real = [*read_examples([reference / "corpora" / "citations" / "train.jsonl"]), *styles(reference)[0]]
    # References damaged by PDF extraction would carry their damage into every style.
    works = [
        values.of(Result(example.document, task, "", list(example.spans)))
        for example in real
        if " ," not in example.text and " ." not in example.text
    ]
    named = [
        work
        for work in works
        if "title" in work and all("given" in name for name in work.get("authors", [{}]))
    ]
    articles = [work for work in named if {"journal", "volume", "first_page", "year"} <= work.keys()]
    books = [work for work in works if {"publisher", "location"} <= work.keys()]
    collections = [work["booktitle"] for work in works if "booktitle" in work]
    restyled = []
    for _ in range(RESTYLED):
        name, joint, for_article, for_book = chance.choice(list(STYLES.values())).values()
        work, kind = chance.choice(articles), chance.choice(["article"] * 4 + ["book", "chapter"])
        fields = _fields(work, name, joint, chance) | {
            key: chance.choice(books)[key] for key in ("publisher", "location")
        }
        if kind == "chapter":
            editors = _names(chance.choice(named)["authors"][:2], chance.choice([name, "{i} {f}"]), joint)
            fields |= {"editor": editors, "booktitle": chance.choice(collections)}
        elif kind == "book":
            for_book = re.sub("⟨.*?⟩", "", for_book).replace("{booktitle}", "{title}")
        template = (
            for_article + chance.choice(ENDINGS) * (chance.random() < 0.3) if kind == "article" else for_book
        )
        number = chance.choice(["", "", "", "", "{}. ", "[{}] "]).format(chance.randint(1, 80))
        restyled.append(filled(number + template, fields, labels))
    for work in chance.sample(articles, PREPRINTS):
        name, joint, *_ = chance.choice(list(STYLES.values())).values()
        number = f"arXiv:{chance.randint(15, 24)}0{chance.randint(1, 9)}.{chance.randint(1, 19999):05}"
        fields = _fields(work, name, joint, chance) | {"pubnum": number}
        restyled.append(filled(chance.choice(PREPRINT_STYLES), fields, labels))
    for work in chance.sample(articles, WEB_PAGES):
        name, joint, *_ = chance.choice(list(STYLES.values())).values()
        fields = _fields(work, name, joint, chance) | _on_the_web(work["title"], chance)
        restyled.append(filled(chance.choice(WEB_STYLES), fields, labels))
    for script in list(SCRIPTS.values()) * IN_EACH_SCRIPT:
        fields = _fields(chance.choice(articles), "", "", chance) | _in_script(script, chance)
        restyled.append(filled(chance.choice(script["templates"]), fields, labels))
    return [
        *real,
        *restyled,
        *(wrapped(example, chance) for example in chance.sample(real + restyled, WRAPPED)),
    ]


def _on_the_web(title: str, chance: Random) -> dict[str, str]:
    host, *path = re.findall("[a-z]{4,}", f"{title.lower()} news")[: chance.randint(2, 4)]
    day, month, year = (
        chance.randint(1, 28),
        chance.choice(calendar.month_name[1:]),
        chance.randint(2005, 2025),
    )
    date = chance.choice([f"{day} {month} {year}", f"{month} {day}, {year}", f"on {day} {month[:3]} {year}"])
    return {
        "url": f"https://www.{host}.{chance.choice(['org', 'gov', 'int'])}/{chance.choice('/-').join(path)}",
        "note": f"{chance.choice(['Accessed', 'Accessed', 'accessed', 'Retrieved', 'Last accessed'])} {date}",
    }


def _in_script(script: dict[str, Any], chance: Random) -> dict[str, str]:
    people = [
        script["name"].format(family=chance.choice(script["family"]), given=chance.choice(script["given"]))
        for _ in range(chance.randint(1, 3))
    ]
    return {
        "author": ", ".join(people),
        "title": script["space"].join(chance.sample(script["words"], chance.randint(2, 6))).capitalize(),
        "issue": str(chance.randint(1, 12)),
        **{key: chance.choice(script[key]) for key in ("journal", "location", "publisher")},
    }


def _fields(work: dict[str, Any], name: str, joint: str, chance: Random) -> dict[str, str]:
    group = chance.choice(GROUP_FORMS).format(
        s=chance.choice(GROUP_SCOPES),
        f=chance.choice(GROUP_FIELDS),
        g=chance.choice(GROUP_FIELDS),
        k=chance.choice(GROUP_KINDS),
        a="".join(chance.sample(ascii_uppercase, chance.randint(3, 5))),
        y=chance.randint(2010, 2021),
    )
    if chance.random() < 0.2:
        group = "".join(filter(str.isupper, group))[:5]
    issue = chance.choice(["", "{n}", "{n}", "{n}", "{weekly}", chance.choice(ISSUES)])
    journal, year = (
        "".join(filter(str.isalpha, work["journal"].lower()))[: chance.randint(3, 9)],
        work["year"],
    )
    suffixes = [
        f"j.{journal}.{year}.0{chance.randint(1, 9)}.0{chance.randint(10, 99)}",
        f"{journal}{chance.randint(100, 99999)}",
        f"s{chance.randint(10000, 49999)}-0{chance.randint(10, 23)}-{chance.randint(1000, 9999)}-x",
    ]
    return {
        "author": group if chance.random() < 0.13 else _names(work["authors"][:5], name, joint),
        "date": str(year),
        "issue": issue.format(
            n=chance.randint(1, 12), m=chance.randint(1, 4), weekly=chance.randint(4000, 10400)
        ),
        "pages": chance.choice("-–").join(filter(None, [work["first_page"], work.get("last_page")])),
        "doi": f"10.{chance.randint(1001, 5999)}/{chance.choice(suffixes)}",
        "pubnum": str(chance.randint(10**6, 4 * 10**7)),
        "title": work["title"]
        if chance.random() < 0.95
        else max(work["title"].split(), key=len).strip(",:").title(),
        **{key: work[key] for key in ("journal", "volume")},
    }


def _names(people: list[dict[str, str]], form: str, joint: str) -> str:
    names = []
    for person in people:
        letters = [character for character in person["given"] if character.isupper()] or person["given"][:1]
        initials = " ".join(f"{letter}." for letter in letters)
        given = initials if person["given"].isupper() else person["given"]
        names.append(
            form.format(
                f=person["family"], F=person["family"].upper(), g=given, i=initials, b="".join(letters)
            )
        )
    between = ", " if joint.strip(", ").isalpha() or "&" in joint else joint
    return joint.join(filter(None, [between.join(names[:-1]), names[-1]]))
