import zipfile

import pytest

from tagengine import InputError
from tagengine.core.layout import Stretch
from tagengine.formats import read_documents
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
