"""Examples for `names`: GROBID's, and model-labelled lists that print real names in many conventions."""

from __future__ import annotations

import re
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from training import name_parts
from training.manuscripts import bylines
from training.markup import filled, joined, wrapped
from training.name_parts import Parts, People

import tagengine
from tagengine import Example, Model, Span
from tagengine.features.decision_list import ALL
from tagengine.formats import read_examples

LISTS = 60_000
LABELS = ("family", "given", "suffix", "organisation", "role")

_PARTICLES = (
    "van", "van der", "van den", "van de", "von", "von der", "de", "de", "de la", "da", "dos", "du", "di",
    "del", "ter", "ten", "zu", "le", "el", "van 't", "'t",
)  # fmt: skip
_SUFFIXES = ("Jr", "Jr.", "Jr.", "Sr.", "II", "III", "III", "2nd", "3rd", "jr.")
_KIN = ("NETO", "FILHO", "JÚNIOR", "JUNIOR", "SOBRINHO")
_ALSO_THINGS = (
    "Bank", "Banks", "Church", "Council", "Board", "Hall", "House", "Law", "Court", "Service", "Park",
    "Field", "Forest", "Power", "Marine", "King", "West", "North", "France", "Holland", "Ireland", "Center",
    "Temple", "Fund", "Trust", "Institut", "Company", "Office", "School", "Union", "Rat", "Bund", "Major",
    "Story",
)  # fmt: skip
_OTHERS = (
    " et al.", " et al.", ", et al.", ", et al", " et al", " u.a.", " u. a.", " and others", " et. al.",
)  # fmt: skip
_ROLES = (
    "(Eds.)", "(eds)", "(Ed.)", "(ed.)", "(Hrsg.)", "(Hg.)", "editors", "eds.", "ed.", "(dir.)", "(Org.)",
)  # fmt: skip
_PLACES = (
    "Australian", "Scottish", "Welsh", "Canadian", "Swedish", "Dutch", "Irish", "New Zealand", "US", "U.S.",
    "NSW", "Queensland", "European", "Federal", "National", "Royal", "British", "Indian", "Swiss", "UN",
    "EU", "HM",
)  # fmt: skip
_LANDS = (
    "Canada", "Scotland", "Wales", "Australia", "Norway", "Kenya", "Ireland", "India", "Chile", "NZ",
    "Japan",
)  # fmt: skip
_FIELDS = (
    "Statistics", "Health", "Environment", "Transport", "Education", "Heritage", "Sport", "Food", "Energy",
    "Water", "Justice", "Trade", "Housing", "Labour", "Forestry", "Fisheries", "Culture", "Nature",
    "Historic", "Rights", "Safety", "Finance", "Census", "Climate", "Drug", "Public Health",
    "Social Affairs", "Rural Affairs",
)  # fmt: skip
_BODIES = (
    "Government", "Government", "Parliament", "Commission", "Agency", "Treasury", "Council", "Office",
    "Bank", "Authority", "Administration", "Service", "Union", "Senate", "Watch", "Trust", "Organization",
    "Board",
)  # fmt: skip
_GERMAN = (
    "Arbeit", "Bildung", "Familie", "Forschung", "Soziales", "Umwelt", "Jugend", "Statistik", "Wirtschaft",
)  # fmt: skip
_ORGANISATIONS = (
    "{place} {body}", "{place} {body}", "{place} {a} {body}", "{a} {land}", "{body} of {land}",
    "Department for {a}, {b} and {c}", "Ministry of {a}, {b} and {c}", "{place} {a} and {b} {body}",
    "{body} for {a} and {b}", "{place} Department of {a}, {b}, and {c}", "{land}, Ministry of {a}",
    "Bundesministerium für {x}, {y} und {z}", "Institut für {x} und {y}", "Bundesamt für {x}", "{acronym}",
    "{acronym}", "{acronym} {land}", "Statistisches {amt}", "Deutscher {rat}", "Europäische {union}",
    "{short} {team}", "{short} {team}", "{a} {cause}",
)  # fmt: skip


