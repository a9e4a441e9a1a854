"""Settings of the server's process that keep keystrokes quick and memory low."""

import ctypes
import gc
import sys


def favour_keystrokes() -> None:
    # While a thread learns an upload, the event loop waits this long each time it needs the GIL.
    sys.setswitchinterval(0.0005)
    gc.freeze()  # or each full collection walks the model and all of Shiny


def give_back_memory() -> None:
    """glibc holds on to what a big job freed, tens of megabytes, unless it is asked."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
