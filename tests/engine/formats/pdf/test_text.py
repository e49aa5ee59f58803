import io
import re
import unicodedata

import pypdfium2
import pytest
from lxml import etree
from tests.pdfs import by_hand, column, link, pdf, text, width

import tagengine
from tagengine.core.layout import Stretch
from tagengine.formats import read_documents

WORDS = re.findall(r"\w+", "alpha bravo charlie delta echo foxtrot golf hotel india juliet kilo lima")
LEFT = [f"The left column goes on with the word {word} here" for word in WORDS]
RIGHT = [f"The right column goes on with the word {word} here" for word in WORDS]
ORCID = "https://orcid.org/0000-0002-1825-0097"


def lines(*pages):
    return tagengine.read(pdf(*pages)).text.split("\n")


def looks(document, name):
    return [document.text[each.start : each.end] for each in document.layout if getattr(each, name)]


def test_the_layout_has_a_stretch_for_each_look_of_each_line():
    title = text("Sleep", 60, 80, size=1, scale=20, font="Times-Bold")
    document = tagengine.read(pdf([title, text("Li^1,2^, Berg^*^")], [text("^a^Oslo", font="Times-Italic")]))
    assert document.text == "Sleep\nLi¹,², Berg*\nᵃOslo"
    right = round((60 + width("Sleep", 20, "Times-Bold")) / 600, 2)
    assert document.layout[0] == Stretch(
        0, 5, 1, pytest.approx((0.1, 0.08, right, 0.105), abs=0.005), 20, True
    )
    assert looks(document, "raised") == ["¹,²", "*", "ᵃ"]
    assert looks(document, "italic") == ["ᵃ", "Oslo"]
    assert [each.page for each in document.layout] == [1, 1, 1, 1, 1, 2, 2]


@pytest.mark.parametrize("order", ["in turn", "right first", "row by row", "from the bottom"])
def test_columns_are_read_in_turn_however_they_are_drawn(order):
    short = [*LEFT[:5], "It ends.", *LEFT[6:]]
    left, right = column(short, 60, 200), column(RIGHT, 310, 200)
    body = {
        "in turn": left + right,
        "right first": right + left,
        "row by row": [each for pair in zip(left, right, strict=True) for each in pair],
        "from the bottom": (left + right)[::-1],
    }[order]
    title = "A title that is wide enough to stand over both columns"
    page = [
        text("7", 60, 770),
        text("1 A footnote.", 60, 680, 8),
        *body,
        text(title, 100, 150, 18),
        text("Head", 500, 40),
    ]
    read = lines(page)
    assert [each for each in read if each != "1 A footnote."] == ["Head", title, *short, *RIGHT, "7"]
    assert read.index("1 A footnote.") > read.index(LEFT[-1])


def test_a_table_is_read_by_rows():
    rows = [(word, str(len(word)), "yes") for word in WORDS]
    page = [
        text(cell, 72 + 120 * x, 200 + 12 * y) for y, row in enumerate(rows) for x, cell in enumerate(row)
    ]
    assert lines(page) == [" ".join(row) for row in rows]


def test_turned_text_stays_out_of_the_lines():
    body = column(LEFT)
    page = [
        *body[:3],
        text("arXiv:2101.00001", 40, 200, angle=90),
        text("For review", 80, 220, 40, angle=45),
        *body[3:],
    ]
    assert lines(page) == [*LEFT, "arXiv:2101.00001", "For review"]


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_page_that_is_shown_turned(angle):
    def turn(canvas):
        canvas.translate(300, 400)
        canvas.rotate(angle)
        canvas.translate(-300, -400)
        for draw in column(LEFT, 200, 300):
            canvas.saveState(), draw(canvas), canvas.restoreState()

    turned, file = pypdfium2.PdfDocument(pdf([turn])), io.BytesIO()
    turned[0].set_rotation(angle)
    turned.save(file)
    document = tagengine.read(file.getvalue())
    assert document.text.split("\n") == LEFT
    corner = (200 / 600, 292 / 800) if angle == 180 else (300 / 800, 192 / 600)
    assert document.layout[0].box[:2] == pytest.approx(corner, abs=0.001)


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (column(["a hyphen-", "ated word"]), "a hyphen-\nated word"),
        ([text("Muller"), text("¨", 72 + width("M") + 0.8)], "Müller"),
        ([text("¨", 72.8 + width("M")), text("Muller")], "Müller"),
        ([text("Mu¨ller, M¨uller, Pe´rez, O´Brien")], "Müller, Müller, Pérez, O´Brien"),
        ([text("Twice"), *column(LEFT[:6], y=112), text("Twice", 72.3)], "\n".join(["Twice", *LEFT[:6]])),
        ([text("REFERENCES AND NOTES", charSpace=3)], "REFERENCES AND NOTES"),
        ([text("T", y=112, size=28), *column(["he sun", "rose"], 90)], "The sun\nrose"),
        ([*column(["he sun", "rose"], 90), text("T", y=112, size=28)], "The sun\nrose"),
        ([*column(["Berg", "Oslo"]), text("1", 72 + width("Berg"), 96, 7)], "Berg¹\nOslo"),
        ([text("Shown"), text("Off the page", 700)], "Shown"),
    ],
)
def test_characters(page, expected):
    assert lines(page) == expected.split("\n")


def test_an_orcid_icon_is_written_out_unless_the_id_is_printed():
    icon = 72 + width("Berg") + 1
    document = tagengine.read(pdf([text("Berg"), text(", Li", icon + 9), link(ORCID, icon, 100)]))
    assert (document.text, looks(document, "role")) == (f"Berg {ORCID}, Li", [ORCID])
    assert lines([text(ORCID), link(ORCID, 72, 100)]) == [ORCID]