class _Style(NamedTuple):
    """How one list prints its people."""

    first: str
    rest: str
    separators: tuple[str, ...]
    initials: tuple[str, ...]
    """What follows each initial. With none, given names are in full."""


_INVERTED, _BARE = "{family}, {given}⟨ {late}⟩⟨, {suffix}⟩", "{family} {given}⟨ {late}⟩⟨ {suffix}⟩"
_PLAIN, _ALONE = "{given} {family}⟨ {suffix}⟩", "{family}"
_DOTS, _ANY = (". ", "."), (", ", ", ", "; ", "/", " / ", "/ ")
_STYLES = {
    _Style(_INVERTED, _INVERTED, (", ", ", ", *_ANY), (*_DOTS, *_DOTS, "")): 20,
    _Style(_BARE, _BARE, (", ", ", ", ", ", "; "), ("", "", "", " ", *_DOTS)): 18,
    _Style(_PLAIN, _PLAIN, (", ",), (*_DOTS, *_DOTS, "", " ")): 12,
    _Style(_INVERTED, _PLAIN, (", ",), _DOTS): 6,
    _Style(_PLAIN, _PLAIN, (", ", ", ", *_ANY), ()): 13,
    _Style(_INVERTED, _PLAIN, (", ", ", ", ", ", "/", "; "), ()): 11,
    _Style(_INVERTED, _INVERTED, ("; ", "; ", "/", " / ", "/ ", ", ", " and ", " - "), ()): 14,
    _Style(_BARE, _PLAIN, (", ",), ()): 1,
    _Style(_ALONE, _ALONE, (", ", ", ", "/"), ()): 3,
}


def train(method: str, reference: Path) -> Model[Any]:
    """Its few features are listed in its task."""
    return tagengine.train(examples(reference), "names", method, features=ALL)


def examples(reference: Path) -> list[Example]:
    chance, parts = Random(0), name_parts.read(reference)
    real = list(read_examples([reference / "corpora/names/train.jsonl"]))
    printed = [_list(parts, chance) for _ in range(LISTS)]
    return [*real * 4, *(_damaged(each, chance) for each in (*printed, *bylines.examples(reference)))]


def _list(parts: Parts, chance: Random) -> Example:
    draw = chance.random()
    if draw < 0.09:
        return _east_asian(parts, chance)
    if draw < 0.23:
        groups = [_organisation(parts, chance) for _ in range(1 + (chance.random() < 0.08))]
        return _ended(joined(groups, chance.choice(["; ", " / ", " & "])), chance.choice(["", "", "", "."]))
    russian = draw < 0.27
    [style] = chance.choices(list(_STYLES), list(_STYLES.values()))
    people = parts.scripts["ru"] if russian else chance.choice([parts.cited, chance.choice(parts.latin)])
    dot = chance.choice(style.initials) if style.initials else None
    case, late = chance.choices(["", "family", "all"], [88, 9, 3])[0], chance.random() < 0.4
    names = [
        _person(style.rest if at else style.first, people, dot, case, late, chance)
        for at in range(chance.choice([1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 7]))
    ]
    separator = chance.choice(style.separators)
    words = ["и"] if russian else ["and"] * 8 + ["&"] * 4 + ["und", "und", "et", "y", "e", "u.", "AND"]
    last = separator
    if separator in (", ", "; ") and chance.random() < (0.25 if style.first == _BARE else 0.7):
        last = chance.choice([" ", separator]) + chance.choice(words) + " "
    whole = joined([joined(names[:-1], separator), names[-1]], last)
    draw = chance.random()
    if draw < 0.04:
        both = [whole, _organisation(parts, chance)][:: chance.choice([1, 1, -1])]
        return joined(both, chance.choice(["; ", ", ", ", ", " and ", ", & "]))
    if draw < 0.09:
        return joined(
            [whole, filled("{role}", {"role": chance.choice(_ROLES)}, LABELS)], chance.choice([" ", ", "])
        )
    if draw < 0.21 and last == separator:
        return _ended(whole, " и др." if russian else chance.choice(_OTHERS))
    if 0.6 < draw < 0.66:
        return _ended(whole, chance.choice([",", ",", ":", ":", ";", " (", " :"]))
    if 0.58 < draw < 0.6:  # what a citation's span may take in by mistake
        rest = "".join(chance.choices(chance.choice(["0123456789", "ABCDEFGHIKLMNP", "¤¢©¡¨#§"]), k=4))
        return _ended(whole, f" ({rest[: chance.randint(2, 4)]}{chance.choice(['', ')'])}")
    if 0.66 < draw < 0.67:
        return joined([Example(chance.choice(["►", "•", "*", "-", "–", "[1]", "12."]), []), whole], " ")
    if draw > 0.7:  # a citation's span may end on either side of a full stop
        return Example(whole.text.removesuffix("."), whole.spans) if draw > 0.8 else _ended(whole, ".")
    return whole


