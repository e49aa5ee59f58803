"""What surrounds a page's own text: menus, notices, share bars and lists of other pages."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate

from tagengine.core.documents import Document, Range
from tagengine.core.layout import blanked
from tagengine.formats.html.elements import BOILERPLATE, GAPS, HEADINGS, Element, Page

SIGN = re.compile(r"(?i)<(?:a|div|nav|header|footer|aside|section|body|html|dialog)[\s>]")
"""A fragment with none of these has no boilerplate."""

_ROLES = {"nav", "navigation", "menu", "menubar", "search", "contentinfo", "alertdialog"}
_NAMED = re.compile(
    r"\b(?:cookies?|consent|gdpr|onetrust|cookiebot|breadcrumbs?|navbar|masthead|newsletter|similar|skip link"
    r"|recommendations|advertisement|sharing|share (?:bar|buttons|links|this)|social (?:share|links|media)"
    r"|(?:site|global) (?:header|footer|nav))\b"
)
# These also name parts of the text itself, so they count only where there are links.
_HINTED = re.compile(
    r"\b(?:aside|complementary|dialog|footer|nav|navigation|menu|share|social|related|recommended|promo|pagination)\b"
)
_NOTICE = re.compile(
    r"(?i)\b(?:we|site|website) uses? (?:\w+ ){0,3}cookies\b|\ball rights reserved\b|^(?:copyright )?©"
    r"|^skip to \w+|^powered by \w+$|^share(?: this(?: \w+)?| on \w+| via \w+)?:?$"
)
_OTHERS = (
    r"(?i)(?:(?:see|view|browse|explore) )?(?:(similar|related|recommended|suggested)"
    r"|other|more|latest|recent|featured|popular|trending)(?: \w+){{0,2}} (?:{0})"
    r"(?: (?:at|in|near|nearby|from|like|for|you|that|with|by)\b.*)?"
    r"|(?:(?:{0}) )?(you (?:may|might) (?:also )?(?:like|be interested)"
    r"|(?:people|others) also \w+|recommended for you).*"
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_SHORT = 400
_BYLINE = 150
"""So many characters after the main heading may be links to its author or place."""


def legible(document: Document) -> str:
    """The text with its boilerplate as spaces, line breaks and all, so that only real lines are counted."""
    text, ranges = document.text, list[Range]()
    for each in document.layout:
        if each.role == BOILERPLATE.role:
            is_line = text[each.end : each.end + 1] in ("\n", "")
            if each.start == 0:
                ranges.append((0, min(each.end + 1, len(text))))
            else:
                has_break = is_line and text[each.start - 1] == "\n"
                ranges.append((max(each.start - has_break, ranges[-1][1] if ranges else 0), each.end))
    return blanked(text, ranges) if ranges else text


def mark(page: Page, plural: str) -> None:
    """Gives its runs the look `BOILERPLATE`."""
    reached = 0
    for start, end in sorted(_Survey(page, plural).found()):
        for at in range(max(start, reached) + 1, end, 2):
            page.runs[at] = page.runs[at][0], BOILERPLATE
        reached = max(reached, end)


class _Survey:
    def __init__(self, page: Page, plural: str) -> None:
        self.page, self.others = page, re.compile(_OTHERS.format(plural))
        self.elements = [each for each in page.elements if each.start < each.end]
        links = [
            each
            for each in self.elements
            if each.tag == "button"
            or (each.tag == "a" and not each.attributes.get("href", "tel:").startswith(("mailto:", "tel:")))
        ]
        self.link_starts = [each.start for each in links]
        self.is_link = bytearray(len(page.runs))
        for link in links:
            self.is_link[link.start : link.end] = b"\1" * (link.end - link.start)
        lengths = [len(text) if look else 0 for text, look in page.runs]
        self.before = [0, *accumulate(lengths)]
        self.linked_before = [
            0,
            *accumulate(n * linked for n, linked in zip(lengths, self.is_link, strict=True)),
        ]
        self.mains = [each for each in self.elements if "main" in (each.tag, each.attributes.get("role"))][:1]
        self.inside: set[Element | None] = set()  # the main part, or an article
        self.in_banner: set[Element | None] = set()
        for each in self.elements:
            if each.parent in self.inside or each.tag == "article" or each in self.mains:
                self.inside.add(each)
            elif (
                each.parent in self.in_banner
                or self.is_banner(each)
                or each.tag in ("nav", "footer", "aside")
            ):
                self.in_banner.add(each)
        self.headings = [each for each in self.elements if each.tag in HEADINGS]
        self.heading = self.main_heading()

    def main_heading(self) -> Element | None:
        title = next((each.unseen for each in self.page.elements if each.tag == "title"), "")
        title = " ".join(title.casefold().split())

        def rank(heading: Element) -> tuple[bool, bool]:
            text, is_outside = self.page.text(heading).casefold(), heading not in self.in_banner
            return title.startswith(text) or (is_outside and text in title), heading.tag == "h1"

        candidates = [
            each
            for each in self.headings
            if not self.others.fullmatch(self.page.text(each))
            and not (each in self.in_banner and self.is_link[each.end - 1])  # the site's name
            and (each.tag == "h1" or rank(each)[0])
        ]
        candidates = [each for each in candidates if not self.has_menu_beside(each)] or candidates
        # The text may repeat its title lower down, and in larger type.
        named = (each for each in candidates if title.startswith(self.page.text(each).casefold()))
        return next(named, None) or max(candidates, key=rank, default=None)

    def has_menu_beside(self, heading: Element) -> bool:
        """As the site's name has."""
        around = heading.parent or heading
        return heading in self.in_banner and self.links(around.start, around.end) > 2

    def found(self) -> Iterator[Range]:
        cards = Counter(each.parent for each in self.elements if self.is_card(each))
        reached = 0
        for each in self.elements:
            if each.start < reached or self.holds_main(each):
                continue
            if self.is_boilerplate(each) or (
                cards[each] >= 3 and self.is_minor(each) and not self.is_byline(each)
            ):
                reached = each.end
            elif each.tag in GAPS and (end := self.end_of_others(each)):
                reached = end
            else:
                continue
            yield each.start, reached

    def is_boilerplate(self, element: Element) -> bool:
        tag, role, names = element.tag, element.attributes.get("role"), _names(element)
        if tag in _ROLES or role in _ROLES or (tag == "footer" and element not in self.inside):
            return True
        if _NAMED.search(names):
            is_notice = (
                self.page.text(element).lower().count("cookie") * _SHORT > self.length(element) > 2 * _SHORT
            )
            return is_notice or self.is_minor(element)
        if tag not in GAPS and tag != "a":
            return False
        links, share = self.links(element.start, element.end), self.link_share(element)
        if element not in self.inside and self.is_minor(element):
            if self.is_banner(element) and (role == "banner" or (links and (self.heading or share > 0.5))):
                return not self.is_byline(element)
            if names in ("footer", "page footer", "footer footer"):
                return True
        if share > 0.3 and _HINTED.search(f"{tag} {role} {names}"):
            return self.is_minor(element) and (links > 1 or not self.is_byline(element))
        if links >= 3 and share > 0.7:
            return not self.is_byline(element)
        if element.end - element.start > 16 or self.length(element) > _SHORT:
            return False
        text = self.page.text(element)
        return "\n" not in text and bool(_NOTICE.search(text))

    def end_of_others(self, heading: Element) -> int | None:
        """Where the section ends, if this heads a list of other pages."""
        if self.length(heading) > 80 or not (
            named := self.others.fullmatch(self.page.text(heading).rstrip(":.…"))
        ):
            return None
        if self.is_link[heading.start]:
            return heading.end
        section = heading
        while section.parent and section.parent.tag and section.end == heading.end:
            section = section.parent
        end = section.end
        if section.start < heading.start or self.holds_main(section) or not self.is_minor(section):
            level = heading.tag if heading.tag in HEADINGS else "h2"
            first = bisect_left(self.headings, heading.end, key=lambda each: each.start)
            for each in self.headings[first : first + 200]:
                if each is self.heading or (each.tag <= level and not self.is_link[each.end - 1]):
                    end = min(end, each.start)
                    break
        is_plain = any(named.groups()) and heading.tag in HEADINGS
        return end if is_plain or self.links(heading.end, min(end, heading.end + 8)) else None

    def holds_main(self, element: Element) -> bool:
        mains = filter(None, [self.heading, *self.mains])
        return any(element.start <= each.start and each.end <= element.end for each in mains)

    def is_minor(self, element: Element) -> bool:
        """Rather than a wrapper of the whole text, which may have any name."""
        prose = self.length(element) * (1 - self.link_share(element))
        rest = self.before[-1] - self.linked_before[-1] - prose
        return prose < rest or (bool(self.heading) and prose < 2 * _SHORT)

    def is_banner(self, element: Element) -> bool:
        return (
            element.tag == "header"
            or element.attributes.get("role") == "banner"
            or _names(element) == "header"
        )

    def is_byline(self, element: Element) -> bool:
        if not self.heading or self.length(element) > _BYLINE:
            return False
        return 0 <= self.before[element.start] - self.before[self.heading.end] < _BYLINE

    def is_card(self, element: Element) -> bool:
        """A few short lines, of which the first is a link."""
        if not self.is_link[element.start] or self.length(element) > _SHORT:
            return False
        return any(gap in ("\n", "\t") for gap, _ in self.page.runs[element.start + 2 : element.end : 2])

    def length(self, element: Element) -> int:
        return self.before[element.end] - self.before[element.start]

    def links(self, start: int, end: int) -> int:
        return bisect_left(self.link_starts, end) - bisect_left(self.link_starts, start)

    def link_share(self, element: Element) -> float:
        return (self.linked_before[element.end] - self.linked_before[element.start]) / self.length(element)


def _names(element: Element) -> str:
    """The words of its class, id and label."""
    if not (attributes := element.attributes):
        return ""
    names = " ".join(attributes.get(key, "") for key in ("class", "id", "aria-label", "data-testid"))
    return " ".join(_WORD.findall(names)).lower()
