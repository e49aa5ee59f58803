"""What the bundled affiliation models learn from.

Beside GROBID's corpus there are model-labelled examples: invented affiliations around real place names,
several in one string, and author notes that are no affiliation at all.
"""

from __future__ import annotations

import re
import tomllib
from pathlib import Path
from random import Random
from string import ascii_uppercase, digits

from training.markup import filled, joined, wrapped

from tagengine import Example
from tagengine.core import bundled as tasks
from tagengine.core.task import LEXICONS
from tagengine.formats import read_examples

INVENTED, JOINED, NUMBERED, NOTES, WRAPPED = 2000, 150, 150, 180, 100

PLACES = tomllib.loads(Path(__file__).with_name("affiliation_places.toml").read_text("utf-8"))
LEAD_INS = ("Current address: ", "Present address: ", "From the ", "Now at ", "Also at ")
_SIGNS = {"#": digits, "@": ascii_uppercase}
CONTACTS = (
    ". {mail}", ". {mail}.", ". Electronic address: {mail}.", "; e-mail: {mail}", " ({mail})",
    ". Email: {mail}", ", {mail}", ". Tel.: +44 20 7946 0018; E-mail: {mail}",
)  # fmt: skip
AUTHOR_NOTES = (
    "{who} contributed equally.", "{who} contributed equally to {what}.",
    "{who} jointly supervised {what}.", "{who} share first authorship.",
    "{who} are joint senior authors of {what}.", "{who} declare no competing interests.",
    "{who} have made equal contributions to {what}", "Corresponding author.",
    "To whom correspondence should be addressed.", "Author for correspondence: {mail}", "E-mail: {mail}",
    "Deceased.", "Deceased {day} March 2019.", "Equal contribution", "Co-first authors", "Lead contact",
    "Present address unknown", "Received {day} May 2021; accepted {day} July 2021",
    "A full list of members appears at the end of {what}.", "Tel.: +44 20 7946 00{day}",
    "Members of the Consortium are listed in an Appendix.", "ORCID: 0000-0001-41{day}-00{day}",
    "Further details are given in the Supplementary Material.", "On behalf of the Study Investigators",
)  # fmt: skip


def examples(reference: Path) -> list[Example]:
    chance = Random(0)
    real = list(read_examples([reference / "corpora" / "affiliations" / "train.jsonl"]))
    cities = [name for name in (LEXICONS / "cities.txt").read_text("utf-8").splitlines() if name.isalpha()]
    invented = [_affiliation(cities, chance) for _ in range(INVENTED)]
    ending_in_a_country = [
        each
        for each in real + invented
        if each.spans and each.spans[-1].label == "country" and each.spans[-1].end == len(each.text)
    ]
    several = [
        joined(chance.sample(ending_in_a_country, 2), chance.choice(["; ", "; ", ". ", ", ", " and ", "\n"]))
        for _ in range(JOINED)
    ]
    several += [_numbered(cities, chance) for _ in range(NUMBERED)]
    notes = [_note(chance) for _ in range(NOTES)]
    return [
        *real,
        *invented,
        *several,
        *notes,
        *(wrapped(each, chance) for each in chance.sample(real, WRAPPED)),
    ]


def _affiliation(cities: list[str], chance: Random, marker: str = "") -> Example:
    [country] = chance.choices(PLACES["countries"], [each.get("share", 1) for each in PLACES["countries"]])
    choices = PLACES["default"] | {"places": cities} | country
    city, _, region = chance.choice(choices["places"]).partition("/")
    nation = chance.choice(choices["names"])

    def part(kind: str, share: float = 1) -> str:
        form = re.sub("[#@]", lambda sign: chance.choice(_SIGNS[sign[0]]), chance.choice(choices[kind]))
        subject, person = chance.choice(choices["subjects"]), chance.choice(choices["people"])
        return form.format(s=subject, p=person, c=city, r=region, n=nation) * (chance.random() < share)

    fields = {
        "marker": marker
        or chance.choice(
            ["", "", "", str(chance.randint(1, 12)), chance.choice("abcdefg"), chance.choice("¹²³⁴⁵⁶ᵃᵇᶜᵈ")]
        ),
        "laboratory": part("laboratories", 0.12),
        "department": part("departments", 0.8),
        "institution": part("institutions"),
        "street": part("streets", 0.4),
        "pobox": part("boxes", 0.2),
        "postcode": part("postcodes"),
        "city": city,
        "region": region,
        "country": nation,
        "mail": _mail(chance),
    }
    template = [
        chance.choice(["⟨{marker}⟩", "⟨{marker} ⟩"]),
        chance.choice(LEAD_INS) * (chance.random() < 0.03),
        chance.choice(choices["units"]),
        chance.choice(choices["addresses"]),
        "" if marker else chance.choice(["", "", "", "", ".", ".", chance.choice(CONTACTS)]),
    ]
    return filled("".join(template), fields, tasks.find("affiliations").labels)


def _numbered(cities: list[str], chance: Random) -> Example:
    markers, joint = (
        chance.choice(["1234", "1234", "abcd", "¹²³⁴"]),
        chance.choice([", ", "; ", "; ", ". ", " "]),
    )
    *others, last = (_affiliation(cities, chance, marker) for marker in markers[: chance.randint(2, 3)])
    return joined([joined(others, joint), last], chance.choice([joint, " and ", f"{joint}and "]))


def _mail(chance: Random) -> str:
    name, place = (chance.choice(PLACES["default"]["people"]).lower() for _ in range(2))
    user = chance.choice(["{}", "j.{}", "a{}", "{}_m", "{}82", "maria.{}"]).format(name)
    host = chance.choice(["{}.edu", "med.{}-u.ac.jp", "{}.com", "uni-{}.de", "{}.edu.cn"]).format(place)
    return f"{user}@{host}"


def _note(chance: Random) -> Example:
    fields = {
        "marker": chance.choice(["", "", *"*†‡#§", "4"]),
        "who": chance.choice(
            ["These authors", "Both authors", "The authors", "The first two authors", "A.B. and C.D."]
        ),
        "what": chance.choice(["this study", "the work", "this article", "the manuscript", "this paper"]),
        "mail": _mail(chance),
        "day": str(chance.randint(10, 28)),
    }
    return filled("⟨{marker} ⟩" + chance.choice(AUTHOR_NOTES), fields, ["marker"])
