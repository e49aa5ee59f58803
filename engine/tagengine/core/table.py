"""A table of nominal values, and its text in Weka's ARFF format."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tagengine.core.compiled import Array

MISSING = -1
_ESCAPES = str.maketrans({"\\": r"\\", "'": r"\'", "\n": r"\n", "\r": r"\r", "\t": r"\t"})


@dataclass(frozen=True)
class Table:
    """`codes[row, column]` indexes `values[column]`, or is MISSING. The last column is the class."""

    names: Sequence[str]
    values: Sequence[Sequence[str]]
    codes: Array

    def take(self, rows: Array | slice) -> Table:
        return replace(self, codes=self.codes[rows])

    def to_arff(self, relation: str) -> str:
        lines = [f"@relation {_quoted(relation)}", ""]
        spellings = []
        for name, values in zip(self.names, self.values, strict=True):
            quoted = [_quoted(value) for value in values]
            lines.append(f"@attribute {_quoted(name)} {{{','.join(quoted)}}}")
            spellings.append([*quoted, "?"])  # where MISSING points
        lines += ["", "@data"]
        lines += (",".join(map(list.__getitem__, spellings, row)) for row in self.codes.tolist())
        return "\n".join(lines) + "\n"


def _quoted(text: str) -> str:
    return f"'{text.translate(_ESCAPES)}'"
