"""Bytes to text, as browsers do it: UTF-8, or UTF-16 with a byte order mark."""

from collections.abc import Iterable, Iterator

import webencodings

from predictor.errors import NextwordError

# Real text has a stray NUL or two. UTF-16 without its mark, or a binary file, is full of controls.
_CONTROLS = "\x00\x01\x02\x03\x04\x05"
_MOST_CONTROLS = 0.1
_PROBE = 4096


def decode(data: bytes, name: str) -> str:
    """The text of a whole file. `name` is for the error message."""
    return "".join(decode_stream([data], name))


def decode_stream(pieces: Iterable[bytes], name: str) -> Iterator[str]:
    try:
        for text in webencodings.iter_decode(pieces, "utf-8", errors="strict")[0]:
            probe = text[:_PROBE]
            if sum(map(probe.count, _CONTROLS)) > max(2, _MOST_CONTROLS * len(probe)):
                raise NextwordError(
                    f"{name} is binary, or UTF-16 without a byte order mark: save it as UTF-8 text."
                )
            yield text
    except UnicodeDecodeError as error:
        raise NextwordError(
            f"{name} is not {error.encoding.upper()} text (it holds the byte "
            f"0x{error.object[error.start]:02X}). If it is Windows-1252 or another older "
            "encoding, save it as UTF-8."
        ) from None
