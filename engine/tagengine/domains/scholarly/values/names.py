"""The values of a list of names: its spans, paired into persons and organisations."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from operator import itemgetter

import msgspec

from tagengine.core.documents import Document, Span
from tagengine.core.results import Result, Values
from tagengine.core.unwrapping import is_wrapped
from tagengine.pipeline.loading import bundled_model, load_pipeline
from tagengine.values.text import mended

TASK = "names"
LABELS = frozenset({"family", "given", "suffix", "organisation", "marker", "role"})

_TOGETHER = re.compile(r"[\s.\-‐]*+")
_COMMA = re.compile(r"[\s.]*+[,，:]?[\s.,]*+")
_LAST_WORD = re.compile(r"[\s.\-‐]")
_SHORT = frozenset({"Jr", "jr", "JR", "Sr", "Ch", "Chr", "Kh", "Ph", "Sh", "St", "Th", "Ya", "Yu", "Zh"})
_KOREAN = re.compile("[가-힣]{3}")
_PARTS = LABELS - {"marker", "role"}


class Name(Values, gc=False):
    """A person's, or a group's as `literal`."""

    family: str | None = None
    given: str | None = None
    suffix: str | None = None
    literal: str | None = None


class Names(Values):
    names: list[Name] = []


class Person(msgspec.Struct, gc=False):
    """The spans of one name. An organisation has only `family`, with its own label."""

    family: Span
    given: Span | None = None
    suffix: Span | None = None
    particle: Span | None = None
    """One that is printed apart from its family name: "Vries H de"."""


def read(result: Result) -> Names:
    return Names(names=listed(result))


def stage(citation: Result, start: int, end: int) -> Result:
    """What `names` made of a span. A result that was put together by hand gets the bundled model's."""
    text, stages = citation.document.text[start:end], citation.stages
    at = bisect_left(stages, start, key=itemgetter(0))
    if at < len(stages) and (found := stages[at].result).document.text == text:
        return found
    return load_pipeline(bundled_model(TASK) or TASK).results([Document(text)])[0]


def listed(result: Result) -> list[Name]:
    text, names = result.document.text, []
    clean: Callable[[str], str] = mended if is_wrapped(text) else str
    for person in persons(result):
        family, given, suffix = clean(person.family.text), person.given, person.suffix
        if person.family.label == "organisation":
            names.append(Name(literal=family))
        else:
            names.append(
                Name(
                    family=f"{clean(person.particle.text)} {family}" if person.particle else family,
                    given=clean(text[given.start : end_of(given, text)]) if given else None,
                    suffix=clean(text[suffix.start : end_of(suffix, text)]) if suffix else None,
                )
            )
    return names


def end_of(span: Span, text: str) -> int:
    """After the full stop of an initial or "Jr.", which the labels leave out."""
    end = span.end
    if text[end : end + 1] != ".":
        return end
    if len(name := span.text) == 1:
        return end + name.isupper()
    word = _LAST_WORD.split(name)[-1]
    return end + ((len(word) < 4 and word.isupper() and span.label != "suffix") or word in _SHORT)


def persons(result: Result) -> list[Person]:
    """In text order. No family, given or organisation span is lost, however badly they alternate."""
    text, found = result.document.text, list[Person]()
    spans = [span for span in result.spans if span.label in _PARTS]
    at, count = 0, len(spans)
    while at < count:
        span, at = spans[at], at + 1
        label, after = span.label, spans[at] if at < count else None
        if label == "family":
            if found and span.text.islower() and _is_particle(text, found[-1], span, after):
                _add_particle(text, found[-1], span)
            elif after and after.label == "given" and _is_inverted(text, spans, at):
                found.append(Person(span, after))
                at += 1
            else:
                found.append(Person(span))
        elif label == "given":
            last = found[-1] if found else None
            if last and last.suffix and not last.given and _between(_COMMA, text, last.suffix, span):
                last.given = span  # "Hall Jr., R."
            elif after and after.label == "family" and _between(_COMMA, text, span, after):
                found.append(Person(after, span))
                at += 1
            elif after and after.label == "given" and _between(_TOGETHER, text, span, after):
                spans[at] = _joined(text, span, after)
            elif (
                last
                and (given := last.given)
                and given is spans[at - 2]
                and _between(_TOGETHER, text, given, span)
            ):
                last.given = spans[at - 1] = _joined(text, given, span)
            else:
                found.append(Person(span))
        elif label == "organisation":
            found.append(Person(span))
        elif found and found[-1].family.label != "organisation":
            found[-1].suffix = span
    is_uneven = any(not person.given for person in found)
    return _completed(text, found) if is_uneven else found


