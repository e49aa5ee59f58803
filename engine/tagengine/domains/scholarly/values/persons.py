"""Splits a list of authors or editors into persons, and each into given and family names."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from tagengine.core.documents import Range

_SEPARATOR = re.compile(
    r"(?=[aeuyAи等&.…(,，;；、/·])"  # only for speed: how the rest can begin
    r"(?:(?P<others>(?:\bet\.?\s{0,2}al\b|&\s?al\b|\band\s(?:others|colleagues)\b|\bu\.\s?a\b|\bи\sдр\b|等)"
    r"\s?\.?|\.\.\.|…"
    r"|\((?i:eds?|editors?|hrsg|dir)\.?\))"
    r"|(?P<comma>[,，])|[;；、&/·]|(?<![^\s,.])(?:and|AND|und|et|и)(?![^\sA-Z])|(?<=\.\s)[ye](?=\s))"
)
_WORD = re.compile(r"(?:['’](?=t\s))?[^\W_](?:[\w'’`´\u0300-\u036f]|[-‐]\s*+(?=\w))*+(?:\s?\.)?")
_PARTICLES = frozenset({
    "van", "von", "de", "der", "den", "del", "della", "di", "da", "das", "do", "dos", "du", "la", "le",
    "el", "al", "ter", "ten", "te", "zu", "zur", "bin", "ibn",
})  # fmt: skip
_SUFFIXES = frozenset(["Jr", "Sr", "jr", "II", "III", "IV", "2nd", "3rd"])
_ROLES = frozenset(["ed", "eds", "editor", "editors", "Ed.", "Eds", "Eds.", "ed.", "eds."])
_ORGANISATION = re.compile(
    r"(?i)\b(?:organi[sz]a\w+|associa\w+|committee|commission|consortium|collaborat\w+|collab|group|team"
    r"|council|societ\w+|société|institut\w*|universi\w+|agency|administration|department|minist[eè]?r\w+"
    r"|office|bureau|cent(?:er|re)s?|foundation|network|academy|college|federation|union|nations|government"
    r"|authority|board|panel|project|program(?:me)?|initiative|investigators|trialists|task force|services?"
    r"|survey|study|statistics|laborator\w+|corporation|company|inc|ltd|gmbh|international|national|world"
    r"|european|federal|central|global|public|health|rights|development|research|trust|library|museum|hospital"
    r"|alliance|coalition|forum|secretariat|parliament|reserve"
    r"|fund|for|of|the)\b|委员会|研究[所院]|大学|学会|协会|[局部]$"
)
_ONE_SYLLABLE_FAMILY = re.compile(
    r"(?:[王李张張刘劉陈陳杨楊黄黃赵趙吴吳周徐孙孫马馬朱胡郭何罗羅郑鄭梁谢謝宋唐许許韩韓冯邓曹彭曾肖董袁潘蒋蔡][一-鿿]{1,2}|[가-힣]{3})"
)


class Person(NamedTuple):
    """A group has no `family`."""

    start: int
    end: int
    family: Range | None = None
    given: Range | None = None
    suffix: Range | None = None


class _Word(NamedTuple):
    text: str
    start: int
    end: int
    is_initials: bool


class _Chunk(NamedTuple):
    """The words between two separators."""

    words: list[_Word]
    after_comma: bool
    names: list[_Word]
    has_initials: bool


def split(text: str, start: int, end: int) -> list[Person]:
    chunks = list(_chunks(text, start, end))
    only_families = len(chunks) % 2 == 1 and all(len(c.names) == 1 and not c.has_initials for c in chunks)
    persons: list[Person] = []
    at = 0
    while at < len(chunks):
        chunk, following = chunks[at], chunks[at + 1] if at + 1 < len(chunks) else None
        whole, at = _range(chunk.words), at + 1
        if persons and _is_suffix(chunk.words):
            persons[-1] = persons[-1]._replace(end=whole[1], suffix=whole)
        elif _is_group(text, chunk, following):
            # "Food and Drug Administration" and "Centers for Disease Control and Prevention" are one each.
            if persons and not chunk.after_comma and _is_first_half(text, persons[-1], whole[0]):
                whole = persons.pop().start, whole[1]
            while at < len(chunks) and _goes_on(text, chunks, at, whole[1]):
                whole, at = (whole[0], chunks[at].words[-1].end), at + 1
            unclosed = text.startswith(")", whole[1], end) and "(" in text[slice(*whole)]
            persons.append(Person(whole[0], whole[1] + unclosed))
        elif following and not only_families and _is_inverted(chunk, following):
            given, suffix = _without_suffix(following.words)
            persons.append(Person(whole[0], following.words[-1].end, whole, _range(given), suffix))
            at += 1
        elif chunk.names or len(chunk.words) > 1:
            persons.append(_person(_with_late_initials(chunk.words, chunks)))
    return persons


def _chunks(text: str, start: int, end: int) -> Iterator[_Chunk]:
    after_comma = False
    for separator in (*_SEPARATOR.finditer(text, start, end), None):
        matches = _WORD.finditer(text, start, separator.start() if separator else end)
        words = [_word(match) for match in matches if match[0] not in _ROLES]
        if words:
            full = [word for word in words if not word.is_initials]
            names = [word for word in full if word.text.lower() not in _PARTICLES]
            yield _Chunk(words, after_comma, names, len(full) < len(words))
        if separator:
            after_comma, start = bool(words and separator["comma"]), separator.end()


def _word(match: re.Match[str]) -> _Word:
    bare, is_initials = _classified(match[0])
    return _Word(
        bare,
        match.start(),
        match.end() if is_initials or bare in _SUFFIXES else match.start() + len(bare),
        is_initials,
    )


@lru_cache(maxsize=4096)
def _classified(word: str) -> tuple[str, bool]:
    bare = word.rstrip(". \t\r\n")
    letters = bare.replace("-", "")
    short = (letters.isupper() and len(letters) <= 3) or (
        word != bare and bare in ("Yu", "Ya", "Ch", "Th", "Ph", "Zh", "Sh", "Kh")
    )
    return bare, short and letters.isalpha() and bare not in ("II", "III")


def _range(words: list[_Word]) -> Range:
    return words[0].start, words[-1].end


def _is_suffix(words: list[_Word]) -> bool:
    return len(words) == 1 and words[0].text in _SUFFIXES and words[0].text != "IV"


def _without_suffix(words: list[_Word]) -> tuple[list[_Word], Range | None]:
    return (words[:-1], _range(words[-1:])) if len(words) > 1 and _is_suffix(words[-1:]) else (words, None)


def _is_group(text: str, chunk: _Chunk, following: _Chunk | None) -> bool:
    first, words = chunk.words[0].text, chunk.words
    if following and following.after_comma and not following.names:
        return False  # initials follow, as in "Board, J."
    if len(words) == 1 and not following and first.isupper() and len(first) > 2:
        return True
    is_person = (
        len(chunk.names) == 1 and chunk.has_initials and all(len(w.text) < 3 for w in words if w.is_initials)
    )
    return not is_person and bool(_ORGANISATION.search(text[slice(*_range(words))]))


def _is_first_half(text: str, person: Person, rest: int) -> bool:
    given = text[slice(*person.given)] if person.given else ""
    return given in ("", "U.S.", "US", "UK") and ";" not in text[person.end : rest]


def _goes_on(text: str, chunks: list[_Chunk], at: int, reached: int) -> bool:
    chunk, following = chunks[at], chunks[at + 1] if at + 1 < len(chunks) else None
    starts_person = chunk.has_initials or (following and following.after_comma and not following.names)
    return not starts_person and ";" not in text[reached : chunk.words[0].start]


def _is_inverted(family: _Chunk, given: _Chunk) -> bool:
    if not given.after_comma or _is_suffix(given.words):
        return False
    if not given.names or _is_suffix(given.names):
        return len(family.words) == 1 or not family.has_initials or not family.words[-1].is_initials
    is_caseless = family.words[0].text.lower() == family.words[0].text.upper()
    if family.has_initials or given.words[0].is_initials or is_caseless:
        return False
    # "Tudor, Keith" and "García Márquez, Gabriel", but not "Keith Tudor, Mike Worrall".
    return len(family.names) == 1 or (len(given.names) == 1 and given.words[-1].text[-1:].islower())


def _with_late_initials(words: list[_Word], chunks: list[_Chunk]) -> list[_Word]:
    """Particles after initials go with them ("Vries H de"); four capitals are initials among such names."""
    last = words[-1]
    if last.text in _PARTICLES and any(word.is_initials for word in words[1:]):
        return [
            words[0],
            *(word._replace(is_initials=word.is_initials or word.text in _PARTICLES) for word in words[1:]),
        ]
    if (
        len(last.text) == 4
        and last.text.isupper()
        and any(c.names and c.words[-1].is_initials for c in chunks[:9])
    ):
        return [*words[:-1], last._replace(is_initials=len(words) > 1 and not words[0].text.isupper())]
    return words


def _person(words: list[_Word]) -> Person:
    start, end = _range(words)
    words, suffix = _without_suffix(words)
    if len(words) == 1:
        name = words[0]
        if _ONE_SYLLABLE_FAMILY.fullmatch(name.text):
            return Person(start, end, (start, start + 1), (start + 1, name.end), suffix)
        return Person(start, end, _range(words), None, suffix)
    marks = [word.is_initials for word in words]
    if all(marks):  # a short family name in capitals: it is the one that looks least like initials
        longest = max(range(len(words)), key=lambda index: len(words[index].text))
        marks[longest] = False
    if marks[-1]:
        cut = len(marks) - marks[::-1].index(False)
        return Person(start, end, _range(words[:cut]), _range(words[cut:]), suffix)
    if any(marks):
        cut = len(marks) - marks[::-1].index(True)
    elif words[0].text.isupper() and not words[-1].text.isupper():  # "DURAND Marie"
        return Person(start, end, _range(words[:1]), _range(words[1:]), suffix)
    else:
        particles = (
            index
            for index, word in enumerate(words[:-1])
            if word.text.lower() in _PARTICLES and (index or word.text.islower())
        )
        cut = next(particles, len(words) - 1)
    return Person(start, end, _range(words[cut:]), _range(words[:cut]) if cut else None, suffix)