def _person(form: str, people: People, dot: str | None, case: str, late: bool, chance: Random) -> Example:
    family, givens = chance.choice(people.families), chance.choices(people.givens, k=3)
    draw, particle, suffix = chance.random(), "", ""
    if draw < 0.05 and family.isascii():
        particle = chance.choice(_PARTICLES)
    elif draw < 0.08 or draw > 0.97:
        family += chance.choice([" ", " ", " ", "-", "-", f" {chance.choice(_PARTICLES)} "]) + chance.choice(
            people.families
        )
    elif draw < 0.095:
        family = chance.choice(_ALSO_THINGS)
    elif draw < 0.115:
        suffix = chance.choice(_SUFFIXES)
        form = chance.choice([form, form, form.replace("⟨ {suffix}", "⟨, {suffix}")])
        if form == _INVERTED and chance.random() < 0.3:
            form = "{family} {suffix}, {given}"
    elif draw < 0.2 and case and form == _INVERTED:
        family += " " + chance.choice(_KIN)
    if particle and not (late and "{late}" in form):
        family, particle = f"{chance.choice([particle, particle, particle.title()])} {family}", ""
    if dot is None:
        forms = ["{0}", "{0} {1[0]}.", "{0} {1}", "{0}-{1}", "{0[0]}. {1}", "{0} {1[0]}. {2[0]}.", "{0[0]}."]
        given = chance.choices(forms, [62, 15, 11, 3, 3, 2, 4])[0].format(*givens)
    else:
        letters = [
            each[0].upper()
            for each in chance.choices(people.givens, k=chance.choices([1, 2, 3, 4], [50, 42, 7, 1])[0])
        ]
        if dot.strip() and letters[0].isascii() and chance.random() < 0.015:
            letters[0] = chance.choice(["Th", "Ch", "Ph", "Yu", "Chr", "St", "Sh"])
        between = dot.strip() + "-" if len(letters) == 2 and chance.random() < 0.1 else dot
        given = between.join(letters) + dot.strip()
    fields = {
        "family": family.upper() if case else family,
        "given": given.upper() if case == "all" else given,
    }
    printed = filled(form, fields | {"late": particle, "suffix": suffix}, (*LABELS, "late"))
    # As in GROBID's corpus, a name's last full stop lies outside it.
    spans = [
        Span(span.start, span.end - (printed.text[span.end - 1] == "."), span.label.replace("late", "family"))
        for span in printed.spans
    ]
    return Example(printed.text, spans)


