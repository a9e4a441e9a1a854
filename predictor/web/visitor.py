"""All that the server holds about a connection, which goes when it does, and the bounds on it."""

import asyncio
import time
from dataclasses import dataclass, field

from predictor import Predictor
from predictor.errors import NextwordError
from predictor.web import limits

REST_AFTER_SECONDS = 120  # an idle tab then holds its words, but no scores or caches
YIELD_SEAT_AFTER_SECONDS = 5


@dataclass
class Crowd:
    """What all connected visitors hold together."""

    learned_chars: int = 0
    seated: set["Visitor"] = field(default_factory=set)  # those with a neural cache


@dataclass(eq=False)
class Visitor:
    predictor: Predictor | None = None
    crowd: Crowd = field(default_factory=Crowd)
    keystroke: int = 0  # counts requests for suggestions, so that stale work can stop
    reading: asyncio.Future[None] | None = None  # its one pass on the neural thread
    learning: asyncio.Lock = field(default_factory=asyncio.Lock)  # one change at a time
    learned_chars: int = 0
    last_key: float = 0.0
    _resting: asyncio.TimerHandle | None = None

    @property
    def user(self) -> Predictor:
        if self.predictor is None:
            raise NextwordError("Typing has not started on this connection. Reload the page.")
        return self.predictor

    def note_keystroke(self) -> None:
        self.keystroke += 1
        self.last_key = time.monotonic()
        if self._resting:
            self._resting.cancel()
        self._resting = asyncio.get_running_loop().call_later(REST_AFTER_SECONDS, self._rest)

    def take_seat(self) -> bool:
        """Whether it may use the neural layer. Typists who evict each other would all run cold."""
        seated = self.crowd.seated
        if self not in seated and len(seated) >= limits.NEURAL_SEATS:
            idlest = min(seated, key=lambda other: other.last_key)
            if time.monotonic() - idlest.last_key < YIELD_SEAT_AFTER_SECONDS:
                return False
            idlest._rest()
        seated.add(self)
        return True

    def require_room(self, chars: int) -> None:
        """Refuse to learn that much more, if the server is full."""
        modest = self.learned_chars + chars <= limits.ALWAYS_LEARNED_CHARS
        if not modest and self.crowd.learned_chars + chars > limits.LEARNED_CHARS:
            raise NextwordError("The server has no room for more words now. Reload later.")

    def hold(self, chars: int) -> None:
        self.learned_chars += chars
        self.crowd.learned_chars += chars

    def release(self) -> None:
        """Drop the visitor's words, and all else."""
        self.keystroke += 1
        self.hold(-self.learned_chars)
        self._rest()
        self.predictor = self.reading = None

    def _rest(self) -> None:
        """Give back all that can be worked out again."""
        self.crowd.seated.discard(self)
        if self._resting:
            self._resting.cancel()
        user, reading = self.predictor, self.reading
        if user and reading and not reading.done():
            reading.add_done_callback(lambda _: user.close())
        elif user:
            user.close()
