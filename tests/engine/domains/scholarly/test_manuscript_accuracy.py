"""Floors just under the results on real papers."""

import pytest
from benchmarks.manuscripts import on_pdfs, on_text, write_jats


@pytest.mark.parametrize(
    ("corpus", "floor"),
    [("reference-lists/dev.jsonl", 95), ("headers/dev.jsonl", 85), ("papers/dev.jsonl.gz", 90)],
)
def test_plain_text(reference, tmp_path, corpus, floor):
    assert on_text(corpus, tmp_path) >= floor


def test_pdfs(reference, tmp_path):
    """The models learned from these, so this guards the reader, the values and the writer."""
    write_jats(sorted((reference / "corpora/pdfs").glob("*.pdf")), tmp_path)
    floors = {
        "title": 97,
        "authors": 86,
        "abstract": 95,
        "affiliations": 91,
        "links": 87,
        "references found": 94.5,
        "reference fields": 94,
    }
    assert {name: f1 for name, f1 in on_pdfs(tmp_path).items() if f1 < floors.get(name, 0)} == {}