def _organisation(parts: Parts, chance: Random) -> Example:
    draw, name = chance.random(), chance.choice(parts.institutions)
    acronym = "".join(word[0] for word in name.split() if word[0].isupper())
    if draw < 0.35:
        name = chance.choice(parts.groups)
    elif draw < 0.6:
        words = dict(zip("abcxyz", chance.sample(_FIELDS, 3) + chance.sample(_GERMAN, 3), strict=True))
        name = chance.choice(_ORGANISATIONS).format(
            **words,
            place=chance.choice(_PLACES),
            land=chance.choice(_LANDS),
            body=chance.choice(_BODIES),
            acronym=acronym if len(acronym) > 2 else name,
            short=chance.choice([name[0].upper(), name.split()[0], acronym or name]),
            team=chance.choice(["Core Team", "Development Team", "Team", "Developers", "Project", "Inc"]),
            cause=chance.choice(["Action", "Aid", "Alliance", "Watch", "Matters", "International", "Now"]),
            amt=chance.choice(["Bundesamt", "Landesamt", "Amt"]),
            rat=chance.choice(["Bundestag", "Städtetag", "Bildungsrat", "Gewerkschaftsbund"]),
            union=chance.choice(["Kommission", "Union", "Zentralbank"]),
        )
    elif draw < 0.67 and len(acronym) > 2:
        name = chance.choice([f"{name} ({acronym})", f"{acronym} ({name})", f"{acronym} - {name}"])
    elif 0.9 < draw < 0.97:
        name = chance.choice(parts.brands)
    elif draw > 0.995:
        name = f"{acronym[:1]}{chance.randint(2, 9)}{acronym[1:2]}"
    elif draw < 0.7:
        name = name.upper()
    return Example(name, [Span(0, len(name), "organisation")])


def _east_asian(parts: Parts, chance: Random) -> Example:
    [language] = chance.choices(["zh", "ja", "ko"], [5, 4, 2])
    people, space = parts.scripts[language], " " * (chance.random() < (0.5 if language == "ja" else 0.1))
    if chance.random() < 0.08:
        name = chance.choice([each for each in parts.institutions if each[0] >= "\u3040" and len(each) > 4])
        return Example(name, [Span(0, len(name), "organisation")])
    names = []
    for _ in range(chance.randint(1, 4)):
        family, given = chance.choice(people.families), chance.choice(people.givens)
        other = chance.choice(people.givens)
        if chance.random() < 0.6:  # the lists are short, and a model must not just remember them
            given = given[0] + other[-1]
            given = given[: chance.choice([1, 2, 2, 2])]
        if language == "ja" and chance.random() < 0.3:
            family = family[0] + chance.choice(people.families)[-1]
        if language == "ko" and not space:  # Hangul has words, so this is one token; values split it
            family, given = family + given, ""
        names.append(filled(f"{{family}}{space}⟨{{given}}⟩", {"family": family, "given": given}, LABELS))
    separator = chance.choice([", ", ",", "，", "、", *(["・", "・", "·"] if language != "zh" else ["; "])])
    others = {"zh": [separator + "等", "等"], "ja": ["ほか", " 他", "ら"], "ko": [" 외", " 등"]}[language]
    return _ended(joined(names, separator), chance.choice(others) * (chance.random() < 0.25))


def _ended(example: Example, end: str) -> Example:
    return Example(example.text + end * (end != "." or example.text[-1] != "."), example.spans)


def _damaged(example: Example, chance: Random) -> Example:
    """With the spaces that extraction from a PDF adds and loses."""
    draw = chance.random()
    if draw > 0.16:
        return example
    if draw < 0.04:
        return wrapped(example, chance)
    pattern, new, rate = chance.choice([
        (r"(?<=\w)(?=[,.;])", " ", 0.7), (r"(?<=[,.;]) ", "", 0.8), (r"(?<=-)|(?=-)", " ", 0.7),
        (r"(?<=[a-z]{2})(?=[a-z]{3})", "- ", 0.05),
        (r"(?<=[a-z])(?=[aeou][a-z])", chance.choice(["¨ ", "´ ", " "]), 0.06),
        (r"(?<=\.),", "", 0.5), (r"(?<=[^\W\d_])(?=[aeiouncsz][a-z])", chance.choice("´´¨¨`^˜¸ˇ"), 0.1),
        (r"(?<=[A-Z])(?=[a-z]{3})", " ", 0.1), (r"(?<=[a-z]) (?=[A-Z])", "", 0.8),
    ])  # fmt: skip
    text, spans = example.text, list(example.spans)
    for match in reversed(list(re.finditer(pattern, text))):
        start, end = match.span()
        if chance.random() < rate and 0 < start < len(text):
            by = len(new) - (end - start)
            text = text[:start] + new + text[end:]
            spans = [
                Span(s.start + by * (s.start >= end), s.end + by * (s.end > start), s.label) for s in spans
            ]
    return Example(text, spans)
