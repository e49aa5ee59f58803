import contextlib
import io
import random
import zipfile

import pytest

import tagengine
from tagengine import InputError
from tagengine.core.layout import Stretch
from tagengine.formats import read_documents
from tagengine.formats.reading import isolation
from tagengine.formats.reading.docx import package

W = 'xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
W = f"{W} {W.replace('xmlns', 'xmlns:w')}"
NUMBERING = """<abstractNum w:abstractNumId="0"><lvl w:ilvl="0"><start w:val="1"/><numFmt w:val="decimal"/>
<lvlText w:val="[%1]"/></lvl></abstractNum><num w:numId="4"><abstractNumId w:val="0"/></num>"""
LISTED = '<pPr><numPr><numId w:val="4"/></numPr></pPr>'
BODY = f"""
<tbl><tr><tc><p><r><rPr><vertAlign w:val="superscript"/></rPr><t>1</t></r>
<r><t>CERN</t><br/><t>Geneva</t></r>
</p></tc></tr></tbl>
<p>{LISTED}<r><fldChar w:fldCharType="begin"/><instrText>ADDIN EN.CITE</instrText></r><r><t>Berg</t><tab/></r>
<del><r><delText>1999</delText><tab/></r></del><ins><r><t>2001</t></r></ins></p>
<p><pPr><pStyle w:val="Cited"/><rPr><del/></rPr></pPr><del><r><delText>Gone</delText></r></del></p>
<p><pPr><pStyle w:val="Cited"/><tabs><tab/></tabs></pPr>
<hyperlink><r><rPr><b w:val="0"/></rPr><t>Li</t></r></hyperlink>
<r><rPr><vanish/></rPr><t>hidden</t></r></p>"""


@pytest.fixture
def paper(tmp_path):
    styles = f"""<docDefaults><rPrDefault><rPr><sz w:val="22"/></rPr></rPrDefault></docDefaults>
    <style w:styleId="Small"><basedOn w:val="Small"/><rPr><sz w:val="17"/><b/><i/></rPr></style>
    <style w:styleId="Cited"><name w:val="Bibliography"/><basedOn w:val="Small"/>{LISTED}</style>"""
    with zipfile.ZipFile(tmp_path / "paper.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in {
            "document": f"<body>{BODY}</body>",
            "numbering": NUMBERING,
            "styles": styles,
        }.items():
            archive.writestr(f"word/{name}.xml", f"<{name} {W}>{content}</{name}>")
    return tmp_path / "paper.docx"


def test_the_text_is_what_word_shows(paper):
    [whole] = read_documents([paper], "none")
    assert whole.text == "¹CERN\nGeneva\n[1]\tBerg\t2001\n[2]\tLi"
    assert [each.text for each in read_documents([paper], "lines")] == ["¹CERN\nGeneva", "Berg\t2001", "Li"]


def test_unpacking_is_bounded(paper, monkeypatch):
    monkeypatch.setattr(package, "MAX_PART_BYTES", 100)
    with pytest.raises(InputError, match="unpacks to more than 100 bytes"):
        list(read_documents([paper], "none"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"%PDF-1.7", "PDF is damaged"), (b"\xd0\xcf\x11\xe0", "save it as .docx"), (b"PK\3\4cut", "damaged")],
)
def test_other_files_are_refused(tmp_path, content, cause):
    (tmp_path / "paper").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        list(read_documents([tmp_path / "paper"], "none"))


def test_the_layout_comes_from_defaults_styles_and_direct_formatting(paper):
    [whole] = read_documents([paper], "none")
    assert whole.layout == [
        Stretch(0, 1, size=11, raised=True),
        Stretch(1, 26, size=11),
        Stretch(27, 31, size=8.5, bold=True, italic=True, role="Bibliography"),
        Stretch(31, 33, size=8.5, italic=True, role="Bibliography"),
    ]


