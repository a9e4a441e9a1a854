"""Text as packed 32-bit token ids. Most chunks recur, so each is tokenised only once."""

from array import array
from collections.abc import Callable

from predictor import text

LINE_OPENING = array("i", [text.LINE_ID, text.START_ID]).tobytes()


class PackedChunks(dict[str, bytes]):
    """Chunk -> the ids of its tokens, worked out when first asked for."""

    id: Callable[..., int]
    """A subclass's way to number a token."""

    def __missing__(self, chunk: str) -> bytes:
        packed = self[chunk] = array("i", map(self.id, text.chunk_tokens(chunk))).tobytes()
        return packed
