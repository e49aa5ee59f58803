"""Rules that find a manuscript's affiliations and references, as a method that learns nothing."""

from __future__ import annotations

from collections.abc import Sequence

from tagengine.core.documents import Span
from tagengine.core.layout import Layout
from tagengine.core.task import Record
from tagengine.methods.model import Model


class ManuscriptRules(Model[Record]):
    method = "manuscript-rules"
    options_type = Record

    def spans(self, texts: Sequence[str], layouts: Sequence[Layout]) -> list[list[Span]]:
        from tagengine.domains.scholarly.splitter.parts import split  # its patterns take time to compile

        return [
            [Span(start, end, label, text[start:end]) for start, end, label in split(text)] for text in texts
        ]


METHODS = {ManuscriptRules.method: ManuscriptRules}
