"""A batch of texts as arrays of characters and tokens."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum
from functools import cached_property, wraps
from itertools import accumulate, pairwise
from typing import Any, TypeVar, cast

import numpy as np

from tagengine.core.compiled import Array, kernel
from tagengine.core.layout import Layout
from tagengine.features.keys import hash_ranges

Result = TypeVar("Result")

BATCH = 25_000


class Kind(IntEnum):
    UPPER = 1
    LOWER = 2
    CASELESS = 3
    UNSPACED = 4  # a letter of a script that puts no spaces between words
    DIGIT = 5
    MARK = 6  # belongs to the character before it
    SPACE = 7
    NEWLINE = 8
    COMMA = 9
    DOT = 10
    STOP = 11
    UNDERSCORE = 12
    SYMBOL = 13


_PUNCTUATION = {",": Kind.COMMA, ".": Kind.DOT, "_": Kind.UNDERSCORE} | dict.fromkeys(":;?", Kind.STOP)
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "HALFWIDTH", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")


def kind_of(character: str) -> Kind:
    category = unicodedata.category(character)
    if character in "\n\x0b\x0c\x85\u2028\u2029":
        return Kind.NEWLINE
    if category[0] == "Z" or category == "Cc" or character in "\u200b\ufeff":
        return Kind.SPACE
    if category[0] == "M" or category == "Cf" or "\U0001f3fb" <= character <= "\U0001f3ff":
        return Kind.MARK
    if category == "Lm" and unicodedata.decomposition(character).startswith("<super>"):
        return Kind.SYMBOL  # a marker, as in "ᵃDepartment"
    if category[0] == "L":
        if unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS):
            return Kind.UNSPACED
        return {"Lu": Kind.UPPER, "Lt": Kind.UPPER, "Ll": Kind.LOWER}.get(category, Kind.CASELESS)
    return Kind.DIGIT if category == "Nd" else _PUNCTUATION.get(character, Kind.SYMBOL)


_SAME = {"-": "‐‑‒–—―−", "'": "‘’ʼ′", '"': "“”„«»", ",": "，、", ".": "。．", ":": "：", "(": "（", ")": "）"}
_PLAIN = {fancy: plain for plain, fancies in _SAME.items() for fancy in fancies}


def fold(character: str) -> str:
    """The character without case or typographic flourish."""
    return _PLAIN.get(character) or character.lower()[0]


# Folded code point and kind of each character, filled as characters are met: all of Unicode takes a second.
_CHARACTERS = np.zeros(0x110000, np.uint32)

# What a kind of character does in a tokenizer. Any other role is a run: equal neighbours form one token.
# CAPITALS go on into LETTERS, but not the reverse.
SKIP, ALONE, ATTACH, BRIDGE, LETTERS, DIGITS, CAPITALS = range(7)


def _roles(default: int, **roles: int) -> Array:
    named = {"SPACE": SKIP, "NEWLINE": SKIP, "MARK": ATTACH} | roles
    return np.array([SKIP, *(named.get(kind.name, default) for kind in Kind)], np.uint8)


_WORD = dict.fromkeys(["UPPER", "LOWER", "CASELESS"], LETTERS)
TOKENIZERS = {
    "fine": _roles(ALONE, **_WORD, DIGIT=DIGITS),
    "cased": _roles(ALONE, **_WORD | {"UPPER": CAPITALS}, DIGIT=DIGITS),
    "thesis": _roles(ALONE, **_WORD, DIGIT=LETTERS, DOT=LETTERS, UNDERSCORE=LETTERS),
    "words": _roles(LETTERS, COMMA=SKIP, DOT=SKIP, STOP=SKIP, UNSPACED=ALONE),
    "commas": _roles(LETTERS, COMMA=SKIP, SPACE=BRIDGE, NEWLINE=BRIDGE),
    "lines": _roles(LETTERS, SPACE=BRIDGE),
}


def mask(*kinds: Kind) -> int:
    return sum(1 << kind for kind in kinds)


LETTER = mask(Kind.UPPER, Kind.LOWER, Kind.CASELESS, Kind.UNSPACED, Kind.MARK)


class Tokens:
    """The tokens of several texts, end to end.

    Each text starts and ends with an empty token, which is what a feature sees beyond the text's edge.
    Text `i` owns characters `offsets[i]:offsets[i + 1]` and tokens `bounds[i]:bounds[i + 1]`.
    """

    def __init__(self, texts: Sequence[str], tokenizer: str, layouts: Sequence[Layout] = ()) -> None:
        self.texts = texts
        self.layouts = layouts
        self.tokenizer = tokenizer
        self.text = "".join(texts)
        self.offsets = np.array([0, *accumulate(map(len, texts))])
        self.codes = np.frombuffer(bytearray(self.text, "utf-32-le", "surrogatepass"), np.uint32)
        self.folded, self.kinds = _classify(self.codes, _CHARACTERS)
        if not self.kinds.all():
            for code in set(self.codes[self.kinds == 0].tolist()):
                _CHARACTERS[code] = ord(fold(chr(code))) << 8 | kind_of(chr(code))
            self.folded, self.kinds = _classify(self.codes, _CHARACTERS)
        self.starts, self.ends, self.contents, self.breaks, self.bounds = _split(
            self.kinds, self.offsets, TOKENIZERS[tokenizer]
        )
        self.sizes = self.bounds[1:] - self.bounds[:-1]
        self.remembered: dict[object, Any] = {}

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def owners(self) -> Array:
        """The text that each token belongs to."""
        return np.repeat(np.arange(len(self.texts)), self.sizes)

    @cached_property
    def firsts(self) -> Array:
        """The empty token that opens each token's text."""
        return np.repeat(self.bounds[:-1], self.sizes)

    @cached_property
    def lasts(self) -> Array:
        """The empty token that closes each token's text."""
        return np.repeat(self.bounds[1:] - 1, self.sizes)

    @cached_property
    def words(self) -> Array:
        """A hash of each token's folded text."""
        return hash_ranges(self.folded, self.starts, self.ends)

    @cached_property
    def points(self) -> Array:
        """The tokens that an insertion point stands before.

        The thesis counts punctuation other than dots and underscores as part of a point.
        """
        is_point = self.contents != 0
        if self.tokenizer == "thesis":
            is_point &= self.contents & mask(Kind.COMMA, Kind.STOP, Kind.SYMBOL) == 0
        is_point[self.bounds[1:] - 1] = True
        return np.flatnonzero(is_point)

    def runs(self, size: int) -> list[tuple[int, int]]:
        """Ranges of texts with about `size` tokens each."""
        cuts = np.flatnonzero(np.diff(self.bounds[:-1] // size)) + 1
        return list(pairwise([0, *cuts.tolist(), len(self.texts)]))

    def only(self, first: int, end: int) -> Tokens:
        """The tokens of a range of texts."""
        return (
            self
            if end - first == len(self.texts)
            else Tokens(self.texts[first:end], self.tokenizer, self.layouts[first:end])
        )

    def batches(self) -> Iterator[Tokens]:
        """The same tokens, few enough at a time that their features take little memory."""
        return (self.only(*run) for run in self.runs(BATCH))

    def touching(self, starts: Array, ends: Array) -> tuple[Array, Array]:
        """The first and last token that each range of characters touches; first > last if none."""
        return np.searchsorted(self.ends, starts, "right"), np.searchsorted(self.starts, ends) - 1


def per_batch(function: Callable[[Tokens], Result]) -> Callable[[Tokens], Result]:
    """Computes `function` once for each batch, however many attributes build on it."""

    @wraps(function)
    def remembered(tokens: Tokens) -> Result:
        if function not in tokens.remembered:
            tokens.remembered[function] = function(tokens)
        return cast(Result, tokens.remembered[function])

    return remembered


@kernel
def _classify(codes: Array, characters: Array) -> tuple[Array, Array]:
    folded, kinds = np.empty_like(codes), np.empty(len(codes), np.uint8)
    for at in range(len(codes)):
        character = characters[codes[at]]
        folded[at], kinds[at] = character >> 8, character & 0xFF
    return folded, kinds


@kernel
def _split(kinds: Array, offsets: Array, roles: Array) -> tuple[Array, Array, Array, Array, Array]:
    """Each token's start, end, set of kinds and number of line breaks before it; and each text's first."""
    room = len(kinds) + 2 * len(offsets)
    starts, ends = np.empty(room, np.int64), np.empty(room, np.int64)
    contents, breaks = np.zeros(room, np.int32), np.zeros(room, np.int32)
    bounds = np.zeros(len(offsets), np.int64)
    count = 0
    for text in range(len(offsets) - 1):
        starts[count] = ends[count] = offsets[text]
        count += 1
        running, held, lines = SKIP, 0, 0
        for at in range(offsets[text], offsets[text + 1]):
            kind = kinds[np.uint64(at)]
            role = roles[kind]
            lines += kind == Kind.NEWLINE
            if role == SKIP:
                running = SKIP
            elif role != BRIDGE:
                if running == CAPITALS and role == LETTERS:
                    running = role
                elif running == SKIP or not (role == ATTACH or role == running != ALONE):
                    starts[count], breaks[count] = at, lines
                    count, running, held = count + 1, role, 0
                held, lines = held | 1 << kind, 0
                ends[np.uint64(count - 1)], contents[np.uint64(count - 1)] = at + 1, held
        breaks[count] = lines
        starts[count] = ends[count] = offsets[text + 1]
        count += 1
        bounds[text + 1] = count
    return starts[:count], ends[:count], contents[:count], breaks[:count], bounds
