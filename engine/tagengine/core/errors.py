"""Errors, by whose fault they are. Each message is complete enough to show without a traceback."""


class Error(Exception):
    pass


class InputError(Error, ValueError):
    """Something that a user supplied is wrong."""


class OutageError(Error):
    """A broker, a disk or a child process failed. The same request may succeed later."""


class ModelError(Error):
    """A model fails whatever it is given, so no document is to blame."""
