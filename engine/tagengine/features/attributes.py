"""What can be observed about a token. Each attribute computes a whole batch's contents as one array."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tagengine.core.compiled import Array, kernel
from tagengine.features import context, layout, lines
from tagengine.features.keys import hash_ranges
from tagengine.features.tokens import LETTER, Kind, Tokens, fold, mask, per_batch


@dataclass(frozen=True)
class Attribute:
    """`kind` and `object` are the thesis's Class and ObjectType.

    A distance usually selects another token's content. Where it counts characters or lines instead, the
    attribute `measures` it, and its functions get it as a last argument.
    """

    kind: str
    object: str
    compute: Callable[..., Array]
    show: Callable[..., str]
    is_text: bool = False
    measures: bool = False


def _ranges(
    kind: str, object: str, source: Callable[..., tuple[Array, Array]], measures: bool = False
) -> Attribute:
    """The text in a range of characters."""

    def compute(tokens: Tokens, *distance: int) -> Array:
        return hash_ranges(tokens.folded, *source(tokens, *distance))

    def show(tokens: Tokens, token: int, content: int, *distance: int) -> str:
        starts, ends = source(tokens, *distance)
        return "".join(map(fold, tokens.text[starts[token] : ends[token]]))

    return Attribute(kind, object, compute, show, True, measures)


def _word(kind: str, object: str, which: Callable[..., Array], measures: bool = False) -> Attribute:
    """The text of some token."""

    def show(tokens: Tokens, token: int, content: int, *distance: int) -> str:
        other = which(tokens, *distance)[token]
        return "".join(map(fold, tokens.text[tokens.starts[other] : tokens.ends[other]]))

    return Attribute(kind, object, lambda tokens, *at: tokens.words[which(tokens, *at)], show, True, measures)


def _number(
    kind: str, object: str, numbers: Callable[..., Array], names: Sequence[str] = (), measures: bool = False
) -> Attribute:
    def compute(tokens: Tokens, *distance: int) -> Array:
        return np.minimum(numbers(tokens, *distance), 255, dtype=np.int64, casting="unsafe").view(np.uint64)

    def show(tokens: Tokens, token: int, content: int, *distance: int) -> str:
        return names[content] if names else str(content)

    return Attribute(kind, object, compute, show, False, measures)


def _each(tokens: Tokens) -> Array:
    return np.arange(len(tokens))


def _prefix(length: int, tokens: Tokens) -> tuple[Array, Array]:
    return tokens.starts, np.minimum(tokens.ends, tokens.starts + length)


def _suffix(length: int, tokens: Tokens) -> tuple[Array, Array]:
    return np.maximum(tokens.starts, tokens.ends - length), tokens.ends


def _character(tokens: Tokens, distance: int) -> tuple[Array, Array]:
    first, last = tokens.starts[tokens.firsts], tokens.ends[tokens.lasts]
    return np.clip(tokens.starts + distance, first, last), np.clip(tokens.starts + distance + 1, first, last)


@per_batch
def _shape(tokens: Tokens) -> Array:
    return _shapes(tokens.kinds, tokens.folded, tokens.starts, tokens.ends)


@kernel
def _shapes(kinds: Array, folded: Array, starts: Array, ends: Array) -> Array:
    """Up to twelve kinds, three bits each, with runs cut short. A punctuation mark is its own shape."""
    shapes = np.zeros(len(starts), np.uint64)
    for token in range(len(starts)):
        shape, run, previous = 0, 0, 0
        for at in range(np.uint64(starts[token]), np.uint64(ends[token])):
            kind = kinds[at]
            run = run + 1 if kind == previous else 1
            previous = kind
            if kind != Kind.MARK and run <= (5 if kind == Kind.DIGIT else 2) and shape < 1 << 33:
                shape = shape << 3 | min(kind, 7)
        shapes[token] = (1 << 39 | np.int64(folded[starts[token]]) if shape == 7 else shape) << 8
    return shapes


def _show_shape(tokens: Tokens, token: int, content: int) -> str:
    if content >> 47:
        return chr(content >> 8 & 0x1FFFFF)
    return f"{content >> 8:o}".translate(str.maketrans("123457", "Xxaa9-", "0"))


CAPITALIZATIONS = ("others", "first upper", "all upper", "all lower", "mixed")


def _capitalization(tokens: Tokens) -> Array:
    letters = tokens.contents & ~mask(Kind.MARK)
    uppers = np.cumsum(np.concatenate([[0], tokens.kinds == Kind.UPPER, [0]]))
    initial = uppers[tokens.starts + 1] - uppers[tokens.starts] == 1
    forms = [
        (letters == 0) | (letters & ~LETTER != 0),
        initial & (uppers[tokens.ends] - uppers[tokens.starts] == 1),
        letters == mask(Kind.UPPER),
        letters == mask(Kind.LOWER),
    ]
    return np.select(forms, range(4), 4)


def _flag(test: Callable[[Tokens], Array], kind: str = "shape") -> Attribute:
    return _number(kind, "token", test, ("no", "yes"))


def _only(tokens: Tokens, kinds: int) -> Array:
    return np.asarray((tokens.contents != 0) & (tokens.contents & ~(kinds | mask(Kind.MARK)) == 0))


def _words(tokens: Tokens) -> Array:
    blank = np.isin(tokens.kinds, (Kind.SPACE, Kind.NEWLINE))
    gaps = np.cumsum(np.concatenate([[0, 0], blank[1:] & ~blank[:-1]]))
    return np.asarray(np.minimum(1 + gaps[tokens.ends] - gaps[tokens.starts], 4) * (tokens.contents != 0))


ATTRIBUTES = {
    # The thesis's
    "token": replace(_word("distance", "token", _each), compute=lambda t: t.words),
    "character": _ranges("distance", "character", _character, measures=True),
    "length": _number("length", "token", lambda t: t.ends - t.starts),
    "line_length": _number("length", "line", context.line_length, measures=True),
    "tokens_into_line": _number("line-start", "special", lambda t: _each(t) - context.line_head(t)),
    "characters_into_line": _number(
        "line-start", "special", lambda t: t.starts - t.starts[context.line_head(t)]
    ),
    "capitalization": _number("capitalization", "token", _capitalization, CAPITALIZATIONS),
    # The paper's
    "position": _number("layout", "special", context.position, ("first", "mid", "last")),
    "separator": _number("phrase", "special", context.separator, context.SEPARATORS),
    "words": _number("shape", "token", _words, ("0", "1", "2", "3", "4+")),
    "all_upper": _flag(lambda t: _only(t, mask(Kind.UPPER))),
    "all_lower": _flag(lambda t: _only(t, mask(Kind.LOWER))),
    "all_letters": _flag(lambda t: _only(t, LETTER)),
    "all_digits": _flag(lambda t: _only(t, mask(Kind.DIGIT))),
    "capitalized": _flag(lambda t: _capitalization(t) == CAPITALIZATIONS.index("first upper")),
    "has_digit": _flag(lambda t: t.contents & mask(Kind.DIGIT) != 0),
    "over_two": _flag(lambda t: t.ends - t.starts > 2),
    # Ours
    "shape": Attribute("shape", "token", _shape, _show_shape),
    **{f"prefix{length}": _ranges("affix", "token", partial(_prefix, length)) for length in range(1, 6)},
    **{f"suffix{length}": _ranges("affix", "token", partial(_suffix, length)) for length in range(1, 6)},
    "bias": _number("layout", "special", lambda t: np.zeros(len(t))),
    "gap": _number("layout", "special", context.gap, context.GAPS),
    "tenth": _number("layout", "special", context.tenth),
    "line_number": _number("layout", "line", context.line_number),
    "line_head": _word("layout", "line", context.line_head, measures=True),
    "heading": _word("layout", "line", context.heading),
    "punctuation_before": _word("phrase", "token", lambda t: context.punctuation(t, -1)),
    "punctuation_after": _word("phrase", "token", lambda t: context.punctuation(t, 1)),
    "next_shape": Attribute("phrase", "token", lambda t: _shape(t)[context.next_phrase(t)], _show_shape),
    "phrase_length": _number("phrase", "special", context.phrase_length),
    "numbers_ahead": _number("phrase", "special", partial(context.ahead, mask(Kind.DIGIT))),
    "marks_ahead": _number("phrase", "special", partial(context.ahead, context.PUNCTUATION)),
    "enclosure": _number("phrase", "special", context.enclosure, context.ENCLOSURES),
    "mention": _number("mention", "token", context.mention, context.MENTIONS),
    "mention_head": _word("mention", "line", lambda t: context.line_head(t)[context.earlier_mention(t)]),
    "mention_cue": _word("mention", "token", lambda t: np.maximum(context.earlier_mention(t) - 1, t.firsts)),
}


def _in_line(name: str, which: Callable[..., Array], measures: bool = False) -> Attribute:
    """An attribute of one of the words in a line."""
    inner = ATTRIBUTES[name]

    def compute(tokens: Tokens, *place: int) -> Array:
        return inner.compute(lines.words(tokens))[which(tokens, *place)]

    def show(tokens: Tokens, token: int, content: int, *place: int) -> str:
        word = which(tokens, *place)[token] if inner.is_text else 0
        return inner.show(tokens and lines.words(tokens), word, content)

    return Attribute(inner.kind, "line", compute, show, inner.is_text, measures)


def _shapes_at(tokens: Tokens, *places: int) -> Array:
    return _shape(lines.words(tokens)).take([lines.word(tokens, place) for place in places])


def _like_first(tokens: Tokens) -> Array:
    """How many of four opening words are shaped as in the text's first full line. Items start alike."""
    shapes = _shapes_at(tokens, 0, 1, 2, 3)
    first = np.minimum(tokens.firsts + 1, tokens.lasts)
    first = np.minimum(first + (tokens.ends[first] - tokens.starts[first] < 22), tokens.lasts)  # a heading
    return np.asarray((shapes == shapes[:, first]).cumprod(0).sum(0))


