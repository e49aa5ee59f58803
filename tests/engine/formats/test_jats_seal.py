"""Written JATS tells feedback which items were edited."""

from hypothesis import given, settings
from lxml import etree
from tests.engine.domains.scholarly.test_jats_in_place import source
from tests.engine.formats.test_writing import ARTICLE, BATCHES, dev, tagged  # noqa: F401

from tagengine.domains.scholarly.formats import jats_edits
from tagengine.domains.scholarly.formats.jats_edits import Unusable
from tagengine.domains.scholarly.formats.jats_seal import fingerprint
from tagengine.formats import WRITERS
from tagengine.formats.reading import markup


def assert_unchanged(results):
    for element in etree.fromstring(WRITERS["jats"].document(results)).iter(*jats_edits.TASKS):
        item = jats_edits.example(element)
        flag = element.get("specific-use", "").split()
        seal = [word for word in jats_edits.seal_of(element) if word != "numbered"]
        assert seal == [fingerprint(item.text, markup.bounds(item)), *flag]


@settings(max_examples=400)
@given(BATCHES)
def test_awkward_items_read_back_as_unchanged(results):
    assert_unchanged(results)


def test_real_items_read_back_as_unchanged(dev):  # noqa: F811
    for results in dev.values():
        assert_unchanged(results)


def test_only_what_was_checked_is_learned():
    doubtful = tagged(ARTICLE)
    doubtful.spans[0].confidence = 0.1
    content = WRITERS["jats"].document([tagged(ARTICLE), doubtful])

    def verdicts(content):
        return [why for _, why in jats_edits.read(source(content))]

    assert verdicts(content) == [Unusable.UNCHANGED, Unusable.FLAGGED]
    assert verdicts(content.replace(b"issue>", b"series>")) == [None, None]
    assert verdicts(content.replace(b' specific-use="doubtful"', b"")) == [Unusable.UNCHANGED, None]


def test_a_fingerprint_never_changes():
    assert fingerprint("Ng, A. 1999", [(0, 6, "author"), (7, 11, "date")]) == "bb1f4d7b"


def test_a_correction_keeps_the_number_that_became_a_label():
    result = tagged(f"12. {ARTICLE}")
    [(edit, _)] = jats_edits.read(source(WRITERS["jats"].document([result])))
    assert edit.example.text == result.document.text
    assert edit.example.spans[0].start == result.spans[0].start
