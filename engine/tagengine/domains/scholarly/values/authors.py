"""A manuscript's authors, and which affiliations, e-mail address and ORCID are whose."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import asdict

from tagengine.core.documents import Link
from tagengine.core.results import Item, Result
from tagengine.domains.scholarly.values import markers, names
from tagengine.domains.scholarly.values.names import Name
from tagengine.domains.scholarly.values.roster import MOST_NAMESAKES, Roster, plain

_ORCID = re.compile(r"0000-\s?000\d-\s?\d{4}-\s?\d{3}[\dX]|0009-\s?00\d\d-\s?\d{4}-\s?\d{3}[\dX]")
_EMAIL = re.compile(
    r"(?:[{(]([\w.+,;|\s-]{1,300})[})]|(?<![\w.+'-])([\w.+'-]{1,64}))\s?@\s?((?:[\w-]++\.\n?)++[^\W\d_]{2,})"
)
_LEADING = re.compile(f"[{markers.RAISED}][{markers.RAISED},]*$")
_LINE_END = re.compile(r"(?<![:\s])[^\S\n]*\n|^\s*\n")  # a line that ends with "ORCID:" goes on
_WORD = re.compile(r"[^\W\d_]{2,}")
_CORRESPONDING = frozenset("*✉")
_CITED = 30  # a citation names no more authors
_REACH = 80
"""How far a name may stand from its markers, address or ORCID."""
_BLOCK = 600
"""How far it may stand before its affiliation."""


class Author(Name):
    email: str | None = None
    orcid: str | None = None
    """As `0000-0002-1825-0097`."""
    affiliations: list[str] = []
    """The ids of items."""
    start: int | None = None
    end: int | None = None
    """Where the name stands in the paper's text."""


_Owners = dict[str, list[Author]]


class _Mention(NamedTuple):
    author: Author
    end: int
    signs: str
    """What stands between this name and the next."""


def read(paper: Result, lists: Sequence[Item], affiliations: Sequence[Item], front: str) -> list[Author]:
    """From the results of `names` and `affiliations` in a paper, and the text of its front matter."""
    text = paper.document.text
    mentions = _mentions(text, lists)
    authors = [each.author for each in mentions]
    _complete_families(authors[:_CITED], front)
    roster = Roster(authors)
    if not _link_by_marker(mentions, affiliations):
        _link_by_place(text, authors, roster, affiliations)
    _link_as_corrected(paper.document.links, authors, affiliations)
    noted = _in_own_notes(text, authors, affiliations)
    _add_emails(front, mentions, roster, noted)
    _add_orcids((paper.given or paper.document).text, mentions, roster, noted)
    return authors


def _mentions(text: str, lists: Sequence[Item]) -> list[_Mention]:
    """Each author once: a later list, as in a correspondence line, may name them again."""
    found, earlier = list[tuple[Name, int, int, int]](), defaultdict[str, list[str]](list)
    for item in lists:
        keys = []
        for person, name in zip(names.persons(item.result), names.listed(item.result), strict=True):
            family, given = (
                plain(name.family or name.literal or "").rpartition(" ")[2],
                plain(name.given or ""),
            )
            if not any(_may_be(given, other) for other in earlier[family][:MOST_NAMESAKES]):
                spans = [span for span in (person.family, person.given, person.suffix) if span]
                start, end = min(span.start for span in spans), max(span.end for span in spans)
                found.append((name, item.start + start, item.start + end, item.end))
                keys.append((family, given))
        for family, given in keys:
            earlier[family].append(given)
    signs = [
        text[end : min(found[at + 1][1] if at + 1 < len(found) else len(text), limit)]
        for at, (_, _, end, limit) in enumerate(found)
    ]
    if found and (leading := _LEADING.search(text, max(found[0][1] - 8, 0), found[0][1])):
        signs = [leading[0], *signs[:-1]]  # some journals print them before the names
    return [
        _Mention(Author(**asdict(name), start=start, end=end), end, each)
        for (name, start, end, _), each in zip(found, signs, strict=True)
    ]


def _complete_families(authors: Sequence[Author], text: str) -> None:
    """Where the family name begins in "Ana Garcia Lund", if the paper cites itself as "Garcia Lund A"."""
    for author in authors:
        words = (author.given or "").split()
        for count in range(1, len(words)):
            family = f"{' '.join(words[count:])} {author.family}"
            inverted = re.escape(family).replace(r"\ ", r"\s") + rf",?\s{re.escape(words[0][0])}(?![a-z])"
            alone = (
                re.search(rf"(?<!{re.escape(words[count - 1])}\s){inverted}", text)
                if len(words[count]) > 2
                else None
            )
            if alone and not words[count].isupper():
                author.given, author.family = " ".join(words[:count]), family
                break


def _may_be(short: str, given: str) -> bool:
    return (
        short[:1] == given[:1] and (short == given or not _WORD.search(short) or given.split()[0] in short)
        if short and given
        else True
    )


