"""The one exception that callers are meant to catch."""


class NextwordError(Exception):
    """An expected failure. Its message is one line that names the cause and what to do."""
