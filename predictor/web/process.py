"""Settings of the server's process that keep keystrokes quick and memory low."""

import asyncio
import ctypes
import gc
import sys

TIDY_AFTER_SECONDS = 2


def favour_keystrokes() -> None:
    # While a thread learns an upload, the event loop waits this long each time it needs the GIL.
    sys.setswitchinterval(0.0005)
    gc.freeze()  # or each full collection walks the model and all of Shiny


def give_back_memory() -> None:
    """glibc holds on to what a big job freed, tens of megabytes, unless it is asked."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


class Tidier:
    """Gives memory back a moment after visitors leave, once for all who leave together."""

    def __init__(self) -> None:
        self._due = 0.0

    def schedule(self) -> None:
        loop = asyncio.get_running_loop()
        if loop.time() > self._due:
            self._due = loop.time() + TIDY_AFTER_SECONDS
            loop.call_at(self._due, loop.run_in_executor, None, give_back_memory)
