"""All that the server holds about one connection. It goes when the connection does."""

import asyncio
from dataclasses import dataclass, field

from predictor import Predictor
from predictor.errors import NextwordError


@dataclass
class Visitor:
    predictor: Predictor | None = None
    keystroke: int = 0  # counts requests for suggestions, so that stale work can stop
    reading: asyncio.Future[None] | None = None  # its one pass on the neural thread
    learning: asyncio.Lock = field(default_factory=asyncio.Lock)  # one change at a time

    @property
    def user(self) -> Predictor:
        if self.predictor is None:
            raise NextwordError("Typing has not started on this connection. Reload the page.")
        return self.predictor

    def release(self) -> None:
        """Drop the visitor's words and their share of the neural cache."""
        self.keystroke += 1
        user, reading = self.predictor, self.reading
        self.predictor = self.reading = None
        if user and reading and not reading.done():
            reading.add_done_callback(lambda _: user.close())
        elif user:
            user.close()
