"""All that the server holds about one connection. It goes when the connection does."""

import asyncio
from dataclasses import dataclass

from predictor import Predictor
from predictor.errors import NextwordError


@dataclass
class Visitor:
    predictor: Predictor | None = None
    keystroke: int = 0  # counts requests for suggestions, so that stale work can stop
    reading: asyncio.Task[None] | None = None  # its one job on the neural thread

    @property
    def user(self) -> Predictor:
        if self.predictor is None:
            raise NextwordError("Typing has not started on this connection. Reload the page.")
        return self.predictor

    def leave(self) -> None:
        self.keystroke += 1
        if self.reading:
            self.reading.cancel()
        if self.predictor:
            self.predictor.close()
        self.predictor = self.reading = None
