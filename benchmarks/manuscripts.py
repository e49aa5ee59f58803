"""`tag manuscript` on real papers: as plain text, and as PDFs that its models have not seen."""

from __future__ import annotations

import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from training import manuscripts
from training.manuscripts import aligned

from benchmarks.loads import TAGSTREAM
from benchmarks.pages import reference, table

FOLDS = 4
_TEXTS = {
    "reference-lists/dev.jsonl": "References in lists, F1",
    "headers/dev.jsonl": "Affiliations in headers, F1",
    "papers/dev.jsonl.gz": "Papers whose references are found, %",
}
_FIELDS = {
    "title": "Title",
    "authors": "Authors, all right and in order",
    "abstract": "Abstract",
    "affiliations": "Affiliations",
    "links": "Links from authors to affiliations",
    "references found": "References found",
    "reference fields": "Fields of references",
}


def _scored(scorer: str, *paths: Path) -> dict[str, float]:
    report = subprocess.check_output([sys.executable, reference() / "yardstick" / scorer, *paths], text=True)
    return {name: float(figure) for name, _, figure in (line.rpartition(" ") for line in report.splitlines())}


def on_text(corpus: str, folder: Path) -> float:
    gold, tagged = reference() / "corpora" / corpus, folder / "tagged.jsonl"
    tagged.write_bytes(subprocess.check_output([*TAGSTREAM, "tag", "manuscript", gold, "--format", "jsonl"]))
    [figure] = _scored("manuscript_items.py", gold, tagged).values()
    return figure


def on_pdfs(folder: Path) -> dict[str, float]:
    """Of the JATS in a folder."""
    return _scored("jats_score.py", reference() / "corpora/pdfs", folder)


def write_jats(pdfs: list[Path], folder: Path, model: object = "manuscript", *stages: Path) -> None:
    options = [each for stage in stages for each in ("--stage", stage)]
    subprocess.run(
        [*TAGSTREAM, "tag", model, *pdfs, *options, "--format", "jats", "--out", folder], check=True
    )


def _folds() -> list[list[Path]]:
    """Of about one size, with each publisher in one."""
    publishers, folds = defaultdict(list), [[] for _ in range(FOLDS)]
    for path, article in aligned.files(reference()).items():
        publishers[article.xpath("string(.//article-id[@pub-id-type='doi'])").partition("/")[0]].append(path)
    for own in sorted(publishers.values(), key=len, reverse=True):
        min(folds, key=len).extend(own)
    return folds


def measure() -> str:
    papers = dict(zip(aligned.files(reference()), manuscripts.published(reference()), strict=True))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        models = [folder / f"{task}.model" for task in manuscripts.TASKS]
        for fold in _folds():
            for path in models:
                others = [paper for pdf, paper in papers.items() if pdf not in fold]
                manuscripts.train(path.stem, reference(), others).save(path)
            write_jats(fold, folder / "jats", *models)
        f1 = on_pdfs(folder / "jats")
        rows = [["PDF", f"{title}, F1", f1[field]] for field, title in _FIELDS.items()]
        rows += (["Plain text", title, on_text(corpus, folder)] for corpus, title in _TEXTS.items())
    return table(["Input", "Measure", "Result"], rows)
