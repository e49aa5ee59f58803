"""Tells markup from text that only looks like it, such as "you will use <p> and <select> daily"."""

from __future__ import annotations

import html
import re

from lxml.html.defs import tags

from tagengine.core.documents import TextType

BLOCKS = (
    "address|article|aside|blockquote|body|caption|center|dd|details|dialog|div|dl|dt|fieldset|figcaption|figure"
    "|footer|form|h1|h2|h3|h4|h5|h6|header|hgroup|hr|html|legend|li|main|menu|nav|ol|p|pre|section|summary|table|tr|ul"
)
_INLINE = "a|b|i|u|em|strong|span|font|td|br"
# These hide or swallow what follows them.
_SWALLOWING = (
    "title|script|style|template|noscript|iframe|svg|canvas|select|datalist|textarea|noembed|noframes"
)
_KNOWN = (tags | set(BLOCKS.split("|")) | {"picture", "wbr", "path", "use"}) - set(_SWALLOWING.split("|"))

_PAGE = re.compile(r"(?i)<!doctype html|<html[\s>]|<\?xml\s")
_OPENS = re.compile(r"(?i)<(?:!--|[a-z][a-z\d]*+(?:\s[^<>]*+)?/?>(?!,| (?:and|or|tags?|elements?)\b))")
# Most opening tags prove nothing: plain text has <ADDRESS> placeholders.
_SIGN = re.compile(rf"(?i)<(?:br|p|li)(?: ?/?| [^<>=]*+=[^<>]*+)>|</(?:{BLOCKS}|{_INLINE})>|<!doctype html>")
_MENTION = re.compile(
    r"""`[^`\n<]{0,80}+<[^`\n]{1,200}+`"""
    r"""|(?<=[ ("'“‘/,])(?:<[!/]?[A-Za-z][\w ]{0,20}+/?>)++"""
    r"""(?:(?=[,.;:)"'”’/?]|s\b| [a-z&(]| <[a-z]++>[ ,.])|(?<!br>)(?<!/>)(?<!/p>)(?=\r?\n|\Z))"""
    r"""|(?<=[-*•] )<[a-z]++>(?= )|(?<![^\n])<[a-z]++>(?=,| (?:and|or|tags?|elements?)\b)"""
)
_BLOCK = re.compile(rf"(?i)</?(?:{BLOCKS})[\s/>]")
_UNUSUAL = re.compile(rf"(?i)<(?!(?:p|li|ul|div|{_INLINE})[\s/>])(!--|[a-z][^\s<>/]*+)")
_UNFINISHED = re.compile(r"<(?=[A-Za-z][^<>=]*+(?:<|\Z))")  # "if a<b then"
_CLOSING = re.compile(r"</([^\s<>]++)")


def source(text: str, type: TextType | None) -> str | None:
    """The text as HTML in which all that is not markup is escaped, or None if it is plain."""
    if type == "plain":
        return None
    text = text.lstrip("\ufeff")
    if "<" not in text:
        if "&lt;" in text and (type or text.lstrip().startswith("&lt;") or text.count("&lt;/p&gt;") > 1):
            # Escaped whole, as some APIs do.
            return source(html.unescape(text), type) if "&gt;" in text else type and text
        return type and text
    opening = text.lstrip()
    if _PAGE.match(opening):
        return _with_strays_escaped(text, is_page=True)
    if type or (
        _OPENS.match(opening) and (_SIGN.search(text) or "</script>" in text) and not _is_about_a_tag(opening)
    ):
        return _with_strays_escaped(text)
    text, mentions = _MENTION.subn(lambda mention: mention[0].replace("<", "&lt;"), text)
    signs = len(_SIGN.findall(text))
    return _with_strays_escaped(text, is_prose=not _BLOCK.search(text)) if signs > mentions else None


def _is_about_a_tag(text: str) -> bool:
    return "</" not in text and bool(re.match(r"<[a-z]++> [a-z]", text))


def keeps_lines(source: str) -> bool:
    """Whether its own line breaks are its layout, as in Markdown with a few tags."""
    if source.lstrip().startswith("<"):
        return not _BLOCK.search(source)
    return len(_BLOCK.findall(source)) <= source.count("\n")


def _with_strays_escaped(text: str, is_page: bool = False, is_prose: bool = False) -> str:
    """A stray is never closed, and is no tag at all or would swallow the rest."""
    text = _UNFINISHED.sub("&lt;", text)
    if not _UNUSUAL.search(text):
        return text
    closed = {each[1].lower(): each.start() for each in _CLOSING.finditer(text)} | {"!--": text.rfind("-->")}

    def escaped(tag: re.Match[str]) -> str:
        name = tag[1].lower()
        has_attributes = text[tag.end() : tag.end() + 1] != ">"
        is_closed = closed.get(name, -1) > tag.start() and not (is_prose and name in _SWALLOWING.split("|"))
        is_tag = (is_page and has_attributes) or (":" in name and name.replace(":", "").isalpha())
        return tag[0] if name in _KNOWN or is_closed or is_tag else f"&lt;{tag[1]}"

    return _UNUSUAL.sub(escaped, text)