def _like_most(places: Sequence[int], tokens: Tokens) -> Array:
    """How common the shapes at these places are among the text's lines, beside the commonest: 0 to 4."""
    pattern = (_shapes_at(tokens, *places) * _MIXERS[: len(places), None]).sum(0) + tokens.owners.astype(
        np.uint64
    )
    _, same, counts = np.unique(pattern, return_inverse=True, return_counts=True)
    others = (counts[same] - 1) * (tokens.contents != 0)
    most = np.maximum.reduceat(others, tokens.bounds[:-1])[tokens.owners]
    return np.asarray(np.digitize(others / np.maximum(most, 2), (0.01, 0.2, 0.5, 0.99)))


_MIXERS = np.uint64(0x9E3779B97F4A7C15) ** np.arange(1, 5, dtype=np.uint64)
_PLACES = {"first": 0, "second": 1, "third": 2, "last": -1}
_SHARES = {"digits": mask(Kind.DIGIT), "capitals": mask(Kind.UPPER), "punctuation": context.PUNCTUATION}


def _of_line(attribute: Attribute) -> Attribute:
    """For the line that a token is, or is in. A distance counts lines, unless the attribute measures it."""
    whole = per_batch(attribute.compute)

    def compute(tokens: Tokens, distance: int) -> Array:
        if attribute.measures:
            return np.asarray(attribute.compute(lines.of(tokens), distance)[lines.around(tokens, 0)])
        return np.asarray(whole(lines.of(tokens))[lines.around(tokens, distance)])

    def show(tokens: Tokens, token: int, content: int, distance: int) -> str:
        place = [distance] * attribute.measures
        line = lines.around(tokens, 0 if place else distance)[token] if attribute.is_text else 0
        return attribute.show(tokens and lines.of(tokens), line, content, *place)

    return replace(attribute, compute=compute, show=show, measures=True)


