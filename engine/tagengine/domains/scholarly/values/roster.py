"""Finds a paper's authors by their names in other text, as quickly among thousands as among three."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import dropwhile, takewhile
from operator import not_
from typing import Generic, TypeVar
from unicodedata import normalize

from tagengine.domains.scholarly.values.markers import RAISED
from tagengine.domains.scholarly.values.names import Name

Person = TypeVar("Person", bound=Name)

MOST_NAMESAKES = 20
"""More than these cannot be told apart."""


class Roster(Generic[Person]):
    def __init__(self, people: Sequence[Person]) -> None:
        self._by_last_word = defaultdict[str, list[tuple[Person, str, str]]](list)
        self._by_letters = {part: defaultdict[str, list[Person]](list) for part in ("family", "given")}
        for person in people:
            family, given = plain(person.family or ""), plain(person.given or "")
            self._by_last_word[family.rpartition(" ")[2]].append((person, family, given))
            for part, name in (("family", family), ("given", given)):
                self._by_letters[part][name.replace(" ", "")].append(person)

    def named(self, text: str) -> list[Person]:
        """Those whose family name is in the text, in its order. Given names tell namesakes apart."""
        words, found = f" {plain(text)} ", list[tuple[int, Person]]()
        for word in dict.fromkeys(words.split()):
            namesakes = self._by_last_word.get(word, ())
            for person, family, given in namesakes if len(namesakes) <= MOST_NAMESAKES else ():
                is_shared = sum(other == family for _, other, _ in namesakes) > 1
                initial = rf" (?:{given}|{given[:1]}(?: \w)*)" if is_shared else ""
                if f" {family} " in words and (match := re.search(f"{initial} {family} ", words)):
                    found.append((match.start(), person))
        return [person for _, person in sorted(found, key=lambda each: each[0])]

    def named_last(self, text: str) -> list[Person]:
        """Those in the last lines that name any."""
        lines = (self.named(line) for line in reversed(text.splitlines()) if line.strip())
        return [each for line in reversed([*takewhile(bool, dropwhile(not_, lines))]) for each in line]

    def spelt(self, part: str, text: str) -> list[Person]:
        """Those whose "family" or "given" name lies in a short text, such as an address."""
        letters = plain(text).replace(" ", "")
        pieces = {letters[start:end] for end in range(len(letters) + 1) for start in range(end - 2)}
        return [each for piece in pieces for each in self._by_letters[part].get(piece, [])[:MOST_NAMESAKES]]


def plain(text: str) -> str:
    """Its letters, in lower case and without accents, as words."""
    bare = re.sub("[\u0300-\u036f]", "", normalize("NFKD", re.sub(f"[{RAISED}]", " ", text)))
    return " ".join(re.findall(r"[^\W\d_]+", bare.casefold()))
