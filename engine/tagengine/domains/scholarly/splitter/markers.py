"""The signs that tie an affiliation to its authors, and the words that join it to the next."""

import re

from tagengine.core.documents import Range

RAISED = "⁰¹²³⁴-⁹ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿ"
SIGN = rf"(?:[\[(^]?(?:\d{{1,2}}|[a-z])[\]).:]?(?= ?[^\W\da-z]|\t)|[{RAISED}]{{1,2}}|[*∗†‡§¶#]{{1,3}})"
MARKER = re.compile(rf"{SIGN}\s*")


def trimmed(text: str, start: int, end: int) -> Range:
    """Without what joins it to the next."""
    start += len("and ") * text.startswith("and ", start, end)
    return start, start + len(text[start:end].rstrip(" \t\r\n;,(").removesuffix(" and").rstrip(" ;,"))
