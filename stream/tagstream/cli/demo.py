from __future__ import annotations

from itertools import cycle

import click
from rich.console import Console
from rich.text import Text

import tagengine
from tagengine import tasks
from tagengine.formats import Split, inline, read_documents

# Mid-tones, which can be read on both dark and light backgrounds.
COLOURS = (33, 166, 34, 162, 136, 37, 99, 196, 64, 205, 25, 130, 127, 72, 208, 103)


@click.command("demo")
def command() -> None:
    """Tag the bundled samples, and show their fields in colour."""
    console = Console(markup=False, highlight=False)
    for name in tasks.BUNDLED:
        with Console(stderr=True).status("Tagging (the first run also compiles the tagger)"):
            model = tagengine.load_model(name)
            # Samples of several lines are set apart by blank ones.
            split: Split = "lines" if model.task.split == "lines" else "paragraphs"
            samples = read_documents([tasks.folder(name) / "samples.txt"], split)
            texts = [document.text for document in samples]
            found = model.tag(texts)
        labels = dict.fromkeys(span.label for spans in found for span in spans)
        styles = {label: f"color({colour})" for label, colour in zip(labels, cycle(COLOURS))}

        console.rule(name)
        if console.color_system and not console.no_color:
            legend = (Text(f"■\N{NO-BREAK SPACE}{label}", style) for label, style in styles.items())
            console.print(Text("  ").join(legend), end="\n\n")
            for text, spans in zip(texts, found, strict=True):
                line = Text(text)
                for span in spans:
                    line.stylize(styles[span.label], span.start, span.end)
                console.print(line, end="\n\n" if split == "paragraphs" else "\n")
        else:
            for text, spans in zip(texts, found, strict=True):
                click.echo(inline.write(text, spans, model.task))
        console.print()
    console.print("Tag your own, one a line:  tagstream tag citations references.txt", style="bold")
