"""All that the server holds about one connection. It goes when the connection does."""

import asyncio
from dataclasses import dataclass, field

from predictor import Predictor
from predictor.errors import NextwordError
from predictor.web import limits


@dataclass
class Crowd:
    """What all connected visitors hold together."""

    learned_chars: int = 0


@dataclass
class Visitor:
    predictor: Predictor | None = None
    keystroke: int = 0  # counts requests for suggestions, so that stale work can stop
    reading: asyncio.Future[None] | None = None  # its one pass on the neural thread
    learning: asyncio.Lock = field(default_factory=asyncio.Lock)  # one change at a time
    learned_chars: int = 0
    crowd: Crowd = field(default_factory=Crowd)

    @property
    def user(self) -> Predictor:
        if self.predictor is None:
            raise NextwordError("Typing has not started on this connection. Reload the page.")
        return self.predictor

    def require_room(self, chars: int) -> None:
        """Refuse to learn that much more, if the server is full."""
        modest = self.learned_chars + chars <= limits.ALWAYS_LEARNED_CHARS
        if not modest and self.crowd.learned_chars + chars > limits.LEARNED_CHARS:
            raise NextwordError("The server has no room for more words now. Reload later.")

    def hold(self, chars: int) -> None:
        self.learned_chars += chars
        self.crowd.learned_chars += chars

    def release(self) -> None:
        """Drop the visitor's words and their share of the neural cache."""
        self.keystroke += 1
        self.hold(-self.learned_chars)
        user, reading = self.predictor, self.reading
        self.predictor = self.reading = None
        if user and reading and not reading.done():
            reading.add_done_callback(lambda _: user.close())
        elif user:
            user.close()
