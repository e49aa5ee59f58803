"""The bundled sample manuscript, as files."""

import base64
import io
import zipfile
from xml.sax.saxutils import escape

from tests import pdfs

from tagengine.core.bundled import samples

LINES = samples("manuscript")[0].translate(str.maketrans("¹²", "12")).splitlines()
DAMAGED = b"%PDF-1.7\n" + bytes(range(256)) * 400


def pdf(lines=LINES):
    title, *rest = lines
    pages = [pdfs.column(rest[start : start + 60], 40, 60, 11, size=8) for start in range(0, len(rest), 60)]
    return pdfs.pdf([pdfs.text(title, 40, 40, 16), *pages[0]], *pages[1:])


def docx(lines=LINES):
    body = "".join(f"<p><r><t>{escape(line)}</t></r></p>" for line in lines)
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(file := io.BytesIO(), "w") as package:
        package.writestr("word/document.xml", f'<document xmlns="{namespace}"><body>{body}</body></document>')
    return file.getvalue()


def message(content, id="m1"):
    return {"id": id, "task": "manuscript", "content": base64.b64encode(content).decode()}
