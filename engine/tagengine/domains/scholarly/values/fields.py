"""A reference's fields: its spans, with what the words around them settle."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tagengine.core.documents import Span
from tagengine.domains.scholarly.values import access
from tagengine.domains.scholarly.values.genres import MEETING

_EDITORS = r"[eé]ds?|edit(?:ors?|ores|eurs?)|éditeurs?|hrs?g|hgg?|herausgeber|dirs?|coords?|orgs?|reds?|ред"
_EDITOR_CUE = re.compile(
    rf"(?i)[\s,.]{{0,4}}+[(\[]?\s?(?P<cue>{_EDITORS}|a cura di)\b(?!\.?\s(?:by|von|par)\b)"
)
_ENDS_IN_CUE = re.compile(rf"(?i:\s?[(\[](?:{_EDITORS})\.?[)\]]?|,? (?:eds|editors?|hrsg))\.?$")
_ENDINGS = (")", "]", "s.", "g.", "d.", "ds", "d", "sg", "tor", "tors")
_TITLES = ("title", "booktitle", "journal")
_BEFORE_SUBTITLE = re.compile(r"\s?[.:–—-]?\s*")
_CORE = re.compile(r"\w(?:.*\w)?", re.S)


def settled(text: str, spans: list[Span], start: int, end: int) -> list[Span]:
    """An access date gets the label `accessed`, with its ISO form, if it has one, as the span's text."""
    fields, labels = spans[:], [span.label for span in spans]
    number = -1
    for _ in range(labels.count("author")):
        number = labels.index("author", number + 1)
        if editor := _as_editor(text, spans[number], spans[number + 1] if number + 1 < len(spans) else None):
            fields[number] = editor
    has_pages = "pages" in labels
    if labels.count("title") + (not has_pages and "booktitle" in labels) > 1:
        fields = _with_subtitles(text, fields, not has_pages and "editor" not in labels)
    # Most references are to print, and have one date.
    is_print = (has_pages or "publisher" in labels) and labels.count("date") == 1 and "url" not in labels
    own = text[start:end]
    is_plain = is_print and "note" not in labels and "[" not in own and "www" not in own
    if not is_plain and (found := access.find(text, start, end)):
        titles = (span for span in fields if span.label in _TITLES)
        is_in_title = any(span.start <= found.cue < span.end for span in titles)
        if not is_in_title or len(found.iso or "") == len("yyyy-mm-dd"):
            fields = [part for span in fields for part in outside(text, span, found.cue, found.end)]
            fields.append(Span(found.start, found.end, "accessed", found.iso or ""))
            fields.sort(key=lambda span: span.start)
    return fields


def outside(text: str, span: Span, start: int, end: int) -> Iterator[Span]:
    """What is left of a span without one stretch of the text."""
    if span.end <= start or end <= span.start:
        yield span
        return
    for left, right in (span.start, start), (end, span.end):
        if core := _CORE.search(text, left, right):
            last = core.end() + text.startswith("/", core.end(), right)  # a link's own
            yield Span(core.start(), last, span.label, text[core.start() : last], span.confidence)


def _as_editor(text: str, span: Span, after: Span | None) -> Span | None:
    end = span.end
    has_room = after is None or after.start - end > 3 or after.label == "note"
    if has_room and (cue := _EDITOR_CUE.match(text, end)):
        is_sure = text[cue.start("cue") - 1] in "([" or (after and after.label == "note")
        # The word may open the title, or announce other people: "Austen, J. Ed. R. Chapman".
        if after and not is_sure and (after.start < cue.end() or after.label == "editor"):
            return None
    elif text.endswith(_ENDINGS, 0, end) and (
        cue := _ENDS_IN_CUE.search(text, max(span.start + 1, end - 15), end)
    ):
        end = cue.start()
    else:
        return None
    return Span(span.start, end, "editor", text[span.start : end], span.confidence)


def _with_subtitles(text: str, spans: list[Span], is_monograph: bool) -> list[Span]:
    joined = spans[:1]
    for span in spans[1:]:
        last = joined[-1]
        if (
            last.label == "title"
            and (span.label == "title" or (span.label == "booktitle" and is_monograph))
            and _BEFORE_SUBTITLE.fullmatch(text, last.end, span.start)
            and (span.label == "title" or not MEETING.search(text[span.start : span.end].lower()))
        ):
            joined[-1] = Span(last.start, span.end, "title", confidence=min(last.confidence, span.confidence))
        else:
            joined.append(span)
    return joined
