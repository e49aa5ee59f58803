"""Tags, explains and retrains with every method, and readies the PDF reader, to fill Numba's cache."""

from contextlib import suppress

import tagengine
from tagengine import Example
from tagstream.runtime.settings import STARTING_MODELS

TEXT = "Okafor, N. (2019). Sleep and memory. Nature, 14(3), 211-229. University of Oslo, Norway."

for name in (*STARTING_MODELS, "citations:naive-bayes", "citations:bayes-net"):
    model = tagengine.load_model(name)
    model.explain(TEXT)
    model.unseen_share([TEXT])
    model.update([Example(text=TEXT, spans=model.tag([TEXT])[0])]).warm()

with suppress(tagengine.InputError):
    tagengine.read(b"%PDF-")  # the child process compiles every kernel before it opens a file
