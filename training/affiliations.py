"""What the bundled affiliation models learn from.

Beside GROBID's corpus and publishers' affiliations there are model-labelled examples: affiliations made up
around real organisations and places, several in one string, and author notes that are no affiliation at all.
"""

from __future__ import annotations

import json
import re
import tomllib
from collections import defaultdict
from itertools import chain, pairwise
from pathlib import Path
from random import Random
from string import ascii_uppercase, digits
from typing import Any

from training.affiliation_sources import lexicon, organisations, published
from training.finishing import finished
from training.markup import filled, joined, wrapped

import tagengine
from tagengine import Example, Model, Span
from tagengine.core import bundled as tasks
from tagengine.features.decision_list import ALL
from tagengine.formats import read_examples
from tagengine.values.places import country_code

INVENTED, JOINED, NUMBERED, NOTES, WRAPPED = 2000, 150, 150, 180, 100
PER_PUBLISHER, LISTED, WITH_INITIALS, UNPUNCTUATED = 500, 2500, 300, 300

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


def train(method: str, reference: Path) -> Model[Any]:
    real = list(read_examples([reference / "corpora" / "affiliations" / "train.jsonl"]))
    from_publishers = published(reference)
    if method == "chain":  # its features are listed in the task
        model = tagengine.train(mixed(real, from_publishers, reference), "affiliations", features=ALL)
        # GROBID's examples are outnumbered. Repeating them earlier would leak into the calibration's trial.
        return finished(model.update(real).update(real))
    # Methods that count need whole labels, and are more easily drowned.
    examples = mixed(real, [each for each in from_publishers if each.labels is None], reference, share=0.1)
    # Invented examples are easy, and would make features look idle that real ones need.
    features = tagengine.select(real, "affiliations", method).decision_list
    return tagengine.train(examples, "affiliations", method, features=features)


def mixed(
    real: list[Example], from_publishers: list[Example], reference: Path, share: float = 1
) -> list[Example]:
    """Only a `share` is taken of the examples from publishers and ROR, and of variations on them."""
    chance = Random(0)
    most, listed, credited, bare = (
        int(share * n) for n in (PER_PUBLISHER, LISTED, WITH_INITIALS, UNPUNCTUATED)
    )
    by_publisher = defaultdict(list)
    for each in chance.sample(from_publishers, len(from_publishers)):
        by_publisher[each.id].append(each)
    balanced = [_remarked(each, chance) for own in by_publisher.values() for each in own[:most]]
    cities = sorted(filter(str.isalpha, lexicon("cities")))
    invented = [_affiliation(cities, chance) for _ in range(INVENTED)]
    invented += [_affiliation(cities, chance, known=each) for each in _listed(reference, listed, chance)]
    whole = [each for each in balanced if each.labels is None] + invented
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
    varied = [
        *(wrapped(each, chance) for each in chance.sample(real, WRAPPED)),
        *(_credited(chance.sample(whole, chance.randint(1, 3)), chance) for _ in range(credited)),
        *(_unpunctuated(each, chance) for each in chance.sample(whole, bare)),
    ]
    added = [*balanced, *invented, *several, *notes, *varied]
    checks = re.compile("|".join(map(re.escape, _checked_names(reference))))
    return real + [each for each in added if not checks.search(each.text)]


def _checked_names(reference: Path) -> list[str]:
    """The hard cases' names with commas, which real sources may have too, must stay unseen."""
    cases = map(json.loads, (reference / "cases" / "values.jsonl").read_text("utf-8").splitlines())
    return [
        name.partition(" of ")[2] or name
        for case in cases
        for affiliation in case["values"].get("affiliations", [])
        for name in affiliation.get("department", []) + affiliation.get("institution", [])
        if "," in name
    ]


