"""Our own formats are here; other tools' are under `reading` and `writing`, one module each."""

from tagengine.formats.reading.readers import READERS, read_documents, read_examples, reader_of
from tagengine.formats.source import Hints, Split
from tagengine.formats.writing.writers import WRITERS

__all__ = ["READERS", "WRITERS", "Hints", "Split", "read_documents", "read_examples", "reader_of"]
