"""Makes PDFs. A page is a list of things to draw, in the order of drawing; `y` is measured from the top."""

import io

from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas

WIDTH, HEIGHT = 600, 800
FONT = "Times-Roman"


def pdf(*pages, **options):
    """The options are those of reportlab's canvas, such as `encrypt`."""
    file = io.BytesIO()
    canvas = Canvas(file, (WIDTH, HEIGHT), invariant=True, **options)
    for page in pages:
        for draw in page:
            canvas.saveState()
            draw(canvas)
            canvas.restoreState()
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def width(words, size=10, font=FONT):
    return stringWidth(words, font, size)


def text(words, x=72, y=100, size=10, font=FONT, angle=0, scale=1, **options):
    """What stands between two `^` is raised."""

    def draw(canvas):
        canvas.translate(x, HEIGHT - y)
        canvas.rotate(angle)
        canvas.scale(scale, scale)
        left = 0
        for index, part in enumerate(words.split("^")):
            own, rise = (0.7 * size, 0.4 * size) if index % 2 else (size, 0)
            canvas.setFont(font, own)
            canvas.drawString(left, rise, part, **options)
            left += width(part, own, font)

    return draw


def column(lines, x=72, y=100, step=12, **look):
    return [text(line, x, y + step * index, **look) for index, line in enumerate(lines)]


def link(address, x, y, side=8):
    return lambda canvas: canvas.linkURL(address, (x, HEIGHT - y, x + side, HEIGHT - y + side))


def picture(x=0, y=0, across=WIDTH, down=HEIGHT):
    image = ImageReader(Image.new("L", (8, 8), 200))
    return lambda canvas: canvas.drawImage(image, x, HEIGHT - y - down, across, down)


def by_hand(content, font=b"/Subtype/Type1/BaseFont/Helvetica", filters=b""):
    """One page with this content stream, in which `/F` is the font. Object 5 draws a glyph."""
    return b"""%%PDF-1.4
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/MediaBox[0 0 600 800]/Contents 4 0 R/Resources<</Font<</F<</Type/Font%b>>>>>>>>endobj
4 0 obj<</Length %d%b>>stream
%b
endstream endobj
5 0 obj<</Length 32>>stream
50 0 0 0 50 80 d1 0 0 50 80 re f
endstream endobj
trailer<</Root 1 0 R>>""" % (font, len(content), filters, content)
