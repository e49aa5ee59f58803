"""Shows tagged text in a terminal: in colour, or as inline tags where there is none."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import cycle

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from tagengine import Span, Task
from tagengine.formats import inline

# Mid-tones, which can be read on both dark and light backgrounds.
COLOURS = (33, 166, 34, 162, 136, 37, 99, 196, 64, 205, 25, 130, 127, 72, 208, 103)


class Screen:
    def __init__(self) -> None:
        self.console = Console(markup=False, highlight=False)

    def heading(self, title: str) -> None:
        self.console.print(f"\n{title}", style="bold")

    def say(self, line: str) -> None:
        self.console.print(Padding.indent(line, 2))

    def show(self, task: Task, rows: Sequence[tuple[str, str, Sequence[Span]]]) -> None:
        """Each row is a caption, a text and its spans."""
        if not self.console.color_system or self.console.no_color:
            for caption, text, spans in rows:
                self.console.print(f"  {caption:<12} {inline.write(text, spans, task)}", soft_wrap=True)
            return
        styles = {label: f"color({colour})" for label, colour in zip(task.labels, cycle(COLOURS))}
        table = Table.grid(padding=(0, 2))
        table.add_column(style="dim", width=12)
        for caption, text, spans in rows:
            line = Text(text)
            for span in spans:
                line.stylize(styles[span.label], span.start, span.end)
            table.add_row(caption, line)
        used = dict.fromkeys(span.label for _, _, spans in rows for span in spans)
        table.add_row(
            "", Text(" ").join(Text(f"■\N{NO-BREAK SPACE}{label}", styles[label]) for label in used)
        )
        self.console.print(Padding.indent(table, 2))