@pytest.mark.parametrize("x", [30, 560])
@pytest.mark.parametrize("every", [1, 5])
@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize("apart", [False, True])
def test_line_numbers_are_dropped(x, every, restart, apart):
    body = [*LEFT, *(f"{number} Berg A. Sleep. Nature {2000 + number}" for number in range(1, 13))]
    pages = []
    for first in (1, 1 if restart else 25):
        rows = [
            (
                text(str(number), x, 100 + 24 * row, 8) if number % every == 0 else text(""),
                text(line, 72, 100 + 24 * row),
            )
            for row, (number, line) in enumerate(enumerate(body, first))
        ]
        pages.append([each for group in (zip(*rows, strict=True) if apart else rows) for each in group])
    assert lines(*pages) == body * 2


def test_line_numbers_are_dropped_despite_a_cover_and_mirrored_margins():
    numbers = [str(number) for number in range(1, 13)]
    odd, even = ([*column(numbers, x, step=24), *column(LEFT, x + 30, step=24)] for x in (40, 90))
    assert lines(column(RIGHT[:5], 20), odd, even) == RIGHT[:5] + LEFT * 2


def test_each_column_may_have_its_line_numbers():
    numbers = [str(number) for number in range(1, 25)]
    left, right = column(numbers[:12], 30) + column(LEFT, 60), column(numbers[12:], 560, 105)
    assert lines(left + right + column(RIGHT, 310, 105)) == LEFT + RIGHT


@pytest.mark.parametrize("wrapped", [False, True])
def test_the_numbers_of_a_list_are_kept(wrapped):
    entries, expected = [], []
    for number, line in enumerate(LEFT * 2, 1):
        entries += [
            text(str(number), 72, 70 + 26 * number),
            *column([line, "and on"][: 1 + wrapped], 95, 70 + 26 * number),
        ]
        expected += [f"{number} {line}", "and on"][: 1 + wrapped]
    assert lines(column(RIGHT), entries) == RIGHT + expected
    assert lines([text("References", y=70), *entries]) == ["References", *expected]


def test_ligatures_are_expanded():
    font = b"/Subtype/Type1/BaseFont/Helvetica/Encoding<</Differences[1/fi/fl]>>"
    assert tagengine.read(by_hand(b"BT/F 9 Tf 72 700 Td(\1rst \2ow)Tj ET", font)).text == "first flow"


@pytest.mark.parametrize("name", [b"/a%d", b"/#23%02X"])
def test_an_old_tex_file_has_bitmap_fonts_with_no_table_of_characters(name):
    names = [name % code for code in range(128)]
    font = b"/Subtype/Type3/FontMatrix[.01 0 0 .01 0 0]/FontBBox[0 0 50 80]/FirstChar 0/LastChar 127"
    font += b"/Widths[%b]/Encoding<</Differences[0%b]>>" % (b"50 " * 128, b"".join(names))
    font += b"/CharProcs<<%b>>" % b"".join(each + b" 5 0 R" for each in names)
    content = by_hand(b"BT/F 9 Tf 72 700 Td[(A)-400(signi\14cant)-400(e\13ect)]TJ ET", font)
    assert tagengine.read(content).text == "A significant effect"


FULL = "Berg A, Li B. A title that is long enough to fill the line from the left margin to the right"


@pytest.mark.parametrize(
    ("split", "page", "expected"),
    [
        ("lines", column([f"{FULL}.", f"{FULL}.", "Li B. 2001"]), [1, 1, 1]),
        ("lines", column([FULL, "one. 2001.", "Li B. 2001", "Ng C. 2002"]), [2, 1, 1]),
        ("lines", column([f"[1] {FULL}.", "Nature.", f"[2] {FULL}", "[3] Li."]), [2, 1, 1]),
        ("lines", [text(f"{FULL}."), *column([f"{FULL}.", FULL], 90, 112), text(FULL, y=136)], [3, 1]),
        ("paragraphs", [*column([f"{FULL}.", FULL]), *column([FULL, "The end."], y=136)], [2, 2]),
        ("paragraphs", [text(FULL, 90), text(FULL, y=112), text(FULL, 90, 124), text("End.", y=136)], [2, 2]),
    ],
)
def test_a_task_of_lines_or_paragraphs_gets_wrapped_lines_together(tmp_path, split, page, expected):
    (tmp_path / "list").write_bytes(pdf(page))
    documents = list(read_documents([tmp_path / "list"], split))
    assert [len(each.text.split("\n")) for each in documents] == expected
    assert all(each.layout[-1].end == len(each.text) for each in documents)


def test_a_wide_header_does_not_make_the_lines_below_it_look_short(tmp_path):
    (tmp_path / "list").write_bytes(pdf([text(f"{FULL} margin", y=40, size=12), *column(LEFT)]))
    assert [each.text for each in read_documents([tmp_path / "list"], "paragraphs")][1:] == ["\n".join(LEFT)]


def letters(words):
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", words).lower())


def test_published_papers_hold_what_their_jats_holds(reference):
    found = []
    for path in sorted((reference / "corpora/pdfs").glob("*.pdf"))[::4]:
        document = tagengine.read(path)
        assert not re.search(r"[\x00-\x09\x0b-\x1f\ufffe\ufb00-\ufb06]|\n\n| \n|\n ", document.text)
        assert "".join("".join(looks(document, "page")).split(" ")) == "".join(document.text.split())
        whole = letters(document.text)
        titles = etree.parse(path.with_suffix(".xml")).iter("article-title")
        found += [letters("".join(each.itertext())) in whole for each in titles]
    assert sum(found) > 0.98 * len(found) > 500
