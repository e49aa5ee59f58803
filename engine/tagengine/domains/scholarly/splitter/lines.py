"""A manuscript's lines, and the headings among them."""

from __future__ import annotations

import re
from typing import NamedTuple


class Line(NamedTuple):
    text: str
    """Without the space around it."""
    start: int
    end: int
    indent: int
    apart: bool
    """Whether a blank line stands before it."""


_LINE = re.compile(r"([^\r\n\f\v\u2028]*+)(?:\r\n|[\r\n\f\v\u2028]|$)")
_PAGE_NUMBER = re.compile(r"(?:[-–—] ?|page )?\d{1,3}(?: ?[-–—]| ?(?:of|/) ?\d{1,3})?", re.IGNORECASE)


def lines_of(text: str) -> list[Line]:
    """Those that are neither blank nor a page number."""
    lines: list[Line] = []
    apart = turned = False
    for match in _LINE.finditer(text):
        if not (content := match[1].strip()):
            apart = True
        elif _PAGE_NUMBER.fullmatch(content) and (apart or not lines or _may_end_page(lines[-1].text)):
            turned = True
        else:
            indent = len(match[1]) - len(match[1].lstrip())
            start = match.start() + indent
            # The blank lines around a page number may fall in mid-sentence.
            apart = apart and not (turned and lines and lines[-1].text[-1] not in ".)]0123456789")
            lines.append(Line(content, start, start + len(content), indent, apart))
            apart = turned = False
    return lines


def _may_end_page(text: str) -> bool:
    """False where the number that follows is more likely a citation's last page."""
    return not text.endswith((",", ":", "-", "–", " p.", " pp.", ")"))


def _heading(names: str, opening: str = "(?!)") -> re.Pattern[str]:
    """A line that is one of `names`, perhaps numbered or in Markdown, or that begins with `opening`."""
    before, after = r"[#*_=\s]{0,8}(?:(?:\d{1,2}|[IVX]{1,4})[.)]?\s{1,8})?", r"[#*_=:：.\s]{0,8}$"
    return re.compile(rf"{before}(?![a-z])(?i:(?:{names}){after}|{opening})")


REFERENCES = _heading(
    r"(?:(?:list of|cited|selected|supplementary|additional|notes and) )?references?(?: list"
    r"| cited| and notes)?"
    r"|r e f e r e n c e s|(?:selected )?bibliography|(?:works|literature|sources) cited|cited literature"
    r"|literature?|literatur(?:verzeichnis|a|liste)?"
    r"|quellen(?:verzeichnis)?|referenzen|literatuur|referenties"
    r"|r[ée]f[ée]rences(?: bibliographiques)?|bibliogra(?:ph|f)ie"
    r"|bibliograf[ií]a|riferimenti(?: bibliografici)?"
    r"|refer[eê]ncias(?: bibliogr[áa]ficas)?|literatura citada"
    r"|obras citadas|piśmiennictwo|referenser|referencer"
    r"|referanser|lähteet|irodalom(?:jegyzék)?|kaynak(?:lar|ça)"
    r"|daftar pustaka|tài liệu tham khảo|βιβλιογραφία"
    r"|(?:список )?л[иі]тератур[аыи]|библиография"
    r"|[参參]\s?考\s?文\s?[献獻]|引用文献|文献|참고\s?문헌|المراجع|منابع"
)

AFFILIATIONS = _heading(
    r"(?:authors?['’]?s?['’]? )?(?:affiliations?|addresses)|author (?:details|information)"
    r"|authors and affiliations|afiliaci[oó]n(?:es)?|afiliaç(?:ão|ões)|affiliazioni|作者单位"
)

BODY = _heading(
    r"introduction|background|summary|(?:table of )?contents|highlights|einleitung|introducci[oó]n|introdução"
    r"|introduzione|введение|引言",
    r"(?:abstract|key ?words|index terms|zusammenfassung"
    r"|résumé|resumen|resumo|riassunto|аннотация|摘\s?要)\b",
)

BACK_MATTER = _heading(
    r"acknowledge?ments?|funding(?: information| sources)?|(?:foot|end)?notes|tables?|figures?|abbreviations"
    r"|(?:fig(?:ure|\.)s?|tables?)(?: and tables?)? (?:legends?|captions?)"
    r"|(?:legends?|captions?)(?: \w+ figures)?"
    r"|(?:figures and tables|tables and figures)|(?:supplementa(?:ry|l)|supporting) \w+|appendices|index"
    r"|authors?['’]?s?['’]? (?:contributions?|biograph\w+)|about the authors?|biograph(?:y|ies)|disclosures?"
    r"|(?:declaration of )?(?:conflicts? of|competing) interests?"
    r"|declarations?|data availability(?: statement)?"
    r"|danksagung|remerciements|agradecimi?entos|ringraziamenti|благодарности|致\s?谢|謝辞",
    r"(?:appendix|annexe?s?|anhang|anexos?|ap[eéê]ndice|appendice|приложение|附录)(?:$|[:.]| \w{1,3}\b(?!,))"
    r"|(?:fig(?:ure|ura|\.)?|table|tabla|tabelle|tableau|abbildung) ?S?\d{1,2}(?:$|[.:| ])"
    r"|(?:acknowledge?ments?|funding)[:.] ",
)

_ANY = re.compile("|".join(each.pattern for each in (REFERENCES, AFFILIATIONS, BODY, BACK_MATTER)))


def headings(lines: list[Line]) -> list[int]:
    """Their positions. A wrapped title may leave "Introduction" on a line, but not after a full stop."""
    return [
        position
        for position, line in enumerate(lines)
        if _ANY.match(line.text)
        and (
            line.apart
            or not line.text.endswith(".")
            or (len(line.text) > 20 and lines[position - 1].text.endswith("."))
        )
    ]
