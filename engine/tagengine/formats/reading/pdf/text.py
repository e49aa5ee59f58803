"""A PDF's lines, written out as text and layout. This runs in the child process."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from tagengine.core.compiled import Array, kernel
from tagengine.core.documents import MAX_TEXT_LENGTH
from tagengine.core.errors import InputError
from tagengine.core.layout import Stretch, superscript
from tagengine.formats.reading.pdf import glyphs, legibility
from tagengine.formats.reading.pdf.characters import plain
from tagengine.formats.reading.pdf.lines import lines_of
from tagengine.formats.reading.pdf.numbering import line_numbers
from tagengine.formats.reading.pdf.order import reading_order
from tagengine.formats.reading.pdf.runs import BOLD, ITALIC, LINK, runs_of
from tagengine.formats.source import within_limit

_ASCENT, _DESCENT = 0.8, 0.2
_EMPTY = b"""%PDF-1.4
1 0 obj<</Pages 2 0 R>>endobj 2 0 obj<</Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page>>endobj trailer<</Root 1 0 R>>"""


def warm() -> None:
    """Loads the kernels, or compiles them, which must not count against a file's limits."""
    for page in glyphs.pages(_EMPTY):
        _written(*runs_of(page.glyphs), page.width, page.height)


def extract(content: bytes) -> tuple[str, list[Stretch]]:
    pages, length, unmapped, pictures = [], 0, 0, 0
    for page in glyphs.pages(content):
        pages.append((*runs_of(page.glyphs), page.width, page.height))
        length, unmapped = length + len(page.glyphs), unmapped + page.unmapped
        pictures += page.is_picture
        if length > MAX_TEXT_LENGTH:
            raise InputError(f"the text is longer than {MAX_TEXT_LENGTH:,} characters")
    legibility.check([codes for _, codes, *_ in pages], pictures, unmapped)
    numbers = line_numbers([runs for runs, *_ in pages])
    written = (_written(page[0][~own], *page[1:]) for page, own in zip(pages, numbers, strict=True))
    codes, looks = zip(*written, strict=True)
    text, bounds = _unmarked(np.concatenate(codes))
    page_numbers = np.repeat(np.arange(1, len(pages) + 1), [len(each) for each in looks])
    *box, size, style, raised = np.concatenate(looks).T
    bold, italic, link = (style.astype(int) & bit > 0 for bit in (BOLD, ITALIC, LINK))
    layout = map(
        Stretch,
        bounds[::2].tolist(),
        bounds[1::2].tolist(),
        page_numbers.tolist(),
        zip(*(edge.clip(0, 1).round(4).tolist() for edge in box), strict=True),
        size.round(1).tolist(),
        *(flag.tolist() for flag in (bold, italic, raised > 0)),
        ["link" if each else None for each in link.tolist()],
    )
    cuts = [0, *bounds.reshape(-1, 2)[raised > 0].ravel().tolist(), len(text)]
    pieces = [text[start:end] for start, end in pairwise(cuts)]
    pieces[1::2] = map(superscript, pieces[1::2])
    return within_limit("".join(pieces)), list(layout)


def _written(runs: Array, codes: Array, width: float, height: float) -> tuple[Array, Array]:
    runs, lines = lines_of(runs, codes)
    return _write(runs, codes, lines[reading_order(lines, height)], width, height)


def _unmarked(codes: Array) -> tuple[str, Array]:
    """The normalised text, and where its zeros stood."""
    text = codes.tobytes().decode("utf-32-le", "surrogatepass")
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # PDFium gives pairs in halves
    text = plain(text)
    marks = np.flatnonzero(np.frombuffer(text.encode("utf-32-le"), np.uint32) == 0)
    return text.replace("\0", "")[:-1], marks - np.arange(len(marks))


@kernel
def _write(runs: Array, codes: Array, lines: Array, width: float, height: float) -> tuple[Array, Array]:
    """The characters, with a zero at each end of a stretch; and each stretch's box, size, style and rise."""
    text, looks = np.zeros(len(codes) + 3 * len(runs), np.uint32), np.empty((len(runs), 7))
    length = count = 0
    for line in lines:
        cos, sin = np.cos(np.radians(line["angle"])), np.sin(np.radians(line["angle"]))
        for index in range(line["first"], line["last"]):
            run, look, first = runs[index], looks[max(count - 1, 0)], index == line["first"]
            alike = look[5] == run["style"] and look[6] == run["raised"] and abs(look[4] - run["size"]) < 0.1
            new = first or not alike
            length += new and not first
            if run["spaced"] and not first:
                text[length] = ord(" ")
                length += 1
            if new:
                look = looks[count]
                look[0], look[1], look[2], look[3] = np.inf, np.inf, -np.inf, -np.inf
                look[4], look[5], look[6] = run["size"], run["style"], run["raised"]
                count, length = count + 1, length + 1
            for place in range(run["start"], run["end"]):
                text[length] = codes[place]
                length += 1
            for along in (run["left"], run["right"]):
                for down in (run["base"] - _ASCENT * run["size"], run["base"] + _DESCENT * run["size"]):
                    x, y = (along * cos + down * sin) / width, (down * cos - along * sin) / height
                    look[0], look[1], look[2], look[3] = (
                        min(look[0], x),
                        min(look[1], y),
                        max(look[2], x),
                        max(look[3], y),
                    )
        text[length + 1] = ord("\n")
        length += 2
    return text[:length], looks[:count]