def word_file(body, main="word/document.xml", **others):
    def relationships(targets):
        kind = "http://purl.oclc.org/ooxml/officeDocument/relationships"
        rows = (f'<Relationship Type="{kind}/{name}" Target="{path}"/>' for name, path in targets.items())
        return f"<Relationships>{''.join(rows)}</Relationships>"

    file, (folder, name) = io.BytesIO(), main.split("/")
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_rels/.rels", relationships({"officeDocument": f"/{main}"}))
        archive.writestr(main, f"<document {W}><body>{body}</body></document>")
        archive.writestr(
            f"{folder}/_rels/{name}.rels", relationships({x: f"../My%20{x}.xml" for x in others})
        )
        for kind, content in others.items():
            archive.writestr(f"my {kind}.xml", f"<{kind} {W}>{content}</{kind}>")
    return file.getvalue()


def note(kind, id, *paragraphs):
    style = f'<pPr><pStyle w:val="{kind} text"/></pPr>'
    content = "".join(f"<p>{style}<r><t>{each}</t></r></p>" for each in paragraphs)
    return f'<{kind} w:id="{id}">{content}</{kind}>'


def test_the_main_part_may_have_any_name():
    assert tagengine.read(word_file("<p><r><t>Berg</t></r></p>", "text/document2.xml")).text == "Berg"


def test_symbols():
    body = """<p><r><sym w:font="Symbol" w:char="F061"/><sym w:font="Symbol" w:char="B1"/>
    <sym w:font="Wingdings" w:char="F02A"/><sym w:font="Arial" w:char="2020"/><sym w:char="D800"/><sym/></r>
    <r><rPr><rFonts w:ascii="Symbol"/></rPr><t>m\uf0b0\uf0f1</t></r></p>"""
    assert tagengine.read(word_file(body)).text == "α±✉†μ°⟩"


def test_footnotes_follow_their_paragraph_and_endnotes_the_text():
    body = """<p><r><t>Berg</t></r><r><footnoteReference w:customMarkFollows="1" w:id="7"/><t>*</t></r>
    <r><t>, Li</t></r><del><r><footnoteReference w:id="2"/></r></del><r><footnoteReference w:id="3"/></r></p>
    <p><r><t>Sleep</t></r><r><endnoteReference w:id="3"/></r></p><p><r><t>End</t></r></p>"""
    notes = [(2, " Gone"), (3, " CERN,", "Geneva"), (7, "* Oslo")]
    footnotes = "".join(note("footnote", *each) for each in notes)
    document = tagengine.read(word_file(body, footnotes=footnotes, endnotes=note("endnote", 3, " Ng 2001")))
    assert document.text == "Berg*, Li¹\n* Oslo\n¹ CERN, Geneva\nSleepⁱ\nEnd\nⁱ Ng 2001"
    marks = [(document.text[each.start : each.end], each.role) for each in document.layout if each.raised]
    assert marks == [("*", None), ("¹", None), ("¹", "footnote text"), ("ⁱ", None), ("ⁱ", "endnote text")]


@pytest.mark.parametrize(("shape", "mark"), [("decimal", "¹⁴"), ("upperRoman", "XIV"), ("chicago", "††††")])
def test_notes_are_numbered_as_the_file_says(shape, mark):
    settings = f'<footnotePr><numFmt w:val="{shape}"/><numStart w:val="14"/></footnotePr>'
    body = '<p><r><footnoteReference w:id="1"/></r></p>'
    content = word_file(body, settings=settings, footnotes=note("footnote", 1, " Oslo"))
    assert tagengine.read(content).text == f"{mark}\n{mark} Oslo"


def test_any_damage_gives_text_or_a_cause():
    chance, content = random.Random(1), word_file(BODY, footnotes=note("footnote", 1, "Oslo"))
    for _ in range(1000):
        damaged = bytearray(content)
        damaged[chance.randrange(4, len(content))] = chance.randrange(256)
        with contextlib.suppress(InputError):
            assert "Berg" in tagengine.read(damaged).text


def test_a_large_file_is_read_within_limits(monkeypatch):
    content = word_file(f"<p><r><t>Berg</t></r></p>{'<p/>' * 20_000}{' ' * 1_000_000}")
    assert tagengine.read(content).text == "Berg" + "\n" * 20_000
    monkeypatch.setattr(isolation, "MAX_SECONDS", 0.01)
    with pytest.raises(InputError, match="seconds to read"):
        tagengine.read(content)
