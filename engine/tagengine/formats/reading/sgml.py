"""The inline tags of the classic corpora, which look like XML but need not close, nest or escape."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from dataclasses import replace

from tagengine.core.documents import Example
from tagengine.formats.reading import markup, text
from tagengine.formats.source import Source

_STRUCTURE = {"sentence", "paragraph", "s", "p", "doc", "text", "newreference"}
_TAG = re.compile(r"""<(/?)([^\W\d][\w.-]*+)(?:\s++[\w.:-]++=(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]++))*+\s*+>""")
_ESCAPE = re.compile(r"&(?:amp|lt|gt|quot|apos);")
_RECORD_NUMBER = re.compile(r"^[^\S\n]*+<NEWREFERENCE>[^<\r\n]*", re.IGNORECASE | re.MULTILINE)

# A message id on a line of its own, or the tags of running text: such a file is one document.
_MESSAGE = rb"(?:<[^\s<>@]++@[^<>\r\n]++>[ \t]*[\r\n]+[\w-]+:|(?is:.*?<(?:sentence|paragraph)>))"
OPENING = _MESSAGE + rb"|(?i:<NEWREFERENCE>)|<\w+> [^<\n]+ </\w+>\s+<\w+> "


def examples(source: Source) -> Iterator[Example]:
    if source.split is None and re.match(_MESSAGE, source.opening()):
        source = replace(source, split="none")
    passages = [
        (line, _RECORD_NUMBER.sub("", re.sub(r"\r\n?", "\n", each))) for line, each in text.passages(source)
    ]
    tags = (tag for _, each in passages for tag in _TAG.finditer(each))
    # A name that never closes and never touches a word, as in "From: <kim>", is text.
    names = _STRUCTURE | {
        tag[2].lower() for tag in tags if tag[1] or tag.string[tag.end() : tag.end() + 1].isalnum()
    }
    id = source.id if source.split == "none" else None
    return source.parse(
        lambda each: _example(each, names, id), (each for each in passages if each[1].strip())
    )


def _example(passage: str, names: set[str], id: str | None) -> Example:
    parts: list[str] = []
    tags: list[tuple[int, bool, str]] = []
    read = length = 0
    for tag in _TAG.finditer(passage):
        if tag[2].lower() in names:
            parts.append(_unescaped(passage[read : tag.start()]))
            read, length = tag.end(), length + len(parts[-1])
            tags.append((length, bool(tag[1]), tag[2].lower()))
    plain = "".join(parts) + _unescaped(passage[read:])
    found = [each for each in _paired(tags, plain) if each[2] not in _STRUCTURE]
    example = markup.example(plain, found, id)
    padded = len(found) > 1 and all(
        plain[start : start + 1] == plain[end - 1 : end] == " " for start, end, _ in found
    )
    return markup.respaced(example) if padded else example


def _paired(tags: list[tuple[int, bool, str]], plain: str) -> Iterator[markup.Bounds]:
    """A closing tag ends the latest of its name. One never closed ends at the next tag or with its line."""
    opened: dict[str, int] = {}
    unclosed = []
    for index, (position, closes, label) in enumerate(tags):
        earlier = opened.pop(label, None)
        if not closes:
            opened[label] = index
        if earlier is not None and closes:
            yield tags[earlier][0], position, label
        elif earlier is not None:
            unclosed.append(earlier)
    for index in (*unclosed, *opened.values()):
        start, _, label = tags[index]
        limit = tags[index + 1][0] if index + 1 < len(tags) else len(plain)
        yield start, start + len(plain[start:limit].partition("\n")[0]), label


def _unescaped(part: str) -> str:
    return _ESCAPE.sub(lambda escape: html.unescape(escape[0]), part)