def _completed(text: str, found: list[Person]) -> list[Person]:
    """Among full names, a lone word is half of its neighbour: the model sees too little to know that."""
    kept: list[Person] = []
    has_givens = any(each.given for each in found)
    if _are_families(text, found):
        return [Person(span) for each in found for span in (each.family, each.given) if span]
    for person in found:
        family, last = person.family, kept[-1] if kept else None
        if not any(map(str.isalpha, family.text)):
            continue
        if not person.given and family.label == "family" and _KOREAN.fullmatch(family.text):
            start, name = family.start, family.text  # one token, whose first syllable is the family name
            kept.append(
                Person(
                    Span(start, start + 1, "family", name[0]), Span(start + 1, family.end, "given", name[1:])
                )
            )
        elif last and (whole := _as_one(text, last, person, has_givens)):
            kept[-1] = whole
        else:
            kept.append(person)
    return kept


def _are_families(text: str, found: list[Person]) -> bool:
    """Single words that cannot all be paired, as in "Smith, Jones and Brown"."""
    return all(
        not (each.suffix or each.particle)
        and each.family.text.isalpha()
        and (
            not (given := each.given)
            or (
                given.text.isalpha()
                and given.text[-1].islower()
                and text[each.family.end : given.start] == ", "
            )
        )
        for each in found
    ) and all(each.family.label == "family" and each.family.text[-1].islower() for each in found)


def _as_one(text: str, left: Person, right: Person, has_givens: bool) -> Person | None:
    if (left.given and right.given) or left.suffix or left.particle:
        return None
    if "organisation" in (left.family.label, right.family.label):
        return None
    before, after = _whole(text, left), _whole(text, right)
    gap = text[before.end : after.start]
    if not gap.strip() and after.start == right.family.start and before.end == left.family.end:
        # "Graf" and "von Moltke, H."
        family = _joined(text, left.family, right.family)
        return Person(family, left.given or right.given, right.suffix, right.particle)
    # "Eisen, Samuel Noah" and "Salling Berg, Henning", but not "Eisen, Berg" alone.
    is_plain = before.end == left.family.end and after.end == right.family.end and not right.particle
    if gap.strip() == "," and is_plain and (has_givens or right.family.label == "given"):
        is_family = not left.given or (len(left.given.text) > 2 and "." not in before.text)
        return Person(before, after, right.suffix) if is_family else None
    return None


def _whole(text: str, person: Person) -> Span:
    first, last = person.family, person.given or person.family
    return _joined(text, first, last) if first.start <= last.start else _joined(text, last, first)


def _is_inverted(text: str, spans: Sequence[Span], at: int) -> bool:
    """Whether the given name at this place belongs to the family name before it."""
    gap = text[spans[at - 1].end : spans[at].start]
    if gap == " ":
        return True
    if gap != ", " and not _COMMA.fullmatch(gap):
        return False
    if at + 1 == len(spans) or (after := spans[at + 1]).label != "family" or after.text.islower():
        return True
    # "Smith, J. Lee, A." has lost a comma, but in "Smith, J. Lee" the initial is Lee's.
    return not _between(_TOGETHER, text, spans[at], after) or (
        spans[at].text[-1].isupper() and at + 2 < len(spans) and spans[at + 2].label == "given"
    )


def _is_particle(text: str, person: Person, span: Span, after: Span | None) -> bool:
    given = person.given
    if person.particle or not given or given.start < person.family.start:
        return False
    return _between(_TOGETHER, text, given, span) or not (after and after.label == "given")


def _add_particle(text: str, person: Person, span: Span) -> None:
    """German and Brazilian lists file a name without it: "Kleist, H. von" and "SOUZA, J. de"."""
    family, given = person.family, person.given
    is_dropped = span.text.startswith(("von", "zu")) or family.text.isupper()
    if given and is_dropped and "," in text[family.end : given.start]:
        person.given = _joined(text, given, span)
    else:
        person.particle = span


def _between(pattern: re.Pattern[str], text: str, left: Span, right: Span) -> bool:
    return bool(pattern.fullmatch(text, left.end, right.start))


def _joined(text: str, left: Span, right: Span) -> Span:
    return Span(left.start, right.end, left.label, text[left.start : right.end])
