"""What the bundled affiliation models learn from.

Beside GROBID's corpus there are model-labelled examples: invented affiliations around real place names,
several in one string, and author notes that are no affiliation at all.
"""

from __future__ import annotations

from pathlib import Path
from random import Random

from training.markup import filled, joined, wrapped

from tagengine import Example, tasks
from tagengine.formats import read_examples
from tagengine.task import LEXICONS

INVENTED, JOINED, NOTES, WRAPPED = 600, 150, 180, 100

SUBJECTS = (
    "Medicine", "Public Health", "Economics", "Computer Science", "Nursing", "Earth Sciences", "Law",
    "Linguistics", "Agriculture", "Surgery", "Civil Engineering", "Psychology", "Marine Biology",
    "Education", "Applied Mathematics", "Pharmacy", "History", "Materials Science",
)  # fmt: skip
COUNTRIES = (
    "Vietnam", "Nigeria", "Brazil", "Indonesia", "Pakistan", "Kenya", "Chile", "Poland", "Egypt", "Georgia",
    "Mexico", "Thailand", "Ghana", "Colombia", "Bangladesh", "Malaysia", "Czech Republic", "South Africa",
    "Turkey", "Iran", "Argentina", "China", "India", "Japan", "Jordan", "Peru", "Serbia",
)  # fmt: skip
STATES = [
    "Georgia", "Georgia", "Georgia",
    "Washington", "New York", "New Mexico", "Indiana", "Virginia", "Texas", "Ohio", "Colorado",
    "Maryland", "GA", "CA", "IN", "DE", "MA",
]  # fmt: skip
DEPARTMENTS = (
    "Department of {s}", "Faculty of {s}", "School of {s}", "Institute of {s}", "Division of {s}",
    "Dept. of {s}", "Centre for {s}", "College of {s}",
)  # fmt: skip
INSTITUTIONS = (
    "University of {c}", "{c} University", "{c} Institute of Technology", "{c} General Hospital",
    "{c} Medical Center", "{n} National University", "National University of {n}", "{n} Academy of {s}",
    "Bank of {n}", "{n} Institute of {s}", "{n} University of Science and Technology", "Universidad de {c}",
    "Université de {c}", "Universität {c}",
)  # fmt: skip
ADDRESSES = (
    "{city}, {country}",
    "{city} {postcode}, {country}",
    "{postcode} {city}, {country}",
    "{city}, {postcode}, {country}",
    "{country}",
)
US_ADDRESSES = (
    "{city}, {region} {postcode}, {country}",
    "{city}, {region}, {country}",
    "{city}, {region} {postcode}",
    "{city}, {region}",
)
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
    invented = [_affiliation(chance.choice(cities), chance) for _ in range(INVENTED)]
    ending_in_a_country = [
        each
        for each in real + invented
        if each.spans and each.spans[-1].label == "country" and each.spans[-1].end == len(each.text)
    ]
    several = [
        joined(chance.sample(ending_in_a_country, 2), chance.choice(["; ", "; ", ". ", ", ", " and ", "\n"]))
        for _ in range(JOINED)
    ]
    notes = [_note(chance) for _ in range(NOTES)]
    return [
        *real,
        *invented,
        *several,
        *notes,
        *(wrapped(each, chance) for each in chance.sample(real, WRAPPED)),
    ]


def _affiliation(city: str, chance: Random) -> Example:
    in_us, nation, subject = chance.random() < 0.25, chance.choice(COUNTRIES), chance.choice(SUBJECTS)
    region = chance.choice(STATES)
    if (region if in_us else nation) == "Georgia":  # only the city tells the state from the country
        city = chance.choice(["Atlanta", "Athens", "Augusta", "Savannah"] if in_us else ["Tbilisi", "Batumi"])
    fields = {
        "marker": chance.choice(
            ["", "", str(chance.randint(1, 12)), chance.choice("abcde"), chance.choice("¹²³⁴⁵⁶ᵃᵇᶜᵈ")]
        ),
        "department": chance.choice(["", *DEPARTMENTS]).format(s=chance.choice(SUBJECTS)),
        "institution": chance.choice(INSTITUTIONS).format(c=city, n=region if in_us else nation, s=subject),
        "postcode": str(
            chance.randint(10000, 99999) if in_us else chance.randint(1000, 10 ** chance.randint(4, 6) - 1)
        ),
        "city": city,
        "region": region,
        "country": chance.choice(["USA", "United States"]) if in_us else nation,
    }
    glued = not fields["marker"].isascii() and chance.random() < 0.8
    template = (
        "⟨{marker}"
        + " " * (not glued)
        + "⟩⟨{department}, ⟩{institution}, "
        + chance.choice(US_ADDRESSES if in_us else ADDRESSES)
    )
    return filled(template + chance.choice(["", "", "."]), fields, tasks.find("affiliations").labels)


def _note(chance: Random) -> Example:
    fields = {
        "marker": chance.choice(["", "", *"*†‡#§", "4"]),
        "who": chance.choice(
            ["These authors", "Both authors", "The authors", "The first two authors", "A.B. and C.D."]
        ),
        "what": chance.choice(["this study", "the work", "this article", "the manuscript", "this paper"]),
        "mail": chance.choice(["j.doe@example.edu", "office@lab.example.org"]),
        "day": str(chance.randint(10, 28)),
    }
    return filled("⟨{marker} ⟩" + chance.choice(AUTHOR_NOTES), fields, ["marker"])
