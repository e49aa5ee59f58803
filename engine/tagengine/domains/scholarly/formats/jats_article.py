"""A manuscript as a JATS article, around its affiliations and references."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from tagengine.core.results import Result
from tagengine.domains.scholarly.formats.jats_seal import SEAL
from tagengine.domains.scholarly.values.manuscripts import Author, Manuscript
from tagengine.domains.scholarly.values.names import Name
from tagengine.formats.inline import escape
from tagengine.formats.writing.marks import element, leaf, lines
from tagengine.formats.writing.output import Frame
from tagengine.values import interpreted

OWN_ID = {"pub-id-type": "other", "assigning-authority": SEAL}
"""Of the `article-id` that holds the document's id, which an `id` attribute may be unable to spell."""

_ROOT = '<article dtd-version="1.3"'
# The DTD demands a journal. It is left empty, since the input does not say.
_OPEN_FRONT = "<front>\n<journal-meta><journal-id/><issn/></journal-meta>\n<article-meta>"
_CLOSE_FRONT = "</article-meta>\n</front>"


def _as_article(record: str) -> str:
    content = record.removeprefix("<sub-article").removesuffix("</sub-article>\n")
    content = content.replace("<front-stub>", _OPEN_FRONT, 1).replace("</front-stub>", _CLOSE_FRONT, 1)
    return f"{_ROOT}{content}</article>\n"


FRAME = Frame(
    f"{_ROOT}>\n{_OPEN_FRONT}<title-group><article-title/></title-group>{_CLOSE_FRONT}\n",
    "</article>\n",
    _as_article,
)


def record(result: Result, id: str, affs: Mapping[str, Mapping[str, str]], refs: Sequence[str]) -> str:
    """`affs` has each item's `aff` elements, by their ids."""
    known = interpreted(result, Manuscript)
    front = [
        leaf("article-id", known.doi, {"pub-id-type": "doi"}),
        leaf("article-id", result.id, OWN_ID),
        element("title-group", element("article-title", escape(known.title or ""))),
        lines("contrib-group", (_contrib(author, affs) for author in known.authors)),
        *(aff for each in affs.values() for aff in each.values()),
        lines("abstract", (leaf("p", each) for each in (known.abstract or "").split("\n"))),
        lines("kwd-group", (leaf("kwd", each) for each in known.keywords)),
    ]
    content = [
        lines("front-stub", front),
        lines("body", (leaf("p", each) for each in known.body)),
        lines("back", [lines("notes", (leaf("p", each) for each in known.back)), lines("ref-list", refs)]),
    ]
    return lines("sub-article", content, {"id": id}) + "\n"


def name(person: Name) -> str:
    if not person.family:
        return leaf("collab", person.literal or person.given)
    parts = leaf("surname", person.family), leaf("given-names", person.given), leaf("suffix", person.suffix)
    return element("name", "".join(parts))


def _contrib(author: Author, affs: Mapping[str, Mapping[str, str]]) -> str:
    ids = (id for item in author.affiliations for id in affs.get(item, ()))
    content = [
        leaf(
            "contrib-id", author.orcid and f"https://orcid.org/{author.orcid}", {"contrib-id-type": "orcid"}
        ),
        name(author),
        leaf("email", author.email),
        *(element("xref", "", {"ref-type": "aff", "rid": id}) for id in ids),
    ]
    return element("contrib", "".join(content), {"contrib-type": "author"})
