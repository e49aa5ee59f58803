"""Which runs make up each printed line."""

from __future__ import annotations

import numpy as np

from tagengine.core.compiled import Array, kernel
from tagengine.formats.reading.pdf.runs import LINK, SPACE, is_right_to_left

LINE = np.dtype(
    [(name, np.int32) for name in ("first", "last", "angle", "length")]
    + [(name, np.float32) for name in ("left", "right", "base", "size")]
)
"""`first` and `last` are places in the page's runs, the last exclusive."""

_PROSE = 25
"""So many characters in a row are running text, and no cell of a table."""


@kernel
def lines_of(runs: Array, codes: Array) -> tuple[Array, Array]:
    """The runs line by line, and the lines in the order of drawing."""
    runs = runs[_first_drawn(runs, codes)]
    _follow(runs)
    _part_columns(runs)
    runs, lines = _gathered(runs, codes)
    if _join_strays(runs, lines):
        runs, lines = _gathered(runs, codes)
    for line in lines:
        for index in range(line["first"], line["last"]):
            run = runs[index]
            run["raised"] = line["base"] - run["base"] > 0.18 * line["size"] and run["style"] != LINK
            if index > line["first"]:
                run["spaced"] = _is_spaced(runs[index - 1], run, codes, line["size"])
    return runs, lines


@kernel
def _is_spaced(before: Array, run: Array, codes: Array, size: float) -> bool:
    last, first = codes[before["end"] - 1], codes[run["start"]]
    if LINK in (before["style"], run["style"]):
        return bool(run["raised"] or first not in (ord(","), ord(";")))
    gap = max(run["left"] - before["right"], before["left"] - run["right"]) / size
    # PDFium takes the small gap between a word and its marker for a space.
    hinted = run["spaced"] and (run["raised"] <= before["raised"] or last < ord("A"))
    return bool(gap > (0.03 if hinted else SPACE)) and not (last < 0x2000 and _is_drop_capital(before, run))


@kernel
def _first_drawn(runs: Array, codes: Array) -> Array:
    """False for a run that repeats another in the same place, as shadows and imitated bold type do."""
    kept = np.ones(len(runs), np.bool_)
    for index in range(len(runs)):
        run = runs[index]
        near, length = 0.12 * run["size"], run["end"] - run["start"]
        for earlier in range(max(index - 2000, 0), index):
            other = runs[earlier]
            if (
                abs(other["base"] - run["base"]) < near
                and abs(other["left"] - run["left"]) < near
                and other["end"] - other["start"] >= length
            ):
                same = 0
                while same < length and codes[run["start"] + same] == codes[other["start"] + same]:
                    same += 1
                kept[index] &= same < length
    return kept


@kernel
def _is_drop_capital(capital: Array, run: Array) -> bool:
    return bool(
        capital["end"] - capital["start"] == 1
        and capital["number"] < 0
        and capital["size"] > 1.9 * run["size"]
        and -0.5 < (run["left"] - capital["right"]) / run["size"] < 1.2
        and -0.1 * run["size"] < capital["base"] - run["base"] < 0.8 * capital["size"]
    )


@kernel
def _weight(run: Array) -> float:
    """The heaviest run gives a line its baseline. Markers may outnumber the letters of a short name."""
    return float((run["end"] - run["start"]) * run["size"] ** 5 * (run["style"] != LINK))


@kernel
def _follow(runs: Array) -> None:
    """Runs that are drawn in turn at one height are one line. Its number is its first run's place."""
    main = 0
    for index in range(len(runs)):
        run, other = runs[index], runs[main]
        small, large = min(run["size"], other["size"]), max(run["size"], other["size"])
        gap = max(run["left"] - runs[index - 1]["right"], runs[index - 1]["left"] - run["right"])
        reach = (
            min(0.6 * large, small) if gap < (large if small > 0.9 * large else 3 * large) else 0.3 * small
        )
        level = run["angle"] == other["angle"] and abs(run["base"] - other["base"]) < reach
        if index and level and not (_is_drop_capital(run, other) or _is_drop_capital(other, run)):
            run["line"] = other["line"]
            if _weight(run) > _weight(other):
                main = index
        else:
            run["line"], main = index, index