_OF_LINES = {
    **{f"{name}_word": _in_line("token", partial(lines.word, place=at)) for name, at in _PLACES.items()},
    **{f"{name}_shape": _in_line("shape", partial(lines.word, place=at)) for name, at in _PLACES.items()},
    "word": _in_line("token", lines.word_from_nearer_end, measures=True),
    "word_shape": _in_line("shape", lines.word_from_nearer_end, measures=True),
    "section": _in_line("token", lines.heading),
    **{name: _number("shape", "line", partial(lines.share, kinds, 0)) for name, kinds in _SHARES.items()},
    **{
        f"nearby_{name}": _number("shape", "line", partial(lines.share, kinds, 6))
        for name, kinds in _SHARES.items()
    },
    "log_length": _number("shape", "line", lambda t: 2 * np.log2(1 + t.ends - t.starts)),
    "width": _number("layout", "line", lines.width, lines.WIDTHS),
    "wrapping": _number("layout", "line", lines.wrapping, lines.WRAPPINGS),
    "from_densest": _number("layout", "line", lines.from_densest),
    "like_first": _number("mention", "line", _like_first),
    "like_most": _number("mention", "line", partial(_like_most, (0, 1, 2, 3))),
    "ends_like_most": _number("mention", "line", partial(_like_most, (-1, -2, -3))),
    "in_order": _number("mention", "line", lines.in_order, lines.ORDERS),
    "years": _number("mention", "line", lines.years),
    "indent": _number("layout", "line", lines.indent),
    "recurrence": _number("mention", "line", lines.recurrence),
    "number_before": _number("mention", "line", partial(lines.numbering, -1)),
    "number_after": _number("mention", "line", partial(lines.numbering, 1)),
    "numbered_share": _number("mention", "line", lines.numbered_share),
    "alignment": _number("layout", "line", lines.alignment, lines.ALIGNMENTS),
    "spacing": _number("layout", "line", lines.spacing, lines.SPACINGS),
}
ATTRIBUTES |= {name: _of_line(attribute) for name, attribute in _OF_LINES.items()}

LAYOUT = {
    **{name: _flag(partial(layout.look, name), "layout") for name in ("bold", "italic", "raised")},
    "role": Attribute("layout", "token", layout.roles, lambda t, token, _: layout.role(t, token), True),
    "font_size": _number("layout", "token", layout.font_size, layout.SIZES),
    "largest": _number("layout", "token", layout.size_rank, layout.RANKS),
    "size_change": _number("layout", "token", layout.size_change, layout.CHANGES),
    "page": _number("layout", "token", layout.page),
    "new_page": _flag(layout.new_page, "layout"),
    "page_tenth": _number("layout", "token", layout.page_tenth),
    "left_shift": _number("layout", "token", layout.left_shift, layout.SHIFTS),
    "vertical_gap": _number("layout", "token", layout.vertical_gap, layout.GAPS),
}
ATTRIBUTES |= LAYOUT
