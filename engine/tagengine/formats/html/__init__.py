"""The text that a browser would show for an HTML page or fragment."""

from __future__ import annotations

from dataclasses import replace

from tagengine.core.documents import Document
from tagengine.core.layout import joined
from tagengine.formats.html import boilerplate, embedded, markup
from tagengine.formats.html.elements import Page
from tagengine.formats.source import within_limit
from tagengine.values import Kind

_ANY_KIND = Kind()


def visible(document: Document, kind: Kind = _ANY_KIND) -> Document:
    """With each block as a line, and a layout. A document that is not HTML comes back as it is."""
    # A text with a layout has been read already, from a file or a page.
    type = document.type or ("plain" if document.layout else None)
    if (source := markup.source(document.text, type)) is None:
        return document
    page = Page(source)
    if boilerplate.SIGN.search(source):
        boilerplate.mark(page, kind.plural)
    items = embedded.items(page) if "itemscope" in source or "+json" in source else ()
    text, layout = joined(page.runs)
    shown = replace(document, text=text, layout=layout, type="plain", embedded=items)
    if items and (body := kind.embedded_text(shown)):
        runs = Page(markup.source(body, "html") or "").runs
        # A page that a script fills in has its text in the data alone.
        if 2 * len(boilerplate.legible(shown).split()) < sum(len(words.split()) for words, _ in runs):
            text, shown.layout = joined([*page.runs, ("\n" * bool(page.runs), None), *runs])
            shown.text = within_limit(text)
    return shown
