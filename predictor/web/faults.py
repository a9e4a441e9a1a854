"""Turns an exception into a line for the visitor, and keeps their text out of the log."""

import logging
import traceback

from predictor.errors import NextwordError

log = logging.getLogger("nextword")


def explain(error: BaseException) -> str:
    """What to tell the visitor. A fault is logged without its message, which may quote them."""
    if isinstance(error, NextwordError):
        return str(error)
    log.error("%s in\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    return "Something went wrong on the server. Your text is safe."
