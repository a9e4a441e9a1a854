"""Replacing a file in one step, so that a crash leaves the old one or the new one."""

import os
from functools import partial
from pathlib import Path

PARTIAL = r"\w+\.[0-9a-f]{8}\.partial"
"""Matches the name of what a killed write leaves behind."""


def write_whole(path: Path, content: bytes, *, private: bool = False) -> None:
    """A `private` file is readable by its owner alone, from its first byte."""
    unfinished = path.with_name(f"nextword.{os.urandom(4).hex()}.partial")
    opener = partial(os.open, mode=0o600 if private else 0o666)
    try:
        with open(unfinished, "xb", opener=opener) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
