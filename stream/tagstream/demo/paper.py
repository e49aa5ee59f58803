"""An invented paper, set as a PDF in the fonts that every reader has."""

from __future__ import annotations

import textwrap

from tagengine.core.bundled import samples

TITLE = "Rest and recovery after night work: a diary study"
_AUTHORS = "Ada Moreno^1,2^, Kenji Sato^2^, Ingrid Halvorsen^3^ and Chidi Okafor^1^"
_PLACES = (
    "^1^ Department of Psychology, University of Northgate, 14 Harbour Road, Aberdeen AB24 3FX, UK",
    "^2^ School of Computer Science, Lakeshore University, Chicago, IL 60614, USA",
    "^3^ Centre for Sleep Research, Fjordside University Hospital, Bergen, Norway",
    "Correspondence: ada.moreno@northgate.example",
)
_ABSTRACT = (
    "People who work at night sleep less, but little is known about how quickly they recover. We asked 214 "
    "nurses to keep a diary for a year, and tested their memory after each run of shifts. Most needed two "
    "full nights to recover. A short rest during the shift halved that time, whatever their age."
)
_SECTIONS = {
    "1. Introduction": (
        "One worker in five is awake while the others sleep. Earlier studies have measured what this does to "
        "attention during a shift [1, 2], but few have followed the same people through their days off. We "
        "therefore asked how long recovery takes, and whether a planned rest can shorten it. The answer "
        "matters to anyone who draws up a rota, since a day off that ends too soon is of little use [3]."
    ),
    "2. Methods": (
        "Nurses from four hospitals noted when they slept and how rested they felt. On the morning after "
        "each run of shifts, and on the next three days, they took a short test of working memory [4]. We "
        "compared each score with that person's own average, and counted the nights until the two agreed."
    ),
    "3. Results": (
        "Scores fell after every run of nights, and fell further after longer runs. Those who had rested for "
        "half an hour were back to their average after one night, and the others after two. We found no "
        "difference between the hospitals, or between younger and older nurses [5, 6]."
    ),
}
_FONTS = b"/Font<</R<</Subtype/Type1/BaseFont/Times-Roman/Encoding/WinAnsiEncoding/Type/Font>>" + (
    b"/B<</Subtype/Type1/BaseFont/Times-Bold/Encoding/WinAnsiEncoding/Type/Font>>>>"
)
_REFERENCES = (
    "Duarte, F., & Weiss, H. (2015). Naps, rotas and errors on the ward. Nursing and Work, 8(2), 77–91.",
    "Tanaka, Y. (2011). The Working Night. Edinburgh: Northgate University Press.",
)


def pdf() -> bytes:
    listed = [line.partition("] ")[2] for line in samples("manuscript")[0].splitlines() if line[:1] == "["]
    lines = [_set(TITLE, 19, "B"), _set(_AUTHORS, 12, above=14), _set("", 4)]
    lines += [_set(each, 9.5) for each in _PLACES]
    lines += [_set("Abstract", 11, "B", 14), _set(_ABSTRACT, above=2)]
    lines.append(_set("Keywords: shift work; sleep; working memory; nurses", above=6))
    for heading, body in _SECTIONS.items():
        lines += [_set(heading, 11, "B", 12), _set(body, above=2)]
    lines.append(_set("References", 11, "B", 12))
    lines += [_set(f"[{n}] {each}", 9.5, above=3) for n, each in enumerate([*listed, *_REFERENCES], 1)]
    content = f"BT 62 790 Td {' '.join(lines)} ET".encode("cp1252")
    return _file(
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Resources<<%b>>>>" % _FONTS,
        b"<</Length %d>>stream\n%b\nendstream" % (len(content), content),
    )


def _set(text: str, size: float = 10.5, font: str = "R", above: float = 0) -> str:
    """A paragraph's operators. What stands between two `^` is raised."""
    operators = [f"0 {-above} Td"]
    for line in textwrap.wrap(text, int(1130 / size)) or [""]:
        operators.append(f"0 {-1.3 * size:.1f} Td")
        for n, part in enumerate(line.replace("(", r"\(").replace(")", r"\)").split("^")):
            own, rise = (0.7 * size, 0.4 * size) if n % 2 else (size, 0)
            operators.append(f"/{font} {own:.1f} Tf {rise:.1f} Ts ({part}) Tj")
    return " ".join(operators)


def _file(*objects: bytes) -> bytes:
    body, table = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, each in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%b\nendobj\n" % (number, each)
    trailer = b"trailer<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % (len(objects) + 1, len(body))
    return body + table + trailer