@kernel
def _part_columns(runs: Array) -> None:
    """Where columns of prose are drawn row by row, gives each column lines of its own."""
    for _ in range(3):
        gaps, count, length = np.empty((len(runs), 2)), 0, 0
        for index in range(1, len(runs)):
            before, run = runs[index - 1], runs[index]
            length += before["end"] - before["start"]
            if run["line"] != before["line"]:
                length = 0
            elif run["left"] - before["right"] > run["size"]:
                if min(length, run["end"] - run["start"]) >= _PROSE:
                    gaps[count, 0], gaps[count, 1] = before["right"], run["left"]
                    count += 1
                length = 0
        gutter, votes = 0.0, 0
        for candidate in gaps[:count, 1]:
            agreed = 0
            for gap in gaps[:count]:
                agreed += gap[0] < candidate - 2 < gap[1]
            if agreed > votes:
                gutter, votes = candidate - 2, agreed
        rows = 0
        for index in range(1, len(runs)):
            before, run = runs[index - 1], runs[index]
            rows += run["line"] == before["line"] and before["right"] < gutter < run["left"] - 1
        if votes < 3 or votes < 0.5 * rows:
            return
        moved, right, line = 2 * len(runs) + np.max(runs["line"]), False, -1
        for index in range(len(runs)):
            run = runs[index]
            if run["line"] != line:
                right, line = run["left"] > gutter, run["line"]
            elif runs[index - 1]["right"] < gutter < run["left"]:
                right |= run["left"] - runs[index - 1]["right"] > run["size"]
            run["line"] += moved * right


@kernel
def _gathered(runs: Array, codes: Array) -> tuple[Array, Array]:
    keys = np.empty(len(runs))
    for index in range(len(runs)):
        keys[index] = runs[index]["line"] * 1e6 + runs[index]["left"]
    runs = runs[np.argsort(keys)]
    lines, count, heaviest, backwards = np.empty(len(runs), LINE), 0, 0.0, 0
    for index in range(len(runs)):
        run = runs[index]
        if index == 0 or run["line"] != runs[index - 1]["line"]:
            line = lines[count]
            line["first"], line["angle"], line["length"] = index, run["angle"], 0
            line["left"], line["right"] = run["left"], run["right"]
            count, heaviest, backwards = count + 1, -1.0, 0
        line, length = lines[count - 1], run["end"] - run["start"]
        line["last"], line["right"] = index + 1, max(line["right"], run["right"])
        line["length"] += length
        backwards += length * is_right_to_left(codes[run["start"]])
        ends = index + 1 == len(runs) or runs[index + 1]["line"] != run["line"]
        weight = _weight(run) if ends or not _is_drop_capital(run, runs[index + 1]) else 0
        if weight > heaviest:
            line["base"], line["size"], heaviest = run["base"], run["size"], weight
        if ends and 2 * backwards > line["length"]:
            drawn = runs[line["first"] : index + 1].copy()
            for place in range(len(drawn)):
                runs[index - place] = drawn[place]
    return runs, lines[:count]


@kernel
def _join_strays(runs: Array, lines: Array) -> bool:
    """Gives a line what belongs to it but was drawn at another time: markers, italics, a drop capital."""
    joined = False
    for index in range(len(lines)):
        stray, best, least = lines[index], -1, np.inf
        for place in range(max(index - 1000, 0), min(index + 1000, len(lines))):
            line = lines[place]
            off = abs(line["base"] - stray["base"])
            if off > max(stray["size"], line["size"]) or line["angle"] != stray["angle"]:
                continue
            if (line["length"], index) <= (stray["length"], place):
                continue
            gap = max(line["left"] - stray["right"], stray["left"] - line["right"]) / line["size"]
            is_label = stray["length"] <= 5 and stray["right"] < line["left"] and off < 1
            near = off < 0.55 * line["size"] and gap < (3 if is_label else 0.5)
            strays, others = runs[stray["first"] : stray["last"]], runs[line["first"] : line["last"]]
            if len(strays) == 1 and _is_drop_capital(strays[0], others[0]):
                off = -1 - off  # the highest line beside it
            elif not near or stray["size"] > 1.9 * line["size"] or _collide(strays, others):
                continue
            if off < least:
                best, least = place, off
        if best >= 0:
            old, new, joined = runs[stray["first"]]["line"], runs[lines[best]["first"]]["line"], True
            for run in runs:
                if run["line"] == old:
                    run["line"] = new
    return joined


@kernel
def _collide(some: Array, others: Array) -> bool:
    for one in some:
        for other in others:
            if min(one["right"], other["right"]) - max(one["left"], other["left"]) > one["size"]:
                return True
    return False
