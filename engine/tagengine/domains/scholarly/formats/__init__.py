"""JATS, TEI, CSL, BibTeX, RIS and AnyStyle."""

from importlib import import_module
from typing import cast

from tagengine.domains.scholarly.formats import (
    anystyle,
    bibtex,
    csl,
    jats,
    jats_element,
    jats_reading,
    ris,
    tei,
    tei_article,
    tei_reading,
)
from tagengine.formats.reading.readers import PROLOG, InPlace, Reader
from tagengine.formats.writing.output import Writer

_JATS_ROOT = (
    rb"<(?:ref-list|ref|mixed-citation|element-citation|aff|contrib-group|article-meta|front|front-stub|back|book-part)[\s>]"
    # HTML has articles too.
    rb"|<(?:article|book)(?:\s[^>]*?(?:dtd-version|article-type|xmlns:xlink)|[\s>].*?<(?:front|back|ref-list|aff)[\s/>])"
)

READERS = {
    "jats": Reader(
        jats_reading.examples,
        PROLOG + rb"(?:%s)" % _JATS_ROOT,
        (".nxml", ".jats"),
        in_place=lambda: cast(InPlace, import_module(f"{__name__}.jats_in_place")),
    ),
    "tei": Reader(tei_reading.examples, PROLOG + rb"<(?:TEI|tei|teiCorpus|listBibl)[\s>]", (".tei",)),
    "anystyle": Reader(anystyle.examples, PROLOG + rb"<dataset[\s>]"),
}
WRITERS = {
    writer.name: writer
    for writer in (
        Writer("jats", "application/xml", jats.records, jats.FRAMES),
        Writer("jats-element", "application/xml", jats_element.records, jats.FRAMES),
        Writer("tei", "application/xml", tei_article.records, tei_article.FRAMES),
        Writer("tei-inline", "application/xml", tei.inline_records, tei.INLINE_FRAMES),
        Writer("csl", "application/vnd.citationstyles.csl+json", csl.records, csl.FRAMES, ",\n"),
        Writer("bibtex", "application/x-bibtex", bibtex.records, bibtex.FRAMES, "\n"),
        Writer("ris", "application/x-research-info-systems", ris.records, ris.FRAMES, "\n"),
    )
}
