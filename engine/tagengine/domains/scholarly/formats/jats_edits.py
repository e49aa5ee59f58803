"""What a person did to a JATS file since it was tagged, and so what may be learned from it."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from dataclasses import replace
from enum import Enum
from itertools import islice

from lxml import etree

from tagengine.core import bundled
from tagengine.core.documents import Example, shifted
from tagengine.domains.scholarly.formats import jats, jats_reading
from tagengine.domains.scholarly.formats.jats_cells import ASIDES
from tagengine.domains.scholarly.formats.jats_seal import NUMBERED, SEAL, fingerprint
from tagengine.formats.reading import markup, safe_xml
from tagengine.formats.reading.readers import Edit
from tagengine.formats.source import Source
from tagengine.pipeline import steps

TASKS = {"mixed-citation": "citations", "aff": "affiliations"}

[(FLAG_ATTRIBUTE, FLAG)] = jats.DOUBTFUL.items()

_ARTICLES = ("{*}article", "{*}sub-article")
# Untagged items often have these already.
_INCIDENTAL = {"marker", "url", "doi", "pubnum"}


class Unusable(Enum):
    UNCHANGED = "unchanged, and so perhaps never checked"
    FLAGGED = f'unchanged and still flagged; correct it, or remove {FLAG_ATTRIBUTE}="{FLAG}" if it is right'
    UNTAGGED = "it has no tagged fields"
    PARTLY_TAGGED = "it was not tagged by tagstream, and too little of it is tagged"
    NO_TEXT = "only <mixed-citation> keeps a reference's running text"


def edits(source: Source, task: str | None, unchanged: bool) -> Iterator[Edit | str]:
    """The items of one task, or of both, that a person has checked; and why the others are left."""
    found = [(edit, why) for edit, why in read(source) if task not in TASKS.values() or task == edit.task]
    if not found:
        source.reject(1, f"this JATS has no <mixed-citation> or <aff>{f' for {task}' if task else ''}")
    for edit, why in found:
        if why is None or (unchanged and why is Unusable.UNCHANGED):
            yield edit
        elif why is not Unusable.UNCHANGED:
            yield str(source.error(edit.line, f"not learned from {edit.name}: {why.value}"))
    if not unchanged and (count := sum(why is Unusable.UNCHANGED for _, why in found)):
        cause = f"{Unusable.UNCHANGED.value}. Give --unchanged if they were."
        yield f"{source.name}: not learned from {count:,} item{'s' * (count != 1)}: {cause}"


def read(source: Source) -> Iterator[tuple[Edit, Unusable | None]]:
    """Every reference and affiliation. Ids hold the article's own, and survive renumbering."""
    root = safe_xml.parse(source)
    elements = list(root.iter(*(f"{{*}}{name}" for name in TASKS)))
    tasks = {element: bundled.find(task) for element, task in TASKS.items()}
    found = [(tasks[markup.name(element)], example(element)) for element in elements]
    ids, article = steps.ids((task, each.text) for task, each in found), _article_id(root)
    own = {
        part: (id.text or "")
        for id in root.iterfind(f".//{{*}}article-id[@assigning-authority='{SEAL}']")
        for part in islice(id.iterancestors(*_ARTICLES), 1)
    }
    for element, (task, each), id in zip(elements, found, ids, strict=True):
        part = next(element.iterancestors(*_ARTICLES), root)
        each.id = f"{'' if part in own else article}#{id}".removeprefix("#")
        inner = part.get("id") if markup.name(part) == "sub-article" else None
        manuscript = own.get(part) or article or inner or source.id
        edit = Edit(markup.line(element), _name(element), task.name, _with_label(element, each), manuscript)
        yield edit, _unusable(element, each)
    for element in root.iter("{*}element-citation", "{*}nlm-citation"):
        if not jats_reading.has_mixed_twin(element):
            yield (
                Edit(markup.line(element), _name(element), "citations", Example("", []), None),
                Unusable.NO_TEXT,
            )


def _article_id(root: etree._Element) -> str:
    found = root.findtext(".//{*}article-id[@pub-id-type='doi']") or root.findtext(".//{*}article-id")
    return (found or "").strip()


def example(element: etree._Element) -> Example:
    """The item as the model sees it: on one line, and without what only points elsewhere."""
    element, is_aff = copy.deepcopy(element), markup.name(element) == "aff"
    for each in list(element.iterdescendants("*")):
        name = markup.name(each)
        if name in ASIDES or name == "break" or (name == "label" and not is_aff):
            each.text, each[:] = None, []
        if name == "break" or (is_aff and name in ("label", "sup")):
            each.tail = f" {each.tail or ''}"
    return markup.respaced(jats_reading.example(element))


def _with_label(element: etree._Element, item: Example) -> Example:
    """A correction must be of the very text that was tagged."""
    label = "".join(element.xpath("preceding-sibling::*[local-name() = 'label']//text()")).strip()  # type: ignore[arg-type]
    if not (label and NUMBERED in seal_of(element)):
        return item
    return replace(item, text=f"{label} {item.text}", spans=shifted(item.spans, len(label) + 1))


def is_tagged(item: Example) -> bool:
    return any(span.label not in _INCIDENTAL for span in item.spans)


def seal_of(element: etree._Element) -> list[str]:
    seals = (
        each for each in element.iter(etree.ProcessingInstruction) if getattr(each, "target", "") == SEAL
    )
    return [word for seal in seals for word in (seal.text or "").split()]


def _unusable(element: etree._Element, item: Example) -> Unusable | None:
    seal, flagged = seal_of(element), FLAG in element.get(FLAG_ATTRIBUTE, "").split()
    if not is_tagged(item):
        return Unusable.UNTAGGED
    if seal and fingerprint(item.text, markup.bounds(item)) not in seal:
        return None
    if flagged:
        return Unusable.FLAGGED
    if seal:
        return None if FLAG in seal else Unusable.UNCHANGED
    # Publishers often tag only the country, or put a whole address in one <addr-line>.
    fields = [span for span in item.spans if span.label != "street"]
    return Unusable.PARTLY_TAGGED if 3 * sum(len(span.text) for span in fields) < len(item.text) else None


def _name(element: etree._Element) -> str:
    ref = next(element.iterancestors("{*}ref"), element)
    return f"{markup.name(element)} {element.get('id') or ref.get('id') or ''}".strip()
