"""Fills Numba's cache by using every method and the PDF reader, and fails if that leaves a kernel out."""

import pkgutil
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from numba.extending import is_jitted

import tagengine
from tagengine import Example, Span, Task
from tagengine.core import bundled
from tagengine.core.task import Pattern

TEXT = "Okafor, N. (2019). Sleep and memory. Nature, 14(3), 211-229. University of Oslo, Norway."

for name in (*bundled.folders(), "citations:naive-bayes", "citations:bayes-net"):
    model = tagengine.load_model(name)
    model.explain(TEXT)
    model.unseen_share([TEXT])
    model.update([Example(text=TEXT, spans=model.tag([TEXT])[0])]).warm()

examples = [Example(text=TEXT, spans=[Span(0, 10, "author")])] * 3
tagengine.train(examples, method="bayes-net").warm()
tagengine.train(examples, method="naive-bayes", options={"heuristic": "odds-ratio"}).warm()
with_rules = Task(
    name="rules", labels=("author",), patterns={"name": Pattern(regex="Okafor", label="author")}
)
tagengine.train(examples, with_rules).keeping_rules(examples).tag([TEXT])

with suppress(tagengine.InputError):
    tagengine.read(b"%PDF-")  # the child process compiles every kernel before it opens a file

modules = [import_module(each.name) for each in pkgutil.walk_packages(tagengine.__path__, "tagengine.")]
if missing := {
    f"{kernel.__module__}.{kernel.__name__}"
    for module in modules
    for kernel in filter(is_jitted, vars(module).values())
    if not any(Path(kernel.stats.cache_path).glob(f"*.{kernel.__qualname__}-*.nbi"))
}:
    sys.exit(f"Nothing here compiles these kernels: {', '.join(sorted(missing))}")