def _link_by_marker(mentions: Sequence[_Mention], affiliations: Sequence[Item]) -> bool:
    marked, latest = dict[str, list[str]](), None
    for before, item in zip([None, *affiliations], affiliations, strict=False):
        if marker := markers.opening(item.result.document.text):
            latest = None if marker in marked else marker
            marked.setdefault(marker, [item.result.id])
        elif latest and before and item.start - before.end < len("; and "):  # two under one marker
            marked[latest].append(item.result.id)
        else:
            latest = None
    for author, _, signs in mentions:
        author.affiliations = [id for marker in markers.listed(signs, marked) for id in marked[marker]]
    linked = sum(bool(each.author.affiliations) for each in mentions)
    return 2 * linked >= len(mentions) and (len(marked) > 1 or linked == len(mentions))


def _link_by_place(
    text: str, authors: Sequence[Author], roster: Roster[Author], affiliations: Sequence[Item]
) -> None:
    """An affiliation belongs to those who are named just before it, or else before the last one."""
    ids = {plain(item.result.document.text): item.result.id for item in reversed(affiliations)}
    if len(ids) == 1:
        for author in authors:
            author.affiliations = list(ids.values())
        return
    owners, reached = list[Sequence[Author]](), 0
    for item in affiliations:
        before, reached = _EMAIL.sub("", text[max(reached, item.start - _BLOCK) : item.start]), item.end
        owners.append(roster.named_last(before) or (owners[-1] if owners and len(before) < _REACH else []))
    if len(authors) > 1 and all(each is owners[0] for each in owners):
        return  # all of the names, then all of the places
    own = {id(author): dict.fromkeys(author.affiliations) for author in authors}
    for item, named in zip(affiliations, owners, strict=True):
        for author in named:
            own[id(author)][ids[plain(item.result.document.text)]] = None
    for author in authors:
        author.affiliations = list(own[id(author)])


def _link_as_corrected(
    links: Sequence[Link], authors: Sequence[Author], affiliations: Sequence[Item]
) -> None:
    """By offsets, so that a link outlasts a change to the bounds of a name or an affiliation."""
    owners = {at: each for each in authors for at in range(each.start or 0, each.end or 0)} if links else {}
    starts = [item.start for item in affiliations]
    for link in links:
        if author := owners.get(link.source):
            nearest = ((affiliations[n - 1], at) for at in link.targets if (n := bisect_right(starts, at)))
            author.affiliations = list(dict.fromkeys(item.result.id for item, at in nearest if at < item.end))


def _in_own_notes(text: str, authors: Sequence[Author], affiliations: Sequence[Item]) -> _Owners:
    """Each address or ORCID on an affiliation's line, as in a footnote, and its author if it has one."""
    members, owners = defaultdict[str, list[Author]](list), dict[str, list[Author]]()
    for author in authors:
        for id in author.affiliations:
            members[id].append(author)
    for item, after in zip(affiliations, [*affiliations[1:], None], strict=False):
        end = min(after.start if after else len(text), item.end + 2 * _REACH)
        rest = _LINE_END.split(text[item.end : end])[0]
        own = members[item.result.id] if _CORRESPONDING.isdisjoint(rest) else []
        for pattern in (_EMAIL, _ORCID):
            found = [each[0] for each in pattern.finditer(text[item.start : item.end] + rest)]
            owners |= dict.fromkeys(found, own if len(own) == len(found) == 1 else [])
    return owners


def _add_orcids(text: str, mentions: Sequence[_Mention], roster: Roster[Author], noted: _Owners) -> None:
    """Each belongs to the name before it, in the list of authors or in one of its own."""
    ends = [each.end for each in mentions]
    for found in _ORCID.finditer(text):
        before = _ORCID.split(text[max(0, found.start() - _REACH) : found.start()])[-1]
        before = before.rpartition("\n")[2] if found[0] in noted else before
        last = mentions[max((at := bisect_right(ends, found.start())) - 1, 0) : at]
        listed = [each.author for each in last if found.start() < each.end + len(each.signs)]
        for author in (listed or roster.named_last(before) or noted.get(found[0], []))[-1:]:
            author.orcid = author.orcid or "".join(found[0].split())


def _add_emails(front: str, mentions: Sequence[_Mention], roster: Roster[Author], noted: _Owners) -> None:
    """By the name in the address, or beside it; or else it is the corresponding author's."""
    authors, unclaimed = [each.author for each in mentions], dict[str, None]()
    for found in _EMAIL.finditer(front):
        before = front[max(0, found.start() - _REACH) : found.start()].rpartition("@")[2]
        after = re.match(r"\s?\(([^)]{1,60})\)", front[found.end() : found.end() + _REACH])
        for user in re.findall(r"[\w.+'-]+", found[1] or found[2]):
            address = f"{user}@{''.join(found[3].split())}"
            spelt = [roster.spelt(part, user) for part in ("family", "given")]
            both = [each for each in spelt[0] if any(each is other for other in spelt[1])]
            clues = [roster.named(after[1]) if after else [], both, *spelt, roster.named(before)]
            clues.append(noted.get(found[0], []))
            if owner := next((each[0] for each in clues if len(each) == 1), None):
                owner.email = owner.email or address
            else:
                unclaimed[address] = None
    addresses = list(unclaimed.keys() - {author.email for author in authors})
    starred = [
        each.author
        for each in mentions
        if markers.listed(each.signs, _CORRESPONDING) or "✉" in each.signs or len(authors) == 1
    ]
    if len(addresses) == len(starred) == 1:
        starred[0].email = starred[0].email or addresses[0]
