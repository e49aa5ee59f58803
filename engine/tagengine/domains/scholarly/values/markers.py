"""The signs that tie an affiliation to its authors."""

from __future__ import annotations

import re
from collections.abc import Collection
from unicodedata import normalize

RAISED = "⁰¹²³⁴-⁹ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ"
_SYMBOLS = "*∗⁎†‡§¶#‖∥⊥♯♦◊♠♣♥∇○△"
MARKER = re.compile(
    rf"(?:[\[(^]?(\d{{1,2}}|[a-z])[\]).:]?(?=\s*+[^\W\da-z]|\t)|([{RAISED}]{{1,2}}|[{_SYMBOLS}]{{1,3}}))\s*"
)
_SIGN = re.compile(rf"(\d{{1,2}})[-–−](\d{{1,2}})|\d++|\b[a-z]\b|(?<=\d)[a-z]\b|([{_SYMBOLS}])\3*+")
_RAISED_LETTER = re.compile(f"[{RAISED[6:]}]")
_LINK = re.compile(r"\S*(?:@|orcid\.org)\S*")


def opening(text: str) -> str | None:
    """The marker that an affiliation begins with."""
    return _plain(found[1] or found[2]) if (found := MARKER.match(text)) else None


def listed(text: str, known: Collection[str]) -> list[str]:
    """The known markers in what follows a name. "1-3" has 2, and "12" is 1 and 2 unless it is known."""
    found = list[str]()
    for sign in _SIGN.finditer(_plain(_RAISED_LETTER.sub(r" \g<0> ", _LINK.sub(" ", text)))):
        if sign[1]:
            found += map(str, range(int(sign[1]), int(sign[2]) + 1))
        else:
            found += [sign[0]] if sign[0] in known or not sign[0].isdigit() else sign[0]
    return [each for each in dict.fromkeys(found) if each in known]


def _plain(text: str) -> str:
    return normalize("NFKC", text).replace("∗", "*").replace("⁎", "*")
