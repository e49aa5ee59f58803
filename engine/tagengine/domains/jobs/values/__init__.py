"""An advert's values."""

from tagengine.domains.jobs.values import postings, sources
from tagengine.values import Kind

KINDS = {
    "posting": Kind(
        postings.Posting,
        postings.read,
        postings.LABELS,
        fields=sources.KEYS,
        plural=sources.PLURAL,
        embedded_text=sources.description,
    )
}
