"""The values of references, affiliations and manuscripts."""

from tagengine.domains.scholarly.values import affiliations, citations
from tagengine.values import Kind

KINDS = {
    "citation": Kind(citations.Citation, citations.read, citations.LABELS),
    "affiliation": Kind(
        affiliations.Affiliations,
        affiliations.read,
        affiliations.LABELS,
        divide=affiliations.divide,
        identity=affiliations.without_marker,
    ),
    "manuscript": Kind(labels=frozenset({"citation", "affiliation"})),
}
