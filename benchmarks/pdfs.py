"""PDF to JATS on one core, beside PDFium's bare text; and the memory that a thesis takes."""

from __future__ import annotations

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pypdfium2

from benchmarks.loads import ENVIRONMENT, TAGSTREAM, peak_megabytes
from benchmarks.pages import one_core, reference, table

THESIS_PAGES = 500
_BARE = """import sys, pypdfium2
for path in sys.argv[1:]:
    for page in pypdfium2.PdfDocument(path):
        page.get_textpage().get_text_range()
"""


def _seconds(command: list[object]) -> float:
    began = time.perf_counter()
    subprocess.run(command, env=ENVIRONMENT, check=True, capture_output=True)
    return time.perf_counter() - began


def _peak(command: list[object]) -> float:
    """The sum of the process's and its children's peaks, in megabytes."""
    peaks = {}
    with subprocess.Popen(command, env=ENVIRONMENT, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            try:
                children = (
                    path.read_text().split() for path in Path(f"/proc/{process.pid}/task").glob("*/children")
                )
                peaks |= {
                    id: peak_megabytes(id) for id in (process.pid, *(id for each in children for id in each))
                }
            except (OSError, StopIteration):  # one has just ended
                continue
            time.sleep(0.02)
    return sum(peaks.values())


def measure() -> str:
    pdfs, thesis = sorted((reference() / "corpora/pdfs").glob("*.pdf")), pypdfium2.PdfDocument.new()
    for path in pdfs:
        paper = pypdfium2.PdfDocument(path)
        if room := min(len(paper), THESIS_PAGES - len(thesis)):
            thesis.import_pages(paper, list(range(room)))
    rows, tag = [], [*TAGSTREAM, "tag", "manuscript", "--format", "jats"]
    with tempfile.TemporaryDirectory() as folder, one_core():
        thesis.save(joined := Path(folder) / "thesis.pdf")
        for name, files in ((f"{len(pdfs)} papers", pdfs), (f"A thesis of {THESIS_PAGES} pages", [joined])):
            commands = [sys.executable, "-c", _BARE, *files], [*tag, *files]
            bare, ours = map(min, zip(*([*map(_seconds, commands)] for _ in range(3)), strict=True))
            rows.append(
                [name, f"{bare:.1f} s", f"{ours:.1f} s", f"{ours / bare:.1f}", f"{_peak(commands[1]):.0f} MB"]
            )
    return table(["Input", "Bare text", "JATS", "Ratio", "Peak memory, all processes"], rows)
