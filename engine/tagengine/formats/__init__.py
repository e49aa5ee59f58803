"""Every format that is read or written: one module each, listed in `readers` and `writers`."""

from tagengine.formats.readers import READERS, read_documents, read_examples, reader_of
from tagengine.formats.source import Hints, Split
from tagengine.formats.writers import WRITERS

__all__ = ["READERS", "WRITERS", "Hints", "Split", "read_documents", "read_examples", "reader_of"]