def _listed(reference: Path, count: int, chance: Random) -> list[dict[str, list[str]]]:
    """Real organisations in their cities. Some get another country, so that rare official names are met."""
    names = defaultdict(list)
    for name in sorted(lexicon("country_forms")):
        names[country_code(name)].append(name)
    # Long and inverted forms are the hard ones.
    official = [
        name
        for code, own in names.items()
        for name in own
        if code and re.search(r"Rep(\.|ublic\b)|[,(]|\b[A-Z]\.? ?R\b|State of|Kingdom of", name)
        for _ in range(4 if code in PLACES["often_official"] else 1)
    ]
    every = organisations(reference)
    lists = [each for each in every if re.search(r", (?!Inc|Ltd|LLC)", each[0])]
    return [
        {
            "institutions": [name],
            "places": [city],
            "names": [chance.choice(official)] if chance.random() < 0.3 else names[code] or official,
        }
        for name, city, code in chance.sample(every, count) + chance.sample(lists, count // 6)
    ]


def _sliced(example: Example, start: int, end: int) -> Example:
    inside = [each for each in example.spans if start <= each.start < end]
    spans = [Span(each.start - start, each.end - start, each.label) for each in inside]
    return Example(example.text[start:end], spans, labels=example.labels)


def _unmarked(example: Example) -> Example:
    if not example.spans or example.spans[0].label != "marker":
        return example
    rest = example.text[example.spans[0].end :].lstrip()
    return _sliced(example, len(example.text) - len(rest), len(example.text))


def _remarked(example: Example, chance: Random) -> Example:
    """In JATS nearly every affiliation has a marker."""
    return _unmarked(example) if chance.random() < 0.5 else example


def _credited(parts: list[Example], chance: Random) -> Example:
    """As medical journals print them, with who works where in brackets."""
    form = chance.choice(["{}.", "{}.", "{}.", "{}.", "{}. ", "{}", "Dr"])
    brackets = chance.choice([" ({})"] * 7 + [" [{}]"])
    after = chance.choice([["department", "laboratory"], ["institution"], ["department", "institution"], []])

    def person() -> str:
        letters = [form.format(chance.choice(ascii_uppercase)) for _ in range(chance.randint(2, 3))]
        return ("-" * (chance.random() < 0.1)).join(letters).strip()

    def people() -> str:
        if form == "Dr":
            names = chance.sample(PLACES["default"]["people"], chance.randint(1, 2))
            return f"Dr{'s' * (len(names) > 1)} {' and '.join(names)}"
        # One person's initials without dots would look like an acronym.
        count = chance.choice([1, 1, 2, 2, 3, 5]) + (form == "{}")
        return chance.choice([", ", ", ", ", ", ", ", " and ", ","]).join(person() for _ in range(count))

    credited = []
    for part in map(_unmarked, parts):
        ends = [each.end for each in part.spans if each.label in after] or [part.spans[-1].end]
        cuts = [0, *ends, part.spans[-1].end]
        pieces = [_sliced(part, start, end) for start, end in pairwise(cuts)]
        notes = [Example(brackets.format(people()), []) for _ in ends]
        credited.append(joined([*chain(*zip(pieces, notes, strict=False)), pieces[-1]], ""))
    body = joined(credited, chance.choice(["; ", "; ", "; and ", "; the ", "; and the ", ", and "]))
    opening = chance.choice(["", "", "", "From the ", "From the ", "From ", "Author Affiliations: "])
    return joined([Example(opening, []), body, Example(chance.choice([".", ""]), [])], "")


def _unpunctuated(example: Example, chance: Random) -> Example:
    """As when each organisation had a line of its own."""
    cuts = [each.end for each in example.spans if example.text.startswith(", ", each.end)]
    cuts = cuts[: chance.randint(1, 3)]
    bounds = zip([0, *(cut + 2 for cut in cuts)], [*cuts, len(example.text)], strict=True)
    return joined([_sliced(example, *each) for each in bounds], chance.choice("    \n"))


def _subject(choices: dict[str, Any], chance: Random) -> str:
    if chance.random() > 0.15 or not choices["and"]:
        return str(chance.choice(choices["subjects"]))
    kind = (
        chance.choice(["topics", "topics", "topics", "qualities"]) if "and" in choices["and"] else "subjects"
    )
    *others, last = chance.sample(choices[kind], chance.choice([3, 3, 3, 4]))
    last += f" {chance.choice(choices['fields'])}" * (
        kind == "qualities" or chance.random() < 0.3 * (kind == "topics")
    )
    comma = "," * (kind != "subjects" and chance.random() < 0.5)
    return f"{', '.join(others)}{comma} {chance.choice(choices['and'])} {last}"


def _affiliation(
    cities: list[str], chance: Random, marker: str = "", known: dict[str, list[str]] | None = None
) -> Example:
    [country] = chance.choices(PLACES["countries"], [each.get("share", 1) for each in PLACES["countries"]])
    choices = PLACES["default"] | {"places": cities} | (known or country)
    city, _, region = chance.choice(choices["places"]).partition("/")
    nation = chance.choice(choices["names"])

    def part(kind: str, share: float = 1) -> str:
        form = re.sub("[#@]", lambda sign: chance.choice(_SIGNS[sign[0]]), chance.choice(choices[kind]))
        subject, person = _subject(choices, chance), chance.choice(choices["people"])
        return form.format(s=subject, p=person, c=city, r=region, n=nation) * (chance.random() < share)

    fields = {
        "marker": marker
        or chance.choice(
            ["", "", "", str(chance.randint(1, 12)), chance.choice("abcdefg"), chance.choice("¹²³⁴⁵⁶ᵃᵇᶜᵈ")]
        ),
        "laboratory": part("laboratories", 0.12),
        "department": part("departments", 0.5 if known else 0.8),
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
