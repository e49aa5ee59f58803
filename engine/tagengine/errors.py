class InputError(ValueError):
    """Something a user supplied is wrong. The message is complete enough to show without a traceback."""
