"""What the text of a reference or an affiliation tends to look like. Every pattern does bounded work."""

from __future__ import annotations

import re

MAX_ITEM_LENGTH = 5000

_UPPER = "A-ZÀ-ÖØ-ÞĀĆČĎĐİŁŐŘŚŞŠŻŽΑ-ΩА-ЯЁ"
_PARTICLE = r"(?:(?i:van|von|de[rnl]?|d[aiou]s?|della|l[ae]|el|al|te[rn]|st\.)[ -]|[dl]['’]){0,2}"
_FAMILY = rf"{_PARTICLE}[{_UPPER}][^\s\d,.;:()]{{1,30}}+"
_NAMES = rf"{_FAMILY}(?: {_FAMILY}){{0,2}}"
_INITIAL = rf"[{_UPPER}][hu]? ?\."

YEAR = re.compile(r"(?<![\d/])(?:1[5-9]|20)\d\d(?!\d)|\bn\. ?d\.|[Ii]n press|forthcoming")

# Smith, J. | Smith JA, | J. A. Smith, | Smith et al | a dash for the author above | an ATLAS Collaboration
AUTHOR = re.compile(
    rf"{_NAMES} ?,? ?{_INITIAL}|{_NAMES},? [{_UPPER}](?:-?[{_UPPER}]){{0,2}} ?(?:[,.:;(&]|and |et |\d{{4}})"
    rf"|(?:{_INITIAL}[ -]{{0,2}}){{1,4}}{_NAMES} ?(?:[,:(]|and |& |et |\. [{_UPPER}“\"][a-z]* [a-z])"
    rf"|{_NAMES},? et\.? al|[-—–_]{{2,8}}[.,]|\S{{1,20}} [Cc]ollaboration"
    r"|[一-龥가-힣]{2,4} ?[,，、.․·(（]"
)

# Smith, John | John Smith and | World Health Organization (2010)
LOOSE_AUTHOR = re.compile(
    rf"{_NAMES}, {_NAMES}(?: ?[.,(]| and | & | \d{{4}}| {_INITIAL})|(?:{_INITIAL}[ -]{{0,2}}){{1,4}}{_FAMILY}"
    rf"|{_FAMILY} (?:{_INITIAL} ?){{0,2}}{_NAMES}(?:,| and )|{_NAMES} (?:and|&) {_NAMES}[,.]"
    rf"|[{_UPPER}][^\d.:]{{2,60}}[.,]? \(?\d{{4}}[a-z]?\)?[.,:] \D"
)

LOCATOR = re.compile(
    r"\d ?[-–]{1,2} ?\d|\d ?[:(] ?\d|\d\)?, ?\d|\d\) \d|\bpp? ?\. ?\d|\b10\.\d{4}|https?:|arXiv"
    r"|Press\b|Verlag|[Tt]hesis"
)

ORGANISATION = re.compile(
    r"\b(?:univ|uniw|d[eé]part[ae]?m|dept\b|dipartim|i?n?stitu|istitut|inst\.|school|college|facul|fakult|facolt"
    r"|laborat|labs?\b|cent(?:er|re|ro|rum)\b|zentrum|h[oô]s?pital|ospedale|[ck]lini[ckq]|a[ck]+adem|[eé]cole"
    r"|escuela|division|ministry|museum|observator|foundation|council|pol[iy]tec|hochschule|corporation"
    r"|(?:inc|ltd|llc|gmbh|corp|cnrs|inserm|inria|infn|csic|cern|nasa)\b|университет|институт|кафедра)"
    r"|大学|学院|研究所|医院|대학교|(?-i:\bResearch(?! ?[a-z]| [A-Z][a-z]))"
    r"|institut|laborator|klinik|krankenhaus",
    re.IGNORECASE,
)

_STANDARD = re.compile(r"(?:3GPP|ETSI|IETF|RFC|ISO|IEC|ITU|IEEE Std|ASTM|ANSI|DIN)\b\D{1,20}\d\d")
_FRONT_MATTER = re.compile(
    r"(?i:received|accepted|submitted|published|copyright|doi|https?:|orcid|tel\b)|[©*†]"
)
_PROSE = re.compile(r"\b(?:[Ww]e|our|is|are|was|were|has|have|been|that|this|which)\b")


def is_prose(text: str) -> bool:
    return len(_PROSE.findall(text, 0, 600)) >= 3


def is_citation(text: str) -> bool:
    """Sure enough to vouch for a list; a list's other items need not pass."""
    if len(text) > MAX_ITEM_LENGTH or is_prose(text):
        return False
    year = YEAR.search(text)
    if AUTHOR.match(text):
        return bool(year or LOCATOR.search(text))
    if ORGANISATION.search(text, 0, 40) or _FRONT_MATTER.match(text):
        return False
    return bool(_STANDARD.match(text) or (year and (LOOSE_AUTHOR.match(text) or LOCATOR.search(text))))
