from __future__ import annotations

import random
import signal
import tempfile
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import BinaryIO

import click

from tagengine.core.bundled import samples
from tagstream.cli.options.stores import load_models
from tagstream.demo import paper
from tagstream.demo.story import Story
from tagstream.embedded.store import SqliteStore
from tagstream.runtime.settings import STARTING_MODELS
from tagstream.web.server import Settings, serving


@click.command("demo")
@click.option("--once", is_flag=True, help="Exit after the tour, instead of keeping the console open.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, help="The console's port; 0 takes a free one."
)
@click.option("--paper", "saved", type=click.File("wb"), help="Only save the invented paper, a PDF, there.")
def command(once: bool, port: int, saved: BinaryIO | None) -> None:
    """Start the service, tag samples and a PDF, and watch a model learn. Nothing is kept afterwards."""
    if saved:
        saved.write(paper.pdf())
        return
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    click.echo("Starting the embedded service. The first run also compiles the tagger.", err=True)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        store = stack.enter_context(closing(SqliteStore(folder)))
        (file := folder / "paper.pdf").write_bytes(paper.pdf())
        settings = Settings(port=port, retrain_every=5)
        story = Story(stack.enter_context(serving(store, load_models(STARTING_MODELS), settings)))
        story.stream()
        story.read(file.read_bytes())
        story.teach()
        story.screen.heading(f"The console is at {story.address}")
        if once:
            story.screen.say("It closes now; run `tagstream demo` without --once to keep it open.")
            return
        story.screen.say(
            "Samples keep streaming. Correct a few under Review, and watch Models. Ctrl-C stops."
        )
        story.screen.say(f"To see the manuscript's pages, drop {file} on Files.")
        with suppress(KeyboardInterrupt):
            while True:
                name = random.choice(STARTING_MODELS)
                story.tag(name, random.sample(samples(name), 3))
                time.sleep(0.5)
