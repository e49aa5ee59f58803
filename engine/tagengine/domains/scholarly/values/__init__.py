"""The values of references, names, affiliations and manuscripts."""

from tagengine.domains.scholarly import blanking
from tagengine.domains.scholarly.values import affiliations, citations, manuscripts, names
from tagengine.values import Kind

KINDS = {
    "citation": Kind(
        citations.Citation,
        citations.read,
        citations.LABELS,
        stages={"author": names.TASK, "editor": names.TASK},
    ),
    "names": Kind(names.Names, names.read, names.LABELS),
    "affiliation": Kind(
        affiliations.Affiliations,
        affiliations.read,
        affiliations.LABELS,
        divide=affiliations.divide,
        identity=affiliations.without_marker,
    ),
    "manuscript": Kind(
        manuscripts.Manuscript,
        manuscripts.read,
        manuscripts.LABELS,
        link=manuscripts.link,
        legible=blanking.legible,
    ),
}
