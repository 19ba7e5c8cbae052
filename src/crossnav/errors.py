"""The error that users are meant to read."""


class CrossNavError(Exception):
    """Bad input or a missing resource. Its message names the cause and needs no traceback."""
