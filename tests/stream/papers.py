"""The bundled sample manuscript, as files."""

import base64
import io
import zipfile
from xml.sax.saxutils import escape

from reportlab.pdfgen.canvas import Canvas

from tagengine.core.bundled import samples

LINES = samples("manuscript")[0].translate(str.maketrans("¹²", "12")).splitlines()
TITLE = LINES[0]
DAMAGED = b"%PDF-1.7\n" + bytes(range(256)) * 400


def pdf(lines=LINES):
    canvas = Canvas(file := io.BytesIO(), pagesize=(900, 842), invariant=True)
    for number, line in enumerate(lines):
        canvas.setFont("Times-Roman", 10 if number else 18)
        canvas.drawString(50, 780 - 13 * (number % 55), line)
        if number % 55 == 54:
            canvas.showPage()
    canvas.save()
    return file.getvalue()


def docx(lines=LINES):
    body = "".join(f"<p><r><t>{escape(line)}</t></r></p>" for line in lines)
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(file := io.BytesIO(), "w") as package:
        package.writestr("word/document.xml", f'<document xmlns="{namespace}"><body>{body}</body></document>')
    return file.getvalue()


def message(content, id="m1"):
    return {"id": id, "task": "manuscript", "content": base64.b64encode(content).decode()}
