"""Settings of the server's process that keep keystrokes quick and memory low."""

import ctypes
import gc
import sys
import threading
import time
from collections.abc import Callable

TRIM_EVERY_SECONDS = 2


def tune() -> None:
    # While a thread learns an upload, the event loop waits this long each time it needs the GIL.
    sys.setswitchinterval(0.0005)
    gc.freeze()  # or each full collection walks the model and all of Shiny
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
        threading.Thread(target=_keep_trimming, args=[trim], name="trim", daemon=True).start()


def _keep_trimming(trim: Callable[[int], int]) -> None:
    """glibc holds on to what uploads and past visitors freed, unless it is asked."""
    while True:
        time.sleep(TRIM_EVERY_SECONDS)
        trim(0)
