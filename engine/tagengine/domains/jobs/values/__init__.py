"""An advert's values."""

from tagengine.domains.jobs.values import postings
from tagengine.values import Kind

KINDS = {"posting": Kind(postings.Posting, postings.read, postings.LABELS)}
