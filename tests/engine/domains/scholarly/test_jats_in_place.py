import io
import random
from xml.sax.saxutils import escape

import pytest
from lxml import etree

from tagengine.domains.scholarly.formats import jats_edits, jats_in_place
from tagengine.domains.scholarly.formats.jats_edits import Unusable
from tagengine.formats import read_examples
from tagengine.formats.reading import safe_xml
from tagengine.formats.source import Source
from tagengine.pipeline.loading import load_pipeline

HEAD = """<?xml version='1.0' encoding='{}'?>\r
<!DOCTYPE article PUBLIC "-//NLM//DTD JATS (Z39.96) Journal Publishing DTD v1.3 20210610//EN" "JATS.dtd">
<!-- <aff>not one</aff> --><article xmlns:xlink="http://www.w3.org/1999/xlink"  dtd-version='1.3'><front>
<journal-meta><journal-id>Tid&eacute;s</journal-id><issn></issn></journal-meta><article-meta>
<article-id pub-id-type="doi">10.1/a</article-id>
<title-group><article-title>É&#x2013;</article-title></title-group>"""
AFF = """<label>a</label>Department of Physics, <italic>Fudan University</italic>,
Shanghai, China<xref rid='r0'>*</xref>"""
CITATION = """<label>1</label>Berg A, Okafor C, <italic>et al.</italic> Tides &amp; <italic id="i">fjords. Mar
   Biol</italic> 2001; <bold>12</bold>:1&ndash;9.<!-- ask -->"""
DONE = "<source>Nature</source> <year>2001</year>, untouched"


def article(affs=(AFF,), citations=(CITATION, DONE), encoding="UTF-8"):
    front = "".join(f'<aff id="a{n}">{each}</aff>' for n, each in enumerate(affs))
    back = "".join(
        f'<ref id="r{n}"><mixed-citation>{each}</mixed-citation></ref>\n' for n, each in enumerate(citations)
    )
    whole = f"{front}</article-meta></front><back><ref-list>{back}</ref-list></back></article>"
    return (HEAD.format(encoding) + whole).encode(encoding)


def source(content):
    return Source("a.xml", io.BufferedReader(io.BytesIO(content)), None)


def tagged(content, task="manuscript"):
    return jats_in_place.tag(source(content), load_pipeline(task))[0]


def styled(content):
    """Each character with the styles that it stands in."""
    return [
        (
            character,
            {each.tag for each in owner.xpath("ancestor-or-self::*")} & {"italic", "bold", "sup", "sc"},
        )
        for text in safe_xml.parse(source(content)).xpath("//text()")
        for owner in [text.getparent().getparent() if text.is_tail else text.getparent()]
        for character in text
    ]


@pytest.mark.parametrize("encoding", ["UTF-8", "ISO-8859-1", "UTF-16"])
def test_everything_else_is_kept(encoding):
    before = article(encoding=encoding)
    after = tagged(before)
    text = after.decode(encoding)
    assert text.startswith(HEAD.format(encoding)) and styled(after) == styled(before)
    for kept in (
        f"<mixed-citation>{DONE}<",
        "<!-- ask -->",
        "<xref rid='r0'>*</xref>",
        "&ndash;",
        "<label>a</label>",
    ):
        assert kept in text
    assert "<surname>Okafor</surname>" in text and '<country country="CN">China</country>' in text
    assert tagged(after) == after


def test_fields_in_italics_or_bold_are_read_back():
    aff, citation, _ = (edit.example for edit, _ in jats_edits.read(source(tagged(article()))))
    assert ("institution", "Fudan University") in [(span.label, span.text) for span in aff.spans]
    fields = {span.label: span.text for span in citation.spans}
    assert (fields["volume"], fields["journal"]) == ("12", "Mar Biol")
    assert fields["author"].startswith("Berg A, Okafor C, et al")


def test_one_task_leaves_the_other_alone():
    assert AFF.encode() in tagged(article(), "citations") and CITATION.encode() in tagged(
        article(), "affiliations"
    )


def test_valid_wherever_styles_fall(reference):
    chance = random.Random(0)

    def restyled(text):
        start, end = sorted(chance.choices(range(len(text) + 1), k=2))
        style = chance.choice(["italic", "bold", "sup", "sc"])
        return f"{escape(text[:start])}<{style}>{escape(text[start:end])}</{style}>{escape(text[end:])}"

    affs, citations = (
        [restyled(each.text) for each in read_examples([reference / f"corpora/{task}/dev.jsonl"])][:300]
        for task in ("affiliations", "citations")
    )
    before = article([AFF, *affs], [CITATION, *citations])
    after = tagged(before)
    etree.DTD(reference / "jats/JATS-journalpublishing1-3.dtd").assertValid(safe_xml.parse(source(after)))
    assert styled(after) == styled(before) and b'specific-use="doubtful"' in after
    assert all(why for _, why in jats_edits.read(source(after)))


def test_what_counts_as_checked(monkeypatch):
    def verdict(content):
        return [why for _, why in jats_edits.read(source(content))]

    before = article([AFF], ())
    monkeypatch.setattr("tagengine.domains.scholarly.formats.jats.DOUBTFUL_BELOW", 0)
    sure = tagged(before)
    monkeypatch.setattr("tagengine.domains.scholarly.formats.jats.DOUBTFUL_BELOW", 2)
    flagged = tagged(before)
    assert verdict(before) == [Unusable.UNTAGGED]
    assert verdict(sure) == verdict(sure.replace(b" ", b"\n  ")) == [Unusable.UNCHANGED]
    assert verdict(flagged) == [Unusable.FLAGGED]
    assert verdict(flagged.replace(b' specific-use="doubtful"', b"")) == [None]
    assert (
        verdict(flagged.replace(b"city>", b"state>")) == verdict(sure.replace(b"city>", b"state>")) == [None]
    )
    assert verdict(article([f"{AFF} <country>China</country>"], ())) == [Unusable.PARTLY_TAGGED]


def test_ids_are_the_articles_own_and_survive_renumbering():
    def ids(content):
        return {edit.example.id for edit, _ in jats_edits.read(source(content))}

    assert ids(article()) == ids(article(citations=(DONE, CITATION.replace(">1<", ">2<"))))
    assert not ids(article()) & ids(article().replace(b"10.1/a", b"10.1/b"))
